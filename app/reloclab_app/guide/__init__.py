"""First use: the welcome panel, the guided tours and the help."""
