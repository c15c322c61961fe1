"""The share of a core that the collector spends on watching waits."""
from . import profilers
from .estimates import minus
from .trial import Trial, probe_run

# Threads that sleep on, threads that keep waking, and the target in percent.
CASES = {
    "10 asleep": (10, 0, 0.5),
    "10, one waking": (9, 1, 0.5),
    "10, all waking": (0, 10, 0.5),
    "1,000 asleep": (1000, 0, 2),
    "1,000, one waking": (999, 1, 2),
}


def waits(trial: Trial) -> None:
    probe = trial.probe("sleepers")
    sides = {"on": profilers.hotcharge(trial.subject),
             "off": profilers.hotcharge(trial.subject, profilers.DEFAULT_HZ, "--waits=0")}
    readings = trial.interleave({
        f"{side}, {case}": probe_run(profiler.on([probe, str(still), str(waking)]))
        for side, profiler in sides.items() for case, (still, waking, _) in CASES.items()})

    for case, (_, _, target) in CASES.items():
        trial.figure(case, "%", minus(readings[f"on, {case}"]["percent"],
                                      readings[f"off, {case}"]["percent"]), target=target)
