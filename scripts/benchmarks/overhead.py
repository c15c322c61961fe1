"""What sampling takes from a spinning target, and from the machine."""
from . import profilers, stacks
from .estimates import minus, scaled
from .profilers import BARE, HIGH_HZ, Profiler
from .results import Readings
from .sandbox import Reading, Sandbox
from .trial import PROBES, Contender, Trial

WINDOW_MS = 20  # the probe's shortest run


def spinner(trial: Trial, profiler: Profiler, *arguments: str, logger: str = "") -> Contender:
    """Reads what was taken from the target, and that plus the CPU time of other processes.

    `logger` names the profiler, if its samples are to be counted.
    """
    probe, counter = trial.probe("stolen"), stacks.Counter(trial)

    def measure(sandbox: Sandbox) -> Reading:
        run = sandbox.run(profiler.on([probe, *arguments]))
        probed = run.reading()
        own_ms = probed["own_cpu_ms"]
        reading = {"taken": probed["percent"],
                   "added_ms": own_ms * probed["percent"] / 100 + run.cpu_ms - own_ms}
        if logger:
            census = counter.count(logger, sandbox)
            reading |= {"hz": 1e3 * census.samples / own_ms, "whole": census.percent_whole}
        return reading
    return measure


def above(readings: Readings, base: str) -> Readings:
    """Each other contender's readings, less those of `base` in the same round."""
    return {name: {quantity: minus(quantities[quantity], values)
                   for quantity, values in readings[base].items()}
            for name, quantities in readings.items() if name not in (base, "bare")}


def stolen(trial: Trial) -> None:
    library = trial.compile("floor.so", ["-shared", "-fPIC", PROBES / "floor.c"])
    loggers = {"hotcharge": profilers.hotcharge(trial.subject), **trial.gperftools()}
    contenders = {"bare": BARE, "floor": Profiler(variables=(f"LD_PRELOAD={library}",)), **loggers}
    readings = trial.interleave({
        name: spinner(trial, profiler, "1000", "paired", logger=name if name in loggers else "")
        for name, profiler in contenders.items()})
    trial.figures(readings, "taken", "%")
    trial.figures({name: readings[name] for name in loggers}, "whole", "%", "{}, whole stacks",
                  better="higher")
    trial.ratios(above(readings, "floor"), "taken",
                 {"gperftools": 1 / 3, "newer-gperftools": None}, "{}, above the floor")


def total_cpu(trial: Trial) -> None:
    """A brief run gives the cost of starting and ending, which is much of perf's."""
    milliseconds = round(1e3 * trial.session.workload_seconds) + WINDOW_MS
    loggers = {"hotcharge": profilers.hotcharge(trial.subject, HIGH_HZ), **trial.perf(HIGH_HZ)}
    contenders = {}
    for name, profiler in {"bare": BARE, **loggers}.items():
        contenders[name] = spinner(trial, profiler, str(milliseconds),
                                   logger=name if name in loggers else "")
        contenders[f"{name}, brief"] = spinner(trial, profiler, str(WINDOW_MS))
    readings = trial.interleave(contenders)

    costs = above({name: readings[name] for name in ("bare", *loggers)}, "bare")
    for name, cost in costs.items():
        cost["fixed_ms"] = minus(readings[f"{name}, brief"]["added_ms"],
                                 readings["bare, brief"]["added_ms"])
        cost["running_ms"] = scaled(minus(cost["added_ms"], cost["fixed_ms"]),
                                    1 / trial.session.workload_seconds)
    logged = {name: readings[name] for name in loggers}
    trial.figures(logged, "hz", "Hz", "{}, rate reached", better="higher")
    trial.figures(logged, "whole", "%", "{}, whole stacks", better="higher")
    trial.figures(costs, "taken", "%", "{}, taken from the target")
    for quantity, label, target in (("added_ms", "{}, CPU added in all", 1),
                                    ("fixed_ms", "{}, CPU to start and end", None),
                                    ("running_ms", "{}, CPU for each further second", 0.9)):
        trial.figures(costs, quantity, "ms", label)
        trial.ratios(costs, quantity, {"perf": target}, label)
