from benchmarks.estimates import Estimate
from benchmarks.results import Measure, Outcome, Results, load, save
from support import CommandTest

BASE = Estimate(100, 99, 101)


class Comparison(CommandTest):
    def saved(self, name, *outcomes, **setting):
        save(Results(setting, list(outcomes)), self.folder / name)
        return self.folder / name

    def compare(self, after, *flags, **traits):
        old, new = (self.saved(name, Outcome("walk", measures=[Measure("m", "ns", each, **traits)]))
                    for name, each in (("old", BASE), ("new", after)))
        status, output = self.bench("compare", old, new, *flags)
        return status, output[:12].strip()

    def test_a_significant_change_fails_only_in_the_worse_direction(self):
        up, down = Estimate(120, 118, 122), Estimate(80, 78, 82)
        self.assertEqual(self.compare(up), (1, "worse"))
        self.assertEqual(self.compare(down), (0, "better"))
        self.assertEqual(self.compare(up, better="higher"), (0, "better"))
        self.assertEqual(self.compare(down, better="higher"), (1, "worse"))

    def test_noise_is_no_regression(self):
        self.assertEqual(self.compare(Estimate(150, 100, 200)), (0, "unclear"))
        self.assertEqual(self.compare(Estimate(150)), (0, "unclear"))

    def test_intervals_that_overlap_a_little_may_still_differ(self):
        self.assertEqual(self.compare(Estimate(110, 100.5, 119.5)), (1, "worse"))

    def test_a_small_change_is_tolerated(self):
        slightly_up = Estimate(103, 102, 104)
        self.assertEqual(self.compare(slightly_up), (0, "same"))
        self.assertEqual(self.compare(slightly_up, "--tolerance", "2%"), (1, "worse"))

    def test_a_peer_cannot_regress(self):
        old, new = (self.saved(name, Outcome("walk", measures=[
            Measure("ours", "ns", BASE), Measure("theirs", "ns", each, is_context=True)]))
            for name, each in (("old", BASE), ("new", Estimate(200, 199, 201))))
        self.assertEqual(self.bench("compare", old, new),
                         (0, "same         walk: ours: 100 -> 100 ns\nIn all: 1 same\n"))

    def test_a_failure_is_a_regression_and_an_absence_is_named(self):
        old = self.saved("old", Outcome("walk"), Outcome("stolen"), machine="a")
        new = self.saved("new", Outcome("walk", "failed"), machine="b")
        status, output = self.bench("compare", old, new)
        self.assertEqual(status, 1)
        self.assertRegex(output, "differ in their machine\nfailed +walk\nnot run +stolen")

    def test_files_with_nothing_in_common_are_refused(self):
        old = self.saved("old", Outcome("walk", measures=[Measure("m", "ns", BASE)]))
        for outcome in (Outcome("xz"), Outcome("walk", "skipped")):
            self.assert_refused(["compare", old, self.saved("new", outcome)],
                                "no measure in common")

    def test_other_files_are_refused(self):
        path = self.folder / "other"
        self.assert_refused(["table", path], "cannot read")
        for content in (b"", b"\xff\x00", b"[]", b"{}", b'{"format": 2}',
                        b'{"format": 1, "setting": {}, "benchmarks": [3]}'):
            with self.subTest(content=content):
                path.write_bytes(content)
                self.assert_refused(["compare", path, path], "is not a file of results")

    def test_results_survive_saving_and_make_a_table(self):
        outcome = Outcome("walk", measures=[Measure("time", "ns", Estimate(1234.5)),
                                            Measure("ratio", "x", Estimate(2, 1.5, 2.5), target=1)])
        path = self.saved("results", outcome)
        self.assertEqual(load(path).outcomes, [outcome])
        self.assertEqual(self.bench("table", "--targets", path)[1].splitlines()[2:],
                         ["| `walk` | ratio | 2.00 x | 1.50 to 2.50 | at most 1 | missed |"])
