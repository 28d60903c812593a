from reloclab_app.widgets.small import Elided, button_for, dot, one_line

__all__ = ["Elided", "button_for", "dot", "one_line"]
