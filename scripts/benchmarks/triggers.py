"""How soon and how surely the trigger fires under three settings, and what each costs."""
import itertools

from .overhead import above, spinner
from .profilers import BARE, FAST_HZ, Profiler
from .sandbox import Reading, Sandbox
from .trial import Contender, Trial, linking

SETTINGS = {
    "defaults": (),
    "Psyco's rule": ("HOTCHARGE_CONFIDENCE=0", "HOTCHARGE_HZ=100"),
    "fast": (f"HOTCHARGE_HZ={FAST_HZ}", "HOTCHARGE_HALFLIFE=0.03"),
}


def triggers(trial: Trial) -> None:
    probe = trial.probe("phases", *linking(trial.subject.library))

    def under(profiler: Profiler) -> Contender:
        seeds = itertools.count(trial.session.seed)

        def measure(sandbox: Sandbox) -> Reading:
            return sandbox.run(profiler.on([probe, str(next(seeds))])).reading()
        return measure

    readings = trial.interleave({name: under(Profiler(variables=variables))
                                 for name, variables in SETTINGS.items()})
    for name, reading in readings.items():
        is_default = name == "defaults"
        trial.figure(f"{name}, first phase", "ms", reading["first_ms"],
                     target=200 if is_default else None)
        trial.figure(f"{name}, second phase", "ms", reading["second_ms"],
                     target=600 if is_default else None)
        trial.figure(f"{name}, wrong firings a run", "", reading["wrong"])


def trigger_cost(trial: Trial) -> None:
    """With no report and no log there is no collector, as in a VM that links the library."""
    alone = (f"LD_PRELOAD={trial.subject.library}", "HOTCHARGE_TOP=0")
    contenders = {name: Profiler(variables=(*alone, *variables))
                  for name, variables in SETTINGS.items()}
    readings = trial.interleave({name: spinner(trial, profiler, "200")
                                 for name, profiler in {"bare": BARE, **contenders}.items()})
    for name, reading in above(readings, "bare").items():
        trial.figure(f"{name}, taken from the target", "%", reading["taken"])
