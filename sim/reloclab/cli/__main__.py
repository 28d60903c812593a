"""`python -m reloclab.cli`."""

import sys

from reloclab.cli import main

sys.exit(main())
