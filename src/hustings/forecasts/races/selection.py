"""Each race's matchup and polls as of a date, with every earlier date's and a receipt."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import polars as pl

from hustings.archive import RACE_SCHEMA, get_races_as_of
from hustings.dates import DateLike, parse_date
from hustings.elections.geography import NATION
from hustings.errors import InputError
from hustings.forecasts.races.matching import match_questions, merge_questions
from hustings.forecasts.races.matchups import MATCHUP_COLUMNS, follow_matchups
from hustings.forecasts.races.questions import (
    RACE_COLUMNS,
    RaceQuestions,
    prepare_candidates,
    resolve_races,
    screen_questions,
)
from hustings.forecasts.races.third_candidates import find_third_candidates
from hustings.formatting import format_count, format_list
from hustings.polls import AVAILABLE_DATE, FIELDS, summarize_receipt, unify_spellings
from hustings.polls.receipt import build_no_polls_error

POLL_COLUMNS = (*RACE_COLUMNS, *FIELDS, "known", "dem", "rep")


@dataclass(frozen=True, eq=False, repr=False)
class RacePolls:
    """The races and their polls up to `as_of`.

    Attributes:
        race_history: `RACE_SCHEMA`, with a row for each state of a race, which holds from its `known`.
        poll_history: `POLL_COLUMNS`, `valid_from` and `valid_until`: a row is in use from the first date to
            the day before the second, which is null if it is in use on `as_of`. Its matchup has been
            followed from `since`.
        row_audit: For each input row, `file`, `row`, `status`, `reason` and `fault`.
        third_candidates: The result of `find_third_candidates` on `as_of`.
        notes: What the reader found to check in a user's files.
        inputs: The user's files.
    """

    as_of: date
    race_history: pl.DataFrame
    poll_history: pl.DataFrame
    row_audit: pl.DataFrame
    third_candidates: pl.DataFrame
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()

    @cached_property
    def races(self) -> pl.DataFrame:
        return self.get_races(self.as_of)

    @cached_property
    def polls(self) -> pl.DataFrame:
        return self.get_polls(self.as_of)

    @property
    def receipt(self) -> pl.DataFrame:
        """For each input row: `file`, `row`, `status` (used, merged or dropped) and `reason`."""
        return self.row_audit.drop("fault")

    @property
    def warnings(self) -> tuple[str, ...]:
        """The notes, and the rows that were set aside as impossible or unreadable."""
        message = pl.format("{}, row {}, set aside: {}.", "file", "row", "reason")
        return (*self.notes, *self.row_audit.filter("fault").select(message).to_series())

    def get_races(self, day: date) -> pl.DataFrame:
        """Return one row a race, as known on `day`."""
        return get_races_as_of(self.race_history, day)

    def get_polls(self, day: date, matchups_as_of: date | None = None) -> pl.DataFrame:
        """Return the polls known by `day`, in order of `known`, of the matchups on `matchups_as_of`."""
        matchup_day = matchups_as_of or day
        is_followed = (pl.col("since") <= matchup_day) & (pl.col("valid_until") > matchup_day).fill_null(True)
        return self.poll_history.filter(pl.col("valid_from") <= day, is_followed).select(POLL_COLUMNS)

    def validate_rows(self) -> None:
        """Raise `InputError` if no poll is usable because most input rows have errors."""
        errors = self.row_audit.rename({"fault": "is_error"}).filter("is_error")
        if self.poll_history.is_empty() and errors.height > self.row_audit.height / 2:
            label = format_list(errors["file"].unique(maintain_order=True), 3, None)
            raise build_no_polls_error(label, errors)

    def summary(self) -> str:
        """Return the receipt in one line."""
        return summarize_receipt(self.polls.height, self.receipt)

    def __repr__(self) -> str:
        return (
            f"<RacePolls of {format_count(self.races.height, 'race')} as of {self.as_of}. {self.summary()}>"
        )


def select_race_polls(
    answers: pl.DataFrame | RaceQuestions,
    races: pl.DataFrame,
    *,
    as_of: DateLike,
    without: str | Iterable[str] = (),
) -> RacePolls:
    """Choose each race's matchup and one question from each of its polls, using nothing known after `as_of`.

    Args:
        answers: The result of `archive.load_race_questions` or of `read_race_questions`.
        races: One year's dated rows in `RACE_SCHEMA`. Their polls and the generic ballot's are kept.
        without: Pollsters to leave out, each named by any of its aliases.

    Raises:
        InputError: `races` is not of one year, or a name in `without` has no poll.
    """
    day = parse_date(as_of, "as_of")
    if (year_count := races["year"].n_unique()) != 1:
        raise InputError(f"races must hold the races of exactly one year; got {year_count} years.")
    source = answers if isinstance(answers, RaceQuestions) else RaceQuestions(answers)
    is_first = pl.col("known") == pl.col("known").min().over(RACE_COLUMNS)
    races = races.select(RACE_SCHEMA.names()).filter(is_first | (pl.col("known") <= day))
    # A race's first row holds on every earlier date too.
    races = races.with_columns(known=pl.when(is_first).then(date.min).otherwise("known"))

    resolved = resolve_races(source.answers, races)
    candidates = prepare_candidates(resolved, races)
    questions = screen_questions(resolved, candidates, races, day, without)
    usable = questions.filter(pl.col("reason").is_null())

    race_history = follow_matchups(races, usable, candidates)
    spans = _find_matchup_spans(race_history)
    matched = match_questions(spans.unique("matchup"), usable, candidates)
    polls, links = merge_questions(matched)
    current = spans.filter(pl.col("valid_until").is_null())
    return RacePolls(
        as_of=day,
        race_history=race_history.select(RACE_SCHEMA.names()),
        poll_history=_build_poll_history(polls, spans),
        row_audit=_build_row_audit(resolved, _explain_questions(questions, current, links)),
        third_candidates=find_third_candidates(current, matched, candidates),
        notes=source.notes,
        inputs=source.inputs,
    )


def _find_matchup_spans(race_history: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each run of dates on which a race, or the generic ballot, has one `matchup`."""
    generic_ballot = pl.DataFrame(
        {
            "office": "house",
            "race": NATION,
            "state": NATION,
            "known": date.min,
            "dem_party": "dem",
            "rep_party": "rep",
        }
    )
    key = pl.concat_str(pl.col(*RACE_COLUMNS, *MATCHUP_COLUMNS).fill_null(""), separator="|")
    return (
        pl.concat([race_history, generic_ballot], how="diagonal")
        .with_columns(matchup=key)
        .filter(pl.col("matchup").rle_id().is_first_distinct())
        .select(
            *("matchup", *RACE_COLUMNS, "state", "dem", "rep", *MATCHUP_COLUMNS),
            since="known",
            valid_until=pl.col("known").shift(-1).over(RACE_COLUMNS),
        )
    )


def _build_poll_history(polls: pl.DataFrame, spans: pl.DataFrame) -> pl.DataFrame:
    return (
        polls.drop("state")
        .with_columns(known=AVAILABLE_DATE, pollster=unify_spellings(polls["pollster"]))
        .join(
            spans.select("matchup", *RACE_COLUMNS, "state", "since", "valid_until"),
            on="matchup",
            maintain_order="left_right",
        )
        .select(
            *POLL_COLUMNS, "since", valid_from=pl.max_horizontal("known", "since"), valid_until="valid_until"
        )
        .filter((pl.col("valid_from") < pl.col("valid_until")).fill_null(True))
    )


def _explain_questions(questions: pl.DataFrame, current: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Return each `question`'s `status`, `reason` and `fault` under the `current` matchups."""
    matchup_reason = (
        pl.when(pl.col("dem_party").is_null() | pl.col("rep_party").is_null())
        .then(pl.lit("only one side has a candidate in this race"))
        .otherwise(
            pl.format(
                "not a question about {} and {}",
                pl.col("dem").fill_null("a Democrat"),
                pl.col("rep").fill_null("a Republican"),
            )
        )
    )
    other_file = pl.when(pl.col("lead_file") != pl.col("file")).then(pl.format(" of {}", "lead_file"))
    merge_reason = pl.format("the same poll as row {}{}: {}", "lead_row", other_file.fill_null(""), "how")
    is_dropped = pl.col("lead_row").is_null()
    return (
        questions.select("question", "file", "reason", "fault", *RACE_COLUMNS)
        .join(
            current.select(*RACE_COLUMNS, "matchup", matchup_reason=matchup_reason),
            on=RACE_COLUMNS,
            how="left",
        )
        .join(links, on=["matchup", "question"], how="left")
        .select(
            "question",
            "fault",
            status=pl.when(is_dropped)
            .then(pl.lit("dropped"))
            .when(pl.col("how").is_null())
            .then(pl.lit("used"))
            .otherwise(pl.lit("merged")),
            reason=pl.coalesce(
                "reason", pl.when(is_dropped).then("matchup_reason"), merge_reason, pl.lit("")
            ),
        )
    )


def _build_row_audit(answers: pl.DataFrame, question_audit: pl.DataFrame) -> pl.DataFrame:
    return (
        answers.select("file", "row", "question", row_reason="reason", row_fault="fault")
        .unique(["file", "row"], keep="first", maintain_order=True)
        .join(question_audit, on="question", how="left", maintain_order="left")
        .select(
            "file",
            "row",
            pl.col("status").fill_null("dropped"),
            pl.coalesce("reason", "row_reason"),
            pl.coalesce("fault", "row_fault"),
        )
    )
