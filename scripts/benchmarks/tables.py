"""Results as text and as Markdown."""
import math

from .estimates import Estimate
from .results import Measure, Outcome, Results


def number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    if math.isnan(value):
        return "?"
    decimals = 2 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{min(max(decimals, 0), 5)}f}"


def interval(estimate: Estimate) -> str:
    return f"{number(estimate.low)} to {number(estimate.high)}" if estimate.is_bounded else "none"


def cells(measure: Measure) -> list[str]:
    target = ""
    if measure.target is not None:
        target = f"{'at most' if measure.better == 'lower' else 'at least'} {measure.target:.3g}"
    return [measure.name, f"{number(measure.estimate.value)} {measure.unit}".strip(),
            interval(measure.estimate), target, measure.verdict]


def as_text(outcome: Outcome) -> str:
    lines = [f"{outcome.name}: {outcome.status} in {outcome.seconds:.1f} s"]
    for name, value, bounds, target, verdict in map(cells, outcome.measures):
        judgement = f"{target}: {verdict}" if target else ""
        lines.append(f"  {name:<48} {value:>12}  {f'({bounds})':<22} {judgement}".rstrip())
    return "\n".join(lines + [f"  {note}" for note in outcome.notes])


def as_markdown(results: Results, only_targets: bool) -> str:
    rows = [["Benchmark", "Measure", "Value", "95% interval", "Target", "Verdict"],
            ["---", "---", "--:", "---", "---", "---"]]
    for outcome in results.outcomes:
        body = [cells(measure) for measure in outcome.measures
                if measure.target is not None or not only_targets]
        if outcome.status != "done":
            body = [["", "", "", "", outcome.status]]
        rows += [["" if index else f"`{outcome.name}`", *row] for index, row in enumerate(body)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
