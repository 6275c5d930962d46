"""The flake, built by real Nix in its sandbox. What must compile again uses the miniature."""

import json
import os
import shutil
import socket
import struct
from pathlib import Path

import pytest

from repositories import Repository, facts

# Stands in for the contract gate, which `make nix-verify` runs for real after these tests.
CONTRACT_GATE = """\
import hashlib, os, sys
assert os.stat(sys.argv[0]).st_mode & 0o200
for flag in ("--syn", "--probe"):
    print(hashlib.sha256(open(sys.argv[sys.argv.index(flag) + 1], "rb").read()).hexdigest())
sys.exit({exit_code})
"""
PROBE = """
from memory_ci.probe import Probe
print(Probe().library, Probe().verify(".").findings[0].code, sep="\\n")
"""
INVERTED = facts("owner | ops | 2030-02-01 | 2030-01-01")


def digests(listing):
    return [line.split()[0] for line in listing.splitlines()]


@pytest.fixture(scope="module")
def dist(project):
    project.release()
    return project.path / "dist"


def test_the_wheel_needs_no_compiler_and_holds_the_released_artifacts(
    dist, create_venv, run, tmp_path
):
    (wheel,), (syn,), (probe,) = dist.glob("*.whl"), dist.glob("syn-*"), dist.glob("lib*")
    create_venv(tmp_path / "venv")
    scripts = tmp_path / "venv/bin"
    (scripts / "git").symlink_to(shutil.which("git"))
    repository = Repository.create(tmp_path / "repository", {"AGENTS.md": INVERTED})

    def alone(*command, **options):
        return run(*command, cwd=repository.path, env={"PATH": str(scripts)}, **options).stdout

    alone("python", "-m", "pip", "install", "--no-index", "--no-deps", "--ignore-installed", wheel)
    pin = json.loads(alone("memory-ci", "pins", "--json"))["binary"]["sha256"]
    assert f"{pin}  {syn.name}" in (dist / "SHA256SUMS").read_text()
    assert "inverted-validity" in alone("memory-ci", "check", succeeds=False)
    library, code = alone("python", "-c", PROBE).splitlines()
    assert (Path(library).read_bytes() == probe.read_bytes(), code) == (True, "inverted-validity")


def test_a_release_holds_the_flakes_own_artifacts_and_syn_needs_no_loader(project, dist, run):
    (syn,), (probe,) = dist.glob("syn-*"), dist.glob("lib*")
    sums = dict(line.split()[::-1] for line in (dist / "SHA256SUMS").read_text().splitlines())
    assert digests(project.nix("run", ".#hashes").stdout) == [sums[syn.name], sums[probe.name]]
    project.nix("run", ".#memory-ci", "--", "release", "verify", dist)

    image = syn.read_bytes()
    start, size, count = struct.unpack_from("<Q14xHH", image, 32)
    segments = {struct.unpack_from("<I", image, start + n * size)[0] for n in range(count)}
    load, interpreter = 1, 3
    assert segments & {load, interpreter} == {load}
    assert run(syn, "--version", cwd=dist).stdout.startswith("syn ")
    for artifact in (image, probe.read_bytes()):
        for path in ("/nix/store", "/build/", f"{Path.home()}/."):
            assert path.encode() not in artifact


def test_memory_ci_checks_a_repository_that_tries_to_supply_code(project, tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\n"
    files = {"AGENTS.md": INVERTED}
    files |= dict.fromkeys(("argparse.py", "sitecustomize.py", "memory_ci/__init__.py"), trap)
    repository = Repository.create(tmp_path / "repository", files)
    check = ("run", f"{project.path}#memory-ci", "--", "check", "--format=json")
    result = json.loads(project.nix(*check, cwd=repository.path, succeeds=False).stdout)
    assert [finding["code"] for finding in result["findings"]] == ["inverted-validity"]
    assert not (tmp_path / "ran").exists()


def test_the_development_shell_has_rust_and_the_test_tools(project):
    script = "which cargo python3; cargo clippy -V; python3 -c 'import cffi, pytest, yaml'"
    cargo, python, *_ = project.nix("develop", "--command", "sh", "-ec", script).stdout.split()
    assert cargo.startswith("/nix/store/")
    assert python.startswith("/nix/store/")


@pytest.mark.parametrize("exit_code", [0, 1])
def test_run_and_check_end_as_the_contract_gate_does(miniature, tmp_path, exit_code):
    miniature.write(
        {"scripts/check-native-contracts.py": CONTRACT_GATE.format(exit_code=exit_code)}
    )
    hashes = digests(miniature.nix("run", ".#hashes").stdout)
    printed = miniature.nix("run", miniature.path, cwd=tmp_path, succeeds=exit_code == 0).stdout
    assert digests(printed) == hashes * 2
    miniature.nix("flake", "check", succeeds=exit_code == 0)
    assert miniature.git("diff", "--name-only") == "scripts/check-native-contracts.py"


def test_only_the_rust_sources_rebuild_rust(miniature):
    original = miniature.derivation("syn")
    assert miniature.derivation("probe") == original
    elsewhere = (
        "README.md",
        "docs/reference/gate.md",
        "memory_ci/new.py",
        "native_probe/fuzz/new.rs",
    )
    miniature.commit(dict.fromkeys(elsewhere, "\n"))
    assert miniature.derivation("syn") == original
    miniature.commit({"native_probe/cli/src/included.txt": "\n"})
    assert miniature.derivation("syn") != original


def test_a_build_sees_neither_the_machines_files_nor_its_network(miniature, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        build = f"""
        fn main() {{
            let file = std::path::Path::new("{tmp_path}").exists();
            let network = std::net::TcpStream::connect("127.0.0.1:{server.getsockname()[1]}");
            panic!("file={{}} network={{}}", file, network.is_ok());
        }}"""
        miniature.write({"native_probe/cli/build.rs": build})
        log = miniature.nix("build", "--no-link", "-L", ".#syn", succeeds=False).stderr
    assert "file=false network=false" in log


def test_the_host_input_refuses_what_it_does_not_implement(miniature):
    miniature.edit("nix/project.nix", 'pname = "syn";', 'pname = "syn"; patches = [ ];')
    refusal = miniature.nix("build", "--no-link", ".#syn", succeeds=False).stderr
    assert "unexpected argument 'patches'" in refusal


@pytest.mark.parametrize(
    ("file", "old", "new", "complaint"),
    [
        ("pyproject.toml", '"cffi>=', '"cffi>=99', "and the flake has"),
        ("pyproject.toml", '"shtab>=', '"shtab>=99', "and the flake has"),
        ("pyproject.toml", '"cffi>=', '"cffi<2,>=', "reads only NAME>=VERSION"),
        ("nix/python.nix", 'version = "', 'version = "9', "not the locked one"),
    ],
)
def test_a_python_dependency_is_held_to_its_bound(miniature, file, old, new, complaint):
    miniature.edit(file, old, new)
    assert complaint in miniature.nix("eval", ".#memory-ci.drvPath", succeeds=False).stderr


def test_nixpkgs_cannot_swap_the_bundled_sqlite(miniature):
    miniature.edit("nix/project.nix", "env = {", 'env = { LIBSQLITE3_SYS_USE_PKG_CONFIG = "1";')
    build = 'fn main() { panic!("is {}", env!("LIBSQLITE3_SYS_USE_PKG_CONFIG")); }'
    miniature.write({"native_probe/cli/build.rs": build})
    assert "is 0" in miniature.nix("build", "--no-link", "-L", ".#syn", succeeds=False).stderr


def test_a_changed_crate_is_refused(miniature, tmp_path):
    miniature.derivation("syn")  # Fetches the crate.
    cargo_home = Path(os.environ.get("CARGO_HOME", Path.home() / ".cargo"))
    cache = tmp_path / "cargo/registry/cache/copy"
    cache.mkdir(parents=True)
    for crate in cargo_home.glob("registry/cache/*/cfg-if-*.crate"):
        shutil.copy(crate, cache)
    env = {"CARGO_HOME": str(tmp_path / "cargo")}
    miniature.nix("build", "--no-link", ".#syn", env=env)

    for crate in cache.iterdir():
        crate.write_bytes(crate.read_bytes() + b"\0")
    for refused in (
        miniature.nix("build", "--no-link", ".#syn", env=env, succeeds=False),
        miniature.reproduce(env=env, succeeds=False),
        miniature.release(env=env, succeeds=False),
    ):
        assert "does not match its checksum in Cargo.lock" in refused.stderr


def test_nix_itself_asks_for_each_crate_by_its_locked_checksum(miniature, tmp_path):
    other = Repository(shutil.copytree(miniature.path, tmp_path / "other"))
    lock = other.path / "native_probe/Cargo.lock"
    before, _, rest = lock.read_text().partition('checksum = "')
    lock.write_text(f'{before}checksum = "{"0" * 64}{rest[64:]}')
    log = miniature.nix("build", "--no-link", f"{other.path}#syn", succeeds=False).stderr
    assert "the store has no cfg-if-" in log
