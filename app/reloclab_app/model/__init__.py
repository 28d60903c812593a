"""The open experiment, free of widgets."""
