"""Loads libhotcharge, and declares what the package uses of hotcharge.h."""

import ctypes
import errno
import os
from ctypes import c_char_p, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p

from ._files import LIBRARY

FRAMES = ("native", "guest", "script")
CAUSES = ("watermark", "budget", "payback", "warm")
REARM, DONE = 0, 1
ON_POLL = 1


class Entry(ctypes.Structure):
    _fields_ = [("code", c_uint64), ("charge", c_double), ("share", c_double)]


class Stats(ctypes.Structure):
    _fields_ = [("interpreted_ms", c_double), ("compiled_ms", c_double), ("saving_ms", c_double),
                ("line", c_int64), ("total_ms", c_double)]


class Trigger(ctypes.Structure):
    _fields_ = [("code", c_uint64), ("charge", c_double), ("share", c_double), ("data", c_void_p),
                ("cause", c_int)]


TriggerFunction = ctypes.CFUNCTYPE(c_int, ctypes.POINTER(Trigger), c_void_p)
LoggerFunction = ctypes.CFUNCTYPE(None, c_char_p, c_void_p)

_ARGUMENTS: dict[str, list[type]] = {
    "start": [],
    "stop": [],
    "thread_attach": [],
    "threads_find": [],
    "record_begin": [c_char_p],
    "record_end": [c_int],
    "set_logger": [c_void_p, c_void_p],
    "get": [c_char_p, c_void_p],
    "set": [c_char_p, c_double],
    "top": [c_void_p, c_int],
    "dump": [c_void_p, c_int],
    "reset": [],
    "code_of_script": [c_char_p, c_char_p, c_int, c_void_p],
    "code_name": [c_uint64, c_void_p, c_size_t],
    "code_source": [c_uint64, c_void_p, c_size_t, c_void_p],
    "code_stats": [c_uint64, c_void_p, c_size_t],
    "on_trigger": [c_void_p, c_void_p, c_int],
    "poll": [],
}

# These let go of the GIL. The rest keep it, as a busy thread would be slow to give it back.
_MAY_WAIT = {"stop", "record_begin", "record_end", "on_trigger"}


def _open() -> ctypes.CDLL:
    """Two copies would fight over one signal, so one that the process has already is used."""
    try:
        return ctypes.CDLL("libhotcharge.so.1", os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(LIBRARY)


try:
    _releasing = _open()
    _holding = ctypes.PyDLL(_releasing._name, handle=_releasing._handle)
    _functions = {name: (_releasing if name in _MAY_WAIT else _holding)[f"hotcharge_{name}"]
                  for name in _ARGUMENTS}
except OSError as error:
    raise ImportError(f"cannot load hotcharge's library: {error}") from None
except AttributeError as error:
    raise ImportError("this process has a libhotcharge that is older than the package; "
                      f"use `python -m hotcharge run` ({error})") from None
for _name, _function in _functions.items():
    _function.argtypes = _ARGUMENTS[_name]


def attempt(name: str, *arguments: object) -> int:
    """Calls hotcharge_NAME(), and returns its count or its negative errno value."""
    result: int = _functions[name](*arguments)
    return result


def call(name: str, *arguments: object) -> int:
    result = attempt(name, *arguments)
    if result < 0:
        raise OSError(-result, f"hotcharge_{name}: {os.strerror(-result)}")
    return result


def read_setting(name: str) -> float:
    value = c_double()
    call("get", name.encode(), ctypes.byref(value))
    return value.value


def code_of_script(name: str, file: str, line: int) -> int:
    code = c_uint64()
    try:
        call("code_of_script", _encode(name), _encode(file), max(line, 0), ctypes.byref(code))
    except OSError as error:
        if error.errno == errno.ENOTSUP:
            raise OSError("hotcharge cannot read the frames of this Python") from None
        raise
    return code.value


def total_ms(code: int) -> float:
    stats = Stats()
    call("code_stats", code, ctypes.byref(stats), ctypes.sizeof(stats))
    return float(stats.total_ms)


def describe(code: int) -> tuple[str, str, int]:
    """An object's name, file and first line."""
    name, file = (ctypes.create_string_buffer(16385) for _ in range(2))
    line = c_int()
    if attempt("code_name", code, name, len(name)) < 0:
        return "[unloaded]", "", 0
    attempt("code_source", code, file, len(file), ctypes.byref(line))
    return _decode(name.value), _decode(file.value), line.value


def _encode(text: str) -> bytes:
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:
        return text.encode(errors="surrogatepass")


def _decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


if not os.environ.get("HOTCHARGE_FRAMES") and FRAMES[int(read_setting("frames"))] == "native":
    call("set", b"frames", FRAMES.index("script"))
    call("reset")  # under `hotcharge run`, the interpreter's own functions have charges by now
