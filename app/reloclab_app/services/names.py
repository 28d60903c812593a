"""Names for files and folders, from names that users typed."""

import re


def file_stem(name: str) -> str:
    """The name without what some file system forbids."""
    return re.sub(r"[^\w() -]+", "-", name)[:60].strip(" -") or "untitled"
