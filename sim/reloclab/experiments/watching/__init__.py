"""Runs as the window watches them: racing, explained, saved and exported."""
