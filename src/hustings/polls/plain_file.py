"""Builds the plain file: the table from which the reader recovers the same polls under any names."""

from collections.abc import Mapping

import polars as pl

from hustings.polls.cells.answers import Answer, format_answer_header
from hustings.polls.deduplication import merge_versions
from hustings.polls.formats.grid import Table
from hustings.polls.line_ups import PollQuestions
from hustings.polls.schema import FIELDS, RESULT_POLLSTER

_QUESTION_COLUMNS = ("start_date", "published", "sample_size", "population", "moe", "partisan")
"""The fields in which the questions of one poll may differ."""


def is_saved_plain_file(table: Table) -> bool:
    """Return whether `table` is as `Polls.save` writes it: every field in order, and decimals in the shares.

    Its values were inferred when it was written, so they are read as they stand.
    """
    headers = FIELDS.names()[:-1]
    if table.is_in_memory or table.cells.columns[: len(headers)] != headers:
        return False
    last_column = table.get_text_column(table.cells.columns[-1])
    return bool(last_column.str.contains(".", literal=True).all())


def build_poll_table(
    fields: pl.DataFrame, shares: pl.DataFrame, answers: Mapping[str, Answer]
) -> pl.DataFrame:
    """Return one row a poll.

    It has `partisan` and the contest's columns only if some poll needs them, and `poll_id` only if two polls
    could be taken for one.
    """
    is_named_measure = any(answers[name].polarity or answers[name].measure for name in shares.columns)
    # A later `election_day` argument admits polls that the input's own election date would exclude.
    election = pl.when(pl.col("election") >= pl.col("end_date")).then("election")
    optional = fields.select(
        "partisan",
        "office",
        stage=pl.col("stage").replace("general", None),
        round="round",
        cycle=pl.when(pl.col("cycle").ne_missing(election.dt.year()).any()).then("cycle"),
        election_date=election,
        question=pl.when(not is_named_measure).then("measure"),
        politician="subject",
    )
    table = fields.select(FIELDS.names()[:-1]).hstack([column for column in optional if column.count()])
    if _needs_poll_ids(fields, shares, answers):
        table = table.with_columns(poll_id=pl.int_range(1, pl.len() + 1))
    return table.hstack(shares)


def _needs_poll_ids(fields: pl.DataFrame, shares: pl.DataFrame, answers: Mapping[str, Answer]) -> bool:
    if not fields.select("pollster", "state", "end_date").is_duplicated().any():
        return False
    candidates = [column for column in shares if answers[column.name].is_candidate] or shares
    offer_hashes = pl.DataFrame([column.is_null() for column in candidates]).hash_rows()
    no_text = pl.lit(None, pl.String)
    questions = fields.with_columns(
        source=0, poll_id=no_text, sponsor=no_text, mismatch_score=0, offer_hash=offer_hashes
    )
    return merge_versions(questions, shares)[0].height < fields.height


def append_results(table: pl.DataFrame, results: pl.DataFrame) -> pl.DataFrame:
    """Return `table` and then a row for each election result, of the same stage, round and question."""
    results = results.rename({"date": "end_date"}).with_columns(pollster=pl.lit(RESULT_POLLSTER))
    table = pl.concat([table, results], how="diagonal")[table.columns]
    return table.with_columns(
        table[name].forward_fill() for name in ("stage", "round", "question") if name in table
    )


def format_plain_file(table: pl.DataFrame, answers: Mapping[str, Answer]) -> pl.DataFrame:
    """Return `table` with the party or type of each of `answers` in its header."""
    names = list(answers)
    if (table[names].max_horizontal() <= 1).any():  # half a percent must not read back as a half
        table = table.with_columns(table[name].cast(pl.String) + "%" for name in names)
    return table.rename({name: format_answer_header(name, answers[name]) for name in names})


def split_line_ups(table: pl.DataFrame, questions: PollQuestions) -> pl.DataFrame:
    """Replace a poll of `build_poll_table` by its separate questions, if any, which share a `poll_id`."""
    rows = questions.select_separate_rows()
    if rows.is_empty():
        return table
    plain = questions.plain
    field_names = [name for name in table.columns if name not in plain.answers]
    shown_names = [name for name in table.columns if name in plain.answers]
    if rows["partisan"].count() and "partisan" not in table:
        field_names.insert(len(FIELDS) - 1, "partisan")
    if rows["poll"].is_duplicated().any() and "poll_id" not in table:
        field_names.append("poll_id")
    table = table.with_columns(poll_id=pl.int_range(1, pl.len() + 1))
    separate = table.drop(shown_names)[rows["poll"]].with_columns(rows[list(_QUESTION_COLUMNS)])
    separate = separate.hstack(plain.shares[rows["question"]])
    table = pl.concat([table.join(separate, on="poll_id", how="anti"), separate], how="diagonal")
    names = [name for name in plain.names if name in shown_names or table[name].count()]
    return table.sort("poll_id", maintain_order=True)[field_names + names]
