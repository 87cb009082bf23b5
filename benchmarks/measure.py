"""Timing a call in this process, and a whole command in another."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

IMPORT_STATEMENT = "import numpy, scipy.linalg, polars"
PAIRED_RUN_COUNT = 5
MAX_REPEAT_SECONDS = 6
"""A process is not run again once its runs have taken this long."""

# A small parent starts the command, so that the peak is the command's own.
_MEASURING_SCRIPT = """
import resource, subprocess, sys, time
start = time.perf_counter()
process = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
if process.returncode:
    sys.exit(process.stderr.decode(errors="replace")[-2000:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabytes = used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, megabytes)
"""

_LIBRARY_SCRIPT = f"""
{IMPORT_STATEMENT}, hustings, pathlib, sys, time
start = time.perf_counter(), time.process_time()
exec(sys.argv[1])
pathlib.Path(sys.argv[2]).write_text(f"{{time.perf_counter() - start[0]}} {{time.process_time() - start[1]}}")
"""


@dataclass(frozen=True, order=True)
class Usage:
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s ({self.cpu:.2f} CPU s), {self.megabytes:.0f} MB"


def time_call(job: Callable[[], T], runs: int = 3) -> tuple[float, T]:
    """Return the minimum CPU time of `runs` calls, and the result."""
    times = []
    for _ in range(runs):
        start = time.process_time()
        result = job()
        times.append(time.process_time() - start)
    return min(times), result


def time_process(*command: object, runs: int = 3, directory: Path | None = None) -> Usage:
    """Return the fastest of up to `runs` runs of a program. It needs a Unix, for the peak memory."""
    arguments = [sys.executable, "-c", _MEASURING_SCRIPT, *map(str, command)]
    usages: list[Usage] = []
    while len(usages) < runs and sum(usage.wall for usage in usages) < MAX_REPEAT_SECONDS:
        usages.append(Usage(*map(float, subprocess.check_output(arguments, cwd=directory).split())))
    return min(usages)


def time_command(*arguments: object, runs: int = 3) -> Usage:
    return time_process(sys.executable, "-m", "hustings", *arguments, runs=runs)


def time_command_beside_import(*arguments: object) -> tuple[Usage, float]:
    """Alternate the import with the command, since a machine's speed drifts.

    Return the command's usage and the import's seconds, from the pair of runs with the median ratio.
    """
    pairs = []
    for _ in range(PAIRED_RUN_COUNT):
        import_seconds = time_process(sys.executable, "-c", IMPORT_STATEMENT, runs=1).wall
        pairs.append((time_command(*arguments, runs=1), import_seconds))
    return sorted(pairs, key=lambda pair: pair[0].wall / pair[1])[len(pairs) // 2]


def time_library(statements: str) -> Usage:
    """Time `statements` in a new process, after its imports. The peak memory is the whole process's."""
    with tempfile.TemporaryDirectory() as directory:
        timing_path = Path(directory, "timing.txt")
        usage = time_process(sys.executable, "-c", _LIBRARY_SCRIPT, statements, timing_path, runs=1)
        wall, cpu = map(float, timing_path.read_text().split())
    return replace(usage, wall=wall, cpu=cpu)


@cache
def time_import() -> Usage:
    """Return the cost of `IMPORT_STATEMENT`, the unit of every limit. It is measured once in a run."""
    return time_process(sys.executable, "-c", IMPORT_STATEMENT, runs=7)
