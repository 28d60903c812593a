"""The release number, which results and saved runs record."""

__version__ = "0.2.0"
