"""The Relocation Lab window."""
