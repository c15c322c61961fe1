"""Switches a function to its compiled form, and back if that turns out not to compile.

The function object stays the same, so that every reference to it follows. Its `__code__` becomes a
stub with the same parameters, which passes them on. A running call keeps the code it began with.
"""

import sys

from . import _numba
from ._when_hot import Candidate, candidate_of, take

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

# A code's flags, as in `inspect`, which is slow to import.
_HAS_ARGS, _HAS_KWARGS, _IS_GENERATOR, _IS_COROUTINE, _IS_AWAITABLE = 0x4, 0x8, 0x20, 0x80, 0x100

# A stub uses no name, as any could be a parameter or a global. The string becomes its Switch.
_STUB = """
def enclosing({cells}):
    {kind} stub({parameters}):
        {nonlocal_cells}
        {body}
    return stub
"""
_FUNCTION_BODY = """
        try:
            return '<switch>'.target({arguments})
        except:
            if not '<switch>'.falls_back():
                raise
        return '<switch>'.plain({arguments})
"""
_GENERATOR_BODY = "return (yield from '<switch>'.call({arguments}))"
_COROUTINE_BODY = "return await '<switch>'.call({arguments})"


def _parameters_and_arguments(code: "CodeType") -> tuple[str, str]:
    names = iter(code.co_varnames)
    positional = [next(names) for _ in range(code.co_argcount)]
    keywords = [next(names) for _ in range(code.co_kwonlyargcount)]
    args = [f"*{next(names)}"] if code.co_flags & _HAS_ARGS else []
    kwargs = [f"**{next(names)}"] if code.co_flags & _HAS_KWARGS else []

    parameters = positional + (args or ["*"] * bool(keywords)) + keywords + kwargs
    if code.co_posonlyargcount:
        parameters.insert(code.co_posonlyargcount, "/")
    arguments = positional + args + [f"{name}={name}" for name in keywords] + kwargs
    return ", ".join(parameters), ", ".join(arguments)


def _stub_for(code: "CodeType", switch: "Switch") -> "CodeType":
    parameters, arguments = _parameters_and_arguments(code)
    cells = ", ".join(code.co_freevars)  # it must have as many as the function's closure
    body = (_COROUTINE_BODY if code.co_flags & _IS_COROUTINE
            else _GENERATOR_BODY if code.co_flags & _IS_GENERATOR else _FUNCTION_BODY)
    source = _STUB.format(cells=cells, nonlocal_cells=cells and f"nonlocal {cells}",
                          kind="async def" if code.co_flags & _IS_COROUTINE else "def",
                          parameters=parameters, body=body.format(arguments=arguments))
    made: "dict[str, Any]" = {}
    exec(compile(source, "<when_hot>", "exec"), made)
    stub: "CodeType" = made["enclosing"](*code.co_freevars).__code__
    qualified = {"co_qualname": code.co_qualname} if sys.version_info >= (3, 11) else {}
    return stub.replace(
        co_consts=tuple(switch if each == "<switch>" else each for each in stub.co_consts),
        co_flags=stub.co_flags | code.co_flags & _IS_AWAITABLE,
        co_name=code.co_name, **qualified)  # type: ignore[arg-type]


class Switch:
    """What a stub calls: first the compiler, and then what that made."""

    def __init__(self, candidate: Candidate) -> None:
        self.candidate = candidate
        self.plain = candidate.plain
        self.target: "Callable[..., Any]" = self._compile_and_call
        self.stub = _stub_for(self.plain.__code__, self)

    def compile(self) -> None:
        candidate = self.candidate
        if not take(candidate.right_to_compile):
            return
        self.target = self.plain
        candidate.function.__code__ = self.plain.__code__  # no other thread waits for the compiler
        try:
            compiled = candidate.compiler(self.plain)
            if not callable(compiled):
                raise TypeError(f"the compiler returned {compiled!r}, which cannot be called")
        except Exception as error:
            candidate.give_up(error)
            return
        if _numba.let_call(candidate.function, compiled):
            for callee in filter(None, map(candidate_of, _numba.functions_named_by(self.plain))):
                Switch(callee).compile()
        self.target = candidate.compiled = compiled
        candidate.function.__code__ = self.stub

    def _compile_and_call(self, /, *args: object, **kwargs: object) -> object:
        self.compile()
        return (self.candidate.compiled or self.plain)(*args, **kwargs)

    def call(self, /, *args: object, **kwargs: object) -> object:
        try:
            return self.target(*args, **kwargs)
        except Exception:
            if not self.falls_back():
                raise
        return self.plain(*args, **kwargs)

    def falls_back(self) -> bool:
        """Whether the exception at hand is sure to have come before the function began."""
        error = sys.exc_info()[1]
        frames = []
        entry = error and error.__traceback__
        while entry:
            frames.append(entry.tb_frame)
            entry = entry.tb_next
        if error is None or any(frame.f_code is self.plain.__code__ for frame in frames):
            return False
        if not (isinstance(error, self.candidate.errors)
                or _numba.refused_call(error, frames, self.plain, self.candidate.compiled)):
            return False
        self.target = self.plain
        self.candidate.give_up(error)
        return True


def arm(candidate: Candidate) -> None:
    """Has the next call compile it."""
    try:
        stub = Switch(candidate).stub
    except SyntaxError as error:  # code that was made by hand can have any names
        candidate.give_up(error)
        return
    if candidate.right_to_compile:
        candidate.function.__code__ = stub
