"""deep.py STOPWATCH SIGNAL - times the handler of SIGNAL under 32 distinct Python functions."""
import ctypes
import sys
from typing import Any

DEPTH = 32

stopwatch = ctypes.CDLL(sys.argv[1])
stopwatch.stopwatch_is_full.restype = ctypes.c_bool


def spin() -> None:
    while not stopwatch.stopwatch_is_full():
        for _ in range(20_000):
            pass


functions: dict[str, Any] = {"under_0": spin}
for depth in range(1, DEPTH + 1):
    exec(f"def under_{depth}(): under_{depth - 1}()", functions)
stopwatch.stopwatch_start(int(sys.argv[2]))
functions[f"under_{DEPTH}"]()
stopwatch.stopwatch_print()
