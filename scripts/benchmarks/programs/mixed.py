"""mixed.py BATCHES: calls, dictionaries, JSON, regular expressions and sorting, for CPython."""
import json
import random
import re
import sys
from collections import Counter


def fibonacci(n: int) -> int:
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def batch(generator: random.Random) -> int:
    records = [{"id": index, "name": f"item-{generator.randrange(5000)}"} for index in range(5000)]
    text = json.dumps(sorted(records, key=lambda record: str(record["name"])))
    names = Counter(re.findall(r"item-\d+", text))
    return len(json.loads(text)) + len(names) + fibonacci(24)


if __name__ == "__main__":
    seeded = random.Random(1)
    print(sum(batch(seeded) for _ in range(int(sys.argv[1]))))
