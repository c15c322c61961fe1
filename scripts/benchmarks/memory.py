"""The memory that the library adds to its target."""
from . import profilers, stacks
from .estimates import minus, scaled
from .profilers import DEFAULT_HZ, FAST_HZ
from .sandbox import Command, Reading, Sandbox
from .trial import Contender, Trial, probe_run

MANY = 64


def memory(trial: Trial) -> None:
    probe = trial.probe("memory")
    cases = {"1 thread": (DEFAULT_HZ, 0, 10), "many threads": (DEFAULT_HZ, MANY, 1),
             "over time": (FAST_HZ, 3, 60)}
    counter = stacks.Counter(trial)

    def sampled(hz: int, command: Command) -> Contender:
        def measure(sandbox: Sandbox) -> Reading:
            reading = sandbox.run(profilers.hotcharge(trial.subject, hz).on(command)).reading()
            return {**reading, "samples": counter.count("hotcharge", sandbox).samples}
        return measure

    contenders = {}
    for case, (hz, others, waves) in cases.items():
        command: Command = [probe, str(others), str(waves)]
        contenders[f"bare, {case}"] = probe_run(command)
        contenders[f"hotcharge, {case}"] = sampled(hz, command)
    readings = trial.interleave(contenders)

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
    trial.figure("samples in the long run", "", readings["hotcharge, over time"]["samples"],
                 is_context=True)
    trial.figure("resident, after the long run", "MB",
                 scaled(added("over time", "resident_kb"), 1 / 1024), target=8)
    trial.figure("private, growth in its last two thirds", "KB", added("over time", "growth_kb"),
                 target=64)
