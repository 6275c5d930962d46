"""The probe under test. A missing library fails the test that needs it; nothing skips."""

import os
from pathlib import Path

import pytest

from memory_ci.probe import Probe

VENV = Path(__file__).resolve().parents[2] / ".venv"


@pytest.fixture(scope="session")
def probe():
    installed = next(VENV.glob("lib/python*/site-packages/memory_ci/probe/_native.*"), None)
    library = os.environ.get("MEMORY_CI_PROBE", installed)
    if library is None:
        pytest.fail(f"no probe library in {VENV}: run `make install`, or set MEMORY_CI_PROBE")
    return Probe(library)
