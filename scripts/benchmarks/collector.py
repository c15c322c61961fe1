"""The CPU time of all that hotcharge runs beside a target, over the target's, with the defaults."""
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from . import inputs
from .profilers import BARE, PROFILE, Profiler
from .sandbox import Command, Reading, Sandbox
from .trial import Contender, Trial

TRIAL_SIZE = 2
LONGEST_TRIAL_SECONDS = 5
LOGS = {"log": [f"--jitlog={PROFILE}"], "no log": ["--jitlog="]}


@dataclass(frozen=True)
class Case:
    command: Callable[[Trial, int], Command]
    seconds: float
    target_percent: float

    def sized(self, trial: Trial) -> Command:
        """As near to its length as can be: a longer run would hide the cost of starting."""
        size = TRIAL_SIZE
        for seconds in (min(self.seconds, LONGEST_TRIAL_SECONDS), self.seconds):
            run = trial.run(BARE.on_spawned(trial.probe("spawn"), 1, self.command(trial, size)))
            size = max(1, round(size * 1e3 * seconds / run.cpu_ms))
        return self.command(trial, size)


SHORT_RUNS = {
    "sqlite3": Case(inputs.sqlite3, seconds=2, target_percent=1.5),
    "g++": Case(inputs.gxx, seconds=5, target_percent=1.5),
}
STEADY_RUNS = {
    "sqlite3": Case(inputs.sqlite3, seconds=60, target_percent=0.5),
    "CPython": Case(inputs.cpython, seconds=60, target_percent=0.5),
}


def profiled(trial: Trial, command: Command, flags: Command, cache: Path | None) -> Contender:
    """Without `cache`, it is in the sandbox, which is empty."""
    variables = ["env", f"XDG_CACHE_HOME={cache}"] if cache else []
    profiler = Profiler([*variables, trial.subject.program, "run", *flags, "--"])

    def measure(sandbox: Sandbox) -> Reading:
        run = sandbox.run(profiler.on_spawned(trial.probe("spawn"), 1, command))
        target_ms = run.reading()["cpu_ms"]
        return {"ours_ms": run.cpu_ms - target_ms, "target_ms": target_ms}
    return measure


def judge(trial: Trial, case: Case, contenders: dict[str, Contender]) -> None:
    for name, reading in trial.interleave(contenders).items():
        percents = [100 * ours / target
                    for ours, target in zip(reading["ours_ms"], reading["target_ms"])]
        trial.figure(name, "%", percents, target=case.target_percent)
        trial.figure(f"{name}, CPU", "ms", reading["ours_ms"])


def collector(trial: Trial) -> None:
    cache = trial.session.scratch / "cache"
    for name, case in SHORT_RUNS.items():
        command = case.sized(trial)
        trial.run(["env", f"XDG_CACHE_HOME={cache}", trial.subject.program, "run", *LOGS["log"],
                   "--", *command])
        judge(trial, case, {
            f"{name}, {warmth}, {log}": profiled(trial, command, flags, folder)
            for warmth, folder in {"cold": None, "warm": cache}.items()
            for log, flags in LOGS.items()})


def steady(trial: Trial) -> None:
    for name, case in STEADY_RUNS.items():
        judge(trial, case, {f"{name}, a minute":
                            profiled(trial, case.sized(trial), LOGS["log"], cache=None)})
