"""Making, importing and resizing maps."""
