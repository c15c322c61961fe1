"""What sampling takes from a spinning target, and from the machine."""
from typing import Mapping

from . import profilers
from .estimates import minus
from .profilers import BARE, HIGH_HZ, Profiler
from .results import Readings
from .sandbox import Reading, Sandbox
from .trial import PROBES, Contender, Trial


def spin(trial: Trial, contenders: Mapping[str, Profiler], milliseconds: int,
         *options: str) -> Readings:
    """Reads the percentage taken from the target, and that plus what other processes used."""
    probe = trial.probe("stolen")

    def under(profiler: Profiler) -> Contender:
        def measure(sandbox: Sandbox) -> Reading:
            run = sandbox.run(profiler.on([probe, str(milliseconds), *options]))
            reading = run.reading()
            beside = 100 * (run.cpu_ms - reading["own_cpu_ms"]) / milliseconds
            return {"taken": reading["percent"], "in all": reading["percent"] + beside}
        return measure
    return trial.interleave({name: under(profiler) for name, profiler in contenders.items()})


def above(readings: Readings, base: str) -> Readings:
    """Each other contender's readings, less those of `base` in the same round."""
    return {name: {quantity: minus(values, readings[base][quantity])
                   for quantity, values in quantities.items()}
            for name, quantities in readings.items() if name not in (base, "bare")}


def stolen(trial: Trial) -> None:
    floor = trial.compile("floor.so", ["-shared", "-fPIC", PROBES / "floor.c"])
    readings = spin(trial, {"bare": BARE, "floor": Profiler(variables=(f"LD_PRELOAD={floor}",)),
                            "hotcharge": profilers.hotcharge(trial.subject),
                            **trial.gperftools()}, 1000, "paired")
    trial.figures(readings, "taken", "%")
    trial.ratios(above(readings, "floor"), "taken",
                 {"gperftools": 1 / 3, "newer-gperftools": None}, "{}, above the floor")


def total_cpu(trial: Trial) -> None:
    added = above(spin(trial, {"bare": BARE,
                               "hotcharge": profilers.hotcharge(trial.subject, HIGH_HZ),
                               **trial.perf(HIGH_HZ)}, milliseconds=1500), "bare")
    trial.figures(added, "taken", "%", "{}, taken from the target")
    trial.figures(added, "in all", "%", "{}, CPU added in all")
    trial.ratios(added, "in all", {"perf": 1}, "{}, CPU added in all")
