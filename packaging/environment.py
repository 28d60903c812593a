"""Makes the project's environment in .venv, and on Debian and Ubuntu installs the system packages that are missing.

Usage: environment.py commands|window|test|bundle. It does nothing when all is in place, and talks on standard error.
"""

import hashlib
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WINDOW_PACKAGES = runpy.run_path(str(ROOT / "app/reloclab_app/shell/system.py"))["PACKAGES"]
SYSTEM_PACKAGES = {
    "commands": [],
    "window": [*WINDOW_PACKAGES],
    "test": [*WINDOW_PACKAGES, "xvfb", "xauth", "git"],
    "bundle": [*WINDOW_PACKAGES, "binutils", "xz-utils"],
}
DEVELOPER_EXTRAS = {"test": ["test", "lint"], "bundle": ["bundle"]}


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, stdout=sys.stderr, check=False).returncode == 0


def install_system_packages(wanted: list[str]) -> None:
    if not wanted or not (shutil.which("apt-get") and shutil.which("dpkg-query")):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.run(query, capture_output=True, text=True, check=True).stdout.splitlines()
    present = {name.strip(",") for line in lines if line.startswith("installed ") for name in line.split()}
    if not (missing := [package for package in wanted if package not in present]):
        return
    say(f"Relocation Lab needs these system packages, and will now install them with apt-get: {' '.join(missing)}")
    as_root = [] if os.geteuid() == 0 else ["sudo"]
    apt = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    if shutil.which(apt[0]):
        # One unreachable source fails the update, and need not stop the installation.
        succeeds(*apt, "update")
        if succeeds(*apt, "install", "--yes", "--no-install-recommends", *missing):
            return
    say(f"They could not be installed. Ask an administrator to run: {shlex.join(['apt-get', 'install', *missing])}")


def install_project(purpose: str) -> None:
    project = (ROOT / "pyproject.toml").read_text(encoding="utf-8")
    developers = {extra for extras in DEVELOPER_EXTRAS.values() for extra in extras}
    extras = [extra for extra in tomllib.loads(project)["project"]["optional-dependencies"] if extra not in developers]
    extras += DEVELOPER_EXTRAS.get(purpose, [])
    # An environment does not survive being moved, nor the removal of its Python.
    made_here = VENV / f"made-for-{digest(str(ROOT))}"
    if not (made_here.exists() and PYTHON.exists()):
        say(f"Making an environment in {VENV}")
        if not succeeds(sys.executable, "-m", "venv", "--clear", VENV):
            sys.exit("The environment could not be made: see the message above.")
        made_here.touch()
    stamps = [VENV / f"has-{extra}-{digest(project)}" for extra in ("base", *extras)]
    if not all(stamp.exists() for stamp in stamps):
        say("Installing Relocation Lab and its libraries there. This takes a minute or two, once.")
        pip = [PYTHON, "-m", "pip", "--quiet", "--disable-pip-version-check"]
        if not succeeds(*pip, "install", "--editable", f"{ROOT}[{','.join(extras)}]"):
            sys.exit("The libraries could not be installed: see the message above, and check the connection.")
        link_sources()
        for stamp in stamps:
            stamp.touch()


def link_sources() -> None:
    """Make the paths in pip's .pth file relative: Python 3.11 misreads the accent in one like C:\\Users\\José."""
    for link in VENV.glob("[Ll]ib/**/site-packages/*reloclab*.pth"):
        folders = [os.path.relpath(ROOT / name, link.parent) for name in ("app", "sim", "resources")]
        link.write_text("\n".join(folders) + "\n", encoding="ascii")


def digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]


if __name__ == "__main__":
    purpose = sys.argv[1]
    # Debian splits these parts off its own Python.
    python = f"python3.{sys.version_info.minor}"
    parts = [] if find_spec("ensurepip") else [f"{python}-venv"]
    parts += [f"lib{python}"] if purpose == "bundle" and sys.base_prefix == "/usr" else []
    install_system_packages(SYSTEM_PACKAGES[purpose] + parts)
    install_project(purpose)
