import contextlib
import io
import itertools

from benchmarks import overhead, profilers, runner, startup
from benchmarks.results import Results, load
from benchmarks.trial import Benchmark, Session
from support import CommandTest


class Runner(CommandTest):
    def run_all(self, *benchmarks, prefix=(), seed=1):
        session = Session(None, ["gcc"], prefix, {"gperftools": None}, seed, 1, self.folder)
        with contextlib.redirect_stdout(io.StringIO()):
            status = runner.run_all(session, benchmarks, Results({}), self.folder)
        return status, load(self.folder / runner.RESULTS_FILE).outcomes

    def test_a_failure_is_passed_over_and_sets_the_status(self):
        status, outcomes = self.run_all(
            Benchmark("bad", lambda trial: trial.run(["sh", "-c", "echo $((6*7)) >&2; exit 3"]), 1),
            Benchmark("good", lambda trial: trial.run(["true"]), 1))
        self.assertEqual((status, [each.status for each in outcomes]), (1, ["failed", "done"]))
        self.assertIn("sh exited with 3", outcomes[0].notes[0])
        self.assertIn("\n42\n", (self.folder / "bad.log").read_text())

    def test_what_is_missing_is_skipped_by_name(self):
        status, (peer, program) = self.run_all(
            Benchmark("peer", lambda trial: trial.gperftools(), 1),
            Benchmark("program", lambda trial: profilers.system_program("no-such-tool"), 1))
        self.assertEqual((status, peer.status, program.status), (0, "done", "skipped"))
        self.assertIn("skipped gperftools", peer.notes[0])
        self.assertIn("no-such-tool", program.notes[0])

    def test_a_log_that_cannot_be_written_fails_only_its_benchmark(self):
        (self.folder / "bad.log").mkdir()
        status, outcomes = self.run_all(*(Benchmark(name, lambda trial: None, 1)
                                          for name in ("bad", "good")))
        self.assertEqual((status, [each.status for each in outcomes]), (1, ["failed", "done"]))

    def test_a_profiler_that_wrote_no_log_fails(self):
        silent = startup.timed("hotcharge", ["echo", "{}"])
        _, (outcome,) = self.run_all(
            Benchmark("silent", lambda trial: trial.interleave({"hotcharge": silent}), 1))
        self.assertIn("hotcharge wrote no log", outcome.notes[0])

    def test_a_cost_above_the_floor_is_taken_round_by_round(self):
        readings = {"bare": {"taken": [1, 1]}, "floor": {"taken": [2, 5]},
                    "hotcharge": {"taken": [3, 9], "hz": [250, 250]}}
        self.assertEqual(overhead.above(readings, "floor"), {"hotcharge": {"taken": [1, 4]}})

    def turns(self, seed):
        """When each contender ran, in each measured round."""
        clock = itertools.count()
        contenders = dict.fromkeys("abc", lambda sandbox: {"turn": next(clock)})
        benchmark = Benchmark("order", lambda trial: trial.interleave(contenders), 8, warmups=2)
        readings = self.run_all(benchmark, seed=seed)[1][0].readings
        return list(zip(*(readings[name]["turn"] for name in "abc")))

    def test_rounds_follow_the_warm_ups_in_a_seeded_shuffle(self):
        rounds = self.turns(seed=1)
        self.assertEqual([sorted(turns) for turns in rounds],
                         [[first, first + 1, first + 2] for first in range(6, 30, 3)])
        self.assertEqual({turns[0] % 3 for turns in rounds}, {0, 1, 2})
        self.assertEqual(rounds, self.turns(seed=1))
        self.assertNotEqual(rounds, self.turns(seed=2))

    def test_each_run_has_the_prefix_and_an_empty_folder(self):
        outputs = []

        def twice(trial):
            for _ in range(2):
                outputs.append(trial.run(["sh", "-c", "echo $MARK; ls; touch litter"]).output)
        self.run_all(Benchmark("twice", twice, 1), prefix=["env", "MARK=here"])
        self.assertEqual(outputs, ["here\n", "here\n"])
