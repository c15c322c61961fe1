import math
import random
import unittest

from benchmarks import estimates
from benchmarks.estimates import Estimate
from benchmarks.results import Measure


class Intervals(unittest.TestCase):
    def test_a_mean_has_students_interval(self):
        estimate = estimates.mean([1, 2, 3, 4, 5])
        self.assertEqual(estimate.value, 3)
        self.assertAlmostEqual(estimate.low, 1.037, places=3)
        self.assertAlmostEqual(estimate.high, 4.963, places=3)

    def test_one_reading_has_no_bounds(self):
        self.assertEqual(estimates.mean([7]), Estimate(7))
        self.assertEqual(estimates.ratio([1], [4]), Estimate(0.25))

    def test_a_steady_divisor_only_scales_the_interval(self):
        estimate = estimates.ratio([1, 2, 3, 4, 5], [2] * 5)
        self.assertAlmostEqual(estimate.low, 1.037 / 2, places=3)
        self.assertAlmostEqual(estimate.high, 4.963 / 2, places=3)

    def test_drift_that_both_share_cancels(self):
        estimate = estimates.ratio([5, 6, 7, 5.5], [10, 12, 14, 11])
        self.assertAlmostEqual(estimate.low, 0.5, places=6)
        self.assertAlmostEqual(estimate.high, 0.5, places=6)

    def test_a_divisor_near_zero_gives_no_bounds(self):
        self.assertEqual(estimates.ratio([1, 1, 1], [0.5, 0.5, 5]), Estimate(0.5))
        self.assertTrue(math.isnan(estimates.ratio([1, 1, 1], [-1, 0.5, 2]).value))
        self.assertTrue(math.isnan(estimates.ratio([1, 1], [-1, -2]).value))

    def test_ratio_intervals_hold_the_truth_95_times_in_100(self):
        generator = random.Random(1)
        for rounds in (3, 11):
            hits = 0
            for _ in range(1000):
                estimate = estimates.ratio([generator.gauss(3, 1) for _ in range(rounds)],
                                           [generator.gauss(10, 1) for _ in range(rounds)])
                hits += estimate.low <= 0.3 <= estimate.high
            self.assertAlmostEqual(hits, 950, delta=20)


class Verdicts(unittest.TestCase):
    def test_each_side_of_a_target(self):
        for estimate, better, verdict in [
                (Estimate(0.5, 0.4, 0.6), "lower", "met"),
                (Estimate(0.5, 0.4, 0.6), "higher", "missed"),
                (Estimate(0.9, 0.7, 1.1), "lower", "met (unsure)"),
                (Estimate(1.1, 0.9, 1.3), "lower", "missed (unsure)"),
                (Estimate(2, 1.5, 2.5), "lower", "missed"),
                (Estimate(0.5), "lower", "met (unsure)"),
                (Estimate(math.nan), "lower", "unknown")]:
            with self.subTest(estimate=estimate, better=better):
                self.assertEqual(Measure("m", "x", estimate, better, target=1).verdict, verdict)
