"""First use: the welcome panel, the lessons, the guided tours and the help."""
