"""Runs this folder's tests, and prints skips and totals as the C test programs do."""

import os
import sys
import unittest


def main() -> int:
    tests = unittest.defaultTestLoader.discover(os.path.dirname(os.path.abspath(__file__)))
    result = unittest.TextTestRunner(stream=sys.stdout).run(tests)
    # Each failed subtest has an entry of its own.
    failed = len({getattr(test, "test_case", test) for test, _ in result.failures + result.errors})
    skipped = len(result.skipped)

    for test, reason in result.skipped:
        print(f"skipped {test.id()}: {reason}")
    print(f"{result.testsRun - failed - skipped} passed, {failed} failed, {skipped} skipped")
    # These tests need nothing of the machine, so no skip is expected.
    return int(failed > 0 or (skipped > 0 and "EXPECTED_SKIPS" in os.environ))


if __name__ == "__main__":
    sys.exit(main())
