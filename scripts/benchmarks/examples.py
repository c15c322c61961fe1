"""What the scripts that compare the examples' policies share."""
import os
import re
import resource
import subprocess
import sys
from dataclasses import dataclass
from typing import Sequence


@dataclass(frozen=True)
class ExampleRun:
    answers: str
    figures: dict[str, float]  # each NAME=NUMBER on its stderr
    seconds: float


def children_cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def execute(command: list[str], **variables: str) -> subprocess.CompletedProcess[str]:
    """With hotcharge's default settings, whatever the environment says."""
    environment = {name: value for name, value in os.environ.items()
                   if not name.startswith("HOTCHARGE_")}
    process = subprocess.run(command, env=environment | variables, capture_output=True, text=True)
    if process.returncode != 0:
        sys.exit(f"hotcharge: {' '.join(command)} failed: {process.stderr.strip()}")
    return process


def run_example(command: list[str], **variables: str) -> ExampleRun:
    before = children_cpu_seconds()
    process = execute(command, **variables)
    figures = dict(re.findall(r"(\w+)=([\d.]+)(?!\S)", process.stderr))
    return ExampleRun(process.stdout, {name: float(value) for name, value in figures.items()},
                      children_cpu_seconds() - before)


def print_row(cells: Sequence[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)
