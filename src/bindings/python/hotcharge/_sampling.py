"""Starting and stopping, and keeping every thread sampled meanwhile.

A library that was not preloaded does not see threads begin. Those of `threading` attach themselves
as they start, and a thread of ours finds the rest. That thread also delivers the triggers.
"""

import _thread
import os
import sys

from . import _library
from ._pace import Pace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_lock = _thread.allocate_lock()
_holds = 0
_starts = 0  # the holds that start() took
_looker: object = None  # marks the one thread that is to go on looking


class _Attacher:
    """A profile function that takes itself out at a new thread's first call."""

    def __init__(self, displaced: "Any") -> None:
        self.displaced = displaced

    def __call__(self, *event: object) -> None:
        sys.setprofile(self.displaced)
        _library.attempt("thread_attach")
        if self.displaced:
            self.displaced(*event)


def _set_attacher(is_wanted: bool) -> None:
    """Never imports `threading`, which would take the importing thread for the main one."""
    threading = sys.modules.get("threading")
    if not threading or not hasattr(threading, "getprofile"):  # it is yet to be imported in full
        return
    present = threading.getprofile()
    if is_wanted != isinstance(present, _Attacher):
        threading.setprofile(_Attacher(present) if is_wanted else present.displaced)


def _look() -> None:
    with _lock:
        _set_attacher(_holds > 0)
    _library.attempt("threads_find")
    _library.attempt("poll")


def _keep_looking(mark: object) -> None:
    pace = Pace()
    while _looker is mark:
        pace.wait()
        _look()


def _start_looker() -> None:
    global _looker
    _looker = object()
    _thread.start_new_thread(_keep_looking, (_looker,))


def hold() -> None:
    """Keeps sampling on until the matching release()."""
    global _holds
    with _lock:
        _library.call("thread_attach")
        _library.call("start")
        _library.attempt("threads_find")
        _holds += 1
        _set_attacher(True)
        if _holds == 1:
            _start_looker()


def release() -> None:
    global _holds, _looker
    _library.attempt("poll")  # the last stop drops what is pending
    with _lock:
        _holds -= 1
        if _holds == 0:
            _looker = None
            _set_attacher(False)
    _library.call("stop")


def start() -> None:
    """Start sampling every thread, for top(). Starts are counted."""
    global _starts
    hold()
    with _lock:
        _starts += 1


def stop() -> None:
    """Undo one start(). The charges are kept."""
    global _starts
    with _lock:
        if _starts == 0:
            raise RuntimeError("there is no start() to undo")
        _starts -= 1
    release()


def _after_fork() -> None:
    global _lock
    _lock = _thread.allocate_lock()
    if _holds:
        _start_looker()


os.register_at_fork(after_in_child=_after_fork)
