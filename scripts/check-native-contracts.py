#!/usr/bin/env python3
"""The native contract gate: python3 scripts/check-native-contracts.py [--syn FILE --probe FILE]"""

import os
import sys

if __name__ == "__main__":
    sys.dont_write_bytecode = True  # The source may be read-only, and is never ours to litter.
    sys.path.insert(0, os.path.dirname(os.path.realpath(__file__)))  # `python3 -I` leaves it out.

    from native_contracts.main import main

    sys.exit(main())
