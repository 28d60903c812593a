# PyInstaller's recipe for the self-contained folder. build.py runs it.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

sys.path.insert(0, SPECPATH)
from contents import UNUSED_MODULES, is_wanted
from licences import write_notices

from reloclab.version import __version__

IMPORTED_BY_NAME = ("reloclab", "reloclab_app", "reloclab_resources", "gymnasium.envs.toy_text")
work = Path(workpath).parent
icon = None if sys.platform == "linux" else str(work / "icon.png")

analysis = Analysis(
    ["entry.py"],
    hiddenimports=[module for package in IMPORTED_BY_NAME for module in collect_submodules(package)],
    datas=[*collect_data_files("reloclab_resources"), *collect_data_files("reloclab", includes=["*.pyi"])],
    excludes=UNUSED_MODULES,
    hooksconfig={"matplotlib": {"backends": ["Agg", "SVG", "PDF"]}},
    # numba's cache finds a kernel by its source file.
    module_collection_mode={"reloclab": "py"},
    # Loose modules are shared by both programs, and compress better.
    noarchive=True,
)
binaries = [entry for entry in analysis.binaries if is_wanted(*entry)]
datas = [entry for entry in analysis.datas if is_wanted(*entry)]
write_notices(work / "licences", [*binaries, *datas])

modules = PYZ(analysis.pure)
window, command = (
    EXE(modules, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("reloclab-app", False), ("reloclab", True))
)
folder = COLLECT(window, command, binaries, datas, Tree(work / "licences", "licences"), name="reloclab")
BUNDLE(
    folder,
    name="Relocation Lab.app",
    icon=icon,
    version=__version__,
    bundle_identifier="org.reloclab.app",
    # Left alone, these would follow the command line's program.
    info_plist={"CFBundleExecutable": "reloclab-app", "LSBackgroundOnly": False, "NSHighResolutionCapable": True},
)
