"""Seats, seat forecasts and run-offs. With the archive, also Spain's, beside votelib and apportionment."""

from dataclasses import replace
from pathlib import Path

import apportionment.methods
import numpy as np
from votelib.evaluate.proportional import HighestAverages

from benchmarks import inputs
from benchmarks.measure import time_call
from benchmarks.tables import Job, format_with_limit, make_job, print_jobs, print_table
from hustings.archive.baselines import load_baseline
from hustings.elections.seats.system import load_system
from hustings.elections.seats.system_rule import SystemRule
from hustings.forecasts.seats.election import build_candidacies
from hustings.forecasts.seats.options import SeatOptions
from hustings.forecasts.seats.votes_file import complete_rows

ELECTION_COUNT = 40_000
MIN_PEER_RATIO = 100
PEER_ELECTION_COUNT = 400
"""The peers allocate one election at a time, so their time for this many is scaled to `ELECTION_COUNT`."""

SPANISH_SHARES = {
    "PP": 35,
    "PSOE": 29,
    "Vox": 12,
    "Sumar": 8,
    "Podemos": 3,
    "ERC": 1.7,
    "Junts": 1.6,
    "Bildu": 1.4,
}


def compare_allocators() -> None:
    """Allocate the 2023 votes of every list in all 52 districts, each multiplied by lognormal noise."""
    rows = complete_rows(load_baseline("spain-2023"))
    system = load_system("spain")
    candidacies = build_candidacies(rows, system, SeatOptions(system="spain"), [], is_forecast=False)
    rule = SystemRule(system, candidacies)
    noise = np.random.default_rng(0).lognormal(0, 0.15, (rows.height, ELECTION_COUNT))
    votes = np.rint(rows["votes"].to_numpy()[:, None] * noise).T
    own_seconds, seats = time_call(lambda: rule.allocate(votes))

    # The peers get only the lists that pass the threshold, and that filtering is not timed.
    # They differ from us on an exact tie of quotients, which Spanish law gives to the list with more votes.
    problems = []
    for election, election_votes in enumerate(votes[:PEER_ELECTION_COUNT].astype(int)):
        for lists, seat_count in zip(
            candidacies.group_by_district(), candidacies.district_seats, strict=True
        ):
            passes = 100 * election_votes[lists] >= 3 * election_votes[lists].sum()
            lists = lists[passes & candidacies.can_win[candidacies.party_index[lists]]]
            problems.append(
                (election, candidacies.party_index[lists], election_votes[lists].tolist(), int(seat_count))
            )
    evaluator = HighestAverages("d_hondt")

    def allocate_with_votelib(counts: list[int], seat_count: int) -> list[int]:
        allocation = evaluator.evaluate(dict(enumerate(counts)), seat_count)
        return [allocation.get(index, 0) for index in range(len(counts))]

    def allocate_with_apportionment(counts: list[int], seat_count: int) -> list[int]:
        return apportionment.methods.compute("dhondt", counts, seat_count, verbose=False)

    table_rows = [("hustings", f"{own_seconds:.2f}", "1", "")]
    for name, allocate in (
        ("apportionment", allocate_with_apportionment),
        ("votelib", allocate_with_votelib),
    ):
        seconds, allocations = time_call(
            lambda allocate=allocate: [allocate(*problem[2:]) for problem in problems], runs=1
        )
        totals = np.zeros_like(seats[:PEER_ELECTION_COUNT])
        for (election, parties, *_), allocation in zip(problems, allocations, strict=True):
            totals[election, parties] += allocation
        seconds *= ELECTION_COUNT / PEER_ELECTION_COUNT
        same_count = (totals == seats[:PEER_ELECTION_COUNT]).all(axis=1).sum()
        ratio = format_with_limit(seconds / own_seconds, MIN_PEER_RATIO, 0, is_minimum=True)
        table_rows.append((name, f"{seconds:.0f}", ratio, f"{same_count} of {PEER_ELECTION_COUNT}"))
    print_table(
        f"Allocating {ELECTION_COUNT:,} Spanish elections, with {rows.height} lists in 52 districts",
        ("Library", "CPU s", "Times ours", "Elections with the same seats"),
        table_rows,
    )


def make_simulated_jobs(directory: Path, scale: int) -> list[Job]:
    """Return the jobs on `scale` times the usual number of districts, seats and polls."""
    district_count = 30 * scale
    poll_count = 300 * scale
    votes = inputs.write_votes(directory, district_count, 10, 7)
    polls = inputs.write_party_polls(directory, 10, poll_count)
    two_round_polls = inputs.write_two_round_polls(directory, poll_count)
    districts = f"{district_count} districts of 7 seats and 10 lists"
    size = f"{poll_count:,} polls"
    day = {"election_day": str(inputs.ELECTION_DAY)}
    return [
        make_job(districts, "seats", votes, method="dhondt"),
        make_job(f"{size}, {600 * scale:,} seats", "average", polls, method="hare", seats=600 * scale, **day),
        make_job(
            f"{size}, {districts}",
            "average",
            polls,
            method="dhondt",
            baseline=votes,
            out=directory / "out",
            **day,
        ),
        make_job(size, "average", two_round_polls, system="two-round", **day),
    ]


def make_spanish_job(directory: Path) -> Job:
    path = directory / "spain.csv"
    inputs.simulate_party_polls(SPANISH_SHARES, 1000).write_csv(path)
    size = "1,000 polls, 52 districts"
    job = make_job(size, "average", path, system="spain", election_day=str(inputs.ELECTION_DAY))
    return replace(job, max_import_ratio=5, max_megabytes=1000)


def main(directory: Path) -> None:
    has_archive = inputs.has_archive()
    pairs = zip(make_simulated_jobs(directory, 1), make_simulated_jobs(directory, 10), strict=True)
    print_jobs("Seats and run-offs", [*pairs, *([make_spanish_job(directory)] if has_archive else ())])
    if has_archive:
        compare_allocators()
