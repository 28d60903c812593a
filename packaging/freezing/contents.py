"""What is left out of a bundle."""

import re
import sys
from pathlib import PurePath

UNUSED_MODULES = [
    *("_pytest", "hypothesis", "mypy", "pytest", "setuptools", "pkg_resources", "pip"),
    *("curses", "readline", "sqlite3", "tkinter", "IPython", "pandas", "zstandard._cffi"),
    *("PIL._avif", "PIL.AvifImagePlugin", "PySide6.QtNetwork", "PySide6.QtDBus", "PySide6.QtDataVisualization"),
]
_UNUSED_FILES = re.compile(
    r"PySide6/(Qt/)?translations/"
    r"|plugins/(egldeviceintegrations|generic|networkinformation|tls)/"
    r"|/(lib)?q(direct2d|eglfs|linuxfb|minimalegl|vkkhrdisplay|vnc|gtk3|tvirtualkeyboardplugin)\.(so|dll)"
    r"|/(lib)?q(pdf|tiff|webp|tga|wbmp|icns)\.(so|dll)"
    r"|opengl32sw\.dll"  # Qt's stand-in for a graphics driver on Windows, which PyOpenGL cannot reach.
    r"|Qt6(EglFS|EglFs|Network|Qml|Quick|VirtualKeyboard|Pdf)"
    r"|qtawesome/fonts/(?!materialdesignicons6)"
    r"|matplotlib/mpl-data/(sample_data|images)/"
    r"|\.dist-info/(RECORD|direct_url\.json)"
)
# Python's own needs, and the small X helpers that many desktops lack. The rest of a Linux system's libraries must
# be the user's: an older copy of libstdc++, say, would stop their graphics driver from loading.
_CARRIED_SYSTEM_LIBRARIES = re.compile(
    r"lib(python|bz2|crypto|expat|ffi|lzma|ssl|uuid|xcb-(cursor|icccm|image|keysyms|render-util|util|xkb)|xkbcommon)"
)

# These ship with their debugging symbols. Stripping the others gains little, and can break those that were patched.
UNSTRIPPED = (
    "libpython*",
    "python3*/lib-dynload/*",
    "llvmlite/**/*.so",
    "kiwisolver/*.so",
    "fontTools/**/*.so",
    "zstandard/*.so",
)


def is_system_library(source: str) -> bool:
    return sys.platform == "linux" and bool(re.match(r"(/usr)?/lib(64)?/([^/]+-linux-[^/]+/)?[^/]+$", source))


def is_wanted(name: str, source: str, _kind: str) -> bool:
    if is_system_library(source):
        return bool(_CARRIED_SYSTEM_LIBRARIES.match(name))
    return not _UNUSED_FILES.search(PurePath(name).as_posix())
