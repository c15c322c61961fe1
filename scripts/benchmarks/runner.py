"""Runs benchmarks one after another, whatever becomes of each."""
import time
import traceback
from pathlib import Path
from typing import Iterable

from . import tables
from .errors import Missing
from .results import Outcome, Results, save
from .sandbox import adopt_orphans
from .trial import Benchmark, Session, Trial

RESULTS_FILE = "results.json"


def run_one(session: Session, benchmark: Benchmark, log_path: Path) -> Outcome:
    began = time.monotonic()
    try:
        log = log_path.open("w")
    except OSError as error:
        return Outcome(benchmark.name, "failed", [f"cannot write {log_path}: {error.strerror}"])
    with log:
        trial = Trial(session, benchmark, log)
        outcome = trial.outcome
        try:
            benchmark.run(trial)
        except Missing as reason:
            outcome.status = "skipped"
            outcome.notes.append(str(reason))
        except Exception as error:  # such as a peer's output that cannot be read
            traceback.print_exc(file=log)
            outcome.status = "failed"
            outcome.notes.append(f"{error}; see {log_path}")
    outcome.seconds = time.monotonic() - began
    return outcome


def run_all(session: Session, benchmarks: Iterable[Benchmark], results: Results,
            output: Path) -> int:
    """Saves after each benchmark, so that an interrupted run keeps them. Returns an exit status."""
    adopt_orphans()
    for benchmark in benchmarks:
        outcome = run_one(session, benchmark, output / f"{benchmark.name}.log")
        results.outcomes.append(outcome)
        save(results, output / RESULTS_FILE)
        print(tables.as_text(outcome), end="\n\n", flush=True)

    print(f"The results are in {output / RESULTS_FILE}")
    failed = [outcome.name for outcome in results.outcomes if outcome.status == "failed"]
    if failed:
        print("Failed:", ", ".join(failed))
    return 1 if failed else 0
