"""The workloads' commands, with generated inputs. The work grows in step with `size`."""
import random
from pathlib import Path

from .profilers import system_program
from .sandbox import Command
from .trial import Trial

PROGRAMS = Path(__file__).parent / "programs"

CXX_HEADERS = "".join(f"#include <{name}>\n" for name in ("algorithm", "map", "string", "vector"))
CXX_UNIT = """
struct record_# { std::string name; long weight[# % 4 + 1]; };

long heaviest_#(std::vector<record_#> records)
{
    std::map<std::string, record_#> by_name;
    std::sort(records.begin(), records.end(),
              [](auto &left, auto &right) { return left.weight[0] < right.weight[0]; });
    for (auto &record : records)
        by_name[record.name] = record;
    return by_name.rbegin()->second.weight[0];
}
"""
XZ_BLOCK_BYTES = 1 << 18


def sqlite3(trial: Trial, size: int) -> Command:
    return [system_program("sqlite3"), ":memory:", *[f".read '{PROGRAMS}/orders.sql'"] * size]


def cpython(_: Trial, size: int) -> Command:
    return [system_program("python3"), PROGRAMS / "mixed.py", str(size)]


def cxx_source(trial: Trial, size: int) -> Path:
    source = trial.session.scratch / "records.cc"
    source.write_text(CXX_HEADERS + "".join(CXX_UNIT.replace("#", str(n)) for n in range(size)))
    return source


def gxx(trial: Trial, size: int) -> Command:
    return [system_program("g++"), "-O2", "-c", cxx_source(trial, size), "-o", "records.o"]


def cc1plus(trial: Trial, size: int) -> Command:
    driver = system_program("g++")
    source = cxx_source(trial, size)
    preprocessed = source.with_suffix(".ii")
    trial.run([driver, "-E", source, "-o", preprocessed])
    return [trial.run([driver, "-print-prog-name=cc1plus"]).output.strip(), "-fpreprocessed",
            "-quiet", "-O2", preprocessed, "-o", "/dev/null"]


def xz(trial: Trial, size: int) -> Command:
    program = system_program("xz")
    generator = random.Random(1)
    words = [generator.randbytes(3).hex() + " " for _ in range(5000)]
    text = trial.session.scratch / "words.txt"
    text.write_text("".join(generator.choices(words, k=size * XZ_BLOCK_BYTES // len(words[0]))))
    return [program, "-T2", f"--block-size={XZ_BLOCK_BYTES}", "--stdout", text]


def crowd(trial: Trial, size: int) -> Command:
    return [trial.compile("crowd", [PROGRAMS / "crowd.c"]), str(size)]
