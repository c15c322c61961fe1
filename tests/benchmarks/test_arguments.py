from benchmarks import catalogue, cli
from benchmarks.subject import find_subject
from support import CommandTest


class Arguments(CommandTest):
    def slice_file(self, content):
        (self.folder / "slice").write_bytes(content)
        return self.folder / "slice"

    def test_bad_arguments_stop_the_run_before_it_begins(self):
        absent, output = self.folder / "absent", self.folder / "output"
        for words, message in [
                (["walk", "wlak"], "no benchmark or suite 'wlak'"),
                (["walk", "--seed", "2", "wlak"], "no benchmark or suite 'wlak'"),
                (["walk", "--sead", "2"], "unrecognized arguments: --sead"),
                (["--prefix", "false"], "--prefix cannot run"),
                (["--gperftools", "/bin/sh"], "there is no libprofiler.so.0"),
                (["--rounds", "0"], "whole number from 1"),
                (["--warmups", "1.5"], "whole number from 0"),
                (["--workload-seconds", "nan"], "above 0"),
                (["--prefix", f"{absent} -c 0"], "there is no program"),
                (["--prefix", "'taskset"], "--prefix"),
                (["--newer-gperftools", self.folder], "there is no libprofiler.so.0"),
                (["--hotcharge", self.folder], "neither a build tree nor an installed prefix"),
                (["--slice", absent], "cannot read")]:
            with self.subTest(words=words):
                self.assert_refused([*words, "--output", output], message)
                self.assertFalse(output.exists())

    def test_a_slice_may_be_saved_on_windows(self):
        text = "Walk  Rounds = 3 # why\r\n\r\n jit warmups=2\r\n"
        for encoding in ("utf-8-sig", "utf-16"):
            path = self.slice_file(text.encode(encoding))
            walk, *jit = catalogue.select([], path)
            self.assertEqual((walk.name, walk.rounds), ("walk", 3))
            self.assertEqual([(each.name, each.warmups) for each in jit],
                             [("triggers", 2), ("trigger-cost", 2)])

    def test_earlier_results_are_kept(self):
        (self.folder / "results.json").write_text("earlier")
        cli.make_room(self.folder)
        self.assertEqual((self.folder / cli.PREVIOUS_FILE).read_text(), "earlier")

    def test_a_bad_slice_names_its_line(self):
        for content, message in [(b"walk\nrun\n", "slice:2: there is no benchmark"),
                                 (b"walk rounds=0\n", "slice:1: 'rounds=0'"),
                                 (b"# nothing\n", "names no benchmark")]:
            self.assert_refused(["--slice", self.slice_file(content)], message)

    def test_a_benchmark_named_twice_runs_once(self):
        self.assertEqual(catalogue.select(["micro", "walk"], None), catalogue.SUITES["micro"])

    def test_an_installed_prefix_is_found(self):
        library = self.folder.resolve() / "lib/x86_64-linux-gnu/libhotcharge.so"
        for path in (library, self.folder / "bin/hotcharge"):
            path.parent.mkdir(parents=True)
            path.touch()
        self.assertEqual(find_subject(self.folder).library, library)
