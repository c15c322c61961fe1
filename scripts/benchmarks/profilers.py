"""How to put each profiler on a command."""
import shutil
import signal
from dataclasses import dataclass
from pathlib import Path

from .errors import Missing
from .sandbox import SYSTEM_PATH, Command
from .subject import Subject

DEFAULT_HZ = 250
HIGH_HZ = 1000
FAST_HZ = 5000
PROFILE = "profile"  # what each profiler writes, in its sandbox
HOTCHARGE_SIGNAL = str(signal.SIGURG.value)
GPERFTOOLS_SIGNAL = str(signal.SIGPROF.value)
GPERFTOOLS_LIBRARY = "libprofiler.so.0"


@dataclass(frozen=True)
class Profiler:
    """A command that goes before the target's, or variables that go in its environment."""
    wrapper: Command = ()
    variables: tuple[str, ...] = ()

    def on(self, command: Command) -> Command:
        return [*self.wrapper, *(["env", *self.variables] if self.variables else []), *command]

    def on_spawned(self, spawn: Path, count: int, command: Command) -> Command:
        """The spawn probe stands between the wrapper and the command, and times the latter."""
        return [*self.wrapper, spawn, str(count), *self.variables, *command]


BARE = Profiler()


def system_program(name: str) -> str:
    if path := shutil.which(name, path=SYSTEM_PATH):
        return path
    raise Missing(f"{name} is not installed")


def debian_gperftools() -> Path | None:
    return min(Path("/usr/lib").glob(f"*-linux-gnu/{GPERFTOOLS_LIBRARY}"), default=None)


def hotcharge(subject: Subject, hz: int = DEFAULT_HZ, *flags: str) -> Profiler:
    return Profiler([subject.program, "run", f"--hz={hz}", f"--jitlog={PROFILE}", *flags, "--"])


def preloaded_hotcharge(subject: Subject) -> Profiler:
    return Profiler(variables=(f"LD_PRELOAD={subject.library}", f"HOTCHARGE_JITLOG={PROFILE}"))


def linked_gperftools(hz: int = DEFAULT_HZ) -> Profiler:
    return Profiler(variables=(f"CPUPROFILE={PROFILE}", f"CPUPROFILE_FREQUENCY={hz}"))


def preloaded_gperftools(library: Path, hz: int) -> Profiler:
    return Profiler(variables=(f"LD_PRELOAD={library}", *linked_gperftools(hz).variables))


def perf(hz: int) -> Profiler:
    """It uses the event that hotcharge uses above the kernel's tick, which needs no PMU or root."""
    return Profiler([system_program("perf"), "record", "--event=cpu-clock:u", f"--freq={hz}",
                     "--call-graph=dwarf", "--no-buildid-cache", f"--output={PROFILE}", "--"])


def py_spy(program: Path) -> Profiler:
    """At its default 100 Hz. Having written its folded stacks, it often fails to find its child."""
    return Profiler(["sh", "-c", f'"$@" || test -s {PROFILE}', "sh", program, "record", "--native",
                     "--format=raw", f"--output={PROFILE}", "--"])
