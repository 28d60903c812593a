"""What every rule for when to relocate has."""

from typing import ClassVar

from reloclab.relocation.readings import Reading
from reloclab.settings import Choice


class Trigger(Choice):
    default_reading: ClassVar[Reading] = "fitted"
