"""The Study workspace: setting up an experiment, running it, and reading and exporting its results."""
