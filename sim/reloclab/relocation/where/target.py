"""What every rule for where to relocate has."""

from reloclab.settings import Choice


class Target(Choice):
    pass
