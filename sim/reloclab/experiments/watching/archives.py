"""Zip files from outside, which saved runs and lessons both are."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO

from reloclab.errors import InputError


def open_archive(file: IO[bytes], sort: str) -> zipfile.ZipFile:
    """`sort` is what messages call the file, such as "saved run"."""
    with unpacking(sort):
        if not zipfile.is_zipfile(file):
            raise InputError(f"this is not a {sort}, or it has been cut short")
        archive = zipfile.ZipFile(file)
    # With any other method, zipfile would unpack more than an entry declares before it noticed.
    if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in archive.infolist()):
        raise InputError(f"the {sort} is damaged, or was packed by another method than deflate")
    return archive


@contextmanager
def unpacking(sort: str) -> Iterator[None]:
    """Report what zipfile, zlib and NumPy raise for damaged bytes."""
    try:
        yield
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
        ValueError,
        TypeError,
        OverflowError,
        SyntaxError,
        TokenError,
    ) as error:
        raise InputError(f"the {sort} is damaged ({error!s:.100})") from None
