"""Finds what got worse between two runs."""
from dataclasses import dataclass

from .results import Measure, Outcome, Results
from .tables import number

MUST_MATCH = ("machine", "compiler", "prefix", "workload_seconds")


@dataclass(frozen=True)
class Finding:
    text: str
    is_regression: bool = False


def change(old: Measure, new: Measure, tolerance: float) -> str:
    """A change counts if the intervals are apart, and the values by more than `tolerance`."""
    before, after = old.estimate, new.estimate
    if not (before.is_bounded and after.is_bounded):
        return "no interval"
    is_apart = after.low > before.high or after.high < before.low
    if not is_apart or abs(after.value - before.value) <= tolerance * abs(before.value):
        return "same"
    return "worse" if (after.value > before.value) == (new.better == "lower") else "better"


def compare_outcomes(old: Outcome, new: Outcome, tolerance: float) -> list[Finding]:
    findings = []
    measures = {measure.name: measure for measure in new.measures}
    for before in (measure for measure in old.measures if not measure.is_context):
        if after := measures.get(before.name):
            word = change(before, after, tolerance)
            values = f"{number(before.estimate.value)} -> {number(after.estimate.value)}"
            findings.append(Finding(f"{word:<12} {new.name}: {after.name}: {values} {after.unit}",
                                    word == "worse"))
        else:
            findings.append(Finding(f"{'not run':<12} {new.name}: {before.name}"))
    return findings


def compare(old: Results, new: Results, tolerance: float) -> list[Finding]:
    findings = [Finding(f"{'warning':<12} the runs differ in their {key}") for key in MUST_MATCH
                if old.setting.get(key) != new.setting.get(key)]
    earlier = {outcome.name: outcome for outcome in old.outcomes}
    for outcome in new.outcomes:
        before = earlier.pop(outcome.name, None)
        if outcome.status == "failed":
            findings.append(Finding(f"{'failed':<12} {outcome.name}", is_regression=True))
        elif before and before.measures:
            findings += compare_outcomes(before, outcome, tolerance)
        else:
            findings.append(Finding(f"{'no baseline':<12} {outcome.name}"))
    return findings + [Finding(f"{'not run':<12} {name}") for name in earlier]
