"""Counts the samples in each profiler's output, and those whose stacks are whole.

A peer's stack is whole if it reaches the place in libc that calls main() or a thread's routine.
"""
import json
import re
import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Collection, Iterable

from .errors import Failure
from .profilers import PROFILE
from .sandbox import Sandbox
from .trial import Trial

WORD = struct.Struct("Q")
GPERFTOOLS_HEADER_WORDS = 5


@dataclass(frozen=True)
class Census:
    samples: int
    whole: int

    @property
    def percent_whole(self) -> float:
        return 100 * self.whole / self.samples


def tally(stacks: Iterable[tuple[int, Collection[int]]], roots: Collection[int]) -> Census:
    """Each stack is a count, and its frames as offsets from libc's start."""
    # A profiler may give a return address, or the byte before it.
    marks = {root - step for root in roots for step in (0, 1)}
    counts = [(count, not marks.isdisjoint(offsets)) for count, offsets in stacks]
    return Census(sum(count for count, _ in counts),
                  sum(count for count, is_whole in counts if is_whole))


def of_gperftools_profile(data: bytes, roots: Collection[int]) -> Census:
    """After a header come records of count, depth and addresses; a count of 0; and the maps."""
    libc = re.search(rb"([0-9a-f]+)-[0-9a-f]+ r-xp ([0-9a-f]+) .*/libc\.so\.6$", data, re.M)
    if not libc:
        raise Failure("gperftools' profile does not say where libc was")
    libc_start = int(libc[1], 16) - int(libc[2], 16)

    stacks: list[tuple[int, list[int]]] = []
    position = GPERFTOOLS_HEADER_WORDS * WORD.size
    while True:
        count, depth = struct.unpack_from("2Q", data, position)
        if count == 0:
            return tally(stacks, roots)
        addresses = struct.unpack_from(f"{depth}Q", data, position + 2 * WORD.size)
        stacks.append((count, [address - libc_start for address in addresses]))
        position += (2 + depth) * WORD.size


def of_perf_script(text: str, roots: Collection[int]) -> Census:
    """A paragraph for each sample, with a line for each frame."""
    frame = re.compile(r"^\s+([0-9a-f]+) \(.*/libc\.so\.6\)$", re.M)
    return tally(((1, [int(offset, 16) for offset in frame.findall(sample)])
                  for sample in text.split("\n\n") if sample.strip()), roots)


class Counter:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.program = trial.subject.program

    @cached_property
    def roots(self) -> list[int]:
        """Only a peer's stacks need them."""
        reading = self.trial.run([self.trial.probe("roots")]).reading()
        return [int(root) for root in reading.values()]

    def count(self, profiler: str, sandbox: Sandbox) -> Census:
        if profiler == "hotcharge":
            report = json.loads(
                sandbox.run([self.program, "report", "--json", "--top=1", PROFILE]).output)
            census = Census(report["samples"], report["stacks"]["whole"])
        elif profiler == "perf":
            census = of_perf_script(
                sandbox.run(["perf", "script", f"--input={PROFILE}", "--fields=tid,ip,dso",
                             "--no-inline", "--max-stack=1024"]).output, self.roots)
        else:
            census = of_gperftools_profile((sandbox.folder / PROFILE).read_bytes(), self.roots)
        if census.samples == 0:
            raise Failure(f"{profiler} took no samples")
        return census
