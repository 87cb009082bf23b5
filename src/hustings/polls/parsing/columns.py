"""Assigns each column of a table its role: by the `columns` argument, then by its header and its values."""

import re

from hustings.errors import InputError, format_argument, format_parameter
from hustings.formatting import format_list
from hustings.polls.cells.answers import has_answer_mark, is_noncandidate_response
from hustings.polls.cells.contests import parse_contest_cell, parse_round
from hustings.polls.cells.date_ranges import parse_date_range
from hustings.polls.cells.geography import parse_district_number, parse_race_code
from hustings.polls.cells.headers import (
    COMPOUND_RANK,
    ROLES,
    classify_header,
    find_header_role,
    get_header_role,
)
from hustings.polls.cells.headings import find_heading_state
from hustings.polls.cells.numbers import parse_margin_of_error, parse_population
from hustings.polls.formats.grid import UNNAMED_PREFIX, Table
from hustings.polls.options import Choices, flatten_choices
from hustings.polls.parsing.column_values import ColumnValues
from hustings.polls.parsing.errors import NotPollTableError
from hustings.polls.parsing.layout import Layout
from hustings.polls.parsing.share_columns import CODED_ROLES, assign_share_columns, is_marked_answer
from hustings.polls.parsing.timing import parse_dates
from hustings.polls.text import normalize_for_matching

_ASSIGNABLE_ROLES = (*ROLES, "share", "ignore")
_LONG_ROLES = ("pct", "answer", "full_name", "party")
_FIELDWORK_ROLES = ("end_date", "dates", "date", "published", "start_date")
_NON_STATE_AREAS = ("country", "province", "county", "city")  # though they may hold CA, DE or Washington
_MAX_TYPICAL_MOE = 12
_MAX_TYPICAL_CODE = 2  # of a round or a flag
_MAX_TYPICAL_FIELD_DAYS = 31

Columns = dict[str, ColumnValues]


def find_layout(table: Table, assignments: Choices | None) -> Layout:
    """Return the role of every column, or raise `NotPollTableError` if the table has no dates or shares."""
    if table.cells.is_empty():
        raise NotPollTableError(f"{table.label} has a header but no rows under it.")
    layout = Layout()
    _assign_by_argument(table, layout, assignments)
    columns = {cells.name: ColumnValues(cells) for cells in table.cells if cells.name not in layout.read_as}
    _assign_by_header(table, layout, columns)
    _assign_dates_by_values(table, layout, columns)
    numeric_columns = {
        header: values
        for header, values in columns.items()
        if header not in layout.read_as and not _assign_by_values(table, layout, header, values)
    }
    assign_share_columns(table, layout, numeric_columns)
    for header in numeric_columns:  # numbers that are no shares are codes, if the header has such a role
        role = get_header_role(header)
        is_unused = header.isalpha() and header not in layout.share_headers
        if is_unused and role in CODED_ROLES and role not in layout.headers and not classify_header(header):
            layout.assign(header, role)
    if (
        "district" in layout.headers
        and "state" not in layout.headers
        and not find_heading_state(table.headings)
    ):
        layout.assign(layout.headers.pop("district"), "area", "districts of no known state")
    _detect_long_table(table, layout, columns)
    layout.unread_headers = [
        header
        for header in layout.header_lists["ignore"]
        if header in layout.unknown_headers or (header in columns and header.lower().endswith(("id", "code")))
    ]
    if not layout.is_long and all(map(is_noncandidate_response, layout.share_headers)):
        raise NotPollTableError(
            f"{table.label} has no column of shares among {format_list(table.cells.columns, 30)}. "
            f"Name one: {format_argument('columns', {'share': 'HEADER'})}."
        )
    return layout


def _assign_by_argument(table: Table, layout: Layout, assignments: Choices | None) -> None:
    for name, header in flatten_choices(assignments):
        role = name if name in _ASSIGNABLE_ROLES else get_header_role(name)
        if not role:
            raise InputError(
                f"{format_parameter('columns')}: {name!r} is not a field. "
                f"Write FIELD=HEADER with one of {', '.join(_ASSIGNABLE_ROLES)}."
            )
        if column_name := table.find_column(header):
            layout.assign(column_name, role)


def _assign_by_header(table: Table, layout: Layout, columns: Columns) -> None:
    ranked_roles = {header: ranked for header in columns if (ranked := find_header_role(header))}
    roles = {role for role, _ in ranked_roles.values()} | set(layout.headers)
    is_long = (
        "pct" in roles
        and not roles.isdisjoint(_LONG_ROLES[1:])
        and not table.find_column("oppose")
        and not layout.header_lists["share"]
    )
    for header, (role, rank) in sorted(ranked_roles.items(), key=lambda item: item[1][1]):
        values = columns[header]
        may_be_state = (
            role in ("area", "contest", "district")
            and "state" not in {*roles, *layout.headers}
            and normalize_for_matching(header) not in _NON_STATE_AREAS
        )
        if (role in _LONG_ROLES and not is_long) or (
            not is_long and _may_be_candidate(header, role, rank, values)
        ):
            continue
        if role == "area" and "state" in roles:
            layout.assign(header, "ignore", "another column gives the state")
        elif may_be_state and values.has_states():
            layout.assign(header, "state")
        elif role == "answer" and role in layout.headers and "name" in header.lower():
            layout.assign(header, "ignore" if "full_name" in layout.headers else "full_name")
        elif (confirmed_role := _confirm_role(header, role, values)) and confirmed_role not in layout.headers:
            layout.assign(header, confirmed_role)
    if is_long and "answer" not in layout.headers:
        layout.assign(layout.headers.pop("full_name", "") or layout.headers["party"], "answer")
    elif layout.is_long and not is_long:
        layout.assign(layout.headers.pop("pct"), "share")


def _may_be_candidate(header: str, role: str, rank: int, values: ColumnValues) -> bool:
    """Return whether a party mark or the values contradict the header, as for 'Fine (R)' or 'House' on 41."""
    if has_answer_mark(header):
        return values.has_shares()
    if role in ("sample_size", "poll_id", "question_id") or not (header.isalpha() or rank == COMPOUND_RANK):
        return False
    max_typical_value = _MAX_TYPICAL_MOE if role == "moe" and header != "Moe" else _MAX_TYPICAL_CODE
    return values.has_shares() and values.get_median_share() > max_typical_value and not values.has_dates()


def _confirm_role(header: str, role: str, values: ColumnValues) -> str | None:
    """Return the header's role if the values agree with it, another role that they show, or None."""
    if role == "pollster":
        return role if values.has_pollster_names() else None
    if role == "sample_size" and header.lower() == "base":
        return role if values.has_numbers() else None
    if role == "moe" and header.lower() == "error":  # it may be the poll's error against the result
        margins = [margin for cell in values.sample if (margin := parse_margin_of_error(str(cell)))]
        return (
            role
            if sum(0.5 <= margin <= _MAX_TYPICAL_MOE for margin in margins) > 0.95 * len(margins)
            else None
        )
    if role == "round":
        return role if all(parse_round(text) for text, _ in values.value_counts) else None
    if role == "district" and values.value_counts and not values.has_mostly(_is_seat_label, 0.5):
        return "contest" if values.has_mostly(_is_contest_label) else "area"
    if role == "contest" and classify_header(header):  # race_id is an id, unless it spells out the race
        return role if values.has_mostly_text(lambda text: parse_contest_cell(text)[0].office) else None
    return "election" if role == "contest" and values.has_dates() else role


def _is_seat_label(text: str) -> bool:
    is_named = re.match(r"(?i)\s*(class|generic|statewide)", text)
    return bool(is_named or parse_district_number(text) is not None or parse_race_code(text))


def _assign_dates_by_values(table: Table, layout: Layout, columns: Columns) -> None:
    """Find the fieldwork dates if no header names its end, or raise an error that says how to name them."""
    has_end = not layout.headers.keys().isdisjoint(("end_date", "dates"))
    date_headers = []
    for header, values in columns.items():
        if header in layout.read_as:
            continue
        is_unnamed = header.startswith(UNNAMED_PREFIX)
        if is_unnamed and "date" not in layout.headers and values.has_dates():
            layout.assign(header, "date", "by its cells")
        elif normalize_for_matching(header) in ("time", "zeit") and "dates" not in layout.headers:
            if values.has_mostly_text(
                lambda text: parse_date_range(text, True) or parse_date_range(text, False)
            ):
                layout.assign(header, "dates")
                has_end = True
        elif not has_end and not (find_header_role(header) or classify_header(header)) and values.has_dates():
            date_headers.append(header)
    if layout.headers.keys().isdisjoint(_FIELDWORK_ROLES):
        if len(date_headers) == 2 and (ordered := _order_fieldwork_headers(table, *date_headers)):
            for header, role in zip(ordered, ("start_date", "end_date"), strict=True):
                layout.assign(header, role, "by its cells")
            return
        example = date_headers[0] if len(date_headers) == 1 else "HEADER"
        raise NotPollTableError(
            f"{table.label} has no column of dates among {format_list(table.cells.columns, 30)}. "
            "Name the one with the last day of fieldwork: "
            f"{format_argument('columns', {'end_date': example})}."
        )
    if date_headers and not has_end and "start_date" in layout.headers:
        header = date_headers[0]
        raise InputError(
            f"{table.label}: is {header!r} the end? Give {format_argument('columns', {'end_date': header})} "
            f"or {format_argument('columns', {'ignore': header})}."
        )


def _order_fieldwork_headers(table: Table, first: str, second: str) -> tuple[str, str] | None:
    """Return two date columns as start and end, if one is nearly always a few days before the other."""
    try:
        day_counts = (parse_dates(table, second) - parse_dates(table, first)).dt.total_days().drop_nulls()
    except InputError:
        return None
    for sign, ordered in ((1, (first, second)), (-1, (second, first))):
        if (sign * day_counts).is_between(0, _MAX_TYPICAL_FIELD_DAYS).sum() > 0.8 * len(day_counts):
            return ordered
    return None


def _assign_by_values(table: Table, layout: Layout, header: str, values: ColumnValues) -> bool:
    """Assign a column that its header does not explain. Return False for numbers that may be shares."""
    role = get_header_role(header)
    is_statistic = classify_header(header) == "statistic"
    duplicate = re.fullmatch(r"(.*) #\d+", header)
    lacks_state = "state" not in layout.headers
    if not values.cells.count() or (values.cells.n_unique() <= 2 and not values.value_counts):
        layout.assign(header, "ignore", "empty")
    elif re.match(f"(?i){UNNAMED_PREFIX}|state", header) and lacks_state and values.has_states():
        layout.assign(header, "state", "by its cells")
    elif duplicate and duplicate[1] in table.cells.columns and not is_statistic:
        if values.cells.equals(table.cells[duplicate[1]]):
            layout.assign(header, "ignore", "a copy")
        elif duplicate[1] in layout.headers.values() or (values.has_shares() and not layout.is_long):
            raise InputError(
                f"{table.label} has two columns called {duplicate[1]!r}. "
                f"Rename one, or give {format_argument('columns', {'ignore': header})}."
            )
        else:
            layout.assign(header, "ignore", "a second column with this header")
    elif (
        header.lower() in ("url", "link") and "pollster" not in layout.headers and values.has_pollster_names()
    ):
        layout.assign(header, "pollster", "by its cells")
    elif not layout.is_long and (not is_statistic or _may_be_answer(header)) and values.has_numbers():
        return False
    elif is_statistic or (not role and values.starts_with_numbers()):
        layout.assign(header, "ignore", "not a candidate")
    elif "population" not in layout.headers and values.has_mostly_text(parse_population):
        layout.assign(header, "population", "by its cells")
    elif role in layout.headers:
        layout.assign(header, "ignore", f"another column gives the {role}")
    elif lacks_state and values.has_states():
        layout.assign(header, "state", "by its cells")
    elif values.has_mostly_text(_is_contest_label):
        layout.assign(header, "contest", "by its cells")
    else:
        layout.assign(header, "ignore", "not a known field")
        if role in ("", *_LONG_ROLES) and not classify_header(header):
            layout.unknown_headers.append(header)
    return True


def _may_be_answer(header: str) -> bool:
    """Return whether a statistic's header is marked or capitalized as a name is: not 'poll_wt'."""
    return ((header.istitle() or header.isupper()) and "_" not in header) or is_marked_answer(header)


def _is_contest_label(text: str) -> bool:
    """Return whether `text` names an office, stage, round or question and nothing else."""
    if not re.search(r"[^\W\d]{3}|2PP", text):
        return False
    label, remainder = parse_contest_cell(text)
    return any(label._replace(cycle=None, is_special=None)) and not remainder


def _detect_long_table(table: Table, layout: Layout, columns: Columns) -> None:
    """Treat a table with one column of shares as long, if the rows of one poll hold different answers."""
    if layout.is_long or len(layout.share_headers) != 1:
        return
    share_header = layout.share_headers[0]
    poll_headers = [
        layout.headers[role] for role in ("pollster", "state", *_FIELDWORK_ROLES) if role in layout.headers
    ]
    poll_count = table.cells.select(poll_headers).n_unique()
    for header in layout.unknown_headers:
        answer_count = min(
            table.cells.select(*poll_headers, name).n_unique() for name in (header, share_header)
        )
        if columns[header].has_numbers() or answer_count < 1.8 * poll_count:
            continue
        if {get_header_role(header), get_header_role(share_header)}.isdisjoint(_LONG_ROLES):
            raise InputError(
                f"{table.label} has several rows for each poll, which differ in {header!r}. If each row "
                "is one "
                f"answer, give {format_argument('columns', {'answer': header, 'pct': share_header})}. "
                f"Otherwise choose one value, for example with "
                f"{format_argument('columns', {'subgroup': header})} "
                f"{format_argument('where', {header: columns[header].value_counts[0][0]})}."
            )
        layout.assign(header, "answer", "by its cells")
        layout.assign(share_header, "pct", "by its cells")
        return
