"""The poll reader on synthetic files of each format, at two sizes, beside the first release.

The comparison needs this repository's history, and the release's own dependencies:
`pip install charset-normalizer fastexcel lxml`.
"""

import json
import os
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from benchmarks.tables import MAX_GROWTH, Job, format_with_limit, print_jobs, print_table
from hustings.elections.geography import STATE_NAMES

NAMES = ["Lee", "Roe"]
BASELINE_COMMIT = "d02d207"
REPOSITORY = Path(__file__).resolve().parents[1]

_TIMING_SCRIPT = f"""
import sys, time
import numpy, polars
start = time.process_time()
import hustings.polls
times = [time.process_time() - start]
for _ in range(int(sys.argv[2])):
    start = time.process_time()
    hustings.polls.read_polls(sys.argv[1], names={NAMES})
    times.append(time.process_time() - start)
print(*times)
"""


class Timing(NamedTuple):
    """CPU seconds in a new process, after numpy and polars are imported."""

    importing: float
    first_read: float
    """Includes the import."""
    best_read: float


def make_long_export(row_count: int) -> pl.DataFrame:
    """Return a row an answer, four questions a poll and 48 columns, as in FiveThirtyEight's files."""
    rng = np.random.default_rng(row_count)
    question_ids = np.arange(row_count) // 3
    poll_ids = question_ids // 4

    def draw_per_poll(high: int) -> np.ndarray:
        return rng.integers(0, high, poll_ids[-1] + 1)[poll_ids]

    end_dates = pl.Series(18_700 + draw_per_poll(1300)).cast(pl.Date)
    ballots = np.array([["Lee", "Roe", "Fay"], ["Poe", "Roe", "Fay"]])
    columns = {
        "poll_id": poll_ids,
        "question_id": question_ids,
        "pollster": [f"Firm {number} Research" for number in draw_per_poll(row_count // 100)],
        "state": np.array(["", *STATE_NAMES.values()])[draw_per_poll(52)],
        "start_date": end_dates.dt.offset_by("-3d").dt.strftime("%-m/%-d/%y"),
        "end_date": end_dates.dt.strftime("%-m/%-d/%y"),
        "created_at": end_dates.dt.offset_by("2d").dt.strftime("%-m/%-d/%y 09:")
        + pl.Series(10 + draw_per_poll(50)).cast(str),
        "sample_size": 400 + draw_per_poll(3000),
        "population": np.array(["lv", "rv"])[question_ids % 2],
        "url": [f"https://example.org/polls/{number}/toplines-and-crosstabs.pdf" for number in poll_ids],
        "answer": ballots[question_ids // 2 % 2, np.arange(row_count) % 3],
        "pct": (np.array([44, 44, 5])[np.arange(row_count) % 3] + rng.uniform(-4, 4, row_count)).round(1),
    }
    return pl.DataFrame(
        columns | {f"extra_{index}": draw_per_poll(900) for index in range(48 - len(columns))}
    )


def make_wide_table(row_count: int) -> pl.DataFrame:
    """Return a row a poll, with ranges in words, as in Wikipedia's tables."""
    rng = np.random.default_rng(row_count)
    end_dates = pl.Series(5_000 + rng.integers(0, 14_600, row_count)).cast(pl.Date)
    return pl.DataFrame(
        {
            "Poll source": [
                f"Firm {number} (R)[{number % 7}]"
                for number in rng.integers(0, row_count // 40 + 1, row_count)
            ],
            "Date(s) administered": end_dates.dt.offset_by("-3d").dt.strftime("%B %-d – ")
            + end_dates.dt.strftime("%B %-d, %Y"),
            "Sample size": [f"{size:,} (LV)" for size in rng.integers(400, 3000, row_count)],
        }
        | {name: [f"{share}%" for share in rng.integers(40, 50, row_count)] for name in NAMES}
    )


def write_file(table: pl.DataFrame, path: Path) -> None:
    """Save `table` in the format that the suffix of `path` names."""
    if path.suffix == ".xlsx":
        table.write_excel(path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(table.to_dicts()), encoding="utf-8")
    elif path.suffix == ".html":
        lines = ("".join(f"<td>{cell}</td>" for cell in row) for row in (table.columns, *table.rows()))
        path.write_text(f"<table><tr>{'</tr><tr>'.join(lines)}</tr></table>", encoding="utf-8")
    else:
        table.write_csv(path)


def extract_baseline(directory: Path) -> Path:
    """Extract the source at `BASELINE_COMMIT`, if git has it. Return its import root."""
    archive = subprocess.run(["git", "archive", BASELINE_COMMIT, "src"], cwd=REPOSITORY, capture_output=True)
    if archive.returncode == 0:
        with tarfile.open(fileobj=BytesIO(archive.stdout)) as source:
            source.extractall(directory, filter="data")
    return directory / "src"


def time_reading(import_root: Path, path: Path, read_count: int = 2, run_count: int = 1) -> Timing | None:
    """Return the least times of `run_count` processes that import `import_root`; None if that fails."""
    if not import_root.is_dir():
        return None
    command = [sys.executable, "-c", _TIMING_SCRIPT, str(path), str(read_count)]
    environment = os.environ | {"PYTHONPATH": str(import_root)}
    timings = []
    for _ in range(run_count):
        process = subprocess.run(command, env=environment, capture_output=True)
        if process.returncode:
            return None
        importing, *reads = map(float, process.stdout.split())
        timings.append(Timing(importing, importing + reads[0], min(reads)))
    return Timing(*map(min, zip(*timings, strict=True)))


def format_comparison(timing: Timing, baseline: Timing | None, field: str) -> list[str]:
    """Return one of the times, and its ratio to the baseline's."""
    seconds = getattr(timing, field)
    ratio = format_with_limit(seconds / getattr(baseline, field), 1, 2) if baseline else "not run"
    return [f"{seconds:.3f}", ratio]


def iterate_rows(directory: Path) -> Iterator[list[str]]:
    roots = (REPOSITORY / "src", extract_baseline(directory / BASELINE_COMMIT))
    path = directory / "small.csv"
    write_file(make_wide_table(20), path)
    timing, baseline = (time_reading(root, path, run_count=4) for root in roots)  # the first compiles
    assert timing is not None, f"cannot read {path}"
    yield ["`import hustings.polls`", "", *format_comparison(timing, baseline, "importing"), ""]
    yield ["The import and a wide CSV", "20", *format_comparison(timing, baseline, "first_read"), ""]
    for label, make_table, suffix, row_count in (
        ("Long export, CSV", make_long_export, ".csv", 9_000),
        ("Wide table, CSV", make_wide_table, ".csv", 2_000),
        ("Wide table, HTML", make_wide_table, ".html", 1_000),
        ("Wide table, workbook", make_wide_table, ".xlsx", 1_000),
        ("Wide table, JSON", make_wide_table, ".json", 1_000),
    ):
        usual_seconds = None
        for count in (row_count, 10 * row_count):
            path = directory / f"polls_{count}{suffix}"
            write_file(make_table(count), path)
            timing, baseline = (time_reading(root, path) for root in roots)
            assert timing is not None, f"cannot read {path}"
            growth = format_with_limit(timing.best_read / usual_seconds, MAX_GROWTH) if usual_seconds else ""
            usual_seconds = timing.best_read
            yield [label, f"{count:,}", *format_comparison(timing, baseline, "best_read"), growth]


def make_job(directory: Path, row_count: int) -> Job:
    """Return the job that reads the long export that `iterate_rows` wrote."""
    path = directory / f"polls_{row_count}.csv"
    return Job(
        name="`polls`",
        size=f"{row_count:,} rows, 48 columns",
        command=["polls", path, *(f"--names={name}" for name in NAMES)],
        library=f"hustings.read_polls({str(path)!r}, names={NAMES})",
    )


def main(directory: Path) -> None:
    headers = ("Input", "Rows", "CPU s", f"Times {BASELINE_COMMIT}", "Growth of time")
    print_table("The reader beside the first release", headers, iterate_rows(directory))
    print_jobs("Reading polls", [(make_job(directory, 9_000), make_job(directory, 90_000))])
