"""Reads polls from files, pasted text and frames."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePath
from typing import Unpack

import polars as pl

from hustings.dates import DateLike, parse_date
from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls import limits
from hustings.polls.combining import apply_labels, combine_questions
from hustings.polls.contest_selection import select_contest
from hustings.polls.formats.grid import Table
from hustings.polls.formats.sources import Sheets, Source, get_source_path, read_tables
from hustings.polls.joint_lists import mark_joint_lists
from hustings.polls.options import Choices, ReadOptions, flatten_choices, validate_read_options
from hustings.polls.parsing.errors import NonPercentageTableError, NotPollTableError
from hustings.polls.parsing.extract import extract_questions
from hustings.polls.parsing.timing import check_date_span
from hustings.polls.parsing.year_inference import DateOptions
from hustings.polls.plain_file import is_saved_plain_file
from hustings.polls.pollster_aliases import merge_short_forms
from hustings.polls.questions import Questions
from hustings.polls.schema import COLUMN_AUDIT
from hustings.polls.selection import choose_polls
from hustings.polls.subjects import exclude_other_subjects
from hustings.polls.table import Polls
from hustings.polls.text import normalize_for_matching


def read_polls(
    source: Source,
    *,
    year: int | None = None,
    names: str | Sequence[str] = (),
    state: str | None = None,
    office: str | None = None,
    stage: str | None = None,
    round: int | None = None,
    cycle: int | None = None,
    label: Mapping[str, str] | None = None,
    sheet: Sheets = None,
    columns: Choices | None = None,
    where: Choices | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
    election_day: DateLike | None = None,
) -> Polls:
    """Read the polls of one contest as people have them, with a receipt for every row.

    Args:
        source: A path, `-` for standard input, pasted text, a polars or pandas frame, `Polls`, or a list
            of these.
        year: The newest poll's year, for dates typed without one.
        names: The candidates, in the order to show. By default all, unless there are several matchups.
        state: Keep the polls of this state, district (`PA-7`) or special Senate election (`GA-S`);
            `US` keeps the national ones.
        office: Keep the polls for `president`, `senate`, `house` or `governor`.
        stage: Keep the `general` election (the default), a `primary`, `dem primary` or `rep primary`.
        round: Keep round 1 (the default) or round 2, the run-off.
        cycle: Keep the polls of the election in this year. By default, the next one.
        label: New names for answers: `{"yes": "Approve"}`.
        sheet: The workbook's sheets or the page's tables to read, by name, heading or number.
        columns: The header of each field that the reader does not recognise: `{"end_date": "Closed"}`.
        where: Keep only the rows with these values: `{"subgroup": "Voters"}`.
        day_first: Whether 03/04 is 3 April, for a file that does not show it.
        encoding: The text encoding, in place of the detected one.
        election_day: Polls that end after it are set aside.

    Raises:
        InputError: The input is unreadable or ambiguous, or holds no usable poll of one contest.
    """
    questions = read_questions(
        source,
        election_day=election_day,
        year=year,
        office=office,
        stage=stage,
        round=round,
        cycle=cycle,
        label=label,
        sheet=sheet,
        columns=columns,
        where=where,
        day_first=day_first,
        encoding=encoding,
    )
    return choose_polls(questions, names=names, state=state, election_day=election_day)


def read_questions(
    source: Source,
    *,
    as_of: DateLike | None = None,
    election_day: DateLike | None = None,
    **read_options: Unpack[ReadOptions],
) -> Questions:
    """Return every question in the input, for `choose_polls` to choose from.

    Args:
        as_of: A date without a year is never put after this day, nor after `election_day`.
        **read_options: The keywords of `read_polls`, except `names` and `state`.
    """
    validate_read_options(read_options)
    year = read_options.get("year")
    if year is not None and year not in limits.VALID_YEARS:
        raise InputError(
            f"{format_parameter('year')}: {year} is not between {limits.VALID_YEARS[0]} and "
            f"{limits.VALID_YEARS[-1]}."
        )
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("No polls were given. Name a file.")
    is_standard_input = [isinstance(item, str | PurePath) and str(item) == "-" for item in sources]
    if sum(is_standard_input) > 1:
        raise InputError("Standard input can be read only once. Give - once.")
    date_options = DateOptions(
        year=year,
        day_first=read_options.get("day_first"),
        as_of=None if as_of is None else parse_date(as_of, "as_of"),
        election_day=None if election_day is None else parse_date(election_day, "election_day"),
    )
    parts = []
    headers = []
    saved_flags: list[bool] = []
    for number, item in enumerate(sources, start=1):
        is_polls = isinstance(item, Polls)
        tables = read_tables(
            item.with_results() if is_polls else item,
            read_options.get("sheet"),
            encoding=read_options.get("encoding"),
        )
        path = get_source_path(item)
        if len(sources) > 1 and path is None and not is_standard_input[number - 1]:
            tables = [replace(table, label=f"{table.label} {number}") for table in tables]
        headers += [header for table in tables for header in table.cells.columns]
        saved_flags += map(is_saved_plain_file, tables)
        part = _read_source(tables, read_options, replace(date_options, keep_isolated=is_polls))
        parts.append(replace(part, inputs=item.inputs if is_polls else tuple(filter(None, [path]))))
    questions = combine_questions(parts)
    _check_named_headers(questions, headers, read_options)
    limits.check_limit(questions.row_audit.height, limits.MAX_ROWS, "rows", questions.label)
    limits.check_limit(
        questions.fields["pollster"].n_unique(), limits.MAX_POLLSTERS, "pollsters", questions.label
    )
    check_date_span(questions.fields["end_date"], questions.label)
    questions = mark_joint_lists(questions)
    questions = select_contest(
        questions if saved_flags == [True] else merge_short_forms(questions),
        office=read_options.get("office"),
        stage=read_options.get("stage"),
        round=read_options.get("round"),
        cycle=read_options.get("cycle"),
        is_requested=True,
    )
    labels = read_options.get("label")
    return apply_labels(questions, labels) if labels else questions


def _check_named_headers(questions: Questions, headers: list[str], read_options: ReadOptions) -> None:
    """Raise `InputError` if `columns` or `where` names a column that no table has."""
    named = [("columns", header) for _, header in flatten_choices(read_options.get("columns"))]
    named += [("where", header) for header, _ in flatten_choices(read_options.get("where"))]
    for parameter, header in named:
        allowed = [*headers, *(questions.columns["read_as"] if parameter == "where" else ())]
        if normalize_for_matching(header) not in map(normalize_for_matching, allowed):
            raise InputError(
                f"{format_parameter(parameter)}: there is no column {header!r}. "
                f"There are {format_list(dict.fromkeys(headers), 40)}."
            )


def _read_source(tables: list[Table], read_options: ReadOptions, date_options: DateOptions) -> Questions:
    """Return the questions in one source's tables, less those that hold no polls or another subject's."""
    extracted: list[tuple[Table, Questions]] = []
    skipped: list[tuple[Table, NotPollTableError]] = []
    for table in tables:
        try:
            extracted.append((table, extract_questions(table, read_options, date_options)))
        except NotPollTableError as error:
            skipped.append((table, error))
    if not extracted:
        raise max(skipped, key=lambda item: item[0].cells.height)[1]

    questions = combine_questions(exclude_other_subjects(extracted, read_options.get("sheet")))
    if not skipped:
        return questions
    entries = [(table.label, "(all)", "ignored: not a table of polls") for table, _ in skipped]
    notes = [
        f"Left out a table: {error}" for _, error in skipped if isinstance(error, NonPercentageTableError)
    ]
    columns = pl.concat([questions.columns, pl.DataFrame(entries, schema=COLUMN_AUDIT, orient="row")])
    return replace(questions, columns=columns, notes=(*questions.notes, *notes))
