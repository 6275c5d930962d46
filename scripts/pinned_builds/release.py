"""Writes dist/ from one commit. The same commit and builder give the same bytes in every file."""

import gzip
import json
import shutil
import sys
import tarfile
from pathlib import Path

from memory_ci.commands.release import manifest

from . import ROOT, run, sha256, source, wheel
from .nix import Nix
from .outputs import Outputs

_LOCK_FILES = ("flake.lock", "native_probe/Cargo.lock", "requirements/dev.txt")
_SUMS = "SHA256SUMS"


def release(builder: str | None, scratch: Path) -> None:
    revision = source.clean_revision()
    project = source.export_commit(revision, scratch / "project")
    nix = Nix.prepare(builder, project)
    outputs, system = Outputs(nix.build(project, "syn")), nix.system()

    staged = scratch / "dist"
    staged.mkdir()
    for artifact in outputs.artifacts:
        copy = staged / f"{artifact.stem}-{system}{artifact.suffix}"
        shutil.copyfile(artifact, copy)
        copy.chmod(0o755)
    time = run("git", "log", "-1", "--no-show-signature", "--format=%ct", revision)
    if sys.platform == "linux":  # Elsewhere nothing could check the wheel's tag.
        wheel.write(project, outputs, staged, int(time))
    _write_sdist(project, staged, int(time))
    sums = "".join(f"{digest}  {name}\n" for name, digest in _digests(staged).items())
    (staged / _SUMS).write_text(sums)

    toolchain = outputs.toolchain()
    statement = manifest.Manifest(
        subjects=_digests(staged),
        revision=revision,
        lock_files={name: sha256(project / name) for name in _LOCK_FILES},
        target=toolchain.pop("target"),
        toolchain=toolchain,
        builder=manifest.BUILDER_PREFIX + nix.builder,
    )
    (staged / manifest.FILE_NAME).write_text(json.dumps(statement.to_json(), indent=2) + "\n")

    # Whole, so that nothing of an earlier release stays beside it, least of all its signature.
    dist = ROOT / "dist"
    if dist.exists():
        shutil.rmtree(dist)
    shutil.move(staged, dist)
    print(f"{sums}Wrote {dist} from {revision} with the {nix.builder} builder")


def _digests(folder: Path) -> dict[str, str]:
    return {path.name: sha256(path) for path in sorted(folder.iterdir())}


def _write_sdist(project: Path, folder: Path, time: int) -> None:
    """setuptools records the clock, the user and the umask, so its archive is packed again."""
    raw = project.parent / "sdist"
    build = ("-I", "-m", "build", "--quiet", "--sdist", "--no-isolation", "--outdir", raw)
    run(sys.executable, *build, cwd=project)
    (built,) = raw.iterdir()
    with (
        tarfile.open(built) as original,
        gzip.GzipFile(folder / built.name, "wb", mtime=0) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as packed,
    ):
        for member in sorted(original, key=lambda member: member.name):
            plain = tarfile.TarInfo(member.name)
            plain.type, plain.size, plain.mtime = member.type, member.size, time
            plain.mode = 0o755 if member.mode & 0o100 else 0o644
            packed.addfile(plain, original.extractfile(member))
