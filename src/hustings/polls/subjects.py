"""Separates the tables of one source that state the same contest but stand under different headings."""

from collections.abc import Sequence

import polars as pl

from hustings.errors import InputError, format_argument
from hustings.polls.cells.answers import find_names
from hustings.polls.cells.headings import find_subject_headings
from hustings.polls.formats.grid import Table
from hustings.polls.formats.sources import Sheets, get_sheet_names
from hustings.polls.questions import Questions
from hustings.polls.text import normalize_for_matching

_MAX_TITLE_WORDS = 4
_MIN_MULTIPARTY_NAME_COUNT = 4
_MIN_RIVAL_QUESTION_COUNT = 3
_MAX_QUESTION_COUNT_RATIO = 2


def exclude_other_subjects(extracted: Sequence[tuple[Table, Questions]], sheet: Sheets) -> list[Questions]:
    """Return each table's questions, emptied if an earlier table holds the contest under another heading.

    A table that `sheet` selects is kept, unless `sheet` names only a heading that both tables stand under.

    Raises:
        InputError: Nothing shows that the earlier table is the main one.
    """
    sheet_keys = set(map(normalize_for_matching, get_sheet_names(sheet)))
    parts = []
    kept: list[tuple[Table, Questions]] = []
    for table, part in extracted:
        conflicts = [other for other in kept if _is_other_subject(table, part, *other)]
        if conflicts and not (sheet_keys and _is_selected_apart(table, conflicts[0][0], sheet_keys)):
            if not sheet_keys:
                _check_main_table(table, part, conflicts)
            part = _exclude_table(part, _get_own_heading(table, conflicts[0][0]))
        else:
            kept.append((table, part))
        parts.append(part)
    return parts


def _is_other_subject(table: Table, part: Questions, first_table: Table, first_part: Questions) -> bool:
    """Return whether the same contest stands under another heading, as Scotland's polls do.

    Tables with different names are matchups of one race, unless the first has many names, as parties are.
    """
    subjects = find_subject_headings(table.headings)
    if table.label == first_table.label:  # a title in plain text may be a sentence, or a list of the names
        name_words = {word for name in part.names for word in normalize_for_matching(name).split()}
        titles = [
            normalize_for_matching(title).split() for title in subjects if title not in first_table.headings
        ]
        if not any(len(words) <= _MAX_TITLE_WORDS and name_words.isdisjoint(words) for words in titles):
            return False
    elif subjects == find_subject_headings(first_table.headings):
        return False
    if _get_contest_keys(part, first_part).isdisjoint(_get_contest_keys(first_part, part)):
        return False
    first_name_count = sum(answer.is_candidate for answer in first_part.answers.values())
    if _is_page_table(table) and first_name_count >= _MIN_MULTIPARTY_NAME_COUNT:
        return True
    candidates = (name for name, answer in part.answers.items() if answer.is_candidate)
    return sum(bool(find_names(name, first_part.names)) for name in candidates) > 1


def _get_contest_keys(part: Questions, other: Questions) -> set[tuple[object, ...]]:
    """Return the contests in `part`. The office counts only if `other` states one too."""
    has_offices = part.fields["office"].count() and other.fields["office"].count()
    keys = part.fields.select(
        "state",
        "measure",
        pl.col("stage").fill_null("general"),
        pl.col("round").fill_null(1),
        *["office"] * bool(has_offices),
    )
    return set(keys.unique().rows())


def _is_page_table(table: Table) -> bool:
    return "(table " in table.label


def _is_selected_apart(table: Table, first_table: Table, sheet_keys: set[str]) -> bool:
    """Return False if only a page's heading that `first_table` shares selects `table`."""
    matches = [heading for heading in table.headings if normalize_for_matching(heading) in sheet_keys]
    is_shared = bool(matches) and set(matches) <= set(first_table.headings)
    return not (is_shared and _is_page_table(table) and not any(map(str.isdigit, sheet_keys - set(matches))))


def _get_own_heading(table: Table, other_table: Table) -> str:
    """Return the innermost heading of `table` that `other_table` lacks, preferring one about a subject."""
    subjects = find_subject_headings(table.headings)
    own_headings = [
        heading for heading in (*table.headings, *subjects) if heading not in other_table.headings
    ]
    return (own_headings or table.headings or ("",))[-1]


def _may_be_main_table(part: Questions, kept_parts: Sequence[Questions]) -> bool:
    """Return whether `part` has far more questions than `kept_parts`, or only later ones."""
    end_dates = part.fields["end_date"].to_numpy()
    kept_dates = pl.concat(kept.fields["end_date"] for kept in kept_parts).to_numpy()
    is_larger = len(end_dates) > _MAX_QUESTION_COUNT_RATIO * len(kept_dates)
    return len(end_dates) >= _MIN_RIVAL_QUESTION_COUNT and (is_larger or end_dates.min() > kept_dates.max())


def _check_main_table(table: Table, part: Questions, conflicts: Sequence[tuple[Table, Questions]]) -> None:
    """Raise `InputError` unless `table` is a lesser one on a page, where the main table comes first."""
    first_table = conflicts[0][0]
    heading = _get_own_heading(table, first_table)
    if table.label == first_table.label:
        raise InputError(
            f"{table.label} has a second table of the same candidates, under {heading!r}. "
            "If it is about another contest, cut it out; if not, remove that title."
        )
    if not _is_page_table(table):
        raise InputError(
            f"{first_table.label} and {heading!r} both hold polls of the same candidates. Choose with "
            f"{format_argument('sheet', heading)}, once for each sheet that belongs to the contest."
        )
    if _may_be_main_table(part, [kept for _, kept in conflicts]):
        first_heading = _get_own_heading(first_table, table)
        raise InputError(
            f"{table.label}, under {heading!r}, has more or later polls than the tables before it. "
            f"Choose with {format_argument('sheet', first_heading)} or {format_argument('sheet', heading)}, "
            "or give both if they are about one contest."
        )


def _exclude_table(part: Questions, heading: str) -> Questions:
    row_audit = part.row_audit.with_columns(
        question=pl.lit(None, pl.Int64), reason=pl.lit(f"under another heading, {heading!r}"), is_error=False
    )
    return Questions(
        fields=part.fields.clear(),
        shares=pl.DataFrame(),
        row_audit=row_audit,
        columns=part.columns,
        notes=(
            f"Left out the polls under {heading!r}. To read them, give {format_argument('sheet', heading)}.",
        ),
    )
