"""The profile of a `with` block."""

import contextlib
import dataclasses
import errno
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from typing import Any

from . import _library, _sampling
from ._files import PROGRAM

Path = str | os.PathLike[str]


@dataclasses.dataclass(frozen=True)
class Function:
    """A row of the report. `self` and `total` are shares of the block's CPU time, from 0 to 1."""

    name: str
    file: str  #: empty if unknown
    line: int  #: 0 if unknown
    module: str  #: the library or program that holds native code; otherwise empty
    samples: int
    self: float  #: in the function itself
    total: float  #: in it and in all that it calls


class Profile:
    """What profile() found. It can be read once the block has ended."""

    def __init__(self) -> None:
        self._log: bytes | None = None
        self._data: dict[str, Any] | None = None

    def _whole_log(self) -> bytes:
        if self._log is None:
            raise RuntimeError("a profile can be read only after its block, "
                               "in the process that began it")
        return self._log

    def save(self, path: Path) -> None:
        """Write the log, which every `hotcharge` command reads."""
        log = self._whole_log()
        with open(path, "wb") as file:
            file.write(log)

    def report(self, *options: str) -> str:
        """The text of `hotcharge report`, with options such as "--tree"."""
        ran = subprocess.run([PROGRAM, "report", *options, "-"], input=self._whole_log(),
                             capture_output=True)
        if ran.returncode != 0:
            raise ValueError(ran.stderr.decode(errors="replace").strip())
        return ran.stdout.decode(errors="replace")

    @property
    def data(self) -> dict[str, Any]:
        """All of `hotcharge report --json --stacks script`."""
        if self._data is None:
            self._data = json.loads(self.report("--json", "--stacks=script"))
        return self._data

    @property
    def functions(self) -> list[Function]:
        """Python's functions and the native ones that they call, by falling `self`."""
        fields = [field.name for field in dataclasses.fields(Function)]
        return [Function(*map(row.get, fields)) for row in self.data["functions"]]

    @property
    def samples(self) -> int:
        return int(self.data["samples"])

    @property
    def cpu_seconds(self) -> float:
        return float(self.data["cpu_seconds"])


@contextlib.contextmanager
def _recording(profile: Profile) -> Iterator[None]:
    pid = os.getpid()
    descriptor, path = tempfile.mkstemp(".jitlog", "hotcharge-")
    os.close(descriptor)
    try:
        number = _library.attempt("record_begin", os.fsencode(path))
        if number == -errno.EBUSY:
            raise RuntimeError("at most 8 profiles can be under way at once")
        if number < 0:
            raise OSError(-number, f"cannot start a profile: {os.strerror(-number)}")
        try:
            yield
        finally:
            _library.call("record_end", number)
            if os.getpid() == pid:
                with open(path, "rb") as log:
                    profile._log = log.read()
    finally:
        if os.getpid() == pid:
            os.unlink(path)


def _claim(path: Path) -> str:
    """Fails before the block's work and not after it. The block may change the working folder."""
    open(os.fspath(path), "ab").close()
    return os.path.abspath(path)


def _publish(profile: Profile, log: Path | None, report: Path | bool) -> None:
    if profile._log is None:  # a forked child has left the block, or the recording failed
        return
    if log is not None:
        profile.save(log)
    if report is True:
        print(profile.report(), end="", file=sys.stderr)
    elif report:
        with open(report, "w", encoding="utf-8") as file:
            file.write(profile.report())


@contextlib.contextmanager
def profile(log: Path | None = None, *, report: Path | bool = True) -> Iterator[Profile]:
    """Profile a `with` block, in all threads and forked children, even if it raises.

    `log` is a file for the log. `report` is a file for the report, True for standard error, or
    False for none.
    """
    log = None if log is None else _claim(log)
    report = report if isinstance(report, bool) else _claim(report)
    result = Profile()
    with contextlib.ExitStack() as afterwards:
        afterwards.callback(_publish, result, log, report)
        with _recording(result):
            _sampling.hold()  # inside, so that the log has the notes of how the clocks started
            afterwards.callback(_sampling.release)
            yield result
