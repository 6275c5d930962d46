"""The frame of a rejection case: one test, `test_rej_NN_*`, with a subtest for each variant."""

import shutil
from contextlib import contextmanager

import pytest
from trials import FILES, STRUCK, Trial

from ledgers import Governed


@pytest.fixture(scope="session")
def original(tmp_path_factory, syn_path, keys):
    """A committed workspace whose history is a baseline and the rejection of one fact."""
    workspace = Governed.create(tmp_path_factory.mktemp("original"), syn_path, FILES, keys.admin)
    workspace.syn("reject", *STRUCK, "-m", "Never true", "--key", keys.admin)
    workspace.commit()
    return workspace


@pytest.fixture
def variant(request, subtests, original, probe, keys, tmp_path):
    """Opens a subtest on a fresh workspace. It must end having tried a rejection and its twin."""
    code = f"REJ-{request.node.name.split('_')[2]}"

    @contextmanager
    def variant(name):
        folder = tmp_path / "variant"
        shutil.rmtree(folder, ignore_errors=True)
        path = shutil.copytree(original.path, folder / "workspace", symlinks=True)
        trial = Trial(path, original.executable, probe, keys, code)
        with subtests.test(name):
            yield trial
            assert trial.verdicts[0] == code, "a variant begins with a rejection"
            assert trial.verdicts[-1] is None, "a variant ends with the twin that is admitted"

    return variant
