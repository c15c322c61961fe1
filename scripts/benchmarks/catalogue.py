"""The benchmarks and their suites, and how names and slice files select from them."""
import re
from dataclasses import replace
from json import detect_encoding
from pathlib import Path
from typing import Iterable

from . import collector, inputs, memory, overhead, python, samples, startup, triggers, waits
from .errors import UsageError
from .trial import Benchmark
from .workloads import Workload

WORKLOADS = {
    "sqlite3": Workload(inputs.sqlite3, log_size_target=1 / 100),
    "cpython": Workload(inputs.cpython),
    "cc1plus": Workload(inputs.cc1plus, log_size_target=1 / 10, report_time_target=1 / 5),
    "xz": Workload(inputs.xz),
    "crowd": Workload(inputs.crowd),
}
SUITES = {
    "micro": [
        Benchmark("handler", samples.handler, rounds=15),
        Benchmark("walk", samples.walk, rounds=10),
        Benchmark("instructions", samples.instructions, rounds=2, warmups=0),
        Benchmark("stolen", overhead.stolen, rounds=12, warmups=0),
        Benchmark("total-cpu", overhead.total_cpu, rounds=8, warmups=0),
        Benchmark("startup", startup.first_process, rounds=5),
        Benchmark("process", startup.further_process, rounds=8),
    ],
    "scale": [
        Benchmark("threads", samples.threads, rounds=15, warmups=0),
        Benchmark("objects", samples.objects, rounds=15, warmups=0),
        Benchmark("memory", memory.memory, rounds=4, warmups=0),
        Benchmark("waits", waits.waits, rounds=3, warmups=0),
    ],
    "jit": [
        Benchmark("triggers", triggers.triggers, rounds=10, warmups=0),
        Benchmark("trigger-cost", triggers.trigger_cost, rounds=20, warmups=0),
    ],
    "python": [
        *(Benchmark(f"python-{name}", python.Program(name), rounds=5, warmups=0)
          for name in python.RIGHT_STACKS),
        Benchmark("python-handler", python.handler, rounds=15),
    ],
    "workloads": [
        *(Benchmark(name, workload, rounds=5, warmups=0) for name, workload in WORKLOADS.items()),
        Benchmark("collector", collector.collector, rounds=5, warmups=0),
        Benchmark("collector-steady", collector.steady, rounds=2, warmups=0),
    ],
}
EVERYTHING = [benchmark for suite in SUITES.values() for benchmark in suite]
GROUPS = {**SUITES, "all": EVERYTHING,
          "quick": [benchmark for name, suite in SUITES.items()
                    if name not in ("python", "workloads") for benchmark in suite]}


def named(name: str) -> list[Benchmark]:
    found = GROUPS.get(name.lower()) or [benchmark for benchmark in EVERYTHING
                                         if benchmark.name == name.lower()]
    if not found:
        raise UsageError(f"there is no benchmark or suite {name!r}; see `bench list`")
    return found


def with_counts(benchmarks: Iterable[Benchmark], rounds: int | None,
                warmups: int | None) -> list[Benchmark]:
    return [replace(benchmark, rounds=benchmark.rounds if rounds is None else rounds,
                    warmups=benchmark.warmups if warmups is None else warmups)
            for benchmark in benchmarks]


def parse_slice_line(name: str, *words: str) -> list[Benchmark]:
    counts = {}
    for word in words:
        if not re.fullmatch(r"rounds=0*[1-9]\d*|warmups=\d+", word.lower()):
            raise UsageError(f"{word!r} is neither rounds=N, from 1, nor warmups=N")
        key, _, count = word.lower().partition("=")
        counts[key] = int(count)
    return with_counts(named(name), counts.get("rounds"), counts.get("warmups"))


def read_slice(path: Path) -> list[Benchmark]:
    """Each line is `NAME [rounds=N] [warmups=N]`, and # starts a comment."""
    try:
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    benchmarks = []
    for number, line in enumerate(data.decode(detect_encoding(data), "replace").splitlines(), 1):
        if words := re.sub(r"\s*=\s*", "=", line.partition("#")[0]).split():
            try:
                benchmarks += parse_slice_line(*words)
            except UsageError as error:
                raise UsageError(f"{path}:{number}: {error}") from error
    if not benchmarks:
        raise UsageError(f"{path} names no benchmark")
    return benchmarks


def select(names: Iterable[str], slice_file: Path | None) -> list[Benchmark]:
    """Everything, if nothing is named. A benchmark named twice runs once, as last given."""
    chosen = read_slice(slice_file) if slice_file else []
    chosen += [benchmark for name in names for benchmark in named(name)]
    return list({benchmark.name: benchmark for benchmark in chosen or EVERYTHING}.values())
