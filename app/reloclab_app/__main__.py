"""`python -m reloclab_app` opens the window."""

from reloclab_app.launch import main

raise SystemExit(main())
