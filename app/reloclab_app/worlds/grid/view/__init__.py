"""A grid in Watch."""
