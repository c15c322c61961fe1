"""hotcharge.profile()."""

import _thread
import contextlib
import io
import os
import threading
import unittest

import hotcharge
from work import spin


def first(seconds=0.2):
    spin(seconds)


def second(seconds=0.2):
    spin(seconds)


def between(seconds=0.2):
    spin(seconds)


def seconds_in(profile, name):
    return profile.cpu_seconds * sum(each.total for each in profile.functions if each.name == name)


class Blocks(unittest.TestCase):
    def assert_took(self, profile, name, seconds):
        self.assertAlmostEqual(seconds_in(profile, name), seconds, delta=seconds * 0.4)

    def test_each_block_has_its_own_work(self):
        with contextlib.redirect_stderr(io.StringIO()) as printed, hotcharge.profile() as one:
            first()
            self.assertRaises(RuntimeError, one.report)
        between()
        with hotcharge.profile("two.jitlog", report="two.txt") as two:
            second()
        self.assertIn("spin", printed.getvalue())
        self.assert_took(one, "first", 0.2)
        self.assert_took(two, "second", 0.2)
        self.assertEqual([seconds_in(two, "first"), seconds_in(two, "between")], [0, 0])
        self.assertLess(two.cpu_seconds, 0.35)
        self.assertTrue(two.data["complete"])
        self.assertIn("second", two.report("--tree"))
        self.assertRaisesRegex(ValueError, "no-such", two.report, "--no-such")
        self.assertGreater(os.path.getsize("two.jitlog"), 0)
        with open("two.txt") as report:
            self.assertIn("spin", report.read())
        row = next(each for each in two.functions if each.name == "second")
        self.assertEqual((row.file, row.line), (__file__, second.__code__.co_firstlineno))

    def test_all_threads_are_sampled(self):
        go, done = threading.Event(), threading.Event()
        older = threading.Thread(target=lambda: (go.wait(), first()))
        older.start()
        with hotcharge.profile(report=False) as profile:
            go.set()
            _thread.start_new_thread(lambda: (between(0.4), done.set()), ())
            for _ in range(20):
                brief = threading.Thread(target=second, args=(0.015,))
                brief.start()
                brief.join()
            older.join()
            done.wait()
        self.assert_took(profile, "first", 0.2)
        self.assert_took(profile, "second", 0.3)
        self.assert_took(profile, "between", 0.4)
        self.assertIsNone(threading.getprofile())

    def test_blocks_nest_and_survive_errors_and_forks(self):
        with hotcharge.profile(report=False) as outer:
            if (child := os.fork()) == 0:
                first()
                os._exit(0)
            os.waitpid(child, 0)
            with self.assertRaises(KeyError), hotcharge.profile(report=False) as inner:
                second()
                raise KeyError
        self.assert_took(outer, "first", 0.2)
        self.assert_took(outer, "second", 0.2)
        self.assert_took(inner, "second", 0.2)
        self.assertEqual(seconds_in(inner, "first"), 0)

    def test_a_bad_path_is_refused_before_the_work(self):
        with self.assertRaises(FileNotFoundError), hotcharge.profile("no/such/folder"):
            self.fail()


unittest.main()
