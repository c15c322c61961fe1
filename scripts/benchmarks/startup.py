"""What it costs to start and end a process."""
from statistics import fmean

from . import profilers
from .errors import Failure
from .profilers import BARE, PROFILE
from .sandbox import Command, Reading, Sandbox
from .trial import Contender, Trial

TRUE = "/bin/true"


def timed(name: str, command: Command) -> Contender:
    def measure(sandbox: Sandbox) -> Reading:
        reading = sandbox.run(command).reading()
        if name != "bare" and not any(sandbox.folder.glob(f"{PROFILE}*")):
            raise Failure(f"{name} wrote no log")
        return reading
    return measure


def first_process(trial: Trial) -> None:
    spawn = trial.probe("spawn")
    contenders = {"bare": BARE, "hotcharge": profilers.preloaded_hotcharge(trial.subject),
                  "hotcharge run": profilers.hotcharge(trial.subject), **trial.gperftools()}
    readings = trial.interleave({
        name: timed(name, [spawn, "15", *profiler.variables, *profiler.wrapper, TRUE])
        for name, profiler in contenders.items()})
    trial.figures(readings, "wall_ms", "ms")
    trial.figures(readings, "cpu_ms", "ms", "{}, CPU")
    trial.ratios(readings, "wall_ms", {"gperftools": 2, "newer-gperftools": None})
    if "gperftools" in readings:
        trial.ratio("hotcharge run / gperftools", readings["hotcharge run"]["wall_ms"],
                    readings["gperftools"]["wall_ms"], target=2)


def further_process(trial: Trial) -> None:
    spawn = trial.probe("spawn")
    contenders = {"bare": BARE, "hotcharge": profilers.hotcharge(trial.subject)}
    readings = trial.interleave({name: timed(name, profiler.on_spawned(spawn, 200, [TRUE]))
                                 for name, profiler in contenders.items()})
    trial.figures(readings, "wall_ms", "ms")
    trial.figures(readings, "cpu_ms", "ms", "{}, CPU")
    # The target is the looser of 1.5 times as long and 0.5 ms more.
    trial.ratios(readings, "wall_ms",
                 {"bare": max(1.5, 1 + 0.5 / fmean(readings["bare"]["wall_ms"]))})
