"""Runs the package's own copy of the hotcharge program."""

import os
import signal
import sys

from ._files import PROGRAM


def main() -> None:
    for ignored_by_python in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(PROGRAM, ["hotcharge", *sys.argv[1:]])


if __name__ == "__main__":
    main()
