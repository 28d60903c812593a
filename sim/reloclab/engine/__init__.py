"""One run: the training loop, its tests and its state."""
