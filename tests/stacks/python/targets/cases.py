"""Programs whose stacks are known. `cases.py NAME` runs one."""
import asyncio
import atexit
import ctypes
import functools
import json
import multiprocessing
import os
import random
import sys
import threading
import time
import zlib

NOISE = random.Random(1).randbytes(300_000)


def spin(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end:
        for _ in range(50_000):
            pass


def numbers():
    for _ in range(10):
        spin(0.02)
        yield 1


def by_weight(item):
    spin(0.02)
    return item


def in_generator():
    sum(numbers())


def in_sort():
    sorted(range(15), key=by_weight)


def in_zlib():
    end = time.thread_time() + 0.3
    while time.thread_time() < end:
        zlib.compress(NOISE)


def in_loop():
    spin(0.1)


def split():
    """Prints the CPU seconds of each part."""
    seconds = {}

    def timed(part):
        start = time.thread_time()
        part()
        seconds[part.__name__] = time.thread_time() - start

    threads = [threading.Thread(target=timed, args=[part])
               for part in (in_generator, in_sort, in_zlib)]
    for thread in threads:
        thread.start()
    timed(in_loop)
    for thread in threads:
        thread.join()
    print(json.dumps(seconds))


async def inner_task():
    try:
        spin(0.1)
        await asyncio.sleep(100)
    except asyncio.CancelledError:
        after_cancel()


def after_cancel():
    spin(0.1)


async def outer_task():
    await inner_task()


def coroutines():
    async def cancel():
        task = asyncio.create_task(outer_task())
        await asyncio.sleep(0)
        task.cancel()
        await task

    asyncio.run(cancel())


class Shape:
    def __init__(self):
        def nested():
            spin(0.15)

        nested()

    class Corner:
        """
def not_a_function():
        """

        @staticmethod
        @functools.lru_cache(
            maxsize=1,
        )
        def cut():
            (lambda: spin(0.15))()


class Quick:
    def __init__(self, seconds):
        if seconds:
            spin(seconds)


def methods():
    Shape()
    Shape.Corner.cut()
    for seconds in [0] * 1000 + [0.1]:  # by the last, the call is a specialised one
        Quick(seconds)


def unicode():
    class Text(str):
        pass

    def template():
        spin(0.1)

    field = "co_qualname" if sys.version_info >= (3, 11) else "co_name"
    for name in "größe", "関数", "𠮷田", Text("of_subclass"), "nul\0lone\ud800", "x" * 9000:
        template.__code__ = template.__code__.replace(**{field: name}, co_filename="ü\udcff.py")
        template()


def churn():
    """Each function is freed before the next is made, and so takes its address."""
    for turn in range(150):
        for side in left, right:
            names = {"spin": spin}
            exec(f"def {side.__name__[0]}_{turn}(): spin(0.001)", names)
            side(names.pop(f"{side.__name__[0]}_{turn}"))


def left(function):
    function()


def right(function):
    function()


def descend(depth):
    return descend(depth - 1) if depth else spin(0.15)


def descend_through_c(depth):
    return list(map(descend_through_c, [depth - 1])) if depth else spin(0.15)


def deep():
    sys.setrecursionlimit(100_000)
    descend(5000)
    descend_through_c(400)


def in_parent():
    spin(0.1)


def in_child():
    spin(0.1)


def in_worker():
    spin(0.1)


def forks():
    in_parent()
    if os.fork() == 0:
        in_child()
        os._exit(0)
    os.wait()
    for method in "fork", "spawn":
        worker = multiprocessing.get_context(method).Process(target=in_worker)
        worker.start()
        worker.join()


def from_c_thread(_):
    spin(0.1)


def foreign_threads():
    """Python makes a state for each of these, and frees it."""
    libc = ctypes.CDLL(None)
    routine = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(from_c_thread)
    for _ in range(2):
        thread = ctypes.c_ulong()
        libc.pthread_create(ctypes.byref(thread), None, routine, None)
        libc.pthread_join(thread, None)


def subinterpreter():
    try:
        import _interpreters as interpreters
    except ImportError:
        import _xxsubinterpreters as interpreters
    other = interpreters.create()
    interpreters.run_string(other, """if True:
        import time
        def elsewhere():
            end = time.thread_time() + 0.2
            while time.thread_time() < end:
                sum(range(100_000))
        elsewhere()""")
    interpreters.destroy(other)


class Last:
    def __del__(self, clock=time.thread_time, sum=sum, range=range):
        end = clock() + 0.15
        while clock() < end:
            sum(range(100_000))


def at_exit():
    spin(0.1)


def shutdown():
    """A daemon thread runs on in C while its frames are freed."""
    threading.Thread(target=zlib.compress, args=[NOISE * 100], daemon=True).start()
    atexit.register(at_exit)
    sys.last = Last()


def callbacks(seconds="1"):
    """Enters and leaves the interpreter as often as it can."""
    def few():
        yield 1
        yield 2

    class Item:
        def __init__(self, value):
            self.value = value

        def __lt__(self, other):
            return self.value < other.value

    end = time.thread_time() + float(seconds)
    while time.thread_time() < end:
        sorted(map(Item, range(500)))
        sorted(range(500), key=lambda value: sum(few()))
        functools.reduce(lambda a, b: b, (value for value in range(500)))
        eval("(lambda: max(few(), key=lambda value: value))()", {"few": few})


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
