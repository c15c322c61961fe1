"""when_hot(), with compilers whose every step can be seen."""

import asyncio
import inspect
import os
import subprocess
import sys
import threading
import time
import unittest
import warnings

from hotcharge import CompileWarning, compiled, when_hot
from work import repeat_until, spin


class Compiler:
    def __init__(self):
        self.compiles = self.calls = 0

    def __call__(self, plain):
        def fast(*args, **kwargs):
            self.calls += 1
            return plain(*args, **kwargs)

        self.compiles += 1
        return fast


class Refusal(Exception):
    pass


def heat(function, *args):
    repeat_until(lambda: compiled(function), lambda: function(*args))


class Switching(unittest.TestCase):
    def test_a_short_run_loads_nothing(self):
        subprocess.run([sys.executable, "-c", """if True:
            import sys, hotcharge
            assert hotcharge.when_hot(lambda _: sys.exit(1))(lambda: 7)() == 7
            assert not {"ctypes", "hotcharge._library"} & set(sys.modules)"""], check=True)

    def test_loading_leaves_the_main_thread_its_place(self):
        subprocess.run([sys.executable, "-c", """if True:
            import _thread, hotcharge
            function = hotcharge.when_hot(lambda plain: plain, cost=1)(lambda: sum(range(10000)))
            while not hotcharge.compiled(function):
                function()
            import threading
            assert threading.main_thread().ident == _thread.get_ident()"""], check=True)

    def test_it_says_when_it_can_never_fire(self):
        other_frames = 'hotcharge.set("frames", "native")'
        python_3_99 = """if True:
            version = ctypes.c_ulong.in_dll(ctypes.pythonapi, "Py_Version")
            page = ctypes.c_void_p(ctypes.addressof(version) & -mmap.PAGESIZE)
            assert ctypes.CDLL(None).mprotect(page, 1, 7) == 0
            version.value = 0x036300f0"""
        for obstacle, cause in (other_frames, "frames is native"), (python_3_99, "cannot read"):
            subprocess.run([sys.executable, "-c", """if True:
                import ctypes, mmap, sys, warnings, hotcharge
                from work import repeat_until, spin
                exec(sys.argv[1])
                with warnings.catch_warnings(record=True) as caught:
                    function = hotcharge.when_hot(lambda plain: plain, cost=1)(spin)
                    repeat_until(lambda: caught, lambda: function(0.002))
                    function(0.05)
                assert len(caught) == 1 and sys.argv[2] in str(caught[0].message), caught
                """, obstacle, cause], check=True, env=os.environ | {
                    "PYTHONPATH": os.pathsep.join(sys.path)})

    def test_time_in_callees_counts_but_sleep_and_others_do_not(self):
        compiler = Compiler()
        caller = when_hot(compiler, cost=180)(lambda: spin(0.005))
        sleeper = when_hot(compiler, cost=180)(lambda: time.sleep(0.01))
        began = time.process_time()
        repeat_until(lambda: compiled(caller), lambda: (caller(), sleeper()))
        self.assertTrue(0.12 < time.process_time() - began < 0.6, time.process_time() - began)
        self.assertEqual((compiler.compiles, compiled(sleeper)), (1, None))

    def test_parameters_closures_and_methods(self):
        compiler, bias = Compiler(), 10

        class Thing:
            @when_hot(compiler, cost=1)
            def method(self, a, /, b=2, *rest, switch, Exception=4, **more):
                """Text."""
                spin(0.002)
                return __class__, a + bias, b, rest, switch, Exception, more  # noqa: F821

        method = Thing().method
        signature = inspect.signature(method)
        repeat_until(lambda: compiled(method), lambda: method(1, switch=3))
        calls = compiler.calls
        self.assertEqual(method(1, switch=3), (Thing, 11, 2, (), 3, 4, {}))
        self.assertEqual(method(1, 5, 6, switch=3, a=7), (Thing, 11, 5, (6,), 3, 4, {"a": 7}))
        self.assertEqual(compiler.calls, calls + 2)
        self.assertEqual((inspect.signature(method), method.__doc__), (signature, "Text."))
        self.assertRaises(TypeError, method)

    def test_a_running_call_stays_plain_and_its_recursion_switches(self):
        compiler = Compiler()

        @when_hot(compiler, cost=1)
        def outer(is_first):
            if is_first:
                repeat_until(lambda: compiler.calls or compiled(outer), lambda: outer(False))
            spin(0.002)
            return is_first

        self.assertTrue(outer(True))
        self.assertEqual((compiler.compiles, compiler.calls), (1, 1))

    def test_generators_and_coroutines(self):
        @when_hot(Compiler(), cost=1)
        def echo():
            spin(0.002)
            yield (yield 1)

        @when_hot(Compiler(), cost=1)
        async def double(number):
            spin(0.002)
            return 2 * number

        repeat_until(lambda: compiled(echo), lambda: list(echo()))
        repeat_until(lambda: compiled(double), lambda: asyncio.run(double(1)))
        running = echo()
        self.assertEqual((next(running), running.send(5), asyncio.run(double(4))), (1, 5, 8))
        self.assertTrue(inspect.isgeneratorfunction(echo) and inspect.iscoroutinefunction(double))

    def test_a_failed_compile_warns_once_and_runs_each_call_once(self):
        def refuse(*_):
            raise Refusal("no")

        for compiler in refuse, lambda _: None, lambda _: refuse:
            runs, calls = [], []
            function = when_hot(compiler, cost=1, errors=Refusal)(
                lambda: (spin(0.002), runs.append(1)))
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                repeat_until(lambda: caught, lambda: calls.append(function()))
                calls.extend(function() for _ in range(20))
            self.assertEqual([each.category for each in caught], [CompileWarning])
            self.assertEqual((len(runs), compiled(function)), (len(calls), None))

    def test_its_own_error_is_never_hidden(self):
        runs = []

        @when_hot(Compiler(), cost=1, errors=Refusal)
        def function(fails):
            spin(0.002)
            if fails:
                runs.append(1)
                raise Refusal

        heat(function, False)
        self.assertRaises(Refusal, function, True)
        self.assertEqual(runs, [1])
        self.assertIsNotNone(compiled(function))

    def test_threads_compile_once(self):
        compiler = Compiler()
        function = when_hot(lambda plain: (spin(0.05), compiler(plain))[1], cost=20)(
            lambda: spin(0.002))
        threads = [threading.Thread(target=heat, args=(function,)) for _ in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        self.assertEqual(compiler.compiles, 1)

    def test_a_forked_child_compiles_for_itself(self):
        function = when_hot(Compiler(), cost=20)(lambda: spin(0.002))
        if (child := os.fork()) == 0:
            try:
                heat(function)
            finally:
                os._exit(0 if compiled(function) else 1)
        self.assertEqual((os.waitpid(child, 0)[1], compiled(function)), (0, None))

    def test_misuse(self):
        self.assertRaises(TypeError, when_hot, None)
        self.assertRaises(TypeError, when_hot(Compiler()), len)
        self.assertRaises(ValueError, when_hot, Compiler(), cost=float("nan"))
        self.assertRaises(TypeError, compiled, spin)


unittest.main()
