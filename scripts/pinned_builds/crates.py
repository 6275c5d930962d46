"""The crates that Cargo.lock names, from Cargo's own cache.

Cargo checks a crate only as it downloads it, and never again. So each is checked here.
"""

import json
import os
import re
from dataclasses import dataclass
from pathlib import Path

from . import BuildError, run, sha256

_LOCKED = re.compile(r'name = "(.+)"\nversion = "(.+)"\nsource = ".+"\nchecksum = "(.+)"')


@dataclass(frozen=True)
class Crate:
    archive: Path
    checksum: str


def fetch(project: Path) -> list[Crate]:
    """Downloads only if the cache lacks one."""
    workspace = project / "native_probe"
    cache = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo") / "registry/cache"
    locked = {
        f"{name}-{version}.crate": checksum
        for name, version, checksum in _LOCKED.findall((workspace / "Cargo.lock").read_text())
    }
    if locked.keys() - {path.name for path in cache.glob("*/*.crate")}:
        run("cargo", "fetch", "--locked", cwd=workspace)
    return [_checked(cache, name, checksum) for name, checksum in locked.items()]


def _checked(cache: Path, name: str, checksum: str) -> Crate:
    archives = sorted(cache.glob(f"*/{name}"))  # A folder for each registry or mirror.
    if not archives:
        raise BuildError(f"{name} is not in {cache}; vendored sources cannot be checked")
    for archive in archives:
        if sha256(archive) != checksum:
            raise BuildError(
                f"the crate {archive} does not match its checksum in Cargo.lock; "
                "if Cargo.lock is right, delete the file to have it fetched again"
            )
    return Crate(archives[0], checksum)


def furnish(cargo_home: Path, crates: list[Crate]) -> None:
    """Makes a new Cargo home that builds offline from these crates and no others."""
    vendor = cargo_home / "vendor"
    vendor.mkdir(parents=True)
    for crate in crates:
        run("tar", "-xf", crate.archive.absolute(), cwd=vendor)
        record = json.dumps({"files": {}, "package": crate.checksum})
        (vendor / crate.archive.stem / ".cargo-checksum.json").write_text(record)
    (cargo_home / "config.toml").write_text(
        "net.offline = true\n"
        'source.crates-io.replace-with = "vendor"\n'
        f"source.vendor.directory = {json.dumps(str(vendor), ensure_ascii=False)}\n"
    )
