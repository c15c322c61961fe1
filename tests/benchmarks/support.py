import contextlib
import io
import tempfile
import unittest
from pathlib import Path

from benchmarks import cli


class CommandTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def bench(self, *words):
        """Returns the exit status, and all that was printed."""
        output = io.StringIO()
        with contextlib.redirect_stdout(output), contextlib.redirect_stderr(output):
            try:
                status = cli.main([str(word) for word in words])
            except SystemExit as exit:
                status = exit.code
        return status, output.getvalue()

    def assert_refused(self, words, message):
        status, output = self.bench(*words)
        self.assertEqual(status, 2, output)
        self.assertIn(message, output)
