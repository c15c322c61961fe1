"""Finds what got worse between two runs."""
import math
from dataclasses import dataclass

from .results import Measure, Outcome, Results
from .tables import number

MUST_MATCH = ("machine", "compiler", "prefix", "workload_seconds", "peers")
ABSENCES = ("not run", "no baseline")
REGRESSIONS = ("worse", "failed")


@dataclass(frozen=True)
class Finding:
    word: str
    subject: str


def change(old: Measure, new: Measure, tolerance: float) -> str:
    """A change counts if it passes `tolerance`, and the margin of error of the difference."""
    before, after = old.estimate, new.estimate
    if abs(after.value - before.value) <= tolerance * abs(before.value):
        return "same"
    rose = after.value > before.value
    lower, higher = (before, after) if rose else (after, before)
    margin = math.hypot(lower.high - lower.value, higher.value - higher.low)
    if higher.value - lower.value > margin:
        return "worse" if rose == (new.better == "lower") else "better"
    return "unclear"


def compare_outcomes(old: Outcome, new: Outcome, tolerance: float) -> list[Finding]:
    findings = []
    measures = {measure.name: measure for measure in new.measures}
    for before in (measure for measure in old.measures if not measure.is_context):
        subject = f"{new.name}: {before.name}"
        if after := measures.get(before.name):
            values = f"{number(before.estimate.value)} -> {number(after.estimate.value)}"
            findings.append(Finding(change(before, after, tolerance),
                                    f"{subject}: {values} {after.unit}".rstrip()))
        else:
            findings.append(Finding("not run", subject))
    return findings


def differences(old: Results, new: Results) -> list[str]:
    return [key for key in MUST_MATCH if old.setting.get(key) != new.setting.get(key)]


def compare(old: Results, new: Results, tolerance: float) -> list[Finding]:
    findings = []
    earlier = {outcome.name: outcome for outcome in old.outcomes}
    for outcome in new.outcomes:
        before = earlier.pop(outcome.name, None)
        if outcome.status == "failed":
            findings.append(Finding("failed", outcome.name))
        elif before and before.measures:
            findings += compare_outcomes(before, outcome, tolerance)
        else:
            findings.append(Finding("no baseline", outcome.name))
    return findings + [Finding("not run", name) for name in earlier]
