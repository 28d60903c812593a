"""The zoomable picture of a grid world, and the layers that Map and Watch draw on it."""
