"""Gathers the licence notices of what a bundle contains."""

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path, PurePath

from contents import is_system_library

_NOTICE = re.compile(r"licen[cs]e|copying|notice|authors|\.spdx$", re.IGNORECASE)


def write_notices(folder: Path, entries: list[tuple[str, str, str]]) -> None:
    """`entries` are PyInstaller's: each file's name in the bundle, its source and its kind."""
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(Path(__file__).parent / "notices", folder)
    owners = metadata.packages_distributions()
    modules = {PurePath(name).parts[0].partition(".")[0] for name, _, _ in entries}
    names = {name for module in modules for name in owners.get(module, ())} - {"reloclab"} | {"pyinstaller"}
    parts = [_copy_distribution(folder, metadata.distribution(name)) for name in sorted(names, key=str.lower)]
    parts.append(_copy_python(folder))
    parts += sorted({_copy_system_library(folder, source) for _, source, _ in entries if is_system_library(source)})
    with (folder / "README.txt").open("a", encoding="utf-8") as index:
        index.writelines(f"{part}\n" for part in parts)


def _copy_distribution(folder: Path, distribution: metadata.Distribution) -> str:
    target = folder / distribution.name
    target.mkdir()
    # The metadata names the licence and the authors, and some wheels have nothing more.
    (target / "METADATA.txt").write_text(distribution.read_text("METADATA") or "", encoding="utf-8")
    for file in distribution.files or ():
        if _NOTICE.search(str(file)) and file.suffix not in (".py", ".pyc", ".pyi"):
            shutil.copyfile(file.locate(), target / "-".join(file.parts[1:]))
    return f"{distribution.name} {distribution.version}"


def _copy_python(folder: Path) -> str:
    places = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    licence = next(path for place in places for path in place.glob("LICENSE*.txt"))
    (folder / "Python").mkdir()
    shutil.copyfile(licence, folder / "Python/LICENSE.txt")
    return f"Python {platform.python_version()}"


def _copy_system_library(folder: Path, source: str) -> str:
    search = ["dpkg-query", "--search", f"*/{Path(source).name}"]
    package = subprocess.run(search, capture_output=True, text=True, check=True).stdout.partition(":")[0]
    (folder / package).mkdir(exist_ok=True)
    shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / package / "copyright")
    return package
