"""Runs commands in an empty folder with a bare environment, and logs them."""
import contextlib
import ctypes
import json
import os
import resource
import shlex
import signal
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator, Sequence, TextIO

from .errors import Failure

Command = Sequence[str | Path]
Reading = dict[str, float]

SYSTEM_PATH = "/usr/bin:/bin"
TIME_LIMIT_SECONDS = 600
PR_SET_CHILD_SUBREAPER = 36
LOGGED_CHARACTERS = 4000


@dataclass(frozen=True)
class Run:
    output: str
    cpu_ms: float  # of the command and all that it started
    began_ms: float  # on the monotonic clock
    ended_ms: float

    def reading(self) -> Reading:
        """What a probe printed."""
        return {key: float(value) for key, value in json.loads(self.output).items()}


def adopt_orphans() -> None:
    """A collector may detach itself, and must still be waited for and have its time counted."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def wait_for_orphans() -> None:
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


def children_cpu_ms() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e3 * (usage.ru_utime + usage.ru_stime)


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError):
        os.killpg(leader, signal.SIGKILL)


@dataclass(frozen=True)
class Sandbox:
    folder: Path
    prefix: Sequence[str]
    log: TextIO

    def run(self, command: Command) -> Run:
        words = [*self.prefix, *map(str, command)]
        environment = {"PATH": SYSTEM_PATH, "LC_ALL": "C", "HOME": str(self.folder),
                       "TMPDIR": str(self.folder)}
        print("$", shlex.join(words), file=self.log, flush=True)
        with tempfile.TemporaryFile("w+", errors="replace") as stdout:
            cpu_before_ms, began_ms = children_cpu_ms(), 1e3 * time.monotonic()
            process = subprocess.Popen(words, cwd=self.folder, env=environment, stdout=stdout,
                                       stdin=subprocess.DEVNULL, stderr=self.log,
                                       start_new_session=True)
            watchdog = threading.Timer(TIME_LIMIT_SECONDS, kill_group, [process.pid])
            watchdog.start()
            try:
                status = process.wait()
                ended_ms = 1e3 * time.monotonic()
                wait_for_orphans()
            except KeyboardInterrupt:
                kill_group(process.pid)
                raise
            finally:
                watchdog.cancel()
            stdout.seek(0)
            output = stdout.read()
        print(output[:LOGGED_CHARACTERS], file=self.log, flush=True)
        if status != 0:
            how = f"exited with {status}" if status > 0 else f"got signal {-status}"
            if ended_ms - began_ms >= 1e3 * TIME_LIMIT_SECONDS:
                how = f"took over {TIME_LIMIT_SECONDS} s"
            raise Failure(f"{Path(command[0]).name} {how}")
        return Run(output, children_cpu_ms() - cpu_before_ms, began_ms, ended_ms)


@contextlib.contextmanager
def fresh_sandbox(prefix: Sequence[str], log: TextIO) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(prefix="hotcharge-bench-") as folder:
        yield Sandbox(Path(folder), prefix, log)
