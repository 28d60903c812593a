"""The paper's "Bored"."""

from reloclab.relocation.when.trigger import Trigger
from reloclab.settings import setting


class Bored(Trigger):
    """Relocate more often when an update changes little."""

    kind = "bored"
    title = "Bored"
    default_reading = "literal"

    phi: float = setting(25.0, "Patience", "The larger it is, the smaller a change must be to bore.", "φ", ge=0, le=1e6)
