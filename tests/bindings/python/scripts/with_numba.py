"""when_hot(numba.njit), which compiles inside a call, and again for new types."""

import unittest
import warnings

import numba

from hotcharge import CompileWarning, compiled, when_hot
from work import repeat_until


@when_hot(numba.njit, cost=1)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@when_hot(numba.njit, cost=1e9)
def square(n):
    return n * n


@when_hot(numba.njit, cost=1)
def sum_of_squares(n):
    if n < 0:
        raise ValueError("negative")
    total = 0
    for i in range(n):
        total += square(i)
    return total


@when_hot(numba.njit, cost=1)
def length(items, rounds):
    for _ in range(rounds):
        pass
    return len(items)


class Numba(unittest.TestCase):
    def setUp(self):
        warnings.simplefilter("error", CompileWarning)

    def test_recursion(self):
        repeat_until(lambda: compiled(fibonacci), lambda: fibonacci(15))
        self.assertEqual(fibonacci(20), 6765)
        self.assertTrue(compiled(fibonacci).signatures)

    def test_a_callee_and_an_error_of_its_own(self):
        repeat_until(lambda: compiled(sum_of_squares), lambda: sum_of_squares(10000))
        self.assertEqual(sum_of_squares(n=4), 14)
        self.assertRaisesRegex(ValueError, "negative", sum_of_squares, -1)
        self.assertTrue(compiled(sum_of_squares).signatures)

    def test_a_new_type_falls_back(self):
        repeat_until(lambda: compiled(length), lambda: length((1, 2), 10000))
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assertEqual([length({1: object()}, 1), length([1, "a"], 1)], [1, 2])
        self.assertEqual([each.category for each in caught], [CompileWarning])
        self.assertIsNone(compiled(length))

    def test_an_argument_that_does_not_fit_falls_back(self):
        function = when_hot(numba.njit, cost=1)(square.__wrapped__)
        repeat_until(lambda: compiled(function), lambda: sum(map(function, range(1000))))
        with self.assertWarns(CompileWarning):
            self.assertEqual(function(2 ** 70), 2 ** 140)

    def test_a_ufunc_that_does_not_compile_falls_back(self):
        self.assert_falls_back(numba.vectorize(nopython=True), lambda n: unittest and n)

    def test_parameters_that_numba_cannot_take_fall_back(self):
        self.assert_falls_back(numba.njit, lambda n, **options: n)

    def assert_falls_back(self, compiler, identity):
        function = when_hot(compiler, cost=1)(identity)
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            repeat_until(lambda: caught, lambda: sum(map(function, range(1000))))
        self.assertEqual([each.category for each in caught], [CompileWarning])
        self.assertEqual((function(3), compiled(function)), (3, None))


unittest.main()
