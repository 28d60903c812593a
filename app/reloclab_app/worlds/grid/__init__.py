"""Grid worlds in the window."""
