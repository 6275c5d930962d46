"""Prepares nix/host: puts this machine's Rust, the crates and the wheels in the Nix store.

Each is added by its content, and the flake asks for it by hash. Downloads happen here and only for
what is not cached, so the builds themselves need no network.
"""

import hashlib
import json
import os
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from . import BuildError, crates, run, sha256

# The sandbox sees /usr, and not a Python or a compiler that is installed elsewhere.
_PYTHON = "/usr/bin/python3"
_SYSTEM = (_PYTHON, "/usr/bin/cc", "/usr/bin/ld", "/usr/bin/ldd")
_RUST = (
    *("bin/cargo", "bin/cargo-clippy", "bin/cargo-fmt", "bin/clippy-driver"),
    *("bin/rustc", "bin/rustdoc", "bin/rustfmt", "lib/libLLVM*", "lib/librustc_driver*"),
    "lib/rustlib/{target}",
)


def environment(project: Path) -> dict[str, str]:
    """The caller's, with the settings that the host input needs in place of Nix's own."""
    return {**os.environ, "NIX_CONFIG": (project / "nix/host/nix.conf").read_text()}


def prepare(project: Path) -> str:
    """Returns the flake reference that stands in for nixpkgs."""
    if sys.platform != "linux":
        raise BuildError("the host builder needs Linux; use BUILDER=nixpkgs")
    env = environment(project)
    versions = "; ".join(run(program, "--version").splitlines()[0] for program in _SYSTEM)
    wheels = [
        *_wheels(project / "requirements/dev.txt"),
        *_wheels(project / "requirements/host.txt"),
    ]
    archives = [crate.archive.absolute() for crate in crates.fetch(project)]
    run("nix-store", "--add-fixed", "sha256", *archives, *wheels, env=env)
    described = {"rust": _rust(env), "versions": versions, "wheels": dict(map(_describe, wheels))}
    with TemporaryDirectory() as scratch:
        flake = shutil.copytree(project / "nix/host", Path(scratch, "source"))
        (flake / "host.json").write_text(json.dumps(described))
        return "path:" + run("nix-store", "--add", flake, env=env)


def _cached(kind: str, *key: str) -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "memory-ci/host"
    cache.mkdir(parents=True, exist_ok=True)
    return cache / f"{kind}-{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}"


def _wheels(requirements: Path) -> list[Path]:
    folder = _cached("wheels", requirements.read_text(), run(_PYTHON, "--version"))
    if not folder.is_dir():
        with TemporaryDirectory(dir=folder.parent) as scratch:
            venv, fetched = Path(scratch, "venv"), Path(scratch, "wheels")
            run(_PYTHON, "-I", "-m", "venv", venv)
            download = ("-I", "-m", "pip", "download", "--quiet", "--disable-pip-version-check")
            locked = ("--only-binary=:all:", "--require-hashes", "--requirement", requirements)
            run(venv / "bin/python", *download, *locked, "--dest", fetched)
            fetched.rename(folder)
    wheels, lock = sorted(folder.glob("*.whl")), requirements.read_text()
    for wheel in wheels:
        if f"--hash=sha256:{sha256(wheel)}" not in lock:
            raise BuildError(
                f"the wheel {wheel.name} matches no hash in requirements/{requirements.name}; "
                f"delete {folder} to have it fetched again"
            )
    return wheels


def _describe(wheel: Path) -> tuple[str, dict[str, str]]:
    name, version, *_ = wheel.name.split("-")
    fields = {"file": wheel.name, "version": version, "sha256": sha256(wheel)}
    return name.lower().replace("_", "-"), fields


def _rust(env: Mapping[str, str]) -> str:
    """The hash of the toolchain in the store. Copying it takes seconds, so its path is noted."""
    sysroot, about = Path(run("rustc", "--print", "sysroot")), run("rustc", "-vV")
    target = about.partition("host: ")[2].split()[0]
    parts = sorted(
        path for pattern in _RUST for path in sysroot.glob(pattern.format(target=target))
    )
    note = _cached("rust", about, *map(str, parts))
    if not (note.is_file() and Path(note.read_text(), "bin/rustc").is_file()):
        with TemporaryDirectory() as scratch:
            for part in parts:
                copy = Path(scratch, "rust", part.relative_to(sysroot))
                copy.parent.mkdir(parents=True, exist_ok=True)
                (shutil.copytree if part.is_dir() else shutil.copy)(part, copy)
            add = ("--add-fixed", "--recursive", "sha256", Path(scratch, "rust"))
            note.write_text(run("nix-store", *add, env=env))
    return run("nix-store", "--query", "--hash", note.read_text(), env=env).removeprefix("sha256:")
