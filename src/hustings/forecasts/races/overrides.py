"""Applying a user's races file to the bundled races and Senate seats."""

from dataclasses import replace
from typing import Any

import polars as pl

from hustings.archive import RACE_SCHEMA, SEAT_SCHEMA
from hustings.archive.congress.incumbents import SIDE_SIGNS
from hustings.archive.congress.results import get_voting_rule
from hustings.archive.congress.schema import PREVIOUS_WIN_SCHEMA, RACE_KEY, RACE_OFFICES, extract_surname
from hustings.forecasts.races.questions import OPPOSITE_SIDES, SIDES
from hustings.forecasts.races.races_file import Candidate, RaceEntry, read_race_entries
from hustings.formatting import format_list
from hustings.polls import Source

Record = dict[str, Any]

_OPEN_SEAT = dict.fromkeys(("incumbent", *PREVIOUS_WIN_SCHEMA)) | {
    "incumbent_side": 0,
    "incumbent_status": "open",
}


def apply_races_file(
    source: Source, races: pl.DataFrame, seats: pl.DataFrame, *, office: str | None = None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return `races` and `seats` with a file's additions and corrections, which hold on every date.

    Args:
        source: A path, text or frame. docs/congress.md lists its columns.
        races: One year's dated rows in `RACE_SCHEMA`, for every office.
        seats: That year's rows in `SEAT_SCHEMA`.
        office: The office of a row that has no `office`, `district` or `class`.

    Raises:
        InputError: A row is unreadable, names no race or contradicts another.
    """
    entries = read_race_entries(source, races["year"][0])
    editor = _RaceEditor(races, seats, entries)
    applied: dict[tuple[str, str, int | None], RaceEntry] = {}
    for entry in entries:
        entry = replace(entry, office=_resolve_office(entry, office))
        key = editor.apply_entry(entry)
        first = applied.setdefault(key, entry)
        if replace(entry, row=first.row) != first:
            entry.row.refuse("race", f"is also in {first.row.location}, with other values. Keep one row.")
    records = [record for records in editor.records.values() for record in records]
    edited = pl.DataFrame(records, RACE_SCHEMA).with_columns(rule=pl.coalesce("rule", get_voting_rule()))
    return edited.sort(*RACE_KEY, "known"), pl.DataFrame(editor.seats, SEAT_SCHEMA)


def _resolve_office(entry: RaceEntry, default_office: str | None) -> str:
    implied = "house" if entry.district else "senate" if entry.seat_class or entry.has_special_code else None
    office = entry.office or implied or (default_office if default_office in RACE_OFFICES else None)
    if office is None:
        entry.row.refuse("race", "could be a race for several offices. Add an office column.")
    if entry.district and office != "house":
        entry.row.refuse("office", "has no districts.")
    if entry.seat_class and office != "senate":
        entry.row.refuse("class", f"is a Senate class, but the office is {office}.")
    return office


class _RaceEditor:
    """Mutable copies of the races, by office and code, and of the seats."""

    def __init__(self, races: pl.DataFrame, seats: pl.DataFrame, entries: list[RaceEntry]) -> None:
        self.year: int = races["year"][0]
        self.seats = seats.to_dicts()
        self.records: dict[tuple[str, str], list[Record]] = {}
        for record in races.to_dicts():
            self.records.setdefault((record["office"], record["race"]), []).append(record)
        cells = (cell for entry in entries for cell in (entry.dem, entry.rep, entry.incumbent) if cell)
        names = pl.concat(
            [pl.Series([cell.name for cell in cells], dtype=pl.String), *races[*SIDES, "incumbent"]]
        )
        table = names.unique().to_frame("name").with_columns(surname=extract_surname(pl.col("name")))
        self.surnames: dict[str | None, str | None] = dict(table.iter_rows())
        self.bundled_incumbents = races.drop_nulls("incumbent").to_dicts()

    def apply_entry(self, entry: RaceEntry) -> tuple[str, str, int | None]:
        """Apply one row, and return a key for the race or the holdover seat that it is about."""
        office = str(entry.office)
        seat = self._find_seat(entry) if office == "senate" else None
        if seat is not None and seat["race"] is None and not entry.special:
            self._edit_holdover(entry, seat)
            return office, entry.state, seat["seat_class"]
        if seat is not None:
            seat["race"] = seat["race"] or f"{entry.state}-S"
            seat["caucus"] = entry.holder or seat["caucus"]
        code = (
            seat["race"]
            if seat
            else f"{entry.state}-{entry.district or 1}"
            if office == "house"
            else entry.state
        )
        self._validate_race(entry, code)
        if (office, code) not in self.records:
            self.records[office, code] = [self._make_special(entry, code, seat["caucus"] if seat else None)]
        for record in self.records[office, code]:
            self._edit_race(entry, record)
        return office, code, None

    def _validate_race(self, entry: RaceEntry, code: str) -> None:
        if entry.office == "house":
            district_count = len(self._get_state_records(entry.state, ("house",)))
            if ("house", code) not in self.records or (entry.district is None and district_count > 1):
                entry.row.refuse(
                    "district" if "district" in entry.row.cells else "race",
                    f"is not a House district: {entry.state} has districts 1 to {district_count}.",
                )
            if entry.special:
                entry.row.refuse("special", "marks a special House election, which is not forecast.")
        if entry.office == "governor" and ("governor", code) not in self.records and not entry.special:
            entry.row.refuse("race", f"elects no governor in {self.year}. To add a race, set special to yes.")

    def _find_seat(self, entry: RaceEntry) -> Record:
        seats = [seat for seat in self.seats if seat["state"] == entry.state]
        classes = format_list(seat["seat_class"] for seat in seats)
        special_code = f"{entry.state}-S"
        if entry.seat_class:
            matches = [seat for seat in seats if seat["seat_class"] == entry.seat_class]
            if not matches:
                entry.row.refuse(
                    "class", f"is not a class of {entry.state}, whose seats are in classes {classes}."
                )
            if entry.special and matches[0]["race"] == entry.state:
                entry.row.refuse(
                    "class", f"has its regular election in {self.year}, so it has no special one."
                )
            if entry.special and any(
                seat["race"] == special_code for seat in seats if seat is not matches[0]
            ):
                entry.row.refuse(
                    "class", f"would be a second special election in {entry.state}; one is supported."
                )
            return matches[0]
        for code in (special_code, None) if entry.special else (entry.state, special_code):
            matches = [seat for seat in seats if seat["race"] == code]
            if len(matches) == 1:
                return matches[0]
        if entry.special:
            entry.row.refuse("race", f"could be either seat. Add a class column, with one of {classes}.")
        entry.row.refuse(
            "race",
            f"has no Senate race in {self.year}. Write {special_code} to add a special election, or "
            f"correct a seat that is not up with the columns class (one of {classes}) and holder.",
        )

    def _edit_holdover(self, entry: RaceEntry, seat: Record) -> None:
        for field in ("dem", "rep", "incumbent", "lean", "president_share", "last_pres_r2p"):
            if field in entry.row.cells:
                entry.row.refuse(
                    field,
                    f"is for a seat that is not up in {self.year}. To add a race, write {entry.state}-S.",
                )
        seat["caucus"] = entry.caucus or entry.holder or seat["caucus"]

    def _get_state_records(self, state: str, offices: tuple[str, ...]) -> list[Record]:
        first_records = (records[0] for records in self.records.values())
        return [
            record for record in first_records if record["state"] == state and record["office"] in offices
        ]

    def _make_special(self, entry: RaceEntry, code: str, holder_party: str | None) -> Record:
        """An open race. If the state has no statewide race, its lean is the mean of its districts'."""
        peers = self._get_state_records(entry.state, ("senate", "governor"))[:1]
        peers = peers or self._get_state_records(entry.state, ("house",))
        if not peers and entry.lean is None:
            entry.row.refuse("race", "is a new race, so it needs a lean.")
        return (
            dict.fromkeys(RACE_SCHEMA)
            | _OPEN_SEAT
            | dict.fromkeys(("nominated", "multi_candidate", "redrawn"), False)
            | {f"{side}_{column}": side for side in SIDES for column in ("party", "caucus")}
            | {
                "year": self.year,
                "office": entry.office,
                "race": code,
                "state": entry.state,
                "special": True,
                "known": min(records[0]["known"] for records in self.records.values()),
                "holder_party": holder_party,
                "lean": sum(peer["lean"] for peer in peers) / max(len(peers), 1),
                "older_lean": peers[0]["older_lean"] if len(peers) == 1 else None,
            }
        )

    def _edit_race(self, entry: RaceEntry, record: Record) -> None:
        if entry.lean is not None:
            record.update(lean=entry.lean, older_lean=None)
        record["holder_party"] = entry.holder or record["holder_party"]
        for side in SIDES:
            if (candidate := getattr(entry, side)) is not None:
                self._edit_side(entry, record, side, candidate)
        if record["dem_party"] is None and record["rep_party"] is None:
            entry.row.refuse("rep" if entry.rep else "dem", "leaves the race with no candidate.")
        if entry.dem and entry.rep:
            record.update(nominated=True, multi_candidate=False)
        if entry.caucus is not None:
            sides = [side for side in SIDES if record[f"{side}_party"] == "ind"]
            if len(sides) != 1:
                entry.row.refuse("caucus", "needs exactly one independent in the race. Mark one as Name (I).")
            record[f"{sides[0]}_caucus"] = entry.caucus
        if entry.incumbent is not None:
            self._edit_incumbent(entry, record, entry.incumbent)

    def _edit_side(self, entry: RaceEntry, record: Record, side: str, candidate: Candidate) -> None:
        if candidate.party == OPPOSITE_SIDES[side]:
            entry.row.refuse(side, "is of the other party. For a race within one party, write none here.")
        is_incumbents_side = record["incumbent_side"] == SIDE_SIGNS[side]
        previous_name = record[side] or (record["incumbent"] if is_incumbents_side else None)
        is_same_person = candidate.name is not None and self._is_same_name(candidate.name, previous_name)
        record[side] = candidate.name
        if not is_same_person or candidate.party not in (None, record[f"{side}_party"]):
            party = None if candidate == Candidate() else candidate.party or side
            record.update({f"{side}_party": party, f"{side}_caucus": party})
        if is_incumbents_side and not is_same_person:
            record.update(_OPEN_SEAT)
        elif is_incumbents_side and record["incumbent_status"] == "presumed":
            record["incumbent_status"] = "elected" if record["previous_year"] else "appointed"

    def _edit_incumbent(self, entry: RaceEntry, record: Record, incumbent: Candidate) -> None:
        """Set the incumbent, with their last win if they are a bundled incumbent of this state and office."""
        if incumbent == Candidate():
            record.update(_OPEN_SEAT)
            return
        peers = [
            row
            for row in self.bundled_incumbents
            if (row["state"], row["office"]) == (record["state"], record["office"])
        ]
        side = self._find_incumbent_side(entry, record, incumbent, peers)
        name = incumbent.name or record[side]
        if name is None and record["incumbent_side"] == SIDE_SIGNS[side]:
            name = record["incumbent"]
        peers = [
            row
            for row in peers
            if row["incumbent_side"] == SIDE_SIGNS[side] and self._is_same_name(name, row["incumbent"])
        ]
        peers = [row for row in peers if row["race"] == record["race"]] or peers
        source = peers[0] if len({row["previous_race"] for row in peers}) == 1 else None
        is_appointed = source is not None and source["previous_year"] is None and record["office"] != "house"
        record.update({column: source[column] if source else None for column in PREVIOUS_WIN_SCHEMA})
        record.update(
            incumbent=name,
            incumbent_side=SIDE_SIGNS[side],
            incumbent_status="appointed" if is_appointed else "elected",
        )
        record[side] = record[side] or name

    def _find_incumbent_side(
        self, entry: RaceEntry, record: Record, incumbent: Candidate, peers: list[Record]
    ) -> str:
        sides = [side for side in SIDES if self._is_same_name(incumbent.name, record[side])]
        if incumbent.party is not None:
            sides = [side for side in SIDES if record[f"{side}_party"] == incumbent.party]
        elif not sides:
            signs = {
                row["incumbent_side"] for row in peers if self._is_same_name(incumbent.name, row["incumbent"])
            }
            sides = [side for side in SIDES if SIDE_SIGNS[side] in signs and record[f"{side}_party"]]
        if len(sides) != 1:
            entry.row.refuse(
                "incumbent", "is not one of the candidates. Write their name and (D) or (R), or open."
            )
        nominee = record[sides[0]]
        if incumbent.name and nominee and not self._is_same_name(incumbent.name, nominee):
            entry.row.refuse(
                "incumbent", f"is not that side's nominee, {nominee}. Write open if they are not standing."
            )
        return sides[0]

    def _is_same_name(self, first: str | None, second: str | None) -> bool:
        return first is not None and second is not None and self.surnames[first] == self.surnames[second]
