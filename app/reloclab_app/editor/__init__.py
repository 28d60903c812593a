"""The Map workspace: painting worlds, setting their rules and seeing their exact solution."""
