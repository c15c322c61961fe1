"""Python programs under hotcharge and py-spy: right stacks, slow-down and the handler's cost."""
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Iterable

from . import profilers, samples
from .errors import Failure, Missing
from .estimates import minus, scaled
from .profilers import BARE, HOTCHARGE_SIGNAL, PROFILE, Profiler
from .sandbox import Reading, Sandbox
from .trial import PROBES, Contender, Trial

PROGRAMS = Path(__file__).parent / "programs"
EVAL_LOOP = "_PyEval_EvalFrameDefault"
PYTHON_ROOTS = {"<module>", "Thread._bootstrap", "_bootstrap"}
OUTSIDE_THE_WORK = {"Py_InitializeFromConfig", "PyImport_GetImporter", "prepare", "Py_FinalizeEx"}

Stack = tuple[str, ...]

# Native functions whose place is known too, and the names that they have in various builds.
NATIVE_LANDMARKS = {"deflate": r"deflate", "dgemm": r"(scipy_)?cblas_dgemm(64_)?"}


def stacks(*paths: str) -> frozenset[Stack]:
    return frozenset(tuple(path.split()) for path in paths)


def generator_stacks(caller: str) -> list[str]:
    return [f"{caller} by_generator{rest}" for rest in ("", " squares", " squares arithmetic")]


def key_stacks(caller: str) -> list[str]:
    return [f"{caller} by_key{rest}" for rest in ("", " weight", " weight arithmetic")]


# The stacks that end where the work is. A little time is truly spent on the way to them.
RIGHT_STACKS = {
    "pure": stacks(*generator_stacks("timed pure_step"), *key_stacks("timed pure_step"),
                   "timed pure_step recurse recurse recurse recurse arithmetic"),
    "numpy": stacks(*(f"timed numpy_step {rest}" for rest in (
        "multiply dgemm", "order", "by_element", "by_element element",
        "by_element element arithmetic"))),
    "threads": stacks("timed threads_step", "serve", *generator_stacks("serve"),
                      *key_stacks("serve"), "serve pack deflate"),
}
LANDMARKS = {name for right in RIGHT_STACKS.values() for stack in right for name in stack}


def landmarks_in(frames: Iterable[str]) -> Stack:
    names = (next((landmark for landmark, pattern in NATIVE_LANDMARKS.items()
                   if re.fullmatch(pattern, frame)), frame) for frame in frames)
    return tuple(name for name in names if name in LANDMARKS)


def judge(folded: str, right: frozenset[Stack]) -> Counter[str]:
    """Counts samples as full, short or wrong, but not those of starting and ending."""
    beginnings = {stack[:depth] for stack in right for depth in range(1, len(stack))}
    verdicts: Counter[str] = Counter()
    for line in folded.splitlines():
        text, _, count = line.rpartition(" ")
        frames = [frame.partition(" (")[0] for frame in text.split(";")]  # py-spy adds the line
        names = set(frames)
        stack = landmarks_in(frames)
        lacks_python = EVAL_LOOP in names and not names & PYTHON_ROOTS
        if (stack or lacks_python) and not names & OUTSIDE_THE_WORK:
            verdict = "full" if stack in right else "short" if stack in beginnings else "wrong"
            verdicts[verdict] += int(count)
    return verdicts


def python_of(trial: Trial) -> Path | str:
    return trial.session.python or profilers.system_program("python3")


@dataclass(frozen=True)
class Program:
    name: str

    def contender(self, trial: Trial, name: str, profiler: Profiler, *mode: str) -> Contender:
        command = profiler.on([python_of(trial), PROGRAMS / "known.py", self.name,
                               str(trial.session.workload_seconds), *mode])

        def measure(sandbox: Sandbox) -> Reading:
            output = sandbox.run(["env", "OPENBLAS_NUM_THREADS=1", *command]).output
            reading = {"step": float((sandbox.folder / "reading").read_text())}
            if name == "bare" or mode:
                return reading
            if name == "hotcharge":
                folded = sandbox.run([trial.subject.program, "export", "--format=folded",
                                      "--stacks=mixed", PROFILE]).output
            else:
                folded = (sandbox.folder / PROFILE).read_text()
            verdicts = judge(folded, RIGHT_STACKS[self.name])
            verdicts["wrong"] += sum(map(int, re.findall(r"Errors: (\d+)", output)))  # py-spy's
            if not verdicts.total():
                raise Failure(f"{name} took no sample of the work")
            return {**reading, "right": 100 * (1 - verdicts["wrong"] / verdicts.total()),
                    "full": 100 * verdicts["full"] / verdicts.total(),
                    "hz": verdicts.total() / trial.session.workload_seconds}
        return measure

    def __call__(self, trial: Trial) -> None:
        if self.name == "numpy":
            try:
                trial.run([python_of(trial), "-c", "import numpy"])
            except Failure as failure:
                raise Missing(f"{python_of(trial)} has no NumPy; see --python") from failure
        hotcharge = profilers.hotcharge(trial.subject)
        profiled = {"hotcharge": hotcharge}
        if trial.session.py_spy:
            profiled["py-spy"] = profilers.py_spy(trial.session.py_spy)
        else:
            trial.skip_peer("py-spy", "it was not given; see --py-spy")
        readings = trial.interleave({
            "paired": self.contender(trial, "hotcharge", hotcharge, "paired"),
            **{name: self.contender(trial, name, profiler)
               for name, profiler in {"bare": BARE, **profiled}.items()}})

        for name in profiled:
            is_peer = name != "hotcharge"
            trial.figure(f"{name}, right stacks", "%", readings[name]["right"], better="higher",
                         target=None if is_peer else 99, is_context=is_peer)
            trial.figure(f"{name}, full stacks", "%", readings[name]["full"], better="higher",
                         is_context=is_peer)
            trial.figure(f"{name}, samples a second", "Hz", readings[name]["hz"], better="higher",
                         is_context=is_peer)
            trial.ratio(f"{name} / bare", readings[name]["step"], readings["bare"]["step"],
                        is_context=is_peer)
        ratios = readings["paired"]["step"]
        trial.figure("hotcharge, slow-down in one process", "%",
                     scaled(minus(ratios, [1] * len(ratios)), 100), target=1)


def handler(trial: Trial) -> None:
    """With the usual model of thread-local storage, a handler's first use of it would allocate."""
    stopwatch = trial.compile("stopwatch.so", ["-shared", "-fPIC", "-ftls-model=initial-exec",
                                               samples.STOPWATCH, PROBES / "probe.c"])
    native, python = samples.time_cases(trial, {
        "32 native frames": [trial.probe("handler", samples.STOPWATCH), HOTCHARGE_SIGNAL, "1"],
        "32 Python frames": [python_of(trial), PROGRAMS / "deep.py", stopwatch, HOTCHARGE_SIGNAL]})
    trial.ratio("Python / native", python, native, target=2)
    native, python = (readings["repeated_ns"] for readings in trial.outcome.readings.values())
    trial.ratio("Python / native, repeated", python, native, target=2)
