"""Turns one table into questions: parses the fields, validates each row and collects the answers."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.errors import format_argument
from hustings.polls import limits
from hustings.polls.cells.answers import Answer
from hustings.polls.cells.contests import APPROVAL, PRIMARY_STAGES, parse_contest_cell
from hustings.polls.cells.geography import parse_race_code
from hustings.polls.cells.headings import find_heading_contest, find_heading_state, find_heading_year
from hustings.polls.formats.grid import UNNAMED_PREFIX, Table
from hustings.polls.options import ReadOptions
from hustings.polls.parsing import inference, rules
from hustings.polls.parsing.answers import parse_long_answers, parse_wide_answers
from hustings.polls.parsing.columns import find_layout
from hustings.polls.parsing.contests import parse_row_contests
from hustings.polls.parsing.errors import NonPercentageTableError
from hustings.polls.parsing.fields import parse_fields
from hustings.polls.parsing.hidden_contests import check_hidden_contests
from hustings.polls.parsing.layout import Layout
from hustings.polls.parsing.numeric_columns import convert_to_percent, parse_share_columns
from hustings.polls.parsing.reshape import fill_spanned_cells, reshape_table
from hustings.polls.parsing.timing import parse_timing
from hustings.polls.parsing.year_inference import DateOptions
from hustings.polls.plain_file import is_saved_plain_file
from hustings.polls.questions import Questions
from hustings.polls.schema import COLUMN_AUDIT, QUESTION_FIELDS, ROW_AUDIT, get_kept_indices
from hustings.polls.text import get_unique_values, map_unique_values, recode, repeat_value

_ROW_TYPE_REASONS = {
    "average": "an average, not a poll",
    "other result": "another election's result, not a poll",
}
_YEAR_CELL = r"^\s*((?:19|20)\d\d)(?:\.0)?\s*$"


def extract_questions(table: Table, options: ReadOptions, date_options: DateOptions) -> Questions:
    """Return the table's questions, with an audit of every row and column."""
    is_saved = is_saved_plain_file(table)
    date_options = replace(date_options, keep_early_isolated=is_saved)
    table = reshape_table(table)
    layout = find_layout(table, options.get("columns"))
    table = fill_spanned_cells(table, layout)
    shares, has_percent_sign, share_errors = parse_share_columns(table, layout.share_headers)
    if not has_percent_sign.any() and _is_seat_table(table, shares):
        raise NonPercentageTableError(
            f"{table.label} counts seats, not percentages. Give the table of vote shares, or convert them."
        )
    is_note = _find_notes(shares, share_errors)
    titles = _find_title_rows(table, is_note)
    contests = parse_row_contests(table, layout, _fill_contest_titles(titles))
    is_primary = map_unique_values(contests["stage"], PRIMARY_STAGES.__contains__, pl.Boolean).eq_missing(
        True
    )

    allowed_values = rules.find_filtered_headers(table, layout, options.get("where"))
    subject_headers = [header for header in layout.subject_headers if header not in allowed_values]
    filter_reasons = rules.explain_filtered_rows(table, layout, allowed_values)
    row_types = rules.classify_rows(table, layout)
    reasons = pl.select(
        pl.coalesce(
            filter_reasons,
            pl.when(is_note).then(pl.lit("no shares: a note or an event, not a poll")),
            recode(row_types, _ROW_TYPE_REASONS, pl.String),
            rules.explain_subsamples(table, layout, is_primary),
            rules.explain_other_subjects(table, layout, subject_headers, filter_reasons, is_primary),
        )
    ).to_series()

    is_kept = reasons.is_null()
    kept_table = table.filter(is_kept)
    notes = [*table.notes, *layout.notes]
    row_facts = contests.with_columns(
        year_hint=_find_year_hints(table, layout, titles),
        is_result=row_types.eq_missing("result"),
        share_error=share_errors,
        has_percent_sign=has_percent_sign,
        share_hash=shares.hash_rows(),
    )
    if not is_kept.all():
        row_facts = row_facts.filter(is_kept)
        shares = shares.filter(is_kept)
    rows = _parse_rows(kept_table, layout, row_facts, date_options, notes)
    checked_headers = subject_headers + [
        header for header in layout.unknown_headers if not layout.is_long and header not in allowed_values
    ]
    is_poll = rows["validation_error"].is_null() & ~rows["result"]
    notes += rules.check_single_subject(kept_table, layout, checked_headers, rows, is_poll)
    if layout.is_long:
        rows, shares, answers = parse_long_answers(kept_table, layout, rows, shares.to_series())
    else:
        rows, shares, answers = parse_wide_answers(kept_table, rows, shares)
    is_first_row = pl.col("question").is_first_distinct() & pl.col("question").is_not_null()
    fields = rows.with_row_index("row_index").filter(is_first_row)
    if answers:
        shares = convert_to_percent(shares, fields["has_percent_sign"], table.label)
    unread_headers = [header for header in layout.unread_headers if header not in allowed_values]
    check_hidden_contests(kept_table, unread_headers, titles.forward_fill().filter(is_kept), fields, shares)

    outcomes = rows["question", "validation_error"]
    if not is_kept.all():
        outcomes = outcomes.select(pl.all().gather(get_kept_indices(is_kept)))
    row_audit = outcomes.select(
        file=pl.lit(table.label),
        row=table.rows,
        question="question",
        reason=pl.coalesce(reasons, "validation_error"),
        is_error=pl.col("validation_error").is_not_null(),
        is_requested=pl.lit(filter_reasons).is_not_null(),
    )
    if "pollster" not in layout.headers and layout.unknown_headers and is_kept.any():
        hint = format_argument("columns", {"pollster": layout.unknown_headers[0]})
        notes.append(f"{table.label} names no pollsters. If it should, give {hint}.")
    questions = Questions(
        fields=fields[QUESTION_FIELDS.names()],
        shares=shares,
        row_audit=row_audit.cast(ROW_AUDIT),
        columns=_build_column_audit(table, layout, answers),
        answers=answers,
        notes=tuple(notes),
    )
    return _apply_inferences(questions, is_wide=not layout.is_long, keep_zeros=is_saved)


def _parse_rows(
    table: Table, layout: Layout, row_facts: pl.DataFrame, date_options: DateOptions, notes: list[str]
) -> pl.DataFrame:
    """Return `row_facts` with each row's fields and its first `validation_error`."""
    year_hints = row_facts["year_hint"]
    timing = parse_timing(
        table,
        layout.headers,
        date_options,
        year_hints=year_hints.to_numpy(),
        group_headers=tuple(layout.headers[role] for role in ("state", "pollster") if role in layout.headers),
        is_result=row_facts["is_result"],
    )
    notes += timing.notes
    if "date" in layout.headers:
        layout.read_as[layout.headers["date"]] = timing.date_role
    rows = row_facts.hstack(parse_fields(table, layout, row_facts["is_result"], notes))
    rows = rows.hstack(timing.dates.rename({"validation_error": "date_error"}))
    # A Year column that runs ahead of the polls' own dates holds the election's year.
    is_cycle = False
    if "year" in layout.headers:
        years_ahead = (year_hints - rows["end_date"].dt.year()).filter(year_hints > 0).drop_nulls()
        is_cycle = (years_ahead > 0).any() and (years_ahead >= 0).sum() > 0.95 * len(years_ahead)
    if is_cycle:
        layout.read_as[layout.headers["year"]] = "cycle: by its cells"
    is_undated_result = pl.col("result") & pl.col("end_date").is_null()
    return rows.with_columns(
        cycle=pl.coalesce(
            "cycle", year_hints.replace(0, None) if is_cycle else None, pl.col("election").dt.year()
        ).cast(pl.Int32),
        source=pl.lit(0, pl.Int32),
        validation_error=pl.coalesce(
            _explain_misaligned_rows(table),
            pl.when(~is_undated_result).then("date_error"),
            "share_error",
            pl.when(pl.col("state").is_null()).then(
                pl.format(
                    "unknown state '{}'; write a name, a postal code or US", pl.col("state_text").str.head(40)
                )
            ),
            "validation_error",
        ),
    )


def _find_notes(shares: pl.DataFrame, share_errors: pl.Series) -> pl.Series:
    """Return whether each row has an event's text, a year or nothing in the columns of shares."""
    lowest = np.fmin.reduce(shares.to_numpy(), axis=1)
    is_empty = np.isnan(lowest)
    if share_errors.count():  # a mistyped share has no words
        is_empty &= ~share_errors.str.contains(r"'\S*' is not").fill_null(False).to_numpy()
    is_year = (lowest >= limits.VALID_YEARS.start) & (lowest < limits.VALID_YEARS.stop)
    return pl.Series(is_empty | is_year)


def _is_seat_table(table: Table, shares: pl.DataFrame) -> bool:
    """Detect whole numbers under a heading about seats, or for many parties with one total, such as 150."""
    if shares.width < 3 or any((share % 1 > 0).any() for share in shares):
        return False
    totals = shares.sum_horizontal().filter(shares.max_horizontal().is_not_null())
    if re.search(r"(?i)\bseats?\b", "".join(table.headings[-1:])):
        return not totals.is_between(90, 103).all()
    return shares.width > 4 and (totals.filter(totals > 110).unique_counts() > max(1, len(totals) / 2)).any()


def _find_title_rows(table: Table, is_note: pl.Series) -> pl.Series:
    """Return the text of each row that has no shares and only one distinct cell; null for the others."""
    titles = table.get_text_column(None)
    if not is_note.any():
        return titles
    cells = pl.concat_list(pl.all().cast(pl.String)).list.drop_nulls().list.unique()
    texts = table.cells.filter(is_note).select(pl.when(cells.list.len() == 1).then(cells.list.first()))
    return titles.scatter(is_note.arg_true(), texts.to_series())


def _fill_contest_titles(titles: pl.Series) -> pl.Series:
    """Return for each row the last title above it that is only a geography, an office or a round."""

    def is_contest_title(text: str) -> bool:
        label, remainder = parse_contest_cell(text)
        is_event = label.cycle is not None or label.stage is not None  # "Iowa caucuses" marks a day
        names_geography = find_heading_state([text], exact=True) or (
            label.office and parse_race_code(remainder)
        )
        return not is_event and bool(names_geography or (any(label) and not remainder))

    contest_titles = [text for text in get_unique_values(titles) if is_contest_title(text)]
    if not contest_titles:
        return repeat_value(None, len(titles))
    return pl.select(pl.when(titles.is_in(contest_titles)).then(titles).forward_fill()).to_series()


def _find_year_hints(table: Table, layout: Layout, titles: pl.Series) -> pl.Series:
    """Return each row's year, or 0, from a Year column, a title row or a heading."""
    if "year" not in layout.headers and not titles.count():
        return repeat_value(find_heading_year(table.headings), len(titles), pl.Int64)
    years = table.get_text_column(layout.headers.get("year")).str.extract(_YEAR_CELL)
    years = years.fill_null(titles.str.extract(_YEAR_CELL).forward_fill())
    return years.cast(pl.Int64).fill_null(find_heading_year(table.headings))


def _explain_misaligned_rows(table: Table) -> pl.Expr:
    """Detect cells shifted left by an omitted cell, or right by an unquoted comma, as in '1,200'."""
    headers = table.cells.columns
    named_count = 1 + max(
        index for index, header in enumerate(headers) if not header.startswith(UNNAMED_PREFIX)
    )
    overflow = table.get_text_column(headers[named_count] if named_count < len(headers) else None)
    if not overflow.count() and not table.misaligned_rows:
        return pl.lit(None, pl.String)
    return (
        pl.when(overflow.str.contains(r"^[\s\d.,%]*\d[\s%]*$"))
        .then(pl.lit("it has more cells than the header; put quotes round any with a comma"))
        .when(table.rows.is_in(table.misaligned_rows))
        .then(pl.lit("it has fewer cells than the header, and they do not line up; add the empty ones"))
    )


def _build_column_audit(table: Table, layout: Layout, answers: dict[str, Answer]) -> pl.DataFrame:
    read_as = {header: layout.read_as[header] for header in table.cells.columns}
    for header, answer in zip(layout.header_lists["share"], answers.values(), strict=False):
        if not layout.is_long and not answer.is_candidate:
            read_as[header] = f"share: {answer.type}"
    heading_parts = find_heading_contest(table.headings)._asdict()
    heading_parts["state"] = None if "state" in layout.headers else find_heading_state(table.headings)
    if described := [
        f"{name.removeprefix('is_')}: {value}" for name, value in heading_parts.items() if value
    ]:
        read_as["(heading)"] = ", ".join(described)
    if table.encoding:
        read_as["(encoding)"] = table.encoding
    entries = [
        (table.label, header, text)
        for header, text in read_as.items()
        if not (header.startswith(UNNAMED_PREFIX) and text.endswith("empty"))
    ]
    return pl.DataFrame(entries, schema=COLUMN_AUDIT, orient="row")


def _apply_inferences(questions: Questions, is_wide: bool, keep_zeros: bool) -> Questions:
    """Settle from the shares what the labels leave open, and record each decision in the column audit."""
    fields = questions.fields
    shares = questions.shares
    answers = dict(questions.answers)
    if not len(questions):
        return questions
    entries = {}
    for name, answer in inference.resolve_ambiguous_labels(shares, answers, is_wide).items():
        alternative = answers[name].type if answer.is_candidate else "candidate"
        entries[name] = f"share: {answer.type}, by its cells; if not, write it as '{name} ({alternative})'"
        answers[name] = answer
    answers |= inference.find_referendum_answers(answers)
    inference.check_noncandidate_leader(questions.label, shares, answers)
    answers |= inference.find_rating_pairs(answers)
    if fields["subject"].count():  # beside a politician's name, yes and no are approval
        answers |= {
            name: replace(answer, measure=APPROVAL)
            for name, answer in answers.items()
            if answer.polarity and answer.measure is None and "politician" in questions.columns["read_as"]
        }
    for name in () if keep_zeros else inference.find_zero_filled_names(shares):
        shares = shares.with_columns(shares[name].replace(0, None))
        entries[name] = "share: 0 is read as not asked"
    if (rounds := inference.infer_rounds(fields, shares, answers)) is not None:
        fields = fields.with_columns(round=rounds)
        entries["(round)"] = "round: questions that offer two candidates are read as the second round"
    if (fields["stage"] == "primary").any():
        fields = fields.with_columns(stage=inference.infer_primary_parties(fields, shares, answers))
    return replace(questions, fields=fields, shares=shares, answers=answers).annotate_columns(entries)
