"""Location of the header rows in a grid of cells, and column names from them."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

import polars as pl

from hustings.polls import limits
from hustings.polls.cells.answers import parse_major_party
from hustings.polls.cells.contests import parse_measure
from hustings.polls.cells.date_ranges import is_date_text
from hustings.polls.cells.headers import get_header_role
from hustings.polls.cells.headings import find_heading_state, find_heading_year
from hustings.polls.cells.numbers import parse_share
from hustings.polls.formats.grid import UNNAMED_PREFIX, Row, Table, strip_formula_guard
from hustings.polls.text import (
    clean_text,
    get_unique_values,
    normalize_for_matching,
    parse_vocabulary,
    repeat_value,
)

FIELDWORK_ROLES = frozenset(("date", "dates", "start_date", "end_date"))
HEADER_SEARCH_ROW_COUNT = 60
_MAX_HEADER_LINES = 4
_DATE_HEADER_PREFILTER = r"(?i)dat|fecha|field|zeitraum|end|start|period"
_SHARE_GROUP_LABELS = parse_vocabulary(
    "vote, votes, share, shares, result, results, voting intention, parties, candidates"
)


def is_data_row(row: Row) -> bool:
    """Return whether `row` holds a number or a date, as no header does."""
    return any(parse_share(cell) or is_date_text(cell) for cell in row if cell)


def get_header_roles(row: Row) -> set[str]:
    """Return the roles of the cells of `row` that are known header names."""
    return {get_header_role(cell) for cell in row if cell} - {""}


def get_unique_texts(row: Row) -> set[str]:
    return {cell.strip() for cell in row if cell and cell.strip()}


def find_tables(grid: Table) -> Iterator[Table]:
    """Yield each table in `grid`, named by its header. Empty rows are dropped, and titles become headings."""
    grid = _drop_empty_rows(grid)
    if grid.has_header:
        yield grid
        return
    top_rows = grid.cells.head(HEADER_SEARCH_ROW_COUNT).rows()
    first_index = _find_first_header(top_rows)
    if first_index is None:
        return
    header_indices = [first_index, *_find_later_headers(grid, first_index, top_rows[first_index])]
    limits.check_limit(len(header_indices), limits.MAX_TABLES, "tables", grid.label)
    headings = (*grid.headings, *filter(None, map(_get_title, top_rows[:first_index])))
    for header_index, stop in pairwise([*header_indices, grid.cells.height]):
        lines: list[Row] = [grid.cells.row(header_index)]
        if header_index == first_index > 0:
            previous_row = top_rows[first_index - 1]
            if not _get_title(previous_row) and _is_header_continuation(lines[0], previous_row):
                lines.insert(0, previous_row)
        elif titles := _get_titles_above(grid, header_index):
            inherited = [
                title for title in headings if find_heading_state([title]) or find_heading_year([title])
            ]
            headings = (*grid.headings, *inherited[-2:], *titles)
        start = header_index + 1
        while (
            start < stop
            and len(lines) < _MAX_HEADER_LINES
            and _is_header_continuation(lines[0], grid.cells.row(start))
        ):
            lines.append(grid.cells.row(start))
            start += 1
        cells = grid.cells[start:stop]
        cells.columns = flatten_header(lines)
        yield replace(grid, cells=cells, rows=grid.rows[start:stop], headings=headings, has_header=True)


def find_table_by_header(grid: Table, is_header: Callable[[Row], bool]) -> Table | None:
    """Return the one table under the first row for which `is_header` is true, without any inference."""
    grid = _drop_empty_rows(grid)
    if grid.has_header:
        return grid if is_header(grid.cells.columns) else None
    top_rows = grid.cells.head(HEADER_SEARCH_ROW_COUNT).rows()
    index = next((index for index, row in enumerate(top_rows) if is_header(row)), None)
    if index is None:
        return None
    cells = grid.cells[index + 1 :]
    cells.columns = flatten_header([top_rows[index]])
    headings = (*grid.headings, *filter(None, map(_get_title, top_rows[:index])))
    return replace(grid, cells=cells, rows=grid.rows[index + 1 :], headings=headings, has_header=True)


def _drop_empty_rows(grid: Table) -> Table:
    is_filled = repeat_value(False, grid.cells.height, pl.Boolean)
    for column in sorted(grid.cells, key=pl.Series.null_count):  # the first is usually enough
        if is_filled.all():
            return grid
        if column.dtype != pl.String:
            is_filled |= column.is_not_null()
        else:
            is_filled |= column.str.contains(r"[^\s\ufeff]").fill_null(False)
    return grid.filter(is_filled)


def _get_title(row: Row) -> str | None:
    """Return the text of a row that has exactly one distinct value."""
    texts = get_unique_texts(row)
    return clean_text(texts.pop()) if len(texts) == 1 else None


def _get_titles_above(grid: Table, row_index: int) -> list[str]:
    titles = map(_get_title, grid.cells[max(row_index - 6, 0) : row_index].rows()[::-1])
    return [title for title in takewhile(bool, titles) if title][::-1]


def _is_date_header(cell: str | None) -> bool:
    return get_header_role(cell or "") in FIELDWORK_ROLES


def _find_first_header(rows: Sequence[Row]) -> int | None:
    """Return the index of the first row that names a date and another field, else the widest above data."""
    best_index = None
    max_text_count = 1
    data_row_count = 0
    for index, row in enumerate(rows):
        roles = get_header_roles(row)
        has_date = not FIELDWORK_ROLES.isdisjoint(roles)
        text_count = len(get_unique_texts(row))
        if text_count > 1 and is_data_row(row) and len(roles) < 3:
            data_row_count += 1
            if best_index is not None and data_row_count > 3:
                break
        elif text_count > 1 and len(roles) > 1 and has_date:
            return index
        elif text_count > max_text_count and (best_index is None or not data_row_count or has_date):
            best_index = index
            max_text_count = text_count
            data_row_count = 0
    return best_index


def _find_later_headers(grid: Table, first_index: int, header: Row) -> list[int]:
    """Return the indices of the rows that start another table: they name a date column again."""
    date_indices = [index for index, cell in enumerate(header) if _is_date_header(cell)]
    matches: set[int] = set()
    for column_index in {*date_indices[:1], *range(min(3, len(header)))}:
        column = grid.cells.to_series(column_index)
        below_header = column.slice(first_index + 1)
        texts = get_unique_values(below_header.filter(below_header.str.contains(_DATE_HEADER_PREFILTER)))
        if names := list(filter(_is_date_header, texts[:1000])):
            matches.update(column.is_in(names).arg_true()[: limits.MAX_TABLES * _MAX_HEADER_LINES])
    return [
        index
        for index in sorted(matches)
        if index > first_index + 1 and index - 1 not in matches and not is_data_row(grid.cells.row(index))
    ]


def _is_header_continuation(header: Row, row: Row) -> bool:
    """Return whether `row` is a further line of `header`: it repeats a date's name or fills empty cells."""
    if is_data_row(row) or not get_unique_texts(row):
        return False
    pairs = [
        (clean_text(upper or ""), clean_text(lower or "")) for upper, lower in zip(header, row, strict=True)
    ]
    date_pairs = [(upper, lower) for upper, lower in pairs if _is_date_header(upper)]
    if any(upper == lower for upper, lower in date_pairs):
        return True
    return (
        any((lower and not upper) or parse_major_party(lower) for upper, lower in pairs)
        and len(get_unique_texts(row)) > 1
        and all(
            not lower or get_header_role(lower) or parse_major_party(lower) is None for _, lower in date_pairs
        )
    )


def _clean_header_text(cell: str) -> str:
    """Remove pandas' encodings of a two-level header: 'Lead_Lead', or ('SPD', 'Unnamed: 3_level_1')."""
    text = clean_text(strip_formula_guard(cell))
    if text.startswith("('") or "Unnamed: " in text:
        text = re.sub(r"^\('(.*)', '(.*)'\)$", r"\1 \2", text)
        text = re.sub(r"[_ ]?Unnamed: \d+(_level_\d+)?[_ ]?", "", text)
    return re.sub(r"^(.{3,})[_ ]\1$", r"\1", text)


def _is_group_line(line: Sequence[str], next_line: Sequence[str]) -> bool:
    """Return whether a label in `line` spans several columns that have different names in `next_line`."""
    return any(
        labels[0] and labels[0] == labels[1] and names[0] != names[1]
        for labels, names in zip(pairwise(line), pairwise(next_line), strict=True)
    )


def flatten_header(lines: Sequence[Row]) -> list[str]:
    """Return a unique name for each column, from one or more header lines.

    A label over several columns, such as Government, is omitted unless the names below it repeat
    or it names another question, such as 2PP vote.
    """
    texts = [[_clean_header_text(cell or "") for cell in line] for line in lines]
    for line, next_line in pairwise(texts):
        for index in range(1, len(line)):  # CSV keeps a merged cell's text in its first column only
            if not line[index] and next_line[index] and next_line[index - 1]:
                line[index] = line[index - 1]
    group_line_mask = [_is_group_line(*pair) for pair in pairwise([*texts, texts[-1]])]
    names = []
    name_counts: Counter[str] = Counter()
    for number, column in enumerate(zip(*texts, strict=True), start=1):
        name, group = _get_name_and_group(column, group_line_mask)
        needs_group = group and (name_counts[name] or (parse_measure(group) and not parse_measure(name)))
        name = f"{group} {name}" if needs_group else name or f"{UNNAMED_PREFIX} {number}"
        while name_counts[name]:
            name_counts[name] += 1
            name = f"{name} #{name_counts[name]}"
        name_counts[name] += 1
        names.append(name)
    return names


def _get_name_and_group(column: Sequence[str], group_line_mask: Sequence[bool]) -> tuple[str, str]:
    """Return one column's name, with any party, and its group label, from its text on each header line."""
    texts = list(filter(None, column))
    names = (
        text
        for text, is_group in zip(column, group_line_mask, strict=True)
        if text and not is_group and normalize_for_matching(text) not in _SHARE_GROUP_LABELS
    )
    name = next(names, texts[-1] if texts else "")
    labels = [text for text in texts if text != name]
    party = next(filter(None, map(parse_major_party, labels)), None)
    return f"{name} ({party})" if party and not get_header_role(name) else name, next(iter(labels), "")
