"""Measure hotcharge against its peers. With no command, `run` is meant."""
import argparse
import math
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from typing import Callable, Sequence

from . import catalogue, comparison, profilers, results, runner, tables
from .errors import UsageError
from .subject import ROOT, describe, find_subject
from .trial import Session

COMMANDS = ("run", "list", "table", "compare")
PREVIOUS_FILE = "results.previous.json"
INTERRUPTED = 130


def count_from(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.strip().isdecimal() or int(text) < least:
            raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from {least}")
        return int(text)
    return parse


def seconds(text: str) -> float:
    if not 0 < float(text) <= 60:
        raise argparse.ArgumentTypeError(f"{text!r} is not above 0 and at most 60")
    return float(text)


def percentage(text: str) -> float:
    value = float(text.strip().removesuffix("%"))
    if not 0 <= value < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a percentage from 0")
    return value / 100


def command(text: str) -> list[str]:
    """Its program gets a full path, since a sandbox has another folder and another PATH."""
    words = shlex.split(text)
    return [str(program(words[0])), *words[1:]] if words else []


def program(text: str) -> Path:
    if not (path := shutil.which(text)):
        raise argparse.ArgumentTypeError(f"there is no program {text!r}")
    return Path(os.path.abspath(path))


def gperftools_library(text: str) -> Path:
    for path in (Path(text), Path(text, "lib", profilers.GPERFTOOLS_LIBRARY)):
        if path.is_file() and b"ProfilerStart" in path.read_bytes():
            return path.absolute()
    raise argparse.ArgumentTypeError(f"there is no {profilers.GPERFTOOLS_LIBRARY} at {text}")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="a benchmark or a suite (all)")
    add("--slice", type=Path, metavar="FILE", help="lines of NAME [rounds=N] [warmups=N]")
    add("--hotcharge", type=Path, default=ROOT / "build", metavar="FOLDER",
        help="the build tree or installed prefix to measure (build)")
    add("--output", type=Path, default=ROOT / "build/bench", metavar="FOLDER",
        help=f"for {runner.RESULTS_FILE} and the logs (build/bench)")
    add("--rounds", type=count_from(1), metavar="N", help="measured rounds (each has its own)")
    add("--warmups", type=count_from(0), metavar="N", help="rounds before those (likewise)")
    add("--seed", type=count_from(0), default=1, metavar="N", help="for the contenders' order (1)")
    add("--prefix", type=command, default=[], metavar="COMMAND",
        help="goes before every command, as in 'taskset -c 0,1'")
    add("--cc", type=command, default="gcc", metavar="COMMAND", help="compiles the probes (gcc)")
    add("--gperftools", type=gperftools_library, default=profilers.debian_gperftools(),
        metavar="PATH", help="the library that the targets refer to, or its prefix (Debian's)")
    add("--newer-gperftools", type=gperftools_library, metavar="PATH",
        help="a second one, such as conda-forge's")
    add("--python", type=program, metavar="PATH", help="runs the `python` suite (Debian's)")
    add("--py-spy", type=program, metavar="PATH", help="the peer in that suite")
    add("--workload-seconds", type=seconds, default=5.0, metavar="S",
        help="the least CPU time of a workload (5)")


def check_prefix(prefix: Sequence[str]) -> None:
    tried = subprocess.run([*prefix, "true"], capture_output=True, text=True, errors="replace")
    if tried.returncode != 0:
        raise UsageError(f"--prefix cannot run `true`: {tried.stderr.strip()}")


def make_room(output: Path) -> None:
    try:
        output.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=output).close()
        if (output / runner.RESULTS_FILE).exists():
            (output / runner.RESULTS_FILE).replace(output / PREVIOUS_FILE)
    except OSError as error:
        raise UsageError(f"cannot write in {output}: {error.strerror}") from error


def run(arguments: argparse.Namespace) -> int:
    benchmarks = catalogue.with_counts(catalogue.select(arguments.names, arguments.slice),
                                       arguments.rounds, arguments.warmups)
    check_prefix(arguments.prefix)
    subject = find_subject(arguments.hotcharge)
    if not arguments.cc:
        raise UsageError("--cc is empty")
    make_room(arguments.output)

    peers = {"gperftools": arguments.gperftools, "newer-gperftools": arguments.newer_gperftools}
    given = {name: path for name, path in (("python", arguments.python),
                                           ("py-spy", arguments.py_spy)) if path}
    setting = {**describe(subject, arguments.cc), "seed": arguments.seed,
               "prefix": arguments.prefix, "workload_seconds": arguments.workload_seconds,
               "peers": {name: path and str(path.resolve())
                         for name, path in (peers | given).items()},
               "rounds": {benchmark.name: benchmark.rounds for benchmark in benchmarks},
               "warmups": {benchmark.name: benchmark.warmups for benchmark in benchmarks}}
    with tempfile.TemporaryDirectory(prefix="hotcharge-bench-") as scratch:
        session = Session(subject, arguments.cc, arguments.prefix, peers, arguments.seed,
                          arguments.workload_seconds, Path(scratch), arguments.python,
                          arguments.py_spy)
        return runner.run_all(session, benchmarks, results.Results(setting), arguments.output)


def list_suites(_: argparse.Namespace) -> int:
    for name, suite in catalogue.GROUPS.items():
        print(f"{name + ':':<10}", *(benchmark.name for benchmark in suite))
    return 0


def table(arguments: argparse.Namespace) -> int:
    print(tables.as_markdown(results.load(arguments.results), arguments.targets))
    return 0


def compare(arguments: argparse.Namespace) -> int:
    old, new = results.load(arguments.old), results.load(arguments.new)
    findings = comparison.compare(old, new, arguments.tolerance)
    counts = Counter(finding.word for finding in findings)
    if all(word in comparison.ABSENCES for word in counts):
        raise UsageError(f"{arguments.old} and {arguments.new} have no measure in common")
    for key in comparison.differences(old, new):
        print(f"{'warning':<12} the runs differ in their {key}")
    for finding in findings:
        print(f"{finding.word:<12} {finding.subject}")
    print("In all:", ", ".join(f"{count} {word}" for word, count in counts.most_common()))
    return 1 if any(word in comparison.REGRESSIONS for word in counts) else 0


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    commands = parser.add_subparsers(required=True)

    def add(name: str, action: Callable[[argparse.Namespace], int],
            summary: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=summary, description=summary)
        subparser.set_defaults(action=action)
        return subparser

    add_run_arguments(add("run", run, "run benchmarks; see `bench run --help`"))
    add("list", list_suites, "list the suites and their benchmarks")
    tabling = add("table", table, "print a file of results as a Markdown table")
    tabling.add_argument("results", type=Path, metavar="RESULTS")
    tabling.add_argument("--targets", action="store_true", help="only measures that have a target")
    comparing = add("compare", compare, "fail if NEW is significantly worse than OLD")
    comparing.add_argument("old", type=Path, metavar="OLD")
    comparing.add_argument("new", type=Path, metavar="NEW")
    comparing.add_argument("--tolerance", type=percentage, default="5", metavar="PERCENT",
                           help="a change this small never counts (5)")
    return parser


def main(words: Sequence[str]) -> int:
    if not words or words[0] not in (*COMMANDS, "-h", "--help"):
        words = ["run", *words]
    parser = make_parser()
    arguments, rest = parser.parse_known_args(words)
    if rest and ("names" not in arguments or any(word.startswith("-") for word in rest)):
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    elif rest:  # argparse takes only the first run of names
        arguments.names += rest
    try:
        return int(arguments.action(arguments))
    except UsageError as error:
        print(f"bench: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("bench: interrupted; the benchmarks that had finished are saved", file=sys.stderr)
        return INTERRUPTED
