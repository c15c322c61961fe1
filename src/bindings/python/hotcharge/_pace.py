"""How the package's own threads wait."""

import time

_BUSY_SECONDS = 0.02
_IDLE_SECONDS = 0.32
_IDLE_CPU_SECONDS = 0.002


class Pace:
    """Sleeps briefly while the process is working, and longer while it is not."""

    def __init__(self) -> None:
        self._seconds = _BUSY_SECONDS

    def wait(self) -> None:
        before = time.process_time()
        time.sleep(self._seconds)
        is_idle = time.process_time() - before < _IDLE_CPU_SECONDS
        self._seconds = min(self._seconds * 1.25, _IDLE_SECONDS) if is_idle else _BUSY_SECONDS
