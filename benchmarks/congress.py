"""Forecasts of the Senate, the House and all offices, on simulated polls and on the archive's."""

from dataclasses import replace
from pathlib import Path

from benchmarks.inputs import US_ELECTION_DAY, has_archive, write_race_polls
from benchmarks.tables import Job, format_with_limit, make_job, print_jobs

MAX_PAGE_MEGABYTES = 5


def make_simulated_jobs(directory: Path, poll_count: int, pollster_count: int) -> list[Job]:
    size = f"{poll_count:,} polls, {pollster_count:,} pollsters"
    options = {
        "polls": write_race_polls(directory, poll_count, pollster_count),
        "as_of": str(US_ELECTION_DAY),
    }
    return [
        make_job(size, "forecast", 2028, office="all", **options),
        make_job(size, "forecast", 2028, office="senate", out=directory / "out", **options),
    ]


def main(directory: Path) -> None:
    size = "The archive's polls"
    output_directory = directory / "out"
    archive_jobs = [
        make_job(f"{size}, over a week", "explain", 2022, office="house", since="2022-11-01"),
        replace(make_job(size, "forecast", 2024, office="all"), max_import_ratio=8),
        replace(
            make_job(size, "forecast", 2024, office="all", out=output_directory),
            max_import_ratio=20,
            max_megabytes=1000,
        ),
    ]
    pairs = zip(
        make_simulated_jobs(directory, 1_000, 100), make_simulated_jobs(directory, 10_000, 1_000), strict=True
    )
    print_jobs("Congress and governors", [*(archive_jobs if has_archive() else ()), *pairs])
    page_megabytes = max(page.stat().st_size for page in output_directory.rglob("*.html")) / 1e6
    print(
        f"\nThe size of the largest page, in MB, is {format_with_limit(page_megabytes, MAX_PAGE_MEGABYTES)}."
    )
