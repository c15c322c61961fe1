"""Uses every name of release 1.1's Python package."""

import time
import warnings
from collections.abc import Callable

import hotcharge


def spin() -> None:
    end = time.thread_time() + 0.02
    while time.thread_time() < end:
        sum(range(10_000))


def blocks() -> None:
    with hotcharge.profile(log="block.jitlog", report=False) as profile:
        for _ in range(5):
            spin()
    assert isinstance(profile, hotcharge.Profile)
    assert profile.samples == profile.data["samples"] > 0 and profile.cpu_seconds > 0
    assert "spin" in profile.report("--top", "5")
    profile.save("saved.jitlog")
    row = next(row for row in profile.functions if row.name == "spin")
    assert isinstance(row, hotcharge.Function)
    assert (row.file, row.line) == (__file__, 10) and not row.module
    assert row.samples > 0 and 0 < row.self <= row.total <= 1


def heat() -> None:
    fired: list[hotcharge.Hot] = []
    hotcharge.set("halflife", 2)
    assert hotcharge.get("halflife") == 2 and hotcharge.get("frames") == "script"
    hotcharge.start()
    hotcharge.on_hot(fired.append)
    while not any(hot.name == "spin" and hot.cause == "watermark" for hot in fired):
        spin()
    hotcharge.on_hot(None)
    hotcharge.stop()
    hot = next(hot for hot in hotcharge.top(count=5) if hot.name == "spin")
    assert isinstance(hot, hotcharge.Hot)
    assert (hot.file, hot.line, hot.function) == (__file__, 10, spin)
    assert hot.charge > 0 and 0 < hot.share <= 1
    hotcharge.reset()
    assert not hotcharge.top()


def compiles() -> None:
    def compiler(function: Callable[[], None]) -> Callable[[], None]:
        return spin

    @hotcharge.when_hot(compiler, cost=10, errors=())
    def kernel() -> None:
        spin()

    warnings.simplefilter("error", hotcharge.CompileWarning)
    while hotcharge.compiled(kernel) is None:
        kernel()
    assert hotcharge.compiled(kernel) is spin


blocks()
heat()
compiles()
