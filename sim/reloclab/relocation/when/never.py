"""The baseline."""

from reloclab.relocation.when.trigger import Trigger


class Never(Trigger):
    """Never relocate: the paper's baseline."""

    kind = "never"
    title = "Never"
