"""Builds the Python package for pip (PEP 517), with nothing to download.

The wheel holds the Python files, the library and the program. Nothing in it links Python, so one
wheel serves every version.
"""

import base64
import hashlib
import io
import os
import platform
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[4]
PACKAGE = ROOT / "src/bindings/python/hotcharge"
SOURCES = ["LICENSE", "Makefile.am", "README", "configure.ac", "pyproject.toml",
           "docs", "examples", "include", "scripts", "src", "tests"]
BUILD_PRODUCTS = shutil.ignore_patterns("*.o", "*.lo", "*.la", ".deps", ".libs", ".dirstamp",
                                        "__pycache__")
OPTIONAL_PARTS = ["lua", "gccjit", "pcre2", "check"]
TAG = f"py3-none-linux_{platform.machine()}"


def release() -> str:
    found = re.search(r"AC_INIT\(\[hotcharge\], \[(.*?)\]", (ROOT / "configure.ac").read_text())
    assert found
    return found[1]


def metadata() -> bytes:
    return (
        "Metadata-Version: 2.1\n"
        "Name: hotcharge\n"
        f"Version: {release()}\n"
        "Summary: A sampling profiler that knows what is hot now, and can have it compiled\n"
        "License: MIT\n"
        "Requires-Python: >=3.10\n"
        "Classifier: Operating System :: POSIX :: Linux\n"
        "Classifier: Typing :: Typed\n"
    ).encode()


def copy_sources(folder: Path) -> None:
    folder.mkdir()
    for name in SOURCES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=BUILD_PRODUCTS)
        else:
            shutil.copy(ROOT / name, folder)


def run(folder: Path, *command: str) -> None:
    try:
        subprocess.run(command, cwd=folder, check=True)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"hotcharge: {error}\n"
                 "On Debian and Ubuntu, `scripts/install-packages build` installs what is needed.")


def build_native(folder: Path) -> Path:
    """Builds in a copy, so that the checkout is left as it was. Returns the prefix."""
    sources = folder / "sources"
    copy_sources(sources)
    run(sources, "autoreconf", "--install")
    run(sources, "./configure", "--quiet", "--disable-dependency-tracking", "--prefix=/prefix",
        "--libdir=/prefix/lib", *(f"--without-{part}" for part in OPTIONAL_PARTS))
    run(sources, "make", "--silent", f"--jobs={len(os.sched_getaffinity(0))}", "install-strip",
        f"DESTDIR={folder}")
    return folder / "prefix"


def dist_info() -> dict[str, bytes]:
    return {
        "METADATA": metadata(),
        "WHEEL": ("Wheel-Version: 1.0\nGenerator: hotcharge_build\nRoot-Is-Purelib: false\n"
                  f"Tag: {TAG}\n").encode(),
        "entry_points.txt": b"[console_scripts]\nhotcharge = hotcharge.__main__:main\n",
        "LICENSE": (ROOT / "LICENSE").read_bytes(),
    }


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: str, library: Path, program: Path) -> str:
    """Packs a library and a program that are built already. Returns the wheel's name."""
    info = f"hotcharge-{release()}.dist-info"
    files = {f"hotcharge/{path.name}": path.read_bytes()
             for path in [*sorted(PACKAGE.glob("*.py")), PACKAGE / "py.typed"]}
    files["hotcharge/native/lib/libhotcharge.so"] = library.read_bytes()
    files["hotcharge/native/bin/hotcharge"] = program.read_bytes()
    files |= {f"{info}/{name}": content for name, content in dist_info().items()}
    record = "".join(record_line(*file) for file in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()

    wheel_name = f"hotcharge-{release()}-{TAG}.whl"
    with zipfile.ZipFile(Path(folder, wheel_name), "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if "/native/" in name else 0o100644) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return wheel_name


def build_wheel(wheel_directory: str, config_settings: object = None,
                metadata_directory: str | None = None) -> str:
    with tempfile.TemporaryDirectory() as folder:
        prefix = build_native(Path(folder))
        return write_wheel(wheel_directory, prefix / "lib/libhotcharge.so",
                           prefix / "bin/hotcharge")


def prepare_metadata_for_build_wheel(metadata_directory: str,
                                     config_settings: object = None) -> str:
    folder = Path(metadata_directory, f"hotcharge-{release()}.dist-info")
    folder.mkdir()
    for name, content in dist_info().items():
        (folder / name).write_bytes(content)
    return folder.name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    name = f"hotcharge-{release()}"
    with (tempfile.TemporaryDirectory() as folder,
          tarfile.open(Path(sdist_directory, f"{name}.tar.gz"), "w:gz") as archive):
        copy_sources(Path(folder, name))
        archive.add(Path(folder, name), name)
        entry = tarfile.TarInfo(f"{name}/PKG-INFO")
        entry.size = len(metadata())
        archive.addfile(entry, io.BytesIO(metadata()))
    return f"{name}.tar.gz"
