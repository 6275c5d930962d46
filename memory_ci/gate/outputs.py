"""The output directory. A reader finds this run's whole file or none, and never an earlier one."""

from pathlib import Path

from memory_ci.system import interrupts

REPORT = "report.json"
COMMENT = "comment.md"
_STAGED = ".memory-ci-output"


def clear(directory: Path) -> None:
    """Comes before all other work, so that not even SIGKILL leaves an earlier verdict behind."""
    with interrupts.deferred():
        directory.mkdir(parents=True, exist_ok=True)
        for name in (REPORT, COMMENT, _STAGED):
            (directory / name).unlink(missing_ok=True)


def publish(directory: Path, *, report: bytes, comment: bytes) -> None:
    """The report comes last: where it exists, so does its comment."""
    clear(directory)
    try:
        for name, data in ((COMMENT, comment), (REPORT, report)):
            with open(directory / _STAGED, "xb") as file:
                file.write(data)
            (directory / _STAGED).rename(directory / name)
    except OSError:
        clear(directory)
        raise
