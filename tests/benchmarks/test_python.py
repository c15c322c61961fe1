import unittest

from benchmarks.python import RIGHT_STACKS, judge


class RightStacks(unittest.TestCase):
    def verdicts(self, stack):
        return dict(judge(f"{stack} 3\n", RIGHT_STACKS["threads"]))

    def test_either_profilers_frames(self):
        for stack in ("clone;Thread._bootstrap;serve;pack;_PyEval_EvalFrameDefault;deflate;inner",
                      "_bootstrap (threading.py:9);serve (k.py:1);pack (k.py:2);deflate (libz.so)"):
            self.assertEqual(self.verdicts(stack), {"full": 3})

    def test_missing_and_misplaced_frames(self):
        for stack in ("pack;deflate", "serve;deflate;pack", "serve;by_key;deflate",
                      "clone;_PyEval_EvalFrameDefault"):
            self.assertEqual(self.verdicts(stack), {"wrong": 3}, stack)

    def test_a_stack_that_ends_early(self):
        self.assertEqual(self.verdicts("serve;pack"), {"short": 3})

    def test_starting_is_not_judged(self):
        for stack in ("_dl_start", "Py_InitializeFromConfig;_PyEval_EvalFrameDefault",
                      "<module>;_find_and_load;_PyEval_EvalFrameDefault"):
            self.assertEqual(self.verdicts(stack), {}, stack)
