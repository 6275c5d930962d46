"""The lock files work on any machine: they pin by hash, and name no path and no mirror."""

import json
import re

import pytest


def requirements(path):
    """Each requirement on one line, with its hashes."""
    lines = path.read_text().replace("\\\n", "").splitlines()
    return [line for line in map(str.strip, lines) if line and not line.startswith("#")]


def names(path):
    return {re.match(r"[\w.-]+", line)[0] for line in requirements(path)}


@pytest.fixture(params=["dev", "oldest", "bench", "host"])
def python_lock(checkout, request):
    return checkout / f"requirements/{request.param}.txt"


def test_every_python_requirement_is_pinned_by_version_and_hash(python_lock):
    locked = requirements(python_lock)
    assert locked
    for line in locked:
        assert re.fullmatch(r"[\w.-]+==[\w.]+( ; .+?)?( +--hash=sha256:[0-9a-f]{64})+", line)


def test_the_python_lock_covers_its_input(python_lock):
    assert names(python_lock.with_suffix(".in")) <= names(python_lock)


def test_the_oldest_lock_has_the_lowest_version_that_the_package_allows(checkout):
    bounds = re.findall(r'"([\w-]+)>=([\d.]+)"', (checkout / "pyproject.toml").read_text())
    assert len(bounds) >= 4
    lock = (checkout / "requirements/oldest.txt").read_text()
    for name, least in bounds:
        assert re.search(rf"^{name}=={re.escape(least)}[. ]", lock, re.MULTILINE)


@pytest.mark.parametrize("suffix", [".in", ".txt"])
def test_the_python_lock_names_no_path_or_address(python_lock, suffix):
    own_input = f"-r requirements/{python_lock.stem}.in"
    assert "/" not in python_lock.with_suffix(suffix).read_text().replace(own_input, "")


def test_the_cargo_lock_names_only_the_default_registry(checkout):
    lines = (checkout / "native_probe/Cargo.lock").read_text().splitlines()
    (source,) = {line for line in lines if "/" in line}
    assert re.fullmatch(r'source = "registry\+https://[\w.]+/rust-lang/crates\.io-index"', source)


def test_the_agents_lock_pins_by_hash_and_names_no_address(checkout):
    text = (checkout / "tests/agents/package-lock.json").read_text()
    assert "://" not in text
    packages = json.loads(text)["packages"]
    wanted = json.loads((checkout / "tests/agents/package.json").read_text())["dependencies"]
    assert packages.pop("")["dependencies"] == wanted
    assert all(package["integrity"].startswith("sha512-") for package in packages.values())


def test_the_flake_lock_pins_the_flakes_one_input_by_revision_and_hash(checkout):
    nodes = json.loads((checkout / "flake.lock").read_text())["nodes"]
    assert nodes.keys() == {"root", "nixpkgs"}
    locked, original = nodes["nixpkgs"]["locked"], nodes["nixpkgs"]["original"]
    assert (
        '"{type}:{owner}/{repo}/{ref}"'.format(**original) in (checkout / "flake.nix").read_text()
    )
    assert re.fullmatch(
        r"github [0-9a-f]{40} sha256-\S+", "{type} {rev} {narHash}".format(**locked)
    )
