"""`python -m memory_ci`, the same program as the installed `memory-ci`."""

import sys

from memory_ci.cli import main

sys.exit(main())
