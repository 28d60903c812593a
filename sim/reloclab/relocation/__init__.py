"""When and where to relocate."""
