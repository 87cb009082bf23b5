"""Turns questions into polls: one contest, one matchup and one question a poll."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.dates import DateLike, parse_date
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import NATION
from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls import limits
from hustings.polls.cells.answers import Answer
from hustings.polls.cells.contests import PRIMARY_STAGES
from hustings.polls.cells.geography import parse_race_code
from hustings.polls.contest_selection import choose_single_contest, select_contest
from hustings.polls.deduplication import average_distinct_rows, merge_versions
from hustings.polls.joint_lists import JointListResolver
from hustings.polls.line_ups import PollQuestions
from hustings.polls.matchup import (
    find_matchup_error,
    find_question_names,
    is_head_to_head,
    match_names,
    score_question_match,
    split_queries,
)
from hustings.polls.pollster_aliases import unify_spellings
from hustings.polls.questions import Questions
from hustings.polls.receipt import build_no_polls_error, build_receipt
from hustings.polls.schema import CONTEST_FIELDS, FIELDS, build_share_frame
from hustings.polls.table import Polls
from hustings.polls.totals import MAX_TOTAL, check_totals, compute_totals, is_overflowing


def choose_polls(
    questions: Questions,
    *,
    names: str | Sequence[str] = (),
    state: str | None = None,
    office: str | None = None,
    stage: str | None = None,
    round: int | None = None,
    cycle: int | None = None,
    election_day: DateLike | None = None,
    as_of: DateLike | None = None,
    allow_empty: bool = False,
    keep_all_answers: bool = False,
    joint_lists_as_of: date | None = None,
) -> Polls:
    """Return one row for each poll of one contest and matchup.

    Of a poll's questions the earliest known is kept; among those known on one day, likely voters come before
    registered voters, voters and adults, and then the question closest to `names`. Ties are averaged.

    Args:
        names, state, office, stage, round, cycle, election_day: As for `read_polls`.
        as_of: Keep what was known by this day, which may be nothing.
        allow_empty: Return no polls, instead of raising, when no row is usable.
        keep_all_answers: Keep the race's other answers too, after `names`.
        joint_lists_as_of: Sum the joint lists that were summed as of this day, instead of `as_of`.
    """
    queries = split_queries(questions, [names] if isinstance(names, str) else names)
    election = None if election_day is None else parse_date(election_day, "election_day")
    last_day = None if as_of is None else parse_date(as_of, "as_of")
    state_code = None if state is None else parse_race_code(state)
    if state is not None and state_code is None:
        raise InputError(
            f"{format_parameter('state')}: {state!r} is not a state. Give a postal code, a district such as "
            "PA-7, a special Senate election such as GA-S, or US."
        )
    if not questions.names or (not len(questions) and not allow_empty):
        raise build_no_polls_error(questions.label, questions.row_audit)
    all_questions = questions
    questions = select_contest(
        questions, office=office, stage=stage, round=round, cycle=cycle, is_requested=True
    )
    questions = choose_single_contest(
        questions, queries, state_code, as_of=last_day, election_day=election, allow_empty=allow_empty
    )
    shown_names = match_names(questions, queries, all_questions)
    questions = _add_absent_names(
        questions, shown_names or all_questions.names[:1] * (not questions.names), all_questions
    )
    unresolved = _select_one_question(questions, list(shown_names))
    resolver = JointListResolver(unresolved, shown_names)
    questions = resolver.resolve_lists(joint_lists_as_of or last_day or election or date.max)

    if not queries and (error := find_matchup_error(questions)):
        raise error
    other_names = [name for name in questions.names if name not in shown_names]
    if queries and keep_all_answers and is_overflowing(compute_totals(questions, questions.names)):
        other_names = [name for name in other_names if not questions.answers[name].is_candidate]
    is_whole_race = not queries or (
        keep_all_answers
        and len(other_names) + len(shown_names) == len(questions.names)
        and not is_head_to_head(questions)
        and find_matchup_error(questions) is None
    )
    # A name that is shown under the spelling of another column, such as a namesake's, displaces that column.
    displaced = {
        name: f"{name} (other)"
        for name in unresolved.names
        if name not in shown_names and name in shown_names.values()
    }
    questions = questions.rename(shown_names | displaced)
    shown = list(shown_names.values())
    others = [displaced.get(name, name) for name in other_names]
    polls = _build_polls(
        questions,
        shown,
        others if is_whole_race or keep_all_answers else [],
        unresolved=unresolved.rename(shown_names | displaced) if is_whole_race else None,
        resolver=resolver,
        election_day=election,
        allow_empty=allow_empty,
    )
    return polls if last_day is None else polls.known_by(last_day)


def _add_absent_names(
    questions: Questions, names: Sequence[str] | Mapping[str, str], all_questions: Questions
) -> Questions:
    """Add an empty column for each of `names` that only other contests offer."""
    absent = {name: all_questions.answers[name] for name in names if name not in questions.answers}
    if not absent:
        return questions
    columns = [pl.repeat(None, len(questions), dtype=pl.Float64, eager=True).alias(name) for name in absent]
    return replace(
        questions, shares=pl.DataFrame([*questions.shares, *columns]), answers={**questions.answers, **absent}
    )


def _select_one_question(questions: Questions, chosen_names: list[str]) -> Questions:
    """Drop the columns that answer another question than `chosen_names`, and record which one is left."""
    names = find_question_names(questions, chosen_names)
    entries = {
        name: f"ignored: another question ({answer.measure}); choose it by name"
        for name, answer in questions.answers.items()
        if answer.measure and name not in names
    }
    selected = questions.select_names(names).annotate_columns(entries)
    if measure := next((answer.measure for answer in selected.answers.values() if answer.measure), None):
        return replace(selected, fields=selected.fields.with_columns(measure=pl.lit(measure)))
    return selected


def _build_polls(
    questions: Questions,
    chosen_names: list[str],
    other_names: list[str],
    *,
    unresolved: Questions | None,
    resolver: JointListResolver,
    election_day: date | None,
    allow_empty: bool,
) -> Polls:
    """Validate the questions and merge each poll's.

    Args:
        unresolved: `questions` before their joint lists were resolved, if the polls are of the whole race.
            If None, `chosen_names` alone select the questions, and `other_names` only add columns.
    """
    is_named = unresolved is None
    names = chosen_names if is_named else chosen_names + other_names
    limits.check_limit(len(names), limits.MAX_CANDIDATES, "candidates", questions.label)
    fields = _fill_contest(questions.fields)
    is_about, mismatch_scores = score_question_match(questions, names, is_named)
    totals = compute_totals(questions, names)
    check_totals(questions, names, totals.filter(is_about))
    exclusions = _find_exclusions(
        questions, names, is_about, totals, is_named=is_named, election_day=election_day
    )

    is_usable = exclusions["exclusion_reason"].is_null()
    usable = fields.with_columns(
        mismatch_score=mismatch_scores,
        offer_hash=questions.hash_line_ups(questions.names),
        line_up_hash=questions.hash_line_ups(names),
        question=pl.int_range(pl.len()),
    ).filter(is_usable)
    extra_shares = None
    if is_named and other_names:
        extra_shares = questions.select_names(other_names).share_matrix[usable["question"].to_numpy()]
        sums_of_squares = pl.Series(np.nansum(extra_shares**2, axis=1).round(6))
        usable = usable.with_columns(tie_breaker=pl.struct(sums_of_squares, "offer_hash").rank("dense"))
    poll_fields, shares, links = merge_versions(
        usable, questions.select_names(names).shares.filter(is_usable)
    )
    receipt = build_receipt(questions.row_audit, exclusions, links)
    if poll_fields.is_empty() and not allow_empty:
        raise build_no_polls_error(questions.label, receipt)
    limits.check_limit(poll_fields.height, limits.MAX_POLLS, "polls", questions.label)
    rows = usable.hstack(links)
    if extra_shares is not None:
        shares = shares.hstack(build_share_frame(other_names, _average_tied_questions(rows, extra_shares)))
    # A name that only a poll's other line-ups offer stays in `line_ups` alone.
    shares = pl.DataFrame(
        [column for column in shares if column.name in chosen_names or column.count() or not len(column)]
    )

    selected = questions.select_names(shares.columns)
    result_rows = _find_result_rows(selected, is_about & (totals <= MAX_TOTAL), election_day)
    errors = receipt.filter("is_error").select("file", "row", "reason").rows()
    return Polls(
        fields=poll_fields.select(*FIELDS, *CONTEST_FIELDS).with_columns(
            pollster=unify_spellings(poll_fields["pollster"])
        ),
        shares=shares,
        receipt=receipt.select("file", "row", "status", "reason"),
        inputs=questions.inputs,
        results=result_rows.drop("question").hstack(selected.shares[result_rows["question"]]),
        columns=questions.columns,
        warnings=(
            *questions.notes,
            *(f"{file}, row {row}, set aside: {reason}." for file, row, reason in errors),
        ),
        answers=questions.answers,
        chosen_names=tuple(chosen_names),
        links=receipt["poll"],
        is_requested=receipt["is_requested"],
        spellings=poll_fields["pollster"],
        pollster_aliases=questions.pollster_aliases,
        questions=PollQuestions(
            race=questions,
            plain=selected if unresolved is None else unresolved,
            rows=rows,
            result_rows=result_rows,
            resolver=resolver,
        ),
    )


def _average_tied_questions(rows: pl.DataFrame, matrix: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return for each poll the mean of `matrix` over its best questions that offer its lead's line-up."""
    is_tied = (pl.col(name) == pl.col(name).gather("lead") for name in ("rank", "offer_hash"))
    tied = rows.with_row_index().filter(is_tied).sort("poll", "position")
    return average_distinct_rows(tied["poll"].to_numpy(), matrix[tied["index"].to_numpy()])[1]


def _find_result_rows(questions: Questions, is_valid: pl.Series, election_day: date | None) -> pl.DataFrame:
    """Return the `date`, `state` and `question` of one result for each election."""
    indices = (questions.fields["result"] & is_valid).arg_true()
    rows = questions.fields[indices].select(
        date=pl.coalesce("end_date", pl.lit(election_day, pl.Date)), state="state", question=indices
    )
    if rows.is_empty():
        return rows
    rows = rows.sort("date", "state", *questions.shares[indices], nulls_last=True).drop_nulls("date")
    return rows.unique(["date", "state"], keep="first", maintain_order=True)


def _fill_contest(fields: pl.DataFrame) -> pl.DataFrame:
    """Give the rows that do not state their contest that of the others, so that their duplicates merge."""
    partial = [name for name in ("office", "stage", "round") if 0 < fields[name].null_count() < fields.height]
    return fields.with_columns(pl.col(name).fill_null(pl.col(name).drop_nulls().min()) for name in partial)


def _find_exclusions(
    questions: Questions,
    names: list[str],
    is_about: pl.Series,
    totals: pl.Series,
    *,
    is_named: bool,
    election_day: date | None,
) -> pl.DataFrame:
    """Return for each question any `exclusion_reason`, `is_invalid` and `is_excluded_by_names`."""
    fields = questions.fields
    if election_day:
        last_day = pl.lit(election_day)
    else:
        answers = [questions.answers[name] for name in names]
        last_day = pl.coalesce(
            "election", pl.lit(_infer_presidential_election(fields.filter(is_about), answers), pl.Date)
        )
    error = (
        pl.when(pl.col("end_date") > last_day)
        .then(pl.format("it ends on {}, after the election of {}", "end_date", last_day))
        .when(totals > MAX_TOTAL)
        .then(pl.format("its shares add up to {}, far over 100", totals.round(1)))
    )
    exclusion = (
        pl.when("result")
        .then(pl.lit("an election result, not a poll"))
        .when(~is_about)
        .then(pl.lit(f"not a question about {format_list(names, 4)}"))
    )
    return fields.select(
        exclusion_reason=pl.coalesce(exclusion, error),
        is_invalid=exclusion.is_null() & error.is_not_null(),
        is_excluded_by_names=~pl.col("result") & ~is_about & is_named,
    )


def _infer_presidential_election(fields: pl.DataFrame, answers: list[Answer]) -> date | None:
    """Return election day, if the names are polled in several states and the polls stop in such a year."""
    end_dates = fields["end_date"].drop_nulls()
    newest = end_dates.max()
    if not isinstance(newest, date) or newest.year % 4 or any(answer.polarity for answer in answers):
        return None
    if (fields["office"] != "president").any() or fields["stage"].is_in(PRIMARY_STAGES).any():
        return None
    day = get_election_day(newest.year)
    state_count = fields["state"].filter(fields["state"] != NATION).n_unique()
    return day if state_count >= 3 and (end_dates <= day).sum() > len(end_dates) / 2 else None
