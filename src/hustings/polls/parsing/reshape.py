"""Rewrites other layouts as an ordinary wide table, before the columns are assigned their roles."""

import re
from calendar import month_abbr
from dataclasses import replace
from itertools import pairwise

import polars as pl

from hustings.polls import limits
from hustings.polls.cells.answers import Answer, format_answer_header, parse_major_party, parse_party
from hustings.polls.cells.numbers import parse_sample_size, parse_share
from hustings.polls.formats.grid import UNNAMED_PREFIX, Table
from hustings.polls.parsing.answers import MAX_ANSWERS
from hustings.polls.parsing.layout import Layout
from hustings.polls.parsing.timing import DATE_ROLES
from hustings.polls.text import (
    clean_text,
    compile_lazily,
    get_unique_values,
    is_blank,
    map_unique_values,
    normalize_for_matching,
)

_NAME_HEADER = compile_lazily(r"(?i)(.+)[ _.](?:name|candidate)")


def reshape_table(table: Table) -> Table:
    return _merge_complementary_columns(_pivot_name_share_pairs(_join_date_parts(table)))


def _merge_complementary_columns(table: Table) -> Table:
    """Stacking tables leaves two columns for 'Sample size[a]' and 'Sample size[b]', never both filled."""
    cells = table.cells
    for header in table.cells.columns:
        duplicate = re.fullmatch(r"(.+)(?: #|\.)\d+", header)
        if duplicate and duplicate[1] in cells.columns:
            original = cells[duplicate[1]]
            if not cells[header].filter(original.is_not_null()).count():
                merged = original.cast(pl.String).fill_null(table.get_text_column(header))
                cells = pl.DataFrame(
                    [
                        merged if column.name == original.name else column
                        for column in cells
                        if column.name != header
                    ]
                )
    return replace(table, cells=cells)


def _join_date_parts(table: Table) -> Table:
    """Join columns of years, months and days (or ranges of days). A blank month is the one above."""
    month_header = table.find_column("month")
    if not month_header:
        return table
    day_header = next(
        filter(None, map(table.find_column, ("day", "days", "fieldwork", "dates", "date"))), None
    )
    if not day_header:
        return table
    is_day_header = normalize_for_matching(day_header).startswith("day")
    if is_day_header and re.search("(?i)date", str(table.cells.columns)):
        return table
    days, months, years = (
        table.get_text_column(header).str.strip_chars().str.strip_suffix(".0")
        for header in (day_header, month_header, table.find_column("year"))
    )
    is_bare_day = days.str.contains(r"^\d\d?( ?[-–] ?\d\d?)?$").fill_null(False)
    if not is_bare_day.any():
        return table
    month_names = {
        text: month_abbr[int(text)]
        for text in get_unique_values(months)
        if re.fullmatch(r"0?[1-9]|1[0-2]", text)
    }
    months = months.replace("", None).forward_fill().replace(month_names)
    dates = months + " " + days + " " + years.replace("", None).forward_fill().fill_null("")
    dates = dates.zip_with(is_bare_day, days).alias("date" if is_day_header else day_header)
    cells = table.cells.drop(day_header) if is_day_header else table.cells
    return replace(table, cells=cells.with_columns(dates))


def _pivot_name_share_pairs(table: Table) -> Table:
    """Turn a name and a share in each row into one column for each name.

    The headers are 'Democrat, %, Republican, %', or 'dem_name, dem_pct, rep_name, rep_pct'.
    """
    pairs = [
        (name_header, share_header)
        for name_header, share_header in pairwise(table.cells.columns)
        if re.fullmatch(r"%( #\d+|\.\d+)?", share_header) and not name_header.startswith(UNNAMED_PREFIX)
    ]
    for header in table.cells.columns:
        if match := _NAME_HEADER.fullmatch(header):
            share_headers = (
                table.find_column(f"{match[1]} {word}") for word in ("pct", "percent", "share", "poll")
            )
            pairs += [(header, share_header) for share_header in share_headers if share_header][:1]
    if len(pairs) < 2 or any(
        all(map(parse_share, get_unique_values(table.cells[header]))) for header, _ in pairs
    ):
        return table
    pivoted: dict[str, pl.Series] = {}
    used_headers = {header for pair in pairs for header in pair}
    for name_header, share_header in pairs:
        side = _NAME_HEADER.sub(r"\1", name_header)
        party_header = table.find_column(f"{side} party")
        used_headers.add(party_header or name_header)
        names = map_unique_values(
            table.cells[name_header], lambda text: None if is_blank(text) else clean_text(text)
        )
        parties = map_unique_values(table.get_text_column(party_header), parse_party)
        mentions = pl.DataFrame({"name": names, "party": parties}).with_row_index().drop_nulls("name")
        groups = mentions.group_by("name", "party", maintain_order=True).agg("index")
        limits.check_limit(len(pivoted) + groups.height, MAX_ANSWERS, "candidates", table.label)
        limits.check_limit(
            (len(pivoted) + groups.height) * len(names), limits.MAX_CELLS, "shares", table.label
        )
        shares = table.get_text_column(share_header)
        for name, party, indices in groups.rows():
            answer = Answer(party=party or parse_major_party(side))
            header = format_answer_header(name, answer) if answer.party else name
            column = pivoted[header] if header in pivoted else table.get_text_column(None)
            pivoted[header] = column.scatter(indices, shares.gather(indices))
    other_columns = [column for column in table.cells if column.name not in used_headers | pivoted.keys()]
    cells = pl.DataFrame([*other_columns, *(column.alias(header) for header, column in pivoted.items())])
    return replace(table, cells=cells, share_headers=tuple(pivoted))


def fill_spanned_cells(table: Table, layout: Layout) -> Table:
    """Give a row with a sample such as '834 (LV)', but no pollster and no dates, those of the row above.

    Text exported from a spreadsheet or a page leaves a merged cell empty below its first row.
    """
    headers = layout.headers
    sample_header = headers.get("population") or headers.get("sample_size")
    if "pollster" not in headers or sample_header is None or not table.cells[headers["pollster"]].has_nulls():
        return table
    spanned_headers = [headers[role] for role in ("pollster", *DATE_ROLES) if role in headers]
    is_empty = pl.select(
        pl.all_horizontal(table.cells[header].is_null() for header in spanned_headers)
    ).to_series()
    if not is_empty.any():
        return table
    populations = map_unique_values(table.cells[sample_header], lambda text: parse_sample_size(text)[1])
    is_continuation = is_empty & populations.is_not_null()
    source_indices = pl.select(
        pl.when(~is_continuation).then(pl.int_range(len(is_empty))).forward_fill()
    ).to_series()
    spanned_headers += [headers[role] for role in ("state", "sponsor") if role in headers]
    filled = (
        table.cells[header].fill_null(table.cells[header].gather(source_indices))
        for header in spanned_headers
    )
    return replace(table, cells=table.cells.with_columns(filled))
