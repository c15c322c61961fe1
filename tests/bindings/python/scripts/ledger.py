"""Settings, the top-N and the callback."""

import unittest

import hotcharge
import work
from work import repeat_until, spin


class Ledger(unittest.TestCase):
    def test_settings(self):
        self.assertEqual((hotcharge.get("frames"), hotcharge.get("hz")), ("script", 250))
        hotcharge.set("halflife", 2)
        self.assertEqual(hotcharge.get("halflife"), 2)
        self.assertRaisesRegex(ValueError, "at most 1", hotcharge.set, "watermark", 2)
        self.assertRaisesRegex(ValueError, "script", hotcharge.set, "frames", "python")
        self.assertRaisesRegex(ValueError, "no setting", hotcharge.get, "heat")
        self.assertRaisesRegex(ValueError, "path", hotcharge.get, "jitlog")
        self.assertRaises(RuntimeError, hotcharge.stop)

    def test_top(self):
        hotcharge.reset()
        hotcharge.start()
        self.assertRaisesRegex(RuntimeError, "fixed", hotcharge.set, "hz", 100)
        spin(0.2)
        hotcharge.stop()
        hottest, = hotcharge.top(1)
        self.assertEqual((hottest.name, hottest.file), ("spin", work.__file__))
        self.assertIs(hottest.function, spin)
        self.assertGreater(hottest.share, 0.6)
        hotcharge.reset()
        self.assertEqual(hotcharge.top(), [])

    def test_callback(self):
        heard = []
        hotcharge.reset()
        hotcharge.on_hot(heard.append)
        repeat_until(lambda: heard, lambda: spin(0.01))
        spin(0.1)
        hotcharge.on_hot(None)
        self.assertEqual((heard[0].function, heard[0].cause), (spin, "watermark"))
        self.assertEqual([each.name for each in heard].count("spin"), 1)


unittest.main()
