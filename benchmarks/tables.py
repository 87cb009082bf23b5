"""The Markdown tables that the benchmark prints, and the measurement of a job for its row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from benchmarks.measure import Usage, time_command, time_command_beside_import, time_import, time_library

MAX_GROWTH = 12
"""The limit on the time and on the memory of ten times the input, as a multiple of the usual input's."""

_SHOWN_OPTIONS = ("--office", "--model", "--system", "--method", "--simulations")
_JOB_HEADERS = (
    "Job",
    "Input",
    "Command, s",
    "Command, imports",
    "Command, MB",
    "Library, s",
    "Library, imports",
    "Library, MB",
    "Growth of time",
    "Growth of memory",
)


@dataclass(frozen=True, kw_only=True)
class Job:
    """One feature on one input.

    Attributes:
        name: The feature, as a user would type it.
        size: The input, in words.
        command: The arguments of `hustings`.
        library: Python statements that compute the same result, with `hustings` imported.
        max_import_ratio: The limit on the command's wall-clock time, as a multiple of the import's.
        max_megabytes: The limit on the command's peak memory.
    """

    name: str
    size: str
    command: Sequence[object]
    library: str
    max_import_ratio: float | None = None
    max_megabytes: float | None = None


def make_job(size: str, function: str, *arguments: object, out: Path | None = None, **options: object) -> Job:
    """Return the job of the command and the library function that are both named `function`.

    It prints JSON, or saves the result in `out`. Its name omits the dates and paths among the arguments.
    """
    values = [str(value) if isinstance(value, Path) else value for value in arguments]
    keywords = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
    flags = {f"--{name.replace('_', '-')}": value for name, value in options.items()}
    shown = [argument for argument in arguments if not isinstance(argument, Path)]
    shown += [f"{flag} {value}" for flag, value in flags.items() if flag in _SHOWN_OPTIONS]
    output = ["--out", out] if out else ["--json"]
    method_call = f"save({str(out)!r})" if out else "to_dict()"
    return Job(
        name=f"`{' '.join(map(str, [function, *shown, output[0]]))}`",
        size=size,
        command=[function, *arguments, *chain.from_iterable(flags.items()), *output],
        library=f"hustings.{function}(*{values!r}, **{keywords!r}).{method_call}",
    )


def print_table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a heading and a Markdown table. Each row is printed as soon as `rows` yields it."""
    print(f"\n### {title}\n\n| {' | '.join(headers)} |\n|{'---|' * len(headers)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def format_with_limit(
    value: float, limit: float | None, decimals: int = 1, *, is_minimum: bool = False
) -> str:
    """Format `value` with its limit beside it, in bold if the limit is missed."""
    text = f"{value:,.{decimals}f}"
    if limit is None:
        return text
    text += f" ({'at least' if is_minimum else 'limit'} {limit:,g})"
    return text if (value >= limit if is_minimum else value <= limit) else f"**{text}**"


def print_jobs(title: str, jobs: Iterable[Job | tuple[Job, Job]]) -> None:
    """Measure and print `jobs`. A pair is one job on its usual input and on ten times that."""

    def iterate_rows() -> Iterable[list[str]]:
        for entry in jobs:
            usual_job, tenfold_job = entry if isinstance(entry, tuple) else (entry, None)
            usual_usages = _measure_job(usual_job)
            yield [*_format_job(usual_job, *usual_usages), "", ""]
            if tenfold_job:
                tenfold_usages = _measure_job(tenfold_job)
                pairs = list(zip(usual_usages[:2], tenfold_usages[:2], strict=True))
                time_growth = max(tenfold.wall / usual.wall for usual, tenfold in pairs)
                memory_growth = max(tenfold.megabytes / usual.megabytes for usual, tenfold in pairs)
                yield [
                    *_format_job(tenfold_job, *tenfold_usages),
                    format_with_limit(time_growth, MAX_GROWTH),
                    format_with_limit(memory_growth, MAX_GROWTH),
                ]

    print_table(title, _JOB_HEADERS, iterate_rows())


def _measure_job(job: Job) -> tuple[Usage, Usage, float]:
    """Return the usage of the command and of the library, and the import's seconds to compare them with."""
    if job.max_import_ratio is None:
        return time_command(*job.command, runs=1), time_library(job.library), time_import().wall
    command, import_seconds = time_command_beside_import(*job.command)
    return command, time_library(job.library), import_seconds


def _format_job(job: Job, command: Usage, library: Usage, import_seconds: float) -> list[str]:
    return [
        job.name,
        job.size,
        f"{command.wall:.2f}",
        format_with_limit(command.wall / import_seconds, job.max_import_ratio),
        format_with_limit(command.megabytes, job.max_megabytes, 0),
        f"{library.wall:.2f}",
        f"{library.wall / import_seconds:.1f}",
        f"{library.megabytes:,.0f}",
    ]
