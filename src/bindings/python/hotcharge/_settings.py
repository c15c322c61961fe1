"""Reading and tuning the library's settings."""

import ctypes
import errno
import threading
import warnings
from typing import Literal, overload

from . import _library

_WORDS = {"frames": _library.FRAMES, "paused": ("no", "yes")}
_logging = threading.RLock()  # the library has one logger


def _read(name: str) -> float:
    if not isinstance(name, str):
        raise TypeError(f"a setting's name is a str, not {type(name).__name__}")
    value = ctypes.c_double()
    result = _library.attempt("get", name.encode(), ctypes.byref(value))
    if result == -errno.ENOENT or "\0" in name:
        raise ValueError(f"there is no setting {name!r}")
    if result < 0:
        raise ValueError(f"{name} is a path, which only HOTCHARGE_{name.upper()} sets")
    return value.value


@overload
def get(name: Literal["frames"]) -> str:  # type: ignore[misc]
    ...


@overload
def get(name: str) -> float:
    ...


def get(name: str) -> float | str:
    """Read a setting: a number, or for "frames" a word."""
    value = _read(name)
    return _library.FRAMES[int(value)] if name == "frames" else value


def _number_for(name: str, value: float | str) -> float:
    words = _WORDS.get(name, ())
    if isinstance(value, str) and value.strip().lower() in words:
        return words.index(value.strip().lower())
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        wanted = " or ".join(words) or "a number with no unit"
        raise ValueError(f"{name} must be {wanted}, not {value!r}") from None


def set(name: str, value: float | str) -> None:
    """Change a setting, from the next sample on. A bad name or value is a ValueError."""
    _read(name)
    number = _number_for(name, value)
    messages: list[str] = []
    logger = _library.LoggerFunction(lambda text, _: messages.append(text.decode()))
    with _logging:
        _library.call("set_logger", logger, None)
        try:
            result = _library.attempt("set", name.encode(), number)
        finally:
            _library.call("set_logger", None, None)
    if result == -errno.EBUSY:
        raise RuntimeError(f"{name} is fixed while sampling" if name == "hz"
                           else f"{name} is fixed at the start, by HOTCHARGE_{name.upper()}")
    if result < 0:
        raise ValueError("; ".join(messages))
    for message in messages:
        warnings.warn(message, RuntimeWarning, stacklevel=2)
