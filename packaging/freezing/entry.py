"""What both programs of a bundle run: reloclab-app opens the window, and reloclab is the command line."""

import os
import sys
from pathlib import Path

import platformdirs

# PyInstaller gives matplotlib a new folder each time, which would mean a new search for fonts.
os.environ["MPLCONFIGDIR"] = str(platformdirs.user_cache_path("reloclab", appauthor=False) / "matplotlib")
if sys.platform == "linux":
    # The desktop's programs that we start must not load the bundle's libraries.
    os.environ["LD_LIBRARY_PATH"] = os.environ.get("LD_LIBRARY_PATH_ORIG", "")

if Path(sys.executable).stem == "reloclab":
    from reloclab.cli import main
else:
    from reloclab_app.launch import main

sys.exit(main())
