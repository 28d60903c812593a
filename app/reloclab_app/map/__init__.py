"""The Map workspace, which hosts the current world's editor."""
