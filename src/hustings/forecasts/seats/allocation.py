"""`allocate_seats`: the seats of one counted election."""

from collections.abc import Mapping
from dataclasses import dataclass
from os import PathLike
from typing import Any

import polars as pl

from hustings.elections.seats.system import TWO_ROUND
from hustings.elections.seats.system_rule import SystemRule
from hustings.errors import InputError, format_argument, format_parameter
from hustings.forecasts.seats.election import build_candidacies, resolve_districts
from hustings.forecasts.seats.options import PartyGroups, SeatOptions, describe_system, resolve_system
from hustings.forecasts.seats.party_names import is_independent_label, is_independents_total
from hustings.forecasts.seats.votes_file import read_votes
from hustings.formatting import format_count, format_list
from hustings.polls import Source

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SeatAllocation:
    """The seats of one election.

    Attributes:
        system: The rule, in one line.
        parties: `name`, `seats`, `votes` and `share` (percent of the valid votes), most seats first. Blank
            votes and pooled small parties are left out.
        districts: `district`, `name` and `seats`, for each party in each district where it stands.
        simplifications: Where the system departs from the law.
        notes: What was left out of the file, and other things to check.
    """

    system: str
    parties: pl.DataFrame
    districts: pl.DataFrame
    simplifications: tuple[str, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the document that `--json` prints."""
        return {
            "format": FORMAT,
            "system": self.system,
            "seat_count": self.parties["seats"].sum(),
            "parties": self.parties.to_dicts(),
            "districts": self.districts.to_dicts(),
            "simplifications": list(self.simplifications),
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        winners = self.parties.filter(pl.col("seats") > 0).select("name", "seats").rows()
        return f"<SeatAllocation: {format_list((f'{name} {seats}' for name, seats in winners), 20)}>"


def allocate_seats(
    votes: Source | Mapping[str, float],
    *,
    system: str | PathLike[str] | None = None,
    method: str | None = None,
    seats: int | None = None,
    threshold: float | None = None,
    party_thresholds: Mapping[str, float] | None = None,
    electorate_seats: Mapping[str, int] | None = None,
    alliances: PartyGroups = (),
    sheet: str | int | None = None,
    encoding: str | None = None,
) -> SeatAllocation:
    """Allocate the seats of one election. Ties go to the party with more votes, then by alphabetical order.

    Args:
        votes: A votes file, a polars or pandas frame, or a mapping from party to votes.
        system: A bundled system's name, such as `germany`, or a TOML file.
        method: In place of `system`: dhondt, sainte-lague, hare, droop or plurality.
        seats: The size of the chamber, if the file has no `district_seats`.
        threshold: With `method`, the national threshold in percent.
        party_thresholds: A party's own national threshold, in percent.
        electorate_seats: The electorates that a party won, in a mixed-member system.
        alliances: Groups of lists that share their surplus votes.
        sheet: The workbook's sheet or the page's table.
        encoding: The text encoding, in place of the detected one.

    >>> allocate_seats({"Red": 100_000, "Blue": 80_000, "Green": 30_000}, method="dhondt", seats=8)
    <SeatAllocation: Red 4, Blue 3, Green 1>
    """
    if system == TWO_ROUND:
        raise InputError(
            f"{format_argument('system', system)} elects one candidate from polls: use it with average."
        )
    if system is not None and threshold is not None:
        raise InputError(
            f"{format_parameter('threshold')} goes with {format_parameter('method')}; a system has its own. "
            f"Change one party's with {format_argument('party_thresholds', {'NAME': 4})}."
        )
    options = SeatOptions(
        system=system,
        method=method,
        seats=seats,
        party_thresholds=party_thresholds,
        electorate_seats=electorate_seats,
        alliances=alliances,
    )
    electoral_system = resolve_system(options, threshold)
    if isinstance(votes, Mapping):
        votes = pl.DataFrame({"party": list(map(str, votes)), "votes": list(map(str, votes.values()))})
        votes = votes.with_columns(pl.col("votes").cast(pl.Float64, strict=False))
    source_table = read_votes(votes, sheet=sheet, encoding=encoding)
    table = resolve_districts(source_table, electoral_system, seats)
    notes = list(table.notes)
    candidacies = build_candidacies(table.rows, electoral_system, options, notes, is_forecast=False)
    rule = SystemRule(electoral_system, candidacies)
    counts = table.rows["votes"].to_numpy()
    if waived := rule.find_waived_districts(counts):
        raise InputError(
            f"{table.label}: no party passes the threshold in district {format_list(waived)}. Lower the "
            "threshold."
        )
    rows = table.rows.with_columns(
        name="party",
        seats=rule.allocate_candidacies(counts),
        share=100 * pl.col("votes") / pl.sum("votes"),
    ).filter(candidacies.can_win[candidacies.party_index])
    _validate_independents(rows, table.label)
    parties = rows.group_by("name").agg(pl.sum("seats", "votes"), pl.sum("share").round(4))
    parties = parties.sort("seats", "votes", "name", descending=[True, True, False])
    if overhang := int(parties["seats"].sum()) - rule.seat_count:
        notes.append(f"Overhang adds {overhang} to the {rule.seat_count} seats.")
    if (
        candidacies.electorate_seats.any()
        and rule.thresholds.any()
        and not electoral_system.electorate_exemption
    ):
        notes.append(
            "Parties keep their electorate seats, but under this rule those exempt none from the threshold."
        )
    vote_counts = pl.lit(None) if source_table.is_shares else pl.col("votes").round()
    return SeatAllocation(
        system=describe_system(electoral_system, rule.seat_count, len(candidacies.districts)),
        parties=parties.with_columns(votes=vote_counts.cast(pl.Int64)),
        districts=rows.group_by("district", "name")
        .agg(pl.sum("seats"))
        .sort(pl.col("district").str.zfill(5), "seats", "name", descending=[False, True, False]),
        simplifications=tuple(electoral_system.simplifications),
        notes=tuple(notes),
    )


def _validate_independents(rows: pl.DataFrame, label: str) -> None:
    """Raise InputError if a row that adds up several independents has won seats as if it were one list."""
    winners = rows.filter(pl.col("seats") > pl.col("electorate_seats").fill_null(0))
    for district, name, seats in winners.select("district", "name", "seats").rows():
        if is_independents_total(name) or (seats > 1 and is_independent_label(name)):
            raise InputError(
                f"{label}: {name!r} would win {format_count(seats, 'seat')} in district {district!r} as one "
                "list, but independents do not share their votes. Give each one who could win a row, and "
                f"write the rest as ({name}), which wins no seat. If it is one list, rename it."
            )
