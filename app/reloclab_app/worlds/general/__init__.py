"""The views of any world that has no picture of its own."""
