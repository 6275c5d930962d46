"""What scripts/build-artifacts.sh leaves in a folder, whether or not Nix ran it."""

from dataclasses import dataclass
from pathlib import Path

from . import sha256


@dataclass(frozen=True)
class Outputs:
    folder: Path

    @property
    def artifacts(self) -> list[Path]:
        """`syn`, then the probe."""
        return [self.folder / "bin/syn", *self.folder.glob("lib/libmemory_ci_probe.*")]

    def digests(self) -> dict[str, str]:
        return {path.name: sha256(path) for path in self.artifacts}

    def toolchain(self) -> dict[str, str]:
        lines = (self.folder / "share/memory-ci/toolchain").read_text().splitlines()
        return {name: value for name, _, value in (line.partition(": ") for line in lines)}
