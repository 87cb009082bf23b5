"""Reading a votes file: a row a party and district, or a column a party."""

from dataclasses import dataclass
from pathlib import Path

import polars as pl

from hustings.elections.seats import limits
from hustings.errors import InputError, validate_limit
from hustings.forecasts.seats.vote_counts import parse_bounded_column, parse_number_columns
from hustings.forecasts.seats.votes_headers import (
    NON_PARTY_LABELS,
    TOTAL_LABELS,
    VoteColumns,
    find_vote_columns,
    has_percent_sign,
)
from hustings.forecasts.seats.votes_validation import convert_shares, drop_totals, validate_rows
from hustings.formatting import format_list
from hustings.polls import Source, Table
from hustings.polls.formats.sources import get_source_path, read_tables
from hustings.polls.text import clean_text, map_unique_values, normalize_for_matching

NATIONAL = "National"
"""The district of a file that names none."""

VOTES_SCHEMA = pl.Schema(
    {
        "district": pl.String,
        "party": pl.String,
        "votes": pl.Float64,
        "district_seats": pl.Int64,
        "threshold": pl.Float64,
        "alliance": pl.String,
        "electorate_seats": pl.Int64,
    }
)


@dataclass(frozen=True, eq=False, kw_only=True)
class VotesTable:
    """One election's votes.

    Attributes:
        label: The source, for messages.
        rows: `VOTES_SCHEMA`, a row a candidacy. The columns after `votes` are null where not given.
        is_shares: Whether `votes` is in percent of each district's votes.
        notes: The rows and columns that were left out, and other things to check.
    """

    label: str
    rows: pl.DataFrame
    is_shares: bool = False
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()


def complete_rows(rows: pl.DataFrame) -> pl.DataFrame:
    """Return the columns of `VOTES_SCHEMA`, with nulls for those that `rows` lacks."""
    return rows.select(
        (pl.col(name) if name in rows.columns else pl.lit(None)).cast(dtype).alias(name)
        for name, dtype in VOTES_SCHEMA.items()
    )


def read_votes(source: Source, *, sheet: str | int | None = None, encoding: str | None = None) -> VotesTable:
    """Read a votes file, pasted text or a frame.

    >>> read_votes("party;votes\\nRed;1.200\\nBlue;950\\n").rows.select("party", "votes").rows()
    [('Red', 1200.0), ('Blue', 950.0)]
    """
    tables = read_tables(source, sheet, encoding=encoding)
    table = max(tables, key=lambda candidate: candidate.cells.height)
    notes = list(table.notes)
    if len(tables) > 1:
        notes.append(f"Of {len(tables)} tables, the longest was read: {table.label}.")
    validate_limit(table.cells.height, limits.MAX_CANDIDACIES, "rows", table.label)
    table = _drop_text_rows(table, notes)
    columns = find_vote_columns(table)
    rows = (
        _read_long(table, columns, notes) if "party" in columns.roles else _read_wide(table, columns, notes)
    )
    rows = rows.with_columns(_unify_spelling("district"), _unify_spelling("party"))
    rows = drop_totals(rows, table.label, notes)
    validate_rows(rows, table.label)
    is_marked = columns.is_share_header or any(
        has_percent_sign(table, header) for header in columns.vote_headers
    )
    rows, is_shares = convert_shares(complete_rows(rows), is_marked, table.label, notes)
    path = get_source_path(source)
    return VotesTable(
        label=table.label, rows=rows, is_shares=is_shares, notes=tuple(notes), inputs=(path,) if path else ()
    )


def _drop_text_rows(table: Table, notes: list[str]) -> Table:
    """Drop repeated headers, and the footnotes below the last row that has two cells."""
    if table.misaligned_rows:
        raise InputError(
            f"{table.label}, row {table.misaligned_rows[0]}: its cells do not line up with the header. "
            "Put names and numbers that contain the separator in quotes."
        )
    cells = table.cells.select(pl.all().cast(pl.String).str.strip_chars().replace("", None))
    is_header = cells.select(
        pl.all_horizontal(pl.nth(index).eq_missing(name) for index, name in enumerate(cells.columns[:2]))
    ).to_series()
    has_two_cells = cells.select(pl.sum_horizontal(pl.all().is_not_null()) > 1).to_series()
    is_sentence = cells.to_series().str.contains(r"^[#*`]|:|(\S+\s+){5}").fill_null(False)
    is_footnote = ~has_two_cells.cum_max(reverse=True) & is_sentence
    if is_footnote.any():
        notes.append(f"Left out as footnotes: row {format_list(table.rows.filter(is_footnote))}.")
    table = table.filter(~is_header & ~is_footnote)
    if table.cells.is_empty():
        raise InputError(f"{table.label} has no row of votes under its header.")
    return table


def _read_names(table: Table, header: str) -> pl.Series:
    return map_unique_values(table.get_text_column(header), lambda text: clean_text(text) or None)


def _read_districts(table: Table, columns: VoteColumns) -> pl.DataFrame:
    """Return `row`, `district` and `district_seats`. An empty district repeats the one above, as merged."""
    roles = columns.roles
    districts = pl.DataFrame({"row": table.rows}).with_columns(district=pl.lit(NATIONAL))
    if "district" in roles and (names := _read_names(table, roles["district"])).count():
        if names[0] is None:
            raise InputError(f"{table.label}, row {table.rows[0]}: {roles['district']} is empty. Name it.")
        names = names.str.replace(r"^(\d+)\.0+$", "${1}")
        districts = districts.with_columns(district=names.fill_null(strategy="forward"))
    if "district_seats" in roles:
        seats = parse_bounded_column(table, roles["district_seats"], 1, limits.MAX_SEATS, is_count=True)
        districts = districts.with_columns(district_seats=seats)
    return districts


def _read_long(table: Table, columns: VoteColumns, notes: list[str]) -> pl.DataFrame:
    roles = columns.roles
    rows = _read_districts(table, columns).with_columns(
        party=_read_names(table, roles["party"]),
        votes=parse_number_columns(table, [roles["votes"]]).to_series(),
    )
    is_total = rows["district"].is_in(_find_labels(rows["district"], TOTAL_LABELS))
    rows = rows.with_columns(
        party=pl.when(is_total).then(pl.col("party").fill_null("Total")).otherwise("party")
    )
    is_dash = table.get_text_column(roles["votes"]).str.contains(r"^\s*[-–—]\s*$")
    rows = rows.with_columns(votes=pl.when(is_dash).then(0.0).otherwise("votes"))
    for role in ("party", "votes"):
        if rows[role].has_nulls():
            remedy = "Name the party, or write (others)" if role == "party" else "Give the count, or 0"
            remedy += ", or delete the row if it is a heading"
            row_number = rows.filter(pl.col(role).is_null())[0, "row"]
            raise InputError(f"{table.label}, row {row_number}: {roles[role]} is empty. {remedy}.")
    if "threshold" in roles:
        thresholds = parse_bounded_column(table, roles["threshold"], 0, 100, is_count=False)
        has_sign = has_percent_sign(table, roles["threshold"])
        if (
            thresholds.is_between(0, 0.25, closed="right").any()
            and (thresholds <= 0.25).all()
            and not has_sign
        ):
            raise InputError(
                f"{table.label}: {roles['threshold']} is at most {thresholds.max()!s}, which could be a "
                "fraction "
                "or a percentage. Write it in percent with the sign, such as 5%."
            )
        rows = rows.with_columns(threshold=thresholds)
    if "electorate_seats" in roles:
        seats = parse_bounded_column(table, roles["electorate_seats"], 0, limits.MAX_SEATS, is_count=True)
        rows = rows.with_columns(electorate_seats=seats)
    if "alliance" in roles:
        names = _read_names(table, roles["alliance"]).str.to_lowercase()
        placeholders = ["-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "no", "0"]
        rows = rows.with_columns(alliance=names.replace(placeholders, None))
    if excluded := _find_labels(rows["party"], NON_PARTY_LABELS):
        notes.append(f"Left out, as not valid votes for a party: {format_list(excluded)}.")
    return rows.filter(~pl.col("party").is_in(excluded))


def _read_wide(table: Table, columns: VoteColumns, notes: list[str]) -> pl.DataFrame:
    if columns.ignored_headers:
        notes.append(f"Left out, as not votes for a party: column {format_list(columns.ignored_headers)}.")
    has_districts = "district" in columns.roles and table.cells[columns.roles["district"]].count()
    if not has_districts and table.cells.height > 1:
        raise InputError(
            f"{table.label} has a column a party and {table.cells.height:,} rows, but no district column. "
            "Add one, or keep one row."
        )
    validate_limit(table.cells.height, limits.MAX_DISTRICTS, "districts", table.label)
    districts = _read_districts(table, columns)
    votes = parse_number_columns(table, columns.vote_headers)
    rows = pl.concat(districts.with_columns(party=pl.lit(column.name), votes=column) for column in votes)
    # A district with no figure at all keeps its rows, so that validation reports it.
    has_figures = pl.col("votes").count().over("row") > 0
    rows = rows.filter(pl.col("votes").is_not_null() | ~has_figures).with_columns(
        pl.col("votes").fill_null(0)
    )
    return rows.sort("row", maintain_order=True)


def _find_labels(names: pl.Series, labels: frozenset[str]) -> list[str]:
    return [
        name
        for name in names.drop_nulls().unique(maintain_order=True)
        if normalize_for_matching(name) in labels
    ]


def _unify_spelling(column: str) -> pl.Expr:
    """Give names that differ only in letter case or final punctuation their first spelling."""
    return pl.col(column).first().over(pl.col(column).str.to_lowercase().str.strip_chars_end(".,;:"))
