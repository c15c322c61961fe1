"""Holds line_table.c, built as the given library, to Python's own reading of its tables."""
import argparse
import asyncio.base_events
import ctypes
import sys
import types


class Table(ctypes.Structure):
    _fields_ = [("bytes", ctypes.c_char_p), ("size", ctypes.c_size_t),
                ("first_line", ctypes.c_int32), ("minor_version", ctypes.c_int)]


def check(code):
    table = Table(code.co_linetable, len(code.co_linetable), code.co_firstlineno,
                  sys.version_info[1])
    checked = 0
    for start, end, line in code.co_lines():
        for index in {start // 2, end // 2 - 1} if line and start < end else ():
            found = find(ctypes.byref(table), ctypes.c_size_t(index))
            assert found == line, (code, index, found, line)
            checked += 1
    return checked + sum(check(c) for c in code.co_consts if isinstance(c, types.CodeType))


find = ctypes.CDLL(sys.argv[1]).hc_line_table_find
sources = [open(module.__file__).read() for module in (argparse, asyncio.base_events)]
sources.append("while a:" + "\n" * 70_000 + "    b(" + " " * 300 + "c)")
print(sum(check(compile(source, "source", "exec")) for source in sources))
