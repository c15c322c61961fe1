"""What the logs beside it are a run of: `hotcharge run --rotate 3 -- python3 demo.py`."""

import os
import threading
import time


class Shape:
    def area(self) -> None:
        end = time.thread_time() + 0.2
        while time.thread_time() < end:
            sum(range(100_000))


def stand_by(done: threading.Event) -> None:
    done.wait()


def nap() -> None:
    time.sleep(2.5)


done = threading.Event()
threading.Thread(target=stand_by, args=[done]).start()
Shape().area()
nap()
done.set()
os.system("./demo && /bin/true")
