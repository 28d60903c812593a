"""Builds this system's packages in dist/."""

import argparse
import compileall
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path
from py_compile import PycInvalidationMode
from string import Template

from contents import UNSTRIPPED
from PIL import Image
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

from reloclab.compiling.cache import SHIPPED, shipping_variables
from reloclab.version import __version__
from reloclab_app.shell import system
from reloclab_resources import ROOT as RESOURCES

HERE = Path(__file__).resolve().parent
WORK = HERE.parents[1] / "build"
DIST = HERE.parents[1] / "dist"
FOLDER = WORK / "frozen/reloclab"
MAC_APPLICATION = FOLDER.with_name("Relocation Lab.app")
ICON = RESOURCES / "look/icon.svg"
STEM = f"reloclab-{__version__}"


def call(*command: str | Path) -> None:
    subprocess.run(command, check=True)


def freeze() -> None:
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(512, 512))
    if not reader.read().save(str(WORK / "icon.png")):
        sys.exit(f"The icon could not be drawn: {reader.errorString()}")
    Image.open(WORK / "icon.png").save(WORK / "icon.ico")
    places = ("--workpath", WORK, "--distpath", FOLDER.parent)
    call(sys.executable, "-m", "PyInstaller", "--noconfirm", "--log-level", "WARN", *places, HERE / "reloclab.spec")
    if sys.platform == "linux":
        libraries = (path for pattern in UNSTRIPPED for path in (FOLDER / "_internal").glob(pattern))
        call("strip", "--strip-unneeded", *libraries)


def simulation_folders() -> set[Path]:
    """On macOS there is a second copy, inside the application, with links to it."""
    return {path.parents[1].resolve() for path in FOLDER.parent.rglob("reloclab/compiling/cache.py")}


def ship_bytecode() -> None:
    """The simulation ships as source, which every launch would parse anew. Installers do not keep files' times."""
    for folder in simulation_folders():
        compileall.compile_dir(folder, ddir=folder.name, quiet=1, invalidation_mode=PycInvalidationMode.UNCHECKED_HASH)


def ship_kernels() -> None:
    """The frozen program compiles them itself, so they are the very ones that it will look for."""
    program, scratch = FOLDER / "reloclab-app", fresh(WORK / "kernels")
    # On Windows a failure shows a dialog, which nobody is there to close.
    subprocess.run([program, "--prepare"], env=os.environ | shipping_variables(scratch), check=True, timeout=3600)
    for folder in simulation_folders():
        shutil.copytree(scratch / "kernels", folder / "compiling" / SHIPPED.name, dirs_exist_ok=True)
    if sys.platform == "darwin":
        call("codesign", "--force", "--deep", "--sign", "-", MAC_APPLICATION)


def fresh(folder: Path) -> Path:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    return folder


def make_archive() -> None:
    archive = DIST / f"{STEM}-linux-{platform.machine()}.tar.xz"
    options = ("--owner=0", "--group=0", "--sort=name", "--use-compress-program=xz -T0 --x86 --lzma2=preset=9")
    call("tar", "--create", *options, "--file", archive, "--directory", FOLDER.parent, FOLDER.name)


def make_deb() -> None:
    root = fresh(WORK / "deb")
    shutil.copytree(FOLDER, root / "opt/reloclab", symlinks=True)
    for name, source in (
        ("usr/share/applications/reloclab.desktop", HERE / "reloclab.desktop"),
        ("usr/share/mime/packages/reloclab.xml", HERE / "lesson-type.xml"),
        ("usr/share/icons/hicolor/scalable/apps/reloclab.svg", ICON),
        ("usr/share/icons/hicolor/512x512/apps/reloclab.png", WORK / "icon.png"),
        ("usr/share/doc/reloclab/copyright", WORK / "licences/README.txt"),
    ):
        (root / name).parent.mkdir(parents=True)
        shutil.copyfile(source, root / name)
    (root / "usr/share/doc/reloclab/licences").symlink_to("/opt/reloclab/_internal/licences")
    (root / "usr/bin").mkdir()
    for program in ("reloclab", "reloclab-app"):
        (root / "usr/bin" / program).symlink_to(f"/opt/reloclab/{program}")
    architecture = subprocess.check_output(["dpkg", "--print-architecture"], text=True).strip()
    control = Template((HERE / "control").read_text(encoding="utf-8")).substitute(
        version=__version__,
        architecture=architecture,
        kibibytes=sum(path.lstat().st_size for path in root.rglob("*")) // 1024,
        glibc=platform.libc_ver()[1],
        packages=", ".join(system.PACKAGES),
    )
    (root / "DEBIAN").mkdir()
    (root / "DEBIAN/control").write_text(control, encoding="utf-8")
    call(
        "dpkg-deb",
        "--root-owner-group",
        "-Zxz",
        "-z9",
        "--build",
        root,
        DIST / f"reloclab_{__version__}_{architecture}.deb",
    )


def make_installer() -> None:
    compiler = shutil.which("makensis") or Path(os.environ["PROGRAMFILES(X86)"], "NSIS/makensis.exe")
    call(compiler, "-V2", HERE / "reloclab.nsi")


def make_dmg() -> None:
    root = fresh(WORK / "dmg")
    # ditto keeps the links and signatures inside the application.
    call("ditto", MAC_APPLICATION, root / MAC_APPLICATION.name)
    (root / "Applications").symlink_to("/Applications")
    image = DIST / f"{STEM}-macos-{platform.machine()}.dmg"
    call("hdiutil", "create", "-volname", "Relocation Lab", "-srcfolder", root, "-format", "ULMO", "-ov", image)


PACKAGES = {
    "linux": {"archive": make_archive, "deb": make_deb},
    "win32": {"installer": make_installer},
    "darwin": {"dmg": make_dmg},
}[sys.platform]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="packaging/bundle", description=__doc__)
    parser.add_argument("only", nargs="?", choices=["folder", *PACKAGES], help="build just this one")
    only = parser.parse_args().only
    os.umask(0o022)
    for folder in (WORK, DIST):
        folder.mkdir(exist_ok=True)
    freeze()
    ship_bytecode()
    ship_kernels()
    for name, make in PACKAGES.items():
        if only in (None, name):
            make()
    print(FOLDER if only == "folder" else DIST)
