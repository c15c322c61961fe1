"""The memory that the library adds to its target."""
from . import profilers
from .estimates import minus, scaled
from .profilers import BARE, DEFAULT_HZ, FAST_HZ
from .trial import Trial, probe_run

MANY = 64


def memory(trial: Trial) -> None:
    probe = trial.probe("memory")
    cases = {"1 thread": (DEFAULT_HZ, 0, 10), "many threads": (DEFAULT_HZ, MANY, 1),
             "over time": (FAST_HZ, 3, 60)}
    readings = trial.interleave({
        f"{name}, {case}": probe_run(profiler.on([probe, str(others), str(waves)]))
        for case, (hz, others, waves) in cases.items()
        for name, profiler in (("bare", BARE),
                               ("hotcharge", profilers.hotcharge(trial.subject, hz)))})

    def added(case: str, quantity: str) -> list[float]:
        return minus(readings[f"hotcharge, {case}"][quantity], readings[f"bare, {case}"][quantity])

    trial.figure("resident, 1 thread", "MB", scaled(added("1 thread", "resident_kb"), 1 / 1024),
                 target=8)
    trial.figure(f"resident, {MANY + 1} threads", "MB",
                 scaled(added("many threads", "resident_kb"), 1 / 1024),
                 target=8 + 64 * MANY / 1024)
    # The ring is shared and of fixed size, but becomes resident only as it is first written.
    trial.figure("private, each further thread", "KB",
                 scaled(minus(added("many threads", "private_kb"), added("1 thread", "private_kb")),
                        1 / MANY), target=64)
    trial.figure("resident, after 15,000 samples", "MB",
                 scaled(added("over time", "resident_kb"), 1 / 1024), target=8)
    trial.figure("private, growth in the last 10,000", "KB", added("over time", "growth_kb"),
                 target=64)
