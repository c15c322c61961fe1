"""What a benchmark works with: probes, peers, interleaved rounds, and a place for its measures."""
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Mapping, Sequence, TextIO

from . import estimates, profilers
from .errors import Failure, Missing
from .profilers import Profiler
from .results import Direction, Measure, Outcome, Readings
from .sandbox import Command, Reading, Run, Sandbox, fresh_sandbox
from .subject import ROOT, Subject

Contender = Callable[[Sandbox], Reading]

PROBES = Path(__file__).parent / "probes"


@dataclass(frozen=True)
class Session:
    """What all the benchmarks of a run share."""
    subject: Subject
    compiler: Sequence[str]
    prefix: Sequence[str]
    gperftools: Mapping[str, Path | None]
    seed: int
    workload_seconds: float
    scratch: Path
    python: Path | None = None
    py_spy: Path | None = None


@dataclass(frozen=True)
class Benchmark:
    name: str
    run: Callable[["Trial"], None]
    rounds: int
    warmups: int = 1


def probe_run(command: Command) -> Contender:
    return lambda sandbox: sandbox.run(command).reading()


def linking(library: Path) -> Command:
    return ["-Wl,--no-as-needed", library, f"-Wl,-rpath,{library.parent}"]


class Trial:
    def __init__(self, session: Session, benchmark: Benchmark, log: TextIO) -> None:
        self.session = session
        self.subject = session.subject
        self.benchmark = benchmark
        self.log = log
        self.outcome = Outcome(benchmark.name)

    def run(self, command: Command) -> Run:
        with fresh_sandbox(self.session.prefix, self.log) as sandbox:
            return sandbox.run(command)

    def compile(self, name: str, arguments: Command) -> Path:
        output = self.session.scratch / name
        if not output.exists():
            self.run([*self.session.compiler, "-std=gnu11", "-O2", "-g", "-D_GNU_SOURCE",
                      "-pthread", f"-I{self.subject.include}", f"-I{ROOT}/tests", "-o", output,
                      *arguments])
        return output

    def probe(self, name: str, *arguments: str | Path, variant: str = "") -> Path:
        common = self.compile("probe.o", ["-c", PROBES / "probe.c"])
        return self.compile(f"{name}-{variant}" if variant else name,
                            [PROBES / f"{name}.c", common, *arguments])

    def skip_peer(self, name: str, reason: str) -> None:
        self.outcome.notes.append(f"skipped {name}: {reason}")

    def gperftools_libraries(self) -> dict[str, Path]:
        """Those that are here, by name."""
        found = {}
        for name, library in self.session.gperftools.items():
            if library:
                found[name] = library
            else:
                self.skip_peer(name, f"there is no {profilers.GPERFTOOLS_LIBRARY}; see --{name}")
        return found

    def gperftools(self, hz: int = profilers.DEFAULT_HZ) -> dict[str, Profiler]:
        return {name: profilers.preloaded_gperftools(library, hz)
                for name, library in self.gperftools_libraries().items()}

    def perf(self, hz: int) -> dict[str, Profiler]:
        """Nothing, unless perf is here and the kernel lets it record."""
        try:
            perf = profilers.perf(hz)
            self.run(perf.on(["true"]))
        except (Missing, Failure) as reason:
            self.skip_peer("perf", str(reason))
            return {}
        return {"perf": perf}

    def interleave(self, contenders: Mapping[str, Contender]) -> Readings:
        """Runs each contender once a round, in a new order, so that drift favours none."""
        shuffler = random.Random(f"{self.session.seed} {self.benchmark.name}")
        readings: Readings = {name: {} for name in contenders}
        for index in range(-self.benchmark.warmups, self.benchmark.rounds):
            for name in shuffler.sample(list(contenders), len(contenders)):
                print("#", "warm-up" if index < 0 else f"round {index + 1}", name, file=self.log)
                with fresh_sandbox(self.session.prefix, self.log) as sandbox:
                    reading = contenders[name](sandbox)
                if index >= 0:
                    for quantity, value in reading.items():
                        readings[name].setdefault(quantity, []).append(value)
        self.outcome.readings.update(readings)
        return readings

    def figure(self, name: str, unit: str, values: Sequence[float], *, target: float | None = None,
               better: Direction = "lower", is_context: bool = False) -> None:
        self.outcome.measures.append(
            Measure(name, unit, estimates.mean(values), better, target, is_context))

    def figures(self, readings: Readings, quantity: str, unit: str, label: str = "{}",
                better: Direction = "lower") -> None:
        """One for each contender, whose name goes in `label`."""
        for name, quantities in readings.items():
            self.figure(label.format(name), unit, quantities[quantity], better=better,
                        is_context=not name.startswith("hotcharge"))

    def ratio(self, name: str, tops: Sequence[float], bottoms: Sequence[float], *,
              target: float | None = None, is_context: bool = False) -> None:
        self.outcome.measures.append(
            Measure(name, "x", estimates.ratio(tops, bottoms), "lower", target, is_context))

    def ratios(self, readings: Readings, quantity: str, targets: Mapping[str, float | None],
               label: str = "{}") -> None:
        """Of hotcharge to each of `targets` that ran."""
        for peer, target in targets.items():
            if peer in readings:
                self.ratio(label.format(f"hotcharge / {peer}"), readings["hotcharge"][quantity],
                           readings[peer][quantity], target=target)
