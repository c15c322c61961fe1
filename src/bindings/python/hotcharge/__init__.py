"""A sampling profiler that knows what is hot now, and can have it compiled.

    with hotcharge.profile():           # prints where the block's CPU time went
        work()

    @hotcharge.when_hot(numba.njit)     # plain Python, until compiling it pays
    def kernel(n): ...

Importing the package loads no library and takes no samples.
"""

from ._when_hot import CompileWarning, compiled, when_hot

TYPE_CHECKING = False  # as typing's, which takes longer to import than all of this
if TYPE_CHECKING:
    from ._ledger import Hot, on_hot, reset, top
    from ._profile import Function, Profile, profile
    from ._sampling import start, stop
    from ._settings import get as get, set as set  # noqa: F401

# Not get() and set(), or `import *` would hide a builtin.
__all__ = ["CompileWarning", "Function", "Hot", "Profile", "compiled", "on_hot", "profile",
           "reset", "start", "stop", "top", "when_hot"]

_HOMES = {
    "_ledger": ("Hot", "on_hot", "reset", "top"),
    "_profile": ("Function", "Profile", "profile"),
    "_sampling": ("start", "stop"),
    "_settings": ("get", "set"),
}

if not TYPE_CHECKING:  # a checker would take any name for one of the package's

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                globals()[name] = getattr(__import__(home, globals(), level=1), name)
                return globals()[name]
        raise AttributeError(f"module 'hotcharge' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *(name for names in _HOMES.values() for name in names)})
