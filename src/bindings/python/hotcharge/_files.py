"""Where the package keeps the library and the program, which find each other."""

import os

_PREFIX = os.path.join(os.path.dirname(os.path.abspath(__file__)), "native")

LIBRARY = os.path.join(_PREFIX, "lib", "libhotcharge.so")
PROGRAM = os.path.join(_PREFIX, "bin", "hotcharge")
