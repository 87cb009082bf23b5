"""Parsing a user's races file into one `RaceEntry` a row. `overrides.py` applies the entries."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NoReturn, TypeVar

import polars as pl

from hustings.archive.congress.facts import NATIONAL_PRESIDENT_SHARES
from hustings.archive.congress.schema import RACE_OFFICES
from hustings.elections.geography import STATE_NAMES
from hustings.errors import InputError, validate_limit
from hustings.formatting import format_list
from hustings.polls import Source, Table, parse_race_code, read_table
from hustings.polls.cells.numbers import parse_number
from hustings.polls.formats.grid import UNNAMED_PREFIX
from hustings.polls.text import clean_text, is_blank, normalize_for_matching, parse_vocabulary

MAX_ROW_COUNT = 5000
MAX_NAME_LENGTH = 100
MAX_LEAN = 50

_LOGGER = logging.getLogger("hustings")
_T = TypeVar("_T")

_HEADERS = {
    field: parse_vocabulary(f"{field}, {aliases}")
    for field, aliases in {
        "year": "cycle",
        "office": "chamber, office_type",
        "race": "seat, contest",
        "state": "state_abbrev",
        "district": "seat_number, cd",
        "special": "special election",
        "class": "seat_class, senate class",
        "dem": "d, democrat, democratic, dem candidate, dem nominee, democratic candidate, "
        "democratic nominee",
        "rep": "r, republican, gop, rep candidate, rep nominee, republican candidate, republican nominee",
        "caucus": "caucuses with",
        "incumbent": "incumbent name",
        "holder": "holder_party, held by, holdover",
        "lean": "partisan lean, pvi, cook pvi",
        "president_share": "presidential share",
        "last_pres_r2p": "last_pres_r2p",
    }.items()
}
_KEY_FIELDS = ("year", "office", "race", "state", "district")
_NONE = "none, no candidate, nobody, no one"
_PARTIES = {
    "dem": "d, dem, democrat, democrats, democratic, dfl",
    "rep": "r, rep, republican, republicans, gop",
    "ind": "i, ind, independent, neither",
}
_OFFICES = {
    "senate": "senate, sen, senator, us senate, u.s. senate",
    "house": "house, us house, u.s. house, representative, house of representatives",
    "governor": "governor, gov, governors, gubernatorial",
}
_CLASSES = {
    1: "1, 1.0, i, class 1, class i",
    2: "2, 2.0, ii, class 2, class ii",
    3: "3, 3.0, iii, class 3, class iii",
}
_BOOLEANS = {True: "yes, y, true, 1, 1.0, x, special", False: "no, n, false, 0, 0.0, regular"}
_AT_LARGE_PATTERN = re.compile(r"\w\W+(al|at.large)\b", re.IGNORECASE)
_PARTY_MARK_PATTERN = re.compile(r"(.*?)\s*\(([^()]+)\)")
_LEAN_PATTERN = re.compile(r"([DR]) ?\+ ?(.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Candidate:
    """A cell that names a candidate. Both fields are None for `none`; `party` is None without a mark."""

    name: str | None = None
    party: str | None = None


@dataclass(frozen=True)
class Row:
    """One row's non-empty cells, by field, and the file's header for each field."""

    location: str
    cells: Mapping[str, str]
    headers: Mapping[str, str]

    def refuse(self, field: str, problem: str) -> NoReturn:
        """Raise InputError with the row, column and value. `race` may be spelled `state` in the file."""
        if field == "race" and field not in self.cells and "state" in self.headers:
            field = "state"
        value = self.cells.get(field, "")[:60]
        raise InputError(f"{self.location}, column {self.headers.get(field, field)!r}: {value!r} {problem}")

    def parse(self, field: str, parse_cell: Callable[["Row", str], _T]) -> _T | None:
        return parse_cell(self, field) if field in self.cells else None

    def parse_choice(self, field: str, choices: Mapping[_T, str], expected: str) -> _T | None:
        if field not in self.cells:
            return None
        choice = _find_choice(self.cells[field], choices)
        return self.refuse(field, f"is not {expected}.") if choice is None else choice


@dataclass(frozen=True)
class RaceEntry:
    """One row of a races file. None means that the row leaves that value as it is."""

    row: Row
    office: str | None
    state: str
    district: int | None
    special: bool
    has_special_code: bool  # as in GA-S, which implies the Senate
    seat_class: int | None
    dem: Candidate | None
    rep: Candidate | None
    caucus: str | None
    incumbent: Candidate | None
    holder: str | None
    lean: float | None


def read_race_entries(source: Source, year: int) -> list[RaceEntry]:
    """Parse a path, text or frame. Raise InputError, naming the row, column and value, for a bad cell."""
    table = read_table(source, is_header=_is_header)
    validate_limit(table.cells.height, MAX_ROW_COUNT, "rows", table.label)
    if table.cells.is_empty():
        raise InputError(f"{table.label} has no rows under its header.")
    return [_parse_row(row, year) for row in _iterate_rows(table)]


def _is_header(cells: Sequence[str | None]) -> bool:
    labels = {normalize_for_matching(cell) for cell in cells if cell}
    return len(labels) > 1 and not labels.isdisjoint(_HEADERS["race"] | _HEADERS["state"])


def _find_headers(table: Table) -> dict[str, str]:
    """Return the header of each field. Refuse one that looks misspelled; warn of other unknown ones."""
    fields = {alias: field for field, aliases in _HEADERS.items() for alias in aliases}
    headers: dict[str, str] = {}
    ignored = []
    for header in table.cells.columns:
        label = normalize_for_matching(header)
        if label not in fields:
            if similar := get_close_matches(label, fields, n=1, cutoff=0.8):
                raise InputError(
                    f"{table.label}: unknown column {header!r}. Did you mean {fields[similar[0]]!r}?"
                )
            ignored.append(header)
        elif (first_header := headers.setdefault(fields[label], header)) != header:
            raise InputError(
                f"{table.label}: the columns {first_header!r} and {header!r} mean the same. Keep one."
            )
    value_fields = [field for field in _HEADERS if field not in _KEY_FIELDS]
    for required in (("race", "state"), value_fields):
        if headers.keys().isdisjoint(required):
            raise InputError(
                f"{table.label} needs one of the columns {format_list(required, 12, None)}; "
                f"it has {format_list(map(repr, table.cells.columns))}."
            )
    if ignored:
        _LOGGER.warning("%s: ignored the columns %s.", table.label, format_list(map(repr, ignored)))
    return headers


def _iterate_rows(table: Table) -> Iterator[Row]:
    headers = _find_headers(table)
    last_header = table.cells.columns[-1]
    if last_header.startswith(UNNAMED_PREFIX):
        for row_number in table.rows.filter(table.get_text_column(last_header).str.contains(r"\S")).head(1):
            raise InputError(
                f"{table.label}, row {row_number} has more cells than the header. "
                "Put quotes around a name that has a comma."
            )
    records = pl.DataFrame(
        {field: table.get_text_column(header) for field, header in headers.items()}
    ).to_dicts()
    for row_number, record in zip(table.rows, records, strict=True):
        cells = {
            field: clean_text(text).lstrip("*")
            for field, text in record.items()
            if text is not None and (not is_blank(text) or normalize_for_matching(text) == "none")
        }
        if list(cells.values()) != ["```"]:  # the end of a pasted Markdown block
            yield Row(f"{table.label}, row {row_number}", cells, headers)


def _parse_row(row: Row, year: int) -> RaceEntry:
    if row.parse("year", _parse_number) not in (None, year):
        row.refuse("year", f"is not the year of this forecast, {year}.")
    state, district, has_special_code = _parse_race(row)
    party_hint = "a party: write D, R or I"
    return RaceEntry(
        row=row,
        office=row.parse_choice("office", _OFFICES, f"one of the offices {format_list(RACE_OFFICES)}"),
        state=state,
        district=district,
        special=has_special_code or bool(row.parse_choice("special", _BOOLEANS, "yes or no")),
        has_special_code=has_special_code,
        seat_class=row.parse_choice("class", _CLASSES, "a Senate class: write 1, 2 or 3"),
        dem=row.parse("dem", _parse_candidate),
        rep=row.parse("rep", _parse_candidate),
        caucus=row.parse_choice("caucus", _PARTIES | {"ind": f"{_PARTIES['ind']}, none"}, party_hint),
        incumbent=row.parse("incumbent", _parse_incumbent),
        holder=row.parse_choice("holder", _PARTIES, party_hint),
        lean=_parse_lean_columns(row, year),
    )


def _parse_race(row: Row) -> tuple[str, int | None, bool]:
    """Return the state, the district if any, and whether the code is that of a special, such as GA-S."""
    field = "race" if "race" in row.cells else "state"
    text = row.cells.get(field, "")
    state, _, suffix = (parse_race_code(text) or "").partition("-")
    if state not in STATE_NAMES or state == "DC":
        row.refuse("race", "is not a race. Write it as OH, GA-S or PA-7.")
    if field == "race" and "state" in row.cells and parse_race_code(row.cells["state"]) != state:
        row.refuse("state", f"is not the state of the race {row.cells['race']!r}.")
    district = int(suffix) if suffix.isdigit() else 1 if _AT_LARGE_PATTERN.search(text) else None
    listed_district = row.parse("district", _parse_district)
    if district and listed_district and district != listed_district:
        row.refuse("district", f"is not the district of the race {row.cells[field]!r}.")
    return state, district or listed_district, suffix == "S"


def _parse_district(row: Row, field: str) -> int:
    if normalize_for_matching(row.cells[field]) in ("al", "at large"):
        return 1
    match = re.fullmatch(r"(?:district )?(\d{1,2})(?:[.,]0+|st|nd|rd|th)?", row.cells[field].lower())
    return max(int(match[1]), 1) if match else row.refuse(field, "is not a district number.")


def _parse_candidate(row: Row, field: str) -> Candidate:
    text = row.cells[field]
    label = normalize_for_matching(text)
    if label in parse_vocabulary(_NONE):
        return Candidate()
    if label in parse_vocabulary("unopposed, uncontested, open, vacant, tbd, tba, unknown, yes, no"):
        row.refuse(field, "is not a name. Write none for no candidate, or leave the cell empty if unknown.")
    if len(text) > MAX_NAME_LENGTH or not re.search(r"[^\W\d_]", text) or re.search(r"[\x00-\x1f]", text):
        row.refuse(field, f"is not a name of at most {MAX_NAME_LENGTH} printable characters.")
    if (match := _PARTY_MARK_PATTERN.fullmatch(text)) and (party := _find_choice(match[2], _PARTIES)):
        return Candidate(match[1] or None, party)
    return Candidate(text)


def _parse_incumbent(row: Row, field: str) -> Candidate:
    text = row.cells[field]
    if normalize_for_matching(text) in parse_vocabulary("open, open seat, vacant"):
        return Candidate()
    party = _find_choice(text, _PARTIES)
    return Candidate(party=party) if party else _parse_candidate(row, field)


def _parse_lean_columns(row: Row, year: int) -> float | None:
    """Return the lean, from whichever of its three forms the row gives."""
    fields = [field for field in ("lean", "president_share", "last_pres_r2p") if field in row.cells]
    if len(fields) > 1:
        row.refuse(fields[1], f"repeats the column {row.headers[fields[0]]!r}. Keep one.")
    if not fields:
        return None
    field = fields[0]
    if field == "lean":
        lean = _parse_lean(row, field)
        if abs(lean) >= MAX_LEAN:
            row.refuse(field, f"is not within {MAX_LEAN} points of two-party share. Halve a margin.")
        return lean
    value = _parse_number(row, field)
    is_fraction = field == "last_pres_r2p" and "%" not in row.cells[field]
    percent = 100 * value if is_fraction else value
    if not 1 < percent < 99:
        row.refuse(
            field, f"is not a {'fraction between 0 and 1' if is_fraction else 'percent between 1 and 99'}."
        )
    dem_percent = percent if field == "president_share" else 100 - percent
    return dem_percent - NATIONAL_PRESIDENT_SHARES[(year - 1) // 4 * 4]


def _parse_lean(row: Row, field: str) -> float:
    text = row.cells[field]
    if text.lower() == "even":
        return 0.0
    match = _LEAN_PATTERN.fullmatch(text)
    points = _to_float(match[2] if match else text)
    if points is None or (match and points < 0):
        row.refuse(field, "is not a lean. Write D+3.5, R+2 or EVEN, or a number that is positive for D.")
    return -points if match and match[1].upper() == "R" else points


def _parse_number(row: Row, field: str) -> float:
    number = _to_float(row.cells[field])
    return row.refuse(field, "is not a number.") if number is None else number


def _to_float(text: str) -> float | None:
    """No value here reaches a thousand, except the year, so a comma is a decimal mark."""
    numbers = (parse_number(text.removesuffix("%").strip(), decimal_mark) for decimal_mark in ",.")
    return min((number for number in numbers if number is not None), key=abs, default=None)


def _find_choice(text: str, choices: Mapping[_T, str]) -> _T | None:
    label = normalize_for_matching(text)
    return next((choice for choice, labels in choices.items() if label in parse_vocabulary(labels)), None)
