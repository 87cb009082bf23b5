"""Narrows questions to one contest: by the caller's arguments, and then by defaults."""

from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from hustings.elections.geography import NATION
from hustings.errors import InputError, format_argument, format_parameter
from hustings.polls.cells.answers import get_surname
from hustings.polls.cells.contests import PRIMARY_STAGES
from hustings.polls.cells.geography import SINGLE_DISTRICT_STATES, SPECIAL_SUFFIX
from hustings.polls.contests import ContestFilter, format_counts, get_election_date
from hustings.polls.parsing.rules import has_concurrent_values
from hustings.polls.questions import Questions
from hustings.polls.schema import AVAILABLE_DATE, CONTEST_FIELDS, find_varying_columns
from hustings.polls.text import map_unique_values


class _ContestPart(NamedTuple):
    """How to choose among the values of one column of `CONTEST_FIELDS`."""

    column: str
    default: str | int | None
    """What a null counts as. None keeps the row whatever is chosen."""
    preferred: tuple[str | int, ...]
    """The values that are chosen without an argument, in order."""
    reason: str
    """Why a row is excluded: `{{}}` is its own value and `{chosen}` the chosen one."""


_OFFICE = _ContestPart("office", None, ("president",), "a poll for {{}}, not for {chosen}")
_MEASURE = _ContestPart("measure", "vote intention", ("vote intention",), "another question: {{}}")
_ROUND = _ContestPart("round", 1, (1, 2), "a poll of round {{}}, not of round {chosen}")
_STAGE = _ContestPart(
    "stage", "general", ("general", "jungle primary", "recall"), "a poll of another stage: {{}}"
)


def select_contest(
    questions: Questions,
    *,
    office: str | None = None,
    stage: str | None = None,
    round: int | None = None,
    cycle: int | None = None,
    is_requested: bool = False,
) -> Questions:
    """Return the questions of this office, stage, round and election year, and those that do not say.

    Args:
        is_requested: Whether the user chose the contest. If not, the receipt's summary names the exclusions.

    Raises:
        InputError: Every question is of another contest. The message says what they are of.
    """
    contest = ContestFilter.parse(office=office, stage=stage, round_number=round, cycle=cycle)
    if not len(questions) or contest == ContestFilter():
        return questions
    fields = questions.fields
    if contest.round == 2 and not fields["round"].count():  # an unlabelled run-off offers two candidates
        fields = fields.with_columns(
            round=pl.Series(1 + (questions.is_offered.sum(axis=1) == 2), dtype=pl.Int8)
        )
    reasons = contest.explain_mismatches(fields)
    is_poll = ~fields["result"]
    if is_poll.any() and not reasons.filter(is_poll).has_nulls():
        raise contest.build_mismatch_error(fields.filter(is_poll), questions.label)
    return questions.exclude(reasons, is_requested=is_requested)


class _Selection:
    """The questions that are still selected, and why each of the others is not."""

    def __init__(self, questions: Questions, is_relevant: pl.Series) -> None:
        self.label = questions.label
        self.fields = questions.fields.with_columns(
            reason=pl.lit(None, pl.String), is_requested=False, is_relevant=is_relevant
        )
        self.relevant = self.fields

    def exclude(self, condition: pl.Expr, reason: pl.Expr, is_requested: bool = False) -> None:
        is_new = condition.fill_null(False) & pl.col("reason").is_null()
        self.fields = self.fields.with_columns(
            reason=pl.when(is_new).then(reason).otherwise("reason"),
            is_requested=pl.when(is_new)
            .then(is_requested | ~pl.col("is_relevant"))
            .otherwise("is_requested"),
        )
        self.update_relevant()

    def update_relevant(self) -> None:
        """Defaults follow the polls of the chosen names, if any are left."""
        polls = self.fields.filter(pl.col("reason").is_null() & ~pl.col("result"))
        self.relevant = polls.filter("is_relevant") if polls["is_relevant"].any() else polls

    def varies(self, column: str) -> bool:
        return self.relevant.height > 0 and self.fields[column].n_unique() > 1

    def get_values(self, column: str, default: str | int | None = None) -> list[Any]:
        values = self.relevant[column].unique().to_list()
        return sorted({default if value is None else value for value in values} - {None}, key=str)

    def choose(self, part: _ContestPart) -> None:
        """Keep the only value of `part`, or else the first preferred one; raise `InputError` without one."""
        if not self.varies(part.column) or not (values := self.get_values(part.column, part.default)):
            return
        choices = [value for value in part.preferred if value in values][:1] or values
        if len(choices) > 1:
            raise self._build_choice_error(part.column)
        column = pl.coalesce(part.column, pl.lit(part.default))
        self.exclude(column != choices[0], pl.format(part.reason.format(chosen=choices[0]), column))

    def _build_choice_error(self, column: str) -> InputError:
        values = self.relevant[column].drop_nulls()
        if column == "measure":
            return InputError(
                f"{self.label} holds the answers to several questions: {format_counts(values)}. Choose one "
                f"question's answers with {format_parameter('names')}, or its rows with "
                f"{format_parameter('where')}."
            )
        example = values.filter(values != "primary").mode().sort()[0]  # 'primary' would keep every primary
        return InputError(
            f"{self.label} holds the polls of several {column}s: {format_counts(values)}. "
            f"Choose one, for example with {format_argument(column, example)}."
        )


def choose_single_contest(
    questions: Questions,
    names: Sequence[str],
    state: str | None,
    *,
    as_of: date | None,
    election_day: date | None,
    allow_empty: bool,
) -> Questions:
    """Return the questions of one contest: the one that `names` and `state` imply, or else the default.

    Without `state`, the questions may be of several geographies.
    """
    if not len(questions) or not (state or find_varying_columns(questions.fields, CONTEST_FIELDS)):
        return questions
    selection = _Selection(questions, _find_questions_about(questions, names))
    selection.update_relevant()
    if state:
        _exclude_other_states(selection, state, allow_empty)
    selection.choose(_OFFICE)
    selection.choose(_MEASURE)
    reference_day = election_day or as_of or selection.relevant.select(AVAILABLE_DATE.max()).item()
    is_series = _is_continuous_series(selection.relevant)
    if not is_series:
        _choose_cycle(selection, reference_day, state)
        if election_day and (selection.relevant["election"] == election_day).any():
            selection.exclude(pl.col("election") != election_day, _describe_election(), is_requested=True)
    if state:
        _choose_geography(selection, state, has_names=bool(names), allow_empty=allow_empty)
    # A primary's first round must not displace a general election that has only run-off polls.
    if selection.varies("stage") and not set(selection.get_values("stage", "general")) <= set(PRIMARY_STAGES):
        selection.exclude(pl.col("stage").is_in(PRIMARY_STAGES), pl.format(_STAGE.reason.format(), "stage"))
    selection.choose(_ROUND)
    # `primary` is an all-party primary if most polls are of it, and otherwise a party's that is unidentified.
    is_open_primary = (selection.relevant["stage"] == "primary").sum() > selection.relevant.height / 2
    selection.choose(_STAGE._replace(preferred=(*_STAGE.preferred, "primary")) if is_open_primary else _STAGE)
    if not is_series:
        _choose_election_date(selection, reference_day)
    _check_single_subject(selection)
    return questions.exclude(selection.fields["reason"], selection.fields["is_requested"])


def _find_questions_about(questions: Questions, names: Sequence[str]) -> pl.Series:
    """Return whether each question offers two of `names`, under any spelling that they could mean."""
    match_counts = np.zeros(len(questions), dtype=int)
    for name in names:
        indices = [questions.names.index(match) for match in questions.find_all(name, closest_only=False)]
        match_counts += ~np.isnan(questions.share_matrix[:, indices]).all(axis=1)
    return pl.Series(match_counts >= min(2, len(names)))


def _describe_election() -> pl.Expr:
    return pl.format("a poll of the election of {}", "election")


def _exclude_other_states(selection: _Selection, state: str, allow_empty: bool) -> None:
    """Keep `state`, its districts and its special election, for `_choose_geography` to decide among."""
    states = selection.relevant["state"]
    is_at_large = state[:2] in SINGLE_DISTRICT_STATES and state.endswith("-1")
    prefix = state[:2] if is_at_large else state
    is_inside = (pl.col("state") == prefix) | pl.col("state").str.starts_with(f"{prefix}-")
    selection.exclude(~is_inside, pl.format(f"a poll of {{}}, not of {state}", "state"), is_requested=True)
    if len(states) and selection.relevant.is_empty() and not allow_empty:
        nearest = states.filter(states.str.starts_with(state[:2]))
        raise _build_state_error(selection.label, nearest if len(nearest) else states, state)


def _build_state_error(label: str, states: pl.Series, state: str) -> InputError:
    return InputError(
        f"{label}: the polls are of {format_counts(states)}, not of {state}. "
        f"Choose one, for example with {format_argument('state', states.mode().sort()[0])}."
    )


def _choose_geography(selection: _Selection, state: str, has_names: bool, allow_empty: bool) -> None:
    states = selection.get_values("state")
    chosen = state
    if states and state not in states:
        only = str(states[0])
        is_whole_state = only.endswith(SPECIAL_SUFFIX) or only[:2] in SINGLE_DISTRICT_STATES
        is_named_race = has_names and selection.get_values("office") == ["house"]
        if len(states) == 1 and (is_whole_state or is_named_race):
            chosen = only
        elif not allow_empty:
            raise _build_state_error(selection.label, selection.relevant["state"], f"{state} as a whole")
    reason = pl.format(f"a poll of {{}}, not of {chosen}", "state")
    selection.exclude(pl.col("state") != chosen, reason, is_requested=True)


def _is_continuous_series(fields: pl.DataFrame) -> bool:
    """Return whether these are national polls for no office in particular, one election after another."""
    if fields["office"].count() or (fields["state"] != NATION).any():
        return False
    elections = fields.with_columns(election=get_election_date()).drop_nulls("election")
    return elections.is_empty() or not has_concurrent_values(elections, "election")


def _choose_cycle(selection: _Selection, reference_day: date | None, state: str | None) -> None:
    """Keep the next election on or after `reference_day`, or else the last."""
    if not selection.varies("cycle"):
        return
    fields = selection.relevant.drop_nulls("cycle").with_columns(election=get_election_date())
    for condition in (
        pl.col("state").is_in([state, f"{state}{SPECIAL_SUFFIX}"]),
        reference_day >= AVAILABLE_DATE,
    ):
        narrowed = fields.filter(condition)
        fields = narrowed if narrowed.height else fields
    if fields.height:
        cycle = fields.filter(pl.col("election") == _get_next_election(reference_day))["cycle"][0]
        selection.exclude(
            pl.col("cycle") != cycle, pl.format(f"a poll of the {{}} election, not of {cycle}", "cycle")
        )


def _get_next_election(reference_day: date | None) -> pl.Expr:
    election = pl.col("election")
    return pl.coalesce(election.filter(election >= reference_day).min(), election.max())


def _choose_election_date(selection: _Selection, reference_day: date | None) -> None:
    """Keep each geography's next election, where a year has two, such as a special and a regular one."""
    if not selection.varies("election"):
        return
    chosen = (
        selection.relevant.drop_nulls("election").group_by("state").agg(_get_next_election(reference_day))
    )
    if chosen.height:
        election = pl.col("state").replace_strict(chosen["state"], chosen["election"], default=None)
        selection.exclude(pl.col("election") != election, _describe_election())


def _check_single_subject(selection: _Selection) -> None:
    """Raise `InputError` if different tables hold the approval of different people at one time."""
    if not selection.varies("subject"):
        return
    fields = selection.relevant.drop_nulls("subject")
    fields = fields.with_columns(surname=map_unique_values(fields["subject"], get_surname))
    if fields["source"].n_unique() > 1 and has_concurrent_values(fields, "surname"):
        raise InputError(
            f"{selection.label}: the polls are about {format_counts(fields['subject'])} at one time. "
            "Read one person's files, or give "
            f"{format_argument('where', {'politician': fields['subject'].mode().sort()[0]})}."
        )
