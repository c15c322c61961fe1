"""Work of a known CPU time."""

import time


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(2000):
            pass


def repeat_until(condition, action):
    """Both clocks, as a busy machine may starve the package's thread."""
    cpu_end, wall_end = time.process_time() + 5, time.monotonic() + 20
    while not condition():
        assert time.process_time() < cpu_end or time.monotonic() < wall_end, "it never happened"
        action()
