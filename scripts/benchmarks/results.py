"""What a run finds, and its JSON form."""
import json
import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from .errors import UsageError
from .estimates import Estimate

FORMAT = 1
Direction = Literal["lower", "higher"]
Readings = dict[str, dict[str, list[float]]]  # by contender, then by quantity; one value a round


@dataclass(frozen=True)
class Measure:
    name: str
    unit: str
    estimate: Estimate
    better: Direction = "lower"
    target: float | None = None
    is_context: bool = False  # it says nothing of hotcharge, and so cannot regress

    def is_within_target(self, value: float) -> bool:
        assert self.target is not None
        return value <= self.target if self.better == "lower" else value >= self.target

    @property
    def verdict(self) -> str:
        if self.target is None:
            return ""
        if math.isnan(self.estimate.value):
            return "unknown"
        word = "met" if self.is_within_target(self.estimate.value) else "missed"
        is_sure = (self.is_within_target(self.estimate.low)
                   == self.is_within_target(self.estimate.high))
        return word if is_sure else f"{word} (unsure)"


@dataclass
class Outcome:
    """Of one benchmark."""
    name: str
    status: Literal["done", "skipped", "failed"] = "done"
    notes: list[str] = field(default_factory=list)
    measures: list[Measure] = field(default_factory=list)
    readings: Readings = field(default_factory=dict)
    seconds: float = 0


@dataclass
class Results:
    setting: dict[str, Any]
    outcomes: list[Outcome] = field(default_factory=list)


def measure_to_json(measure: Measure) -> dict[str, Any]:
    numbers = {key: number if math.isfinite(number) else None
               for key, number in vars(measure.estimate).items()}
    return {"name": measure.name, "unit": measure.unit, **numbers, "better": measure.better,
            "target": measure.target, "verdict": measure.verdict, "context": measure.is_context}


def measure_from_json(entry: dict[str, Any]) -> Measure:
    def number(key: str, if_null: float) -> float:
        return if_null if entry[key] is None else float(entry[key])

    if entry["better"] not in ("lower", "higher"):
        raise ValueError(f"{entry['better']!r} is not a direction")
    estimate = Estimate(number("value", math.nan), number("low", -math.inf),
                        number("high", math.inf))
    return Measure(str(entry["name"]), str(entry["unit"]), estimate, entry["better"],
                   None if entry["target"] is None else float(entry["target"]), entry["context"])


def outcome_from_json(entry: dict[str, Any]) -> Outcome:
    return Outcome(str(entry["name"]), entry["status"], entry["notes"],
                   list(map(measure_from_json, entry["measures"])), entry["readings"],
                   entry["seconds"])


def save(results: Results, path: Path) -> None:
    benchmarks = [{**vars(outcome), "measures": list(map(measure_to_json, outcome.measures))}
                  for outcome in results.outcomes]
    document = {"format": FORMAT, "setting": results.setting, "benchmarks": benchmarks}
    unfinished = path.with_suffix(".new")
    unfinished.write_text(json.dumps(document, indent=1) + "\n")
    unfinished.replace(path)


def load(path: Path) -> Results:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"its format is {document['format']!r}, not {FORMAT}")
        return Results(dict(document["setting"]),
                       list(map(outcome_from_json, document["benchmarks"])))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise UsageError(f"{path} is not a file of results: it lacks {error}") from error
    except (TypeError, ValueError) as error:
        raise UsageError(f"{path} is not a file of results: {error}") from error
