"""The package does its main job outside the checkout, however it was installed."""

import hashlib
import json
import os
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from repositories import Repository, facts

SOUND = facts("owner | ops | 2030-01-01 | 2030-02-01")
INVERTED = facts("owner | ops | 2030-02-01 | 2030-01-01")


@pytest.fixture(scope="module")
def dist(tmp_path_factory, copy_project, build_env, run):
    """The sdist, and the wheel that `build` makes from it."""
    project = copy_project(tmp_path_factory.mktemp("dist") / "project")
    for stray in ("native_probe/target/release/stray.rs", "memory_ci/__pycache__/stray.pyc"):
        (project / stray).parent.mkdir(parents=True)
        (project / stray).touch()
    run(sys.executable, "-m", "build", "--no-isolation", cwd=project, env=build_env)
    return project / "dist"


@pytest.fixture(scope="module")
def wheel(dist):
    (path,) = dist.glob("*.whl")
    return path


@pytest.fixture
def install(tmp_path, create_venv, build_env, run):
    """Installs a requirement in a new environment that holds nothing else, and returns its bin/."""

    def install(requirement):
        venv = tmp_path / "an environment"
        loan = create_venv(venv)
        pip = (venv / "bin/python", "-m", "pip", "install", "--ignore-installed")
        options = ("--no-build-isolation", "--check-build-dependencies")
        run(*pip, *options, requirement, cwd=tmp_path, env=build_env)
        loan.unlink()
        return venv / "bin"

    return install


@pytest.fixture
def assert_works(tmp_path, repository, checkout, run):
    """Runs `pins`, the gate and `check` in a repository that tries to supply code of its own."""
    marker = tmp_path / "ran"
    trap = f"open({str(marker)!r}, 'w')\n"
    modules = ("json.py", "argparse.py", "sitecustomize.py", "memory_ci/__init__.py")
    repository.write(dict.fromkeys(modules, trap) | {"syn": f"#!/bin/sh\ntouch '{marker}'\n"})
    (repository.path / "syn").chmod(0o755)
    sound = repository.commit({"AGENTS.md": SOUND})
    inverted = repository.commit({"AGENTS.md": INVERTED})

    def assert_works(executable, syn, env=None):
        env = {"PATH": f"{repository.path}:{os.environ['PATH']}"} | (env or {})

        def memory_ci(*args, **options):
            return run(executable, *args, cwd=repository.path, env=env, **options).stdout

        policy = checkout / "examples/policy.basic.json"
        pins = json.loads(memory_ci("pins", "--json", "--policy", policy))
        assert Path(pins["binary"]["path"]).samefile(syn)
        assert pins["binary"]["sha256"] == hashlib.sha256(syn.read_bytes()).hexdigest()

        for head, decision in [(sound, "pass"), (inverted, "deny")]:
            memory_ci(
                *("--binary", syn, "--binary-sha256", pins["binary"]["sha256"]),
                *("--policy", policy, "--policy-sha256", pins["policy"]["sha256"]),
                *("--repo", ".", "--base-revision", sound, "--head-revision", head),
                *("--output", tmp_path / "output"),
                succeeds=decision == "pass",
            )
            assert json.loads((tmp_path / "output/report.json").read_text())["decision"] == decision

        result = json.loads(memory_ci("check", "--base=HEAD~1", "--format=json", succeeds=False))
        found = [(finding["code"], finding["change"]) for finding in result["findings"]]
        assert found == [("inverted-validity", "new")]
        assert not marker.exists()

    return assert_works


def test_the_sdist_has_the_cargo_lock_and_no_build_output(dist):
    (path,) = dist.glob("*.tar.gz")
    with tarfile.open(path) as sdist:
        names = [name.partition("/")[2] for name in sdist.getnames()]
    assert "native_probe/Cargo.lock" in names
    assert [name for name in names if "stray" in name] == []


def test_the_wheel_is_typed_and_for_one_platform(wheel):
    assert not wheel.name.endswith("-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert "memory_ci/py.typed" in archive.namelist()


def test_installed_from_a_wheel(wheel, install, assert_works, tmp_path):
    scripts = install(wheel)
    assert_works(scripts / "memory-ci", scripts / "syn")

    # pipx links the script alone into a folder that other programs share.
    link = tmp_path / "memory-ci"
    link.symlink_to(scripts / "memory-ci")
    assert_works(link, scripts / "syn")


def test_installed_for_one_user(wheel, create_venv, assert_works, run, tmp_path):
    loan = create_venv(tmp_path / "python")
    # Only an environment that sees the system's packages sees the user's.
    config = tmp_path / "python/pyvenv.cfg"
    config.write_text(config.read_text().replace("site-packages = false", "site-packages = true"))
    env = {"PYTHONUSERBASE": str(tmp_path / "user")}
    pip = (tmp_path / "python/bin/python", "-m", "pip", "install", "--no-index")
    run(*pip, "--user", "--ignore-installed", wheel, cwd=tmp_path, env=env)
    loan.unlink()
    assert_works(tmp_path / "user/bin/memory-ci", tmp_path / "user/bin/syn", env)


def test_installed_from_git(copy_project, install, assert_works, tmp_path):
    project = Repository.create(copy_project(tmp_path / "project"), files={})
    scripts = install(f"git+{project.path.as_uri()}")
    assert_works(scripts / "memory-ci", scripts / "syn")
