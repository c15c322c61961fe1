"""when_hot(), and the thread that decides when.

A decorated function has no wrapper: it runs its own code, and samples say how long. Once it is due,
_switch.py gives it other code. A short run pays for all that this file imports, so that is little.
"""

import _thread
import _weakref
import atexit
import os
import sys
import time

from ._pace import Pace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FunctionType
    from typing import Any, TypeVar

    F = TypeVar("F", bound=Callable[..., Any])
    Compiler = Callable[[Any], Any]
    Errors = type[Exception] | tuple[type[Exception], ...]
else:
    FunctionType = type(lambda: None)

USUAL_COST_MS = 500.0  # about what numba takes to be imported and to compile a small function
LOAD_AFTER_MS = 200.0  # of CPU time, so that loading the library is a small part of any run
_IS_ASYNC_GENERATOR = 0x200  # among a code's flags


class CompileWarning(RuntimeWarning):
    """A hot function could not be compiled, and stays as plain Python."""


class Candidate:
    """A decorated function: `function` is what the program calls, and `plain` what it wrote."""

    def __init__(self, plain: "FunctionType", compiler: "Compiler", cost: float | None,
                 errors: "Errors") -> None:
        self.plain = plain
        self.function = _copy(plain)
        self.compiler = compiler
        self.cost = cost
        self.errors = errors
        self.made_ms = cpu_ms()
        self.compiled: "Callable[..., Any] | None" = None
        # Each can be popped once, whatever the threads do.
        self.right_to_compile = [True]
        self.right_to_warn = [True]

    def cost_or(self, usual_ms: float) -> float:
        return usual_ms if self.cost is None else self.cost

    def give_up(self, error: BaseException) -> None:
        self.compiled = None
        self.function.__code__ = self.plain.__code__
        vars(self.function).pop("_numba_type_", None)
        self._warn(f"it could not be compiled: {type(error).__name__}: {error}")

    def give_up_unseen(self, cause: object) -> None:
        """For the watcher, which must go on to the other functions if warnings are errors."""
        try:
            if self.right_to_compile:
                self._warn(f"its time cannot be measured: {cause}")
        except CompileWarning:
            sys.excepthook(*sys.exc_info())

    def _warn(self, reason: str) -> None:
        import warnings

        code = self.plain.__code__
        if take(self.right_to_warn):
            warnings.warn_explicit(f"{self.plain.__qualname__} stays as plain Python, as {reason}",
                                   CompileWarning, code.co_filename, code.co_firstlineno,
                                   self.plain.__module__)


def take(right: list[bool]) -> bool:
    try:
        return right.pop()
    except IndexError:
        return False


def cpu_ms() -> float:
    return time.process_time() * 1000


def source_of(code: "CodeType") -> tuple[str, str, int]:
    """The name, file and line by which the library knows it."""
    return getattr(code, "co_qualname", code.co_name), code.co_filename, code.co_firstlineno


def _copy(plain: "FunctionType") -> "FunctionType":
    function = FunctionType(plain.__code__, plain.__globals__, plain.__name__, plain.__defaults__,
                            plain.__closure__)
    annotations = "__annotate__" if getattr(plain, "__annotate__", None) else "__annotations__"
    for name in ("__module__", "__qualname__", "__doc__", "__kwdefaults__", "__type_params__",
                 annotations):
        if hasattr(plain, name):
            setattr(function, name, getattr(plain, name))
    vars(function).update(vars(plain), __wrapped__=plain)
    return function


def candidate_of(function: object) -> Candidate | None:
    function = getattr(function, "__func__", function)
    found = getattr(function, "_hotcharge", None)
    return found if isinstance(found, Candidate) else None


def compiled(function: "Callable[..., Any]") -> "Callable[..., Any] | None":
    """What the compiler made of a when_hot() function, or None while that runs as plain Python."""
    candidate = candidate_of(function)
    if not candidate:
        raise TypeError(f"{function!r} was not made by when_hot()")
    return candidate.compiled


def when_hot(compiler: "Compiler", *, cost: float | None = None,
             errors: "Errors" = ()) -> "Callable[[F], F]":
    """Run a function as plain Python until compiling it pays, and then as `compiler(function)`.

    `cost` is the milliseconds that the compile takes: by default the setting "cost", or else 500.
    The compile is made by the next call, on its thread. Calls that are running end as they began.
    If it fails, the plain function stays, with one CompileWarning.

    `errors` is for a compiler that does its work inside a call: the exceptions that it raises only
    before the function has begun. numba's are known already.
    """
    if not callable(compiler):
        raise TypeError(f"when_hot() needs a compiler, such as numba.njit, not {compiler!r}")
    if cost is not None and not (isinstance(cost, (int, float)) and 0 <= cost < float("inf")):
        raise ValueError(f"cost must be a number of milliseconds, 0 or more, not {cost!r}")
    if not all(isinstance(each, type) and issubclass(each, Exception)
               for each in (errors if isinstance(errors, tuple) else (errors,))):
        raise TypeError(f"errors must be an exception class or a tuple of them, not {errors!r}")

    def decorate(plain: "Any") -> "Any":
        if isinstance(plain, (staticmethod, classmethod)):
            return type(plain)(decorate(plain.__func__))
        if not isinstance(plain, FunctionType):
            raise TypeError(f"@when_hot(compiler) goes on a function made by def, not on {plain!r}")
        if plain.__code__.co_flags & _IS_ASYNC_GENERATOR:
            raise TypeError(f"when_hot() cannot switch {plain.__qualname__}, an async generator")
        candidate = Candidate(plain, compiler, cost, errors)
        vars(candidate.function)["_hotcharge"] = candidate
        _newcomers.append(_weakref.ref(candidate))
        _have_watcher()
        return candidate.function

    return decorate


_newcomers: "list[_weakref.ReferenceType[Candidate]]" = []
_right_to_watch = [True]
_judge: "Any" = None  # _payback.py, once it is loaded
_judging = _thread.RLock()  # type: ignore[attr-defined]


def _have_watcher() -> None:
    if take(_right_to_watch):
        try:
            _thread.start_new_thread(_watch, ())
        except RuntimeError:  # out of threads, or shutting down; the next function tries again
            _right_to_watch.append(True)


def _is_time_to_load() -> bool:
    if "hotcharge._library" in sys.modules or os.environ.get("HOTCHARGE_COST"):
        return True
    candidates = filter(None, (reference() for reference in _newcomers[:]))
    now_ms = cpu_ms()
    return any(now_ms - each.made_ms >= min(LOAD_AFTER_MS, each.cost_or(USUAL_COST_MS) / 2)
               for each in candidates)


def _load() -> None:
    """An import lets go of the GIL many times, and a busy thread would keep it 5 ms each time."""
    global _judge
    interval = sys.getswitchinterval()
    sys.setswitchinterval(min(interval, 5e-5))
    hurried = sys.getswitchinterval()
    try:
        from . import _payback
        _judge = _payback
    finally:
        if sys.getswitchinterval() == hurried:  # or the program has chosen one meanwhile
            sys.setswitchinterval(interval)


def _take_turn() -> bool:
    """Returns whether any function is still waiting."""
    if not _judge and not _is_time_to_load():
        count = len(_newcomers)
        _newcomers[:count] = [reference for reference in _newcomers[:count] if reference()]
        return bool(_newcomers)
    try:
        if not _judge:
            _load()
        return bool(_judge.review(_newcomers))
    except (ImportError, OSError) as error:
        while _newcomers:
            if candidate := _newcomers.pop()():
                candidate.give_up_unseen(error)
        return False


def _watch() -> None:
    pace = Pace()
    try:
        while True:
            with _judging:
                if not _take_turn():
                    break
            pace.wait()
    finally:
        _right_to_watch.append(True)
    if _newcomers:  # one came as this thread was leaving
        _have_watcher()


def _after_fork() -> None:
    global _judging
    _judging = _thread.RLock()  # type: ignore[attr-defined]
    for candidate in filter(None, (reference() for reference in _newcomers)):
        candidate.made_ms = 0  # the child's clock starts anew
    if not _right_to_watch:
        _right_to_watch.append(True)
        _have_watcher()


def _hold_watcher() -> None:
    """Neither a fork nor the exit may catch it in the middle of an import."""
    _judging.acquire()


def _release_watcher() -> None:
    _judging.release()


os.register_at_fork(before=_hold_watcher, after_in_parent=_release_watcher,
                    after_in_child=_after_fork)
atexit.register(_hold_watcher)
