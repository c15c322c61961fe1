"""Real programs under each profiler, at 1,000 Hz."""
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from . import profilers, stacks
from .profilers import BARE, HIGH_HZ, PROFILE
from .results import Readings
from .sandbox import Command, Reading, Sandbox
from .trial import Contender, Trial

FIRST_SIZE = 4
SIZE_AIMED_AT = 1.2  # times the least CPU time, so that a fast round still has enough
SIZE_ACCEPTED = 1.08


def spawner(trial: Trial, profiler: str) -> Path:
    """Where a thread's parent process had libc mapped too, perf often fails to unwind it."""
    if profiler == "perf":
        return trial.probe("spawn", "-static", variant="static")
    return trial.probe("spawn")


@dataclass(frozen=True)
class Workload:
    command: Callable[[Trial, int], Command]
    log_size_target: float | None = None
    report_time_target: float | None = None

    def sized(self, trial: Trial) -> Command:
        """Grows the work until it is long enough on this machine. That warms the caches too."""
        least_ms = 1e3 * trial.session.workload_seconds
        size = FIRST_SIZE
        while True:
            command = self.command(trial, size)
            cpu_ms = trial.run(BARE.on_spawned(trial.probe("spawn"), 1, command)).cpu_ms
            if cpu_ms >= SIZE_ACCEPTED * least_ms:
                return command
            size = math.ceil(size * SIZE_AIMED_AT * least_ms / cpu_ms)

    def contender(self, name: str, command: Command, counter: stacks.Counter) -> Contender:
        def measure(sandbox: Sandbox) -> Reading:
            run = sandbox.run(command)
            target = run.reading()
            reading = {"cpu_s": run.cpu_ms / 1e3}
            if name == "bare":
                return reading
            census = counter.count(name, sandbox)
            reading |= {"hz": 1e3 * census.samples / target["cpu_ms"],
                        "whole": census.percent_whole,
                        "beside": 100 * (run.cpu_ms / target["cpu_ms"] - 1),
                        "log_kb": (sandbox.folder / PROFILE).stat().st_size / 1024}
            if name == "hotcharge":
                reading["report_ms"] = run.ended_ms - target["ended_ms"]
            elif name == "perf" and self.report_time_target:
                report = sandbox.run(["perf", "report", f"--input={PROFILE}", "--stdio",
                                      "--no-inline"])
                reading["report_ms"] = report.ended_ms - report.began_ms
            return reading
        return measure

    def judge(self, trial: Trial, readings: Readings) -> None:
        profiled = {name: reading for name, reading in readings.items() if name != "bare"}
        trial.figure("bare, CPU", "s", readings["bare"]["cpu_s"], is_context=True)
        for name, reading in profiled.items():
            trial.ratio(f"{name} / bare, CPU", reading["cpu_s"], readings["bare"]["cpu_s"],
                        is_context=name != "hotcharge")
        trial.ratios(readings, "cpu_s", {"perf": 1}, "{}, CPU")
        trial.figures({name: reading for name, reading in profiled.items()
                       if name in ("hotcharge", "perf")}, "beside", "%", "{}, CPU of its process")
        trial.figures(profiled, "hz", "Hz", "{}, rate reached", better="higher")
        trial.figures(profiled, "whole", "%", "{}, whole stacks", better="higher")
        trial.figures(profiled, "log_kb", "KB", "{}, log size")
        trial.ratios(readings, "log_kb", {"perf": self.log_size_target}, "{}, log size")
        trial.figures({name: reading for name, reading in readings.items()
                       if "report_ms" in reading}, "report_ms", "ms", "{}, time to report")
        if self.report_time_target:
            trial.ratios(readings, "report_ms", {"perf": self.report_time_target},
                         "{}, time to report")

    def __call__(self, trial: Trial) -> None:
        command = self.sized(trial)
        contenders = {"bare": BARE, "hotcharge": profilers.hotcharge(trial.subject, HIGH_HZ),
                      **trial.gperftools(HIGH_HZ), **trial.perf(HIGH_HZ)}
        counter = stacks.Counter(trial)
        self.judge(trial, trial.interleave({
            name: self.contender(name, profiler.on_spawned(spawner(trial, name), 1, command),
                                 counter)
            for name, profiler in contenders.items()}))
