"""Gives each row of a table its contest, from its columns, title rows and the table's headings."""

from collections.abc import Mapping
from operator import attrgetter
from typing import Any

import polars as pl

from hustings.elections.geography import NATION
from hustings.errors import InputError
from hustings.formatting import format_list
from hustings.polls.cells.contests import (
    REALLOCATED,
    TWO_PARTY_PREFERRED,
    ContestLabel,
    parse_contest_cell,
    parse_politician,
    parse_round,
)
from hustings.polls.cells.geography import (
    SINGLE_DISTRICT_STATES,
    SPECIAL_SUFFIX,
    parse_district_number,
    parse_race_code,
)
from hustings.polls.cells.headings import find_heading_contest, find_heading_state
from hustings.polls.formats.grid import Table
from hustings.polls.parsing.layout import Layout
from hustings.polls.schema import CONTEST_FIELDS
from hustings.polls.text import compile_lazily, get_unique_values, is_blank, normalize_for_matching

_CELL_ROLES = (
    "office",
    "stage",
    "round",
    "cycle",
    "special",
    "politician",
    "state",
    "district",
    "seat_number",
)
_SCHEMA = pl.Schema(
    {"state": pl.String, "state_text": pl.String}
    | {name: dtype for name, dtype in CONTEST_FIELDS.items() if name != "election"}
)
_get_stored_parts = attrgetter(*_SCHEMA.names()[2:])
_SENATE_CLASS = compile_lazily(r"class (i{1,3}|[123])")
_FIRST_CLASS_ELECTION_YEAR = 2018  # classes 1, 2 and 3 are elected in turn, two years apart
_FALSE_TEXTS = ("false", "no", "0", "0 0", "f", "n")
_MAX_QUESTION_LABELS = 20
_MIN_MERGED_ROW_COUNT = 3


def parse_row_contests(table: Table, layout: Layout, titles: pl.Series) -> pl.DataFrame:
    """Return each row's `state`, the `state_text` that it came from, and its contest but for the date.

    Args:
        titles: For each row, the text of the title row in force, such as 'Ohio' or 'Second round'.

    A `contest` column whose every word is understood leaves `layout.subject_headers`.
    """
    headers = {role: layout.headers[role] for role in _CELL_ROLES if role in layout.headers}
    headers |= {f"contest {index}": header for index, header in enumerate(layout.header_lists["contest"])}
    headers |= {
        f"reallocated {index}": header for index, header in enumerate(layout.header_lists["reallocated"])
    }
    headers |= {
        f"question {index}": header
        for index, header in enumerate(layout.header_lists["question_id"])
        if table.cells[header].dtype == pl.String and table.cells[header].n_unique() <= _MAX_QUESTION_LABELS
    }
    cells = pl.DataFrame(
        {role: table.get_text_column(header) for role, header in headers.items()} | {"title": titles}
    )
    if "state" in headers:
        _check_merged_states(table, layout, headers["state"])
    heading_contest = find_heading_contest(table.headings)
    heading_state = find_heading_state(table.headings)
    _release_understood_columns(table, layout)

    is_constant = not headers and not titles.count()
    combinations = cells.head(1) if is_constant else cells.unique()
    parsed_cells = {
        (column.name, text): _parse_cell(column.name.split()[0], text)
        for column in combinations
        for text in get_unique_values(column)
        if not is_blank(text)
    }
    rows = [_parse_row(row, parsed_cells, heading_contest, heading_state) for row in combinations.to_dicts()]
    contests = pl.DataFrame(rows, schema=_SCHEMA, orient="row")
    if len(rows) <= 1:
        return (
            pl.DataFrame([column.new_from_index(0, cells.height) for column in contests])
            if rows
            else contests
        )
    indices = cells.join(
        combinations.with_row_index("index"),
        on=cells.columns,
        how="left",
        nulls_equal=True,
        maintain_order="left",
    )["index"]
    return contests[indices]


def _check_merged_states(table: Table, layout: Layout, header: str) -> None:
    """Raise `InputError` if each state stands once above empty cells, as merged cells are exported."""
    cells = table.cells[header]
    if date_header := next(filter(None, map(layout.headers.get, ("end_date", "dates", "date"))), None):
        cells = cells.filter(table.cells[date_header].is_not_null())  # without a row of units or totals
    if cells.is_empty() or cells.null_count() < len(cells) / 2 or cells[0] is None:
        return
    states = cells.drop_nulls()
    run_lengths = cells.is_not_null().cum_sum().unique_counts()
    has_long_runs = (run_lengths >= _MIN_MERGED_ROW_COUNT).sum() > len(run_lengths) / 2
    if len(states) > 1 and states.is_unique().all() and has_long_runs:
        raise InputError(
            f"{table.label}: column {header!r} names each of {format_list(states)} once, above empty cells. "
            "They may have been merged cells, or be national polls. Fill them with the state, or with US."
        )


def _release_understood_columns(table: Table, layout: Layout) -> None:
    for header in list(layout.header_lists["contest"]):
        parsed = [
            parse_contest_cell(text) for text in get_unique_values(table.cells[header]) if not is_blank(text)
        ]
        names_state = "state" not in layout.headers
        if parsed and all(
            any(label) and (not remainder or (parse_race_code(remainder) and (names_state or label.office)))
            for label, remainder in parsed
        ):
            layout.header_lists["contest"].remove(header)


def _parse_row(
    row: Mapping[str, str | None],
    parsed_cells: Mapping[tuple[str, str], tuple[ContestLabel, str | None]],
    heading: ContestLabel,
    heading_state: str | None,
) -> tuple[Any, ...]:
    cells = {role: text for role, text in row.items() if text is not None and (role, text) in parsed_cells}
    contest = ContestLabel()
    named_state = None
    for role, text in cells.items():
        label, state = parsed_cells[role, text]
        contest = contest.fill_from(label)
        named_state = named_state or state
    contest = contest.fill_from(heading)
    state_text = (row["state"] or "") if "state" in row else named_state or heading_state or NATION
    state = parse_race_code(state_text)
    if state is None and "state" in cells:  # "Ohio Senate"
        label, state = _parse_cell("contest", state_text)
        contest = label.fill_from(contest) if state else contest
    if state is not None:
        state = _refine_geography(state, contest, cells)
    return (state, state_text, *_get_stored_parts(contest))


def _parse_cell(role: str, text: str) -> tuple[ContestLabel, str | None]:
    """Return what one cell says about the contest, and any geography that it names."""
    if role in ("state", "district", "seat_number"):
        return ContestLabel(), None
    words = normalize_for_matching(text)
    if role == "round":
        return ContestLabel(round=parse_round(text)), None
    if role == "special":
        return ContestLabel(is_special=words not in _FALSE_TEXTS), None
    if role == "reallocated":  # a flag, or the number of a ranked-choice count
        is_first_count = words in (*_FALSE_TEXTS, "1", "1 0")
        return ContestLabel(measure=None if is_first_count else REALLOCATED), None
    if role == "politician":
        return parse_politician(text), None
    label, remainder = parse_contest_cell(text)
    if role == "question":  # its wording may mention any office or year
        is_measure = label.measure in (TWO_PARTY_PREFERRED, REALLOCATED)
        return ContestLabel(measure=label.measure if is_measure else None, round=label.round), None
    if role == "office" and label.office is None:
        return label._replace(office=words), None
    if role == "stage" and not any(label):
        return label._replace(stage=words), None
    names_geography = role in ("contest", "title") and remainder and (any(label) or role == "title")
    return label, parse_race_code(remainder) if names_geography else None


def _refine_geography(state: str, contest: ContestLabel, cells: Mapping[str, str]) -> str | None:
    """Add the district, or the mark of a special Senate election, to a state's code."""
    district_text = cells.get("district", "")
    if (
        state == NATION
        or "-" in state
        or not (district_text or contest.office == "house" or contest.is_special)
    ):
        return state
    number = parse_district_number(district_text)
    if number is None and "-" in (code := parse_race_code(district_text) or ""):
        return code
    if number is None and (contest.office == "house" or "district" in district_text.lower()):
        number = parse_district_number(cells.get("seat_number", ""))
    if contest.office == "house" and (number == 0 or (number is None and state in SINGLE_DISTRICT_STATES)):
        number = 1
    if number:
        return parse_race_code(f"{state}-{number}")
    is_special = contest.is_special
    if (match := _SENATE_CLASS.fullmatch(normalize_for_matching(district_text))) and contest.cycle:
        seat_class = int(match[1]) if match[1].isdigit() else len(match[1])
        is_special = (contest.cycle - _FIRST_CLASS_ELECTION_YEAR) % 6 != 2 * (seat_class - 1)
    return state + SPECIAL_SUFFIX if is_special and contest.office in (None, "senate") else state
