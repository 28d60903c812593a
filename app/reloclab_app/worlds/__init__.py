"""Each sort of world's editor and view."""
