import struct
import unittest

from benchmarks import stacks

ROOTS = [0x2724A, 0x891F5]


class PeersStacks(unittest.TestCase):
    def test_gperftools(self):
        words = [0, 3, 0, 4000, 0,
                 5, 2, 0x401000, 0x7F000002724A,
                 2, 1, 0x2724A,
                 0, 1, 0]
        maps = b"7f0000026000-7f000017c000 r-xp 00026000 00:00 12  /usr/lib/libc.so.6\n"
        profile = struct.pack(f"{len(words)}Q", *words) + b"\n" + maps
        self.assertEqual(stacks.of_gperftools_profile(profile, ROOTS), stacks.Census(7, 5))

    def test_perf(self):
        text = ("7 \n\t  1234 (/bin/program)\n\t  891f4 (/usr/lib/libc.so.6)\n\n"
                "7 \n\t  27249 (/bin/program)\n\t  100 (/usr/lib/libc.so.6)\n\n"
                "7 \n\n")
        self.assertEqual(stacks.of_perf_script(text, ROOTS), stacks.Census(3, 1))
