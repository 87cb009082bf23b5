"""From a table of votes and a system to the `Candidacies` that a rule allocates."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
import polars as pl

from hustings.elections.seats import limits
from hustings.elections.seats.candidacies import NO_ALLIANCE, Candidacies
from hustings.elections.seats.system import ElectoralSystem, list_system_names
from hustings.errors import InputError, format_parameter, validate_limit
from hustings.forecasts.seats.options import SeatOptions
from hustings.forecasts.seats.party_names import PartyIndex, is_independent_label, is_pooled_name
from hustings.forecasts.seats.votes_file import NATIONAL, VotesTable, complete_rows
from hustings.formatting import format_list

_SHARE_SCALE = 1_000
"""Votes for each percentage point and seat when a file gives shares: integers keep the allocation exact."""

_Value = TypeVar("_Value", int, float)


def resolve_districts(table: VotesTable, system: ElectoralSystem, seats: int | None) -> VotesTable:
    """Return `table` with the system's districts, `district_seats` in every row, and votes as counts.

    `seats` is the caller's own chamber size, which outranks the file's; the file's outranks the system's.
    """
    rows = table.rows
    notes = list(table.notes)
    district_count = rows["district"].n_unique()
    if system.districts is False and district_count > 1:
        rows = _pool_districts(table)
        notes.append(
            f"The {district_count:,} districts were added up, since the system allocates nationally."
        )
        district_count = 1
    rows = rows.with_columns(pl.col("district_seats").max().over("district"))
    if district_count == 1:
        size = (
            seats
            or rows[0, "district_seats"]
            or system.seats
            or (1 if system.method == "plurality" else None)
        )
        if size is None:
            raise InputError(
                f"Give the number of seats, with {format_parameter('seats')} or a district_seats column."
            )
        is_whole_chamber = size == system.seats or rows[0, "district"] == NATIONAL
        if system.requires_districts and size > 1 and is_whole_chamber and (system.name or not seats):
            raise InputError(
                f"{table.label} has no districts, and {system.name or system.method} allocates seats by "
                "district. "
                "Give the votes of each district, with district and district_seats columns."
            )
        rows = rows.with_columns(district_seats=pl.lit(size, pl.Int64))
    else:
        rows = _fill_district_seats(rows, system, table.label)
    sizes = rows.unique("district", maintain_order=True)
    seat_count = int(sizes["district_seats"].sum())
    validate_limit(seat_count, limits.MAX_SEATS, "seats", table.label)
    if seats not in (None, seat_count):
        raise InputError(
            f"{format_parameter('seats')} is {seats}, but the district_seats of {table.label} add up to "
            f"{seat_count}."
        )
    if system.seats not in (None, seat_count):
        notes.append(
            f"The file's district_seats add up to {seat_count:,}, not the system's {system.seats:,}."
        )
    for row in sizes.filter(pl.col("district_seats") <= system.levelling_seats).head(1).to_dicts():
        raise InputError(
            f"{table.label}: district_seats of {row['district']!r} is {row['district_seats']}, which must "
            "exceed "
            f"its {system.levelling_seats} levelling seats."
        )
    if table.is_shares:
        weight = pl.col("district_seats") if district_count > 1 else pl.lit(limits.MAX_SEATS)
        rows = rows.with_columns(votes=(pl.col("votes") * _SHARE_SCALE).round() * weight)
        if district_count > 1:
            notes.append("For national totals, each district's shares are weighted by its seats.")
    return replace(table, rows=rows, is_shares=False, notes=tuple(notes))


def _pool_districts(table: VotesTable) -> pl.DataFrame:
    if table.is_shares:
        raise InputError(
            f"{table.label}: districts' shares cannot be added up. Give counts, or national shares."
        )
    pooled = table.rows.group_by("party", maintain_order=True).agg(
        pl.sum("votes", "electorate_seats"), pl.max("threshold", "alliance")
    )
    return complete_rows(pooled.with_columns(district=pl.lit(NATIONAL)))


def _fill_district_seats(rows: pl.DataFrame, system: ElectoralSystem, label: str) -> pl.DataFrame:
    sizes = {name.casefold(): size for name, size in system.district_seats.items()}
    default = 1 if system.method == "plurality" else None
    defaults = pl.Series([sizes.get(name.casefold(), default) for name in rows["district"]], dtype=pl.Int64)
    rows = rows.with_columns(pl.col("district_seats").fill_null(defaults))
    missing = rows.filter(pl.col("district_seats").is_null())["district"].unique(maintain_order=True)
    if len(missing):
        raise InputError(
            f"{label}: district_seats is missing for district {format_list(missing)}. Give each "
            "district's seats in "
            "a district_seats column, or add up the districts for one national allocation."
        )
    return rows


def build_candidacies(
    rows: pl.DataFrame, system: ElectoralSystem, options: SeatOptions, notes: list[str], *, is_forecast: bool
) -> Candidacies:
    """Return the candidacies of `rows`, in order, with each party's threshold, alliance and electorates.

    `options` outrank the columns of `rows`, which outrank `system`.
    """
    parties = rows.group_by("party", maintain_order=True).agg(pl.max("threshold"), pl.sum("electorate_seats"))
    districts = rows.unique("district", keep="first", maintain_order=True)
    names = parties["party"].to_list()
    can_win = np.array([not is_pooled_name(name) for name in names])
    index = PartyIndex((name for name, wins in zip(names, can_win, strict=True) if wins), system.aliases)
    independents = list(filter(is_independent_label, names))
    if independents and is_forecast and system.method != "plurality":
        can_win &= ~np.isin(names, independents)
        notes.append(f"No seat is forecast for {format_list(independents)}: independents are not one list.")
    unmatched: list[str] = []

    def merge_values(
        system_values: Mapping[str, _Value], column: str, parameter: str, default: _Value
    ) -> list[_Value]:
        values = {party: value for name, value in system_values.items() for party in index.find_all(name)}
        unmatched.extend(name for name in system_values if not index.find_all(name))
        values |= dict(
            parties.join(rows.drop_nulls(column), on="party", how="semi").select("party", column).rows()
        )
        values |= {
            index.get(name, parameter): value for name, value in (getattr(options, parameter) or {}).items()
        }
        return [values.get(name, default) for name in names]

    thresholds = merge_values(system.party_thresholds, "threshold", "party_thresholds", np.nan)
    assumed_seats = system.electorate_seats if is_forecast else {}
    electorate_seats = np.array(merge_values(assumed_seats, "electorate_seats", "electorate_seats", 0))
    unmatched += [name for group in system.alliances for name in group if not index.find(name)]
    if unmatched and str(options.system).lower() not in list_system_names():
        notes.append(
            f"The system file names parties that are not in this election: {format_list(unmatched)}."
        )
    seat_count = districts["district_seats"].sum()
    if electorate_seats.any() and districts.height > 1:
        raise InputError(f"electorate_seats needs one national district; got {districts.height:,} districts.")
    if electorate_seats.sum() > seat_count:
        raise InputError(
            f"electorate_seats add up to {electorate_seats.sum():,}, past the {seat_count:,} seats."
        )
    if electorate_seats.any() and rows.height > len(names):
        raise InputError("electorate_seats needs one row a party. Give each independent its own name.")
    return Candidacies(
        parties=tuple(names),
        can_win=can_win,
        thresholds=np.array(thresholds, dtype=np.float64),
        electorate_seats=electorate_seats,
        districts=tuple(districts["district"]),
        district_seats=districts["district_seats"].to_numpy(),
        party_index=_encode_names(rows["party"], names),
        district_index=_encode_names(rows["district"], districts["district"].to_list()),
        alliance_index=_encode_alliances(rows, index, system, options),
    )


def _encode_names(column: pl.Series, names: list[str]) -> np.ndarray:
    return column.cast(pl.Enum(names)).to_physical().cast(pl.Int64).to_numpy()


def _encode_alliances(
    rows: pl.DataFrame, index: PartyIndex, system: ElectoralSystem, options: SeatOptions
) -> np.ndarray:
    if options.alliances:
        groups = index.get_groups(options.alliances, "alliances")
    elif rows["alliance"].count():
        return (rows["alliance"].rank("dense").cast(pl.Int64)).fill_null(NO_ALLIANCE).to_numpy()
    else:
        groups = [[party for name in group if (party := index.find(name))] for group in system.alliances]
    alliance_by_party: dict[str, int] = {}
    for alliance, members in enumerate(groups):
        for party in members:
            if alliance_by_party.setdefault(party, alliance) != alliance:
                raise InputError(f"{format_parameter('alliances')}: {party!r} is in two alliances. Keep one.")
    return np.array([alliance_by_party.get(party, NO_ALLIANCE) for party in rows["party"]])
