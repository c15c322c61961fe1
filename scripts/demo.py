"""A little Python to profile: one part is interpreted, one is a builtin, and one a library."""
import re
import zlib


def make_text(words: int) -> str:
    state = 1
    parts = []
    for _ in range(words):
        state = state * 48271 % 2147483647
        parts.append(f"w{state % 5000}")
    return " ".join(parts)


def find_pairs(text: str) -> int:
    return len(re.findall(r"\w+7 \w+7", text))


def pack(text: str) -> int:
    return len(zlib.compress(text.encode(), level=3))


if __name__ == "__main__":
    TEXT = make_text(1_500_000)
    print(find_pairs(TEXT), pack(TEXT))
