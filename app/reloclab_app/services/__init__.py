"""Background work and preferences, which every part of the window uses."""
