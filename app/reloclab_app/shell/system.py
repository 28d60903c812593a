"""The system libraries that Qt needs on Linux. The set-up scripts read this too, so it imports nothing of PyPI's."""

import ctypes
import os
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

# Each library's Debian package.
QT_LIBRARIES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-glx.so.0": "libxcb-glx0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}
DRIVERS_AND_FONTS = ("libgl1-mesa-dri", "libglx-mesa0", "fonts-dejavu-core")
PACKAGES = (*QT_LIBRARIES.values(), *X11_LIBRARIES.values(), *DRIVERS_AND_FONTS)

_MESSENGERS = (["zenity", "--error", "--no-markup", "--text"], ["kdialog", "--error"], ["xmessage", "-center"])


def obstacle() -> str | None:
    """Why no window can open, with the remedy. Qt itself would abort, and blame libxcb-cursor0 for any library."""
    if sys.platform != "linux":
        return None
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    if missing := _missing(QT_LIBRARIES | (X11_LIBRARIES if platform == "xcb" else {})):
        return (
            f"Relocation Lab cannot open its window, because this system lacks {', '.join(missing)}.\n"
            f"On Debian or Ubuntu, run: sudo apt install {' '.join(dict.fromkeys(missing.values()))}\n"
            "Elsewhere, install the packages that hold these libraries. The reloclab command works without them."
        )
    if platform == "xcb" and not os.environ.get("DISPLAY"):
        return (
            "Relocation Lab cannot open its window, because there is no screen (DISPLAY is not set).\n"
            "Start it from a desktop, or use the reloclab command, which needs none."
        )
    return None


def tell(message: str) -> None:
    """Say something without Qt: in the terminal, or to someone who double-clicked, with the desktop's own dialog."""
    print(message, file=sys.stderr)
    if not sys.stderr.isatty() and (command := next((each for each in _MESSENGERS if shutil.which(each[0])), None)):
        subprocess.Popen([*command, message], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def _missing(libraries: Mapping[str, str]) -> dict[str, str]:
    missing = {}
    for library, package in libraries.items():
        try:
            ctypes.CDLL(library)
        except OSError as error:
            # The loader names the file that it could not find, which may be one that this library needs.
            # A bundle wraps that error in one of its own.
            absent = Path(str(error.__cause__ or error).partition(":")[0]).name
            missing[absent] = libraries.get(absent, package)
    return missing
