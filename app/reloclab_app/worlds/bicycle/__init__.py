"""The Bicycle in the window."""
