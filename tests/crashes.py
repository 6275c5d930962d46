"""What a `syn` command leaves on disk when it dies, for each point at which it can.

`syn` has no test hooks, so it is interrupted from outside, in ways that also work on a statically
linked executable. `crashes(workspace, *args)` yields copies, each valid until the next is taken.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections import Counter

from ledgers import ENV

CHANGES_THE_DISK = re.compile(
    r"(p?write|rename|unlink|link|mkdir|rmdir|f?chmod|ftruncate)\w*\(|open\w*\(.*O_CREAT"
)
SAMPLED_RUNS = 10


def fresh_copy(workspace, role):
    path = workspace.path.with_name(f"{workspace.path.name}-{role}")
    shutil.rmtree(path, ignore_errors=True)
    return workspace.copy(path)


def strace(workspace, args, *options):
    assert shutil.which("strace"), "strace was not found: apt install strace"
    command = ["strace", "-qq", *options, *workspace.command(*args)]
    return subprocess.run(command, env=ENV, capture_output=True, text=True, timeout=120)


def at_every_system_call(workspace, *args):
    """A traced run lists the calls that change the disk. Then strace kills a run at each."""
    log = workspace.path.with_suffix(".strace")
    rehearsal = strace(fresh_copy(workspace, "crashed"), args, "-o", log, "-e", "%file,%desc")
    assert rehearsal.returncode == 0, rehearsal.stderr
    seen = Counter()
    for line in log.read_text().splitlines():
        call = line.partition("(")[0]
        seen[call] += 1
        if CHANGES_THE_DISK.match(line):
            crashed = fresh_copy(workspace, "crashed")
            kill = f"inject={call}:signal=KILL:when={seen[call]}"
            run = strace(crashed, args, "-e", call, "-e", kill)
            assert run.returncode == -signal.SIGKILL, line
            yield crashed


def pauses(process):
    """Lets a process run in the shortest steps that signals allow, and once more when it ends."""
    while process.returncode is None:
        os.kill(process.pid, signal.SIGCONT)
        os.kill(process.pid, signal.SIGSTOP)
        _, status = os.waitpid(process.pid, os.WUNTRACED)
        if not os.WIFSTOPPED(status):
            process.returncode = os.waitstatus_to_exitcode(status)
        yield


def at_sampled_moments(workspace, *args):
    """A stopped process has left what a killed one would. This finds most such states, not all."""
    seen = set()
    for _ in range(SAMPLED_RUNS):
        running = fresh_copy(workspace, "running")
        with subprocess.Popen(running.command(*args), env=ENV, stdout=subprocess.DEVNULL) as writer:
            try:
                for _ in pauses(writer):
                    names = frozenset(running.path.glob(".syn/**/*"))
                    if names not in seen:
                        seen.add(names)
                        yield fresh_copy(running, "crashed")
            finally:
                writer.kill()


crashes = at_every_system_call if sys.platform == "linux" else at_sampled_moments
