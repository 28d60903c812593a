"""The stage of a grid world."""
