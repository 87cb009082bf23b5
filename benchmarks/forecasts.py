"""Presidential forecasts, their pages and explanations, on the bundled polls and on simulated ones."""

from dataclasses import replace
from pathlib import Path

from benchmarks.inputs import US_ELECTION_DAY, write_presidential_polls
from benchmarks.measure import time_command
from benchmarks.tables import Job, make_job, print_jobs, print_table

ECONOMIST_CPU_SECONDS = 2070
"""Of The Economist's Stan model of 2016. docs/speed.md has the method."""


def make_simulated_jobs(directory: Path, poll_count: int, pollster_count: int) -> list[Job]:
    size = f"{poll_count:,} polls, {pollster_count:,} pollsters"
    options = {
        "polls": write_presidential_polls(directory, poll_count, pollster_count),
        "as_of": str(US_ELECTION_DAY),
    }
    return [
        make_job(size, "forecast", 2028, **options),
        make_job(size, "forecast", 2028, out=directory / "out", **options),
        make_job(size, "explain", 2028, since="2028-10-31", **options),
    ]


def main(directory: Path) -> None:
    size = "The bundled polls"
    jobs = [
        replace(make_job(size, "forecast", 2020), max_import_ratio=2.0),
        replace(make_job(size, "forecast", 2020, out=directory / "out"), max_import_ratio=3.5),
        make_job(size, "forecast", 2020, model="berman"),
        make_job(f"{size}, over a week", "explain", 2020, since="2020-10-27"),
    ]
    usual_jobs = make_simulated_jobs(directory, 2_000, 100)
    tenfold_jobs = make_simulated_jobs(directory, 20_000, 1_000)
    print_jobs("The presidency", [*jobs, *zip(usual_jobs, tenfold_jobs, strict=True)])
    seconds = time_command("forecast", 2016, "--json", runs=1).cpu
    print_table(
        "The 2016 forecast, beside The Economist's Stan model",
        ("hustings, CPU s", "Stan, CPU s (measured separately)", "Times ours"),
        [(f"{seconds:.2f}", f"{ECONOMIST_CPU_SECONDS:,}", f"{ECONOMIST_CPU_SECONDS / seconds:,.0f}")],
    )
