"""Inputs just within and just past the limits of docs/limits.md, in 2 GB of address space. It needs Linux."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks import inputs
from benchmarks.measure import time_process
from benchmarks.tables import Job, format_with_limit, make_job, print_table

MAX_ADDRESS_SPACE_BYTES = 2**31
MAX_REFUSAL_SECONDS = 2

_CAPPED_SCRIPT = f"""
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_AS, ({MAX_ADDRESS_SPACE_BYTES},) * 2)
process = subprocess.run([sys.executable, *sys.argv[2:]], stderr=subprocess.PIPE, text=True)
is_refused = "past the limit" in process.stderr
sys.exit(None if (is_refused if sys.argv[1] == "True" else not process.returncode) else process.stderr or 1)
"""


def make_seat_jobs(directory: Path, excess: int) -> list[Job]:
    """Return the jobs at each limit of seats if `excess` is 0, and past it if `excess` is 1."""

    def make_forecast(size: str, party_count: int, **options: object) -> Job:
        polls = inputs.write_party_polls(directory, party_count, 30)
        day = str(inputs.ELECTION_DAY)
        return make_job(size, "average", polls, out=directory / "out", election_day=day, **options)

    largest_votes = inputs.write_votes(directory, 5000 + excess, 20, 2, 5000)
    system = directory / f"system_{excess}.toml"
    system.write_text('method = "sainte-lague"\nlevelling_seats = 1\n'.ljust(250_000 + excess, "#"))
    return [
        make_job(
            "5,000 districts and parties, 10,000 seats, 100,000 rows", "seats", largest_votes, method="dhondt"
        ),
        replace(
            make_job("The same, with a 250 kB system file", "seats", largest_votes, system=system),
            name="`seats --system FILE --json`",
        ),
        make_forecast(
            "100 parties, 10,000 seats", 100 + excess, method="hare", seats=10_000, simulations=200_000
        ),
        make_forecast(
            "500 contending parties",
            4,
            method="dhondt",
            baseline=inputs.write_votes(directory, 2, 500 + excess, 5000),
        ),
        make_forecast(
            "12,500 candidacies",
            4,
            method="dhondt",
            baseline=inputs.write_votes(directory, 2500 + excess, 4, 4),
        ),
    ]


def make_forecast_jobs(directory: Path, excess: int) -> list[Job]:
    races = directory / f"races_file_{excess}.csv"
    races.write_text("race,dem,rep\n" + "PA-7,Ames,Boyd\n" * (5000 + excess))
    options = {"polls": inputs.write_race_polls(directory, 2000, 100), "as_of": str(inputs.US_ELECTION_DAY)}
    output_directory = directory / "out"
    most_polls = options | {"polls": inputs.write_race_polls(directory, 20_000 + 500 * excess, 1000, 190)}
    return [
        make_job(
            "20,000 polls of 190 races", "forecast", 2028, office="all", out=output_directory, **most_polls
        ),
        make_job("5,000 rows of races", "forecast", 2028, office="house", races=races, **options),
        make_job(
            "Every race of 2028",
            "forecast",
            2028,
            office="all",
            out=output_directory,
            simulations=100_000 + 2 * excess,
            **options,
        ),
    ]


def iterate_rows(directory: Path) -> Iterator[list[str]]:
    largest_jobs, oversized_jobs = (
        [*make_seat_jobs(directory, excess), *make_forecast_jobs(directory, excess)] for excess in (0, 1)
    )
    for largest_job, oversized_job in zip(largest_jobs, oversized_jobs, strict=True):
        row = [largest_job.name, largest_job.size]
        for job, is_refused in ((largest_job, False), (oversized_job, True)):
            for arguments in (["-m", "hustings", *job.command], ["-c", f"import hustings; {job.library}"]):
                usage = time_process(sys.executable, "-c", _CAPPED_SCRIPT, is_refused, *arguments, runs=1)
                row.append(
                    format_with_limit(usage.wall, MAX_REFUSAL_SECONDS)
                    if is_refused
                    else f"{usage.wall:.1f} s, {usage.megabytes:,.0f} MB"
                )
        yield row


def main(directory: Path) -> None:
    headers = (
        "Job",
        "Input at the limit",
        "Command",
        "Library",
        "Command's refusal, s",
        "Library's refusal, s",
    )
    print_table("At and past the limits, in 2 GB", headers, iterate_rows(directory))
