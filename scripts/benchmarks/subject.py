"""Finds the hotcharge to be measured, and describes where and how it is measured."""
import os
import platform
import re
import subprocess
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from .errors import UsageError
from .sandbox import Command

ROOT = Path(__file__).resolve().parents[2]


@dataclass(frozen=True)
class Subject:
    program: Path
    library: Path
    include: Path


def find_subject(folder: Path) -> Subject:
    """`folder` is a build tree or an installed prefix."""
    folder = folder.resolve()
    candidates = [Subject(folder / "hotcharge", folder / ".libs/libhotcharge.so", ROOT / "include")]
    candidates += [Subject(folder / "bin/hotcharge", library, folder / "include")
                   for library in sorted(folder.glob("lib*/**/libhotcharge.so"))]
    for subject in candidates:
        if subject.program.is_file() and subject.library.is_file():
            return subject
    raise UsageError(f"{folder} is neither a build tree nor an installed prefix; "
                     "run scripts/build, or give --hotcharge")


def first_line(command: Command) -> str:
    try:
        output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return "unknown"
    return output.partition("\n")[0]


def describe(subject: Subject, compiler: Command) -> dict[str, Any]:
    model = re.search(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return {
        "date": datetime.now(timezone.utc).isoformat(timespec="seconds"),
        "commit": first_line(["git", "-C", ROOT, "describe", "--always", "--dirty", "--abbrev=12"]),
        "hotcharge": first_line([subject.program, "--version"]),
        "library": str(subject.library),
        "compiler": first_line([*compiler, "--version"]),
        "machine": {"processor": model[1] if model else platform.machine(),
                    "cores": len(os.sched_getaffinity(0)), "kernel": platform.release(),
                    "libc": " ".join(platform.libc_ver())},
        "load": os.getloadavg()[0],
    }
