"""What both programs of a bundle run: reloclab-app opens the window, and reloclab is the command line."""

import os
import sys
from pathlib import Path

import platformdirs

program = Path(sys.executable)
# In a bundle numba stamps its cache with this file, so the two programs would discard each other's kernels.
sys.executable = str(program.with_stem("reloclab"))
# PyInstaller gives matplotlib a new folder each time, which would mean a new search for fonts.
os.environ["MPLCONFIGDIR"] = str(platformdirs.user_cache_path("reloclab", appauthor=False) / "matplotlib")
if sys.platform == "linux":
    # The desktop's programs that we start must not load the bundle's libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

if program.stem == "reloclab":
    from reloclab.cli import main as run_command

    sys.exit(run_command())

from reloclab_app.launch import main  # noqa: E402

sys.exit(main())
