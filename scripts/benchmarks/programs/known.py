"""known.py PROGRAM SECONDS [paired] - repeats a step of work whose call structure is known.

It writes the median time of a step to the file `reading`. `paired` stops hotcharge for every other
step, and writes the median ratio of neighbouring steps, which cancels the machine's drift.
../python.py lists the stacks that each program can have.
"""
import ctypes
import functools
import importlib
import json
import queue
import random
import statistics
import sys
import threading
import time
import zlib
from typing import Any, Callable, Iterator

Step = Callable[[], object]


def arithmetic(count: int) -> int:
    total = 0
    for number in range(count):
        total += number * number % 7
    return total


def squares() -> Iterator[int]:
    for _ in range(200):
        yield arithmetic(300)


def by_generator() -> None:
    sum(squares())


def weight(item: int) -> int:
    return arithmetic(100 + item % 7)


def by_key() -> None:
    sorted(range(600), key=weight)


def recurse(depth: int) -> int:
    return recurse(depth - 1) if depth else arithmetic(60_000)


def pure_step() -> None:
    by_generator()
    by_key()
    recurse(3)


def multiply(numpy: Any, matrix: Any) -> None:
    numpy.dot(matrix, matrix)


def order(values: Any) -> None:
    values.argsort()


def element(value: float) -> int:
    return arithmetic(100)


def by_element(numpy: Any, values: Any) -> None:
    numpy.frompyfunc(element, 1, 1)(values)


def numpy_step(numpy: Any, matrix: Any, values: Any) -> None:
    multiply(numpy, matrix)
    order(values)
    by_element(numpy, values[:600])


def pack(data: bytes) -> None:
    zlib.compress(data)


def serve(job: Step, turns: "queue.Queue[None]") -> None:
    while True:
        turns.get()
        job()
        turns.task_done()


def threads_step(queues: "list[queue.Queue[None]]") -> None:
    for turns in queues:
        turns.put(None)
    for turns in queues:
        turns.join()


def prepare(program: str) -> Step:
    if program == "pure":
        return pure_step
    if program == "numpy":
        numpy = importlib.import_module("numpy")
        generator = numpy.random.default_rng(1)
        return functools.partial(numpy_step, numpy, generator.random((400, 400)),
                                 generator.random(100_000))
    jobs: list[Step] = [by_generator, by_key,
                        functools.partial(pack, random.Random(1).randbytes(250_000))]
    queues: list[queue.Queue[None]] = [queue.Queue() for _ in jobs]
    for job, turns in zip(jobs, queues):
        threading.Thread(target=serve, args=[job, turns], daemon=True).start()
    return functools.partial(threads_step, queues)


def timed(step: Step) -> float:
    start = time.perf_counter()
    step()
    return time.perf_counter() - start


def sampled_over_stopped(step: Step, library: ctypes.CDLL) -> float:
    sampled = timed(step)
    if library.hotcharge_stop() != 0:
        sys.exit("hotcharge did not stop")
    stopped = timed(step)
    if library.hotcharge_start() != 0:
        sys.exit("hotcharge did not start")
    return sampled / stopped


def repeat_steps(program: str, seconds: str, mode: str = "") -> None:
    step = prepare(program)
    library = ctypes.CDLL(None)
    values = []
    end = time.monotonic() + float(seconds)
    while time.monotonic() < end:
        values.append(sampled_over_stopped(step, library) if mode == "paired" else timed(step))
    with open("reading", "w") as reading:
        json.dump(statistics.median(values), reading)


if __name__ == "__main__":
    repeat_steps(*sys.argv[1:])
