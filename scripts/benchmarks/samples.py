"""The cost of one sample: its time and instructions, and how they scale."""
import platform
import re
from pathlib import Path

from . import profilers, stacks
from .errors import Failure
from .profilers import GPERFTOOLS_SIGNAL, HOTCHARGE_SIGNAL
from .sandbox import Command, Reading, Sandbox
from .subject import ROOT
from .trial import PROBES, Contender, Trial, linking, probe_run

STOPWATCH = PROBES / "stopwatch.c"
WALKERS = ("hotcharge", "unw_backtrace")
DEPTHS = (32, 128)


def handler_commands(trial: Trial, tool: Command = ()) -> dict[str, Command]:
    """gperftools is linked, since a preloaded one's timer would outlast `tool`'s exec."""
    probe = trial.probe("handler", STOPWATCH)
    commands = {
        "hotcharge": profilers.hotcharge(trial.subject).on([*tool, probe, HOTCHARGE_SIGNAL, "1"])}
    for name, library in trial.gperftools_libraries().items():
        probe = trial.probe("handler", STOPWATCH, *linking(library), variant=name)
        commands[name] = profilers.linked_gperftools().on([*tool, probe, GPERFTOOLS_SIGNAL, "1"])
    return commands


def handler(trial: Trial) -> None:
    counter = stacks.Counter(trial)

    def timed(name: str, command: Command) -> Contender:
        def measure(sandbox: Sandbox) -> Reading:
            times = sandbox.run(command).reading()
            return {**times, "whole": counter.count(name, sandbox).percent_whole}
        return measure

    readings = trial.interleave({name: timed(name, command)
                                 for name, command in handler_commands(trial).items()})
    trial.figures(readings, "whole", "%", "{}, whole stacks", better="higher")
    for quantity, label in (("ns", "{}"), ("repeated_ns", "{}, repeated")):
        trial.figures(readings, quantity, "ns", label)
        trial.ratios(readings, quantity, {"gperftools": 1 / 10, "newer-gperftools": None}, label)


def walk_probe(trial: Trial) -> Path:
    libunwind = trial.run(["pkg-config", "--cflags", "--libs", "libunwind"]).output.split()
    folder = trial.run(["pkg-config", "--variable=libdir", "libunwind"]).output.strip()
    return trial.probe("walk", "-fPIC", "-fvisibility=hidden", "-U_FORTIFY_SOURCE",
                       f'-DHC_LIBUNWIND_PATH="{folder}/libunwind-{platform.machine()}.so.8"',
                       f"-I{ROOT}/src", *sorted(ROOT.glob("src/stacks/unwind/*.c")),
                       ROOT / "src/stacks/arch/instruction.c", ROOT / "src/base/pages.c",
                       *libunwind)


def walk(trial: Trial) -> None:
    probe = walk_probe(trial)
    for depth in DEPTHS:
        ours, theirs = names = [f"{walker}, depth {depth}" for walker in WALKERS]
        readings = trial.interleave({name: probe_run([probe, walker, str(depth)])
                                     for name, walker in zip(names, WALKERS)})
        if readings[ours]["frames"] != readings[theirs]["frames"]:
            raise Failure(f"the walks found different numbers of frames at depth {depth}")
        trial.figures(readings, "ns", "ns")
        trial.ratio(f"hotcharge / {theirs}", readings[ours]["ns"], readings[theirs]["ns"], target=1)


def counted(command: Command) -> Contender:
    """The instructions of one call, among those that the probe marks for callgrind."""
    def count(sandbox: Sandbox) -> Reading:
        calls = sandbox.run(command).reading()["calls"]
        total = re.search(r"^totals: ([1-9]\d*)", (sandbox.folder / "counts").read_text(), re.M)
        if not total:
            raise Failure("callgrind counted nothing")
        return {"instructions": int(total[1]) / calls}
    return count


def instructions(trial: Trial) -> None:
    callgrind = [profilers.system_program("valgrind"), "--tool=callgrind", "--collect-atstart=no",
                 "--callgrind-out-file=counts"]
    readings = trial.interleave({name: counted(command)
                                 for name, command in handler_commands(trial, callgrind).items()})
    trial.figures(readings, "instructions", "", "{}, handler")
    trial.ratios(readings, "instructions", {"gperftools": None, "newer-gperftools": None},
                 "{}, handler")

    probe = walk_probe(trial)
    trial.figures(trial.interleave({
        f"{walker}, walk at depth {depth}": counted([*callgrind, probe, walker, str(depth)])
        for depth in DEPTHS for walker in WALKERS}), "instructions", "")


def time_cases(trial: Trial, commands: dict[str, Command]) -> list[list[float]]:
    """The times of hotcharge's handler under each command."""
    hotcharge = profilers.hotcharge(trial.subject)
    readings = trial.interleave({f"hotcharge, {name}": probe_run(hotcharge.on(command))
                                 for name, command in commands.items()})
    trial.figures(readings, "ns", "ns")
    return [quantities["ns"] for quantities in readings.values()]


def threads(trial: Trial) -> None:
    command: Command = [trial.probe("handler", STOPWATCH), HOTCHARGE_SIGNAL]
    one, many = time_cases(trial, {"1 thread": [*command, "1"], "64 threads": [*command, "64"]})
    trial.ratio("64 threads / 1", many, one, target=1.5)


def objects(trial: Trial) -> None:
    probe = trial.probe("objects", STOPWATCH, *linking(trial.subject.library))
    command: Command = [probe, HOTCHARGE_SIGNAL]
    few, many, all_running = time_cases(trial, {
        "100 objects": [*command, "100", "100"],
        "100,000 objects, 100 running": [*command, "100000", "100"],
        "100,000 objects, all running": [*command, "100000", "100000"]})
    trial.ratio("100,000 objects / 100, with 100 running", many, few, target=1.5)
    trial.ratio("100,000 objects / 100, with all running", all_running, few, target=1.5)
