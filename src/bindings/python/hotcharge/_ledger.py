"""What is hot now: the top functions, and a callback for each that becomes hot."""

import dataclasses
import errno
import functools
import gc
import operator
import traceback
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeVar

from . import _library, _sampling
from ._when_hot import source_of


@dataclasses.dataclass(frozen=True)
class Hot:
    """A function and its charge, which decays. `share` is of all charge, not of the CPU."""

    name: str
    file: str  #: "" for native code
    line: int  #: where it begins
    charge: float
    share: float
    cause: str | None = None  #: in a callback: "watermark", "budget", "payback" or "warm"

    @functools.cached_property
    def function(self) -> Callable[..., Any] | None:
        """The function itself, by a search of the heap. A module's or a class's body has none."""
        source = self.name, self.file, self.line
        found = [each for each in gc.get_objects()
                 if type(each) is FunctionType and each.__code__.co_firstlineno == self.line
                 and source_of(each.__code__) == source]
        # when_hot() has two functions for one code, and the program knows the wrapping one.
        return max(found, key=lambda each: hasattr(each, "__wrapped__"), default=None)


def top(count: int = 10) -> list[Hot]:
    """The hottest functions, by falling charge, without those of 0.1% or less."""
    if operator.index(count) < 0:
        raise ValueError(f"count must be 0 or more, not {count}")
    entries = (_library.Entry * min(count, 1000))()  # no more can have such a share
    written = _library.call("top", entries, len(entries))
    return [Hot(*_library.describe(entry.code), entry.charge, entry.share)
            for entry in entries[:written]]


def reset() -> None:
    """Clear every charge, and let each function become hot again."""
    _library.call("reset")


_callback: Callable[[Hot], object] | None = None


def _deliver(pointer: Any, _: object) -> int:
    trigger, callback = pointer.contents, _callback
    hot = Hot(*_library.describe(trigger.code), trigger.charge, trigger.share,
              _library.CAUSES[trigger.cause])
    try:
        return _library.REARM if callback is not None and callback(hot) is True else _library.DONE
    except BaseException:  # nothing may be thrown through the library
        traceback.print_exc()
        return _library.DONE


_deliver_from_c = _library.TriggerFunction(_deliver)
Callback = TypeVar("Callback", bound=Callable[[Hot], object] | None)


def _replace_callback(callback: Callable[[Hot], object] | None) -> None:
    global _callback
    if callback is None:
        _library.attempt("poll")  # what is pending would be dropped
    elif not callable(callback):
        raise TypeError(f"on_hot() needs a function or None, not {type(callback).__name__}")
    elif _library.attempt("on_trigger", _deliver_from_c, None, _library.ON_POLL) == -errno.EBUSY:
        raise RuntimeError("another part of this process has hotcharge's one callback")

    replaced, _callback = _callback, callback
    if replaced is None and callback is not None:
        _sampling.hold()
    elif replaced is not None and callback is None:
        _library.call("on_trigger", None, None, _library.ON_POLL)
        _sampling.release()


def on_hot(callback: Callback) -> Callback:
    """Sample, and call `callback` once for each function that becomes hot. None ends that.

    It is called on a thread of the package's, or by whatever ends the sampling. If it returns
    True, it may hear of that function again.
    """
    _replace_callback(callback)
    return callback
