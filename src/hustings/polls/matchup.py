"""Chooses the names to keep within a contest, and scores how well each question matches them."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.errors import InputError, format_argument, format_parameter
from hustings.formatting import format_list
from hustings.polls.cells.answers import get_name_key, require_one_match
from hustings.polls.cells.contests import PRIMARY_STAGES
from hustings.polls.contests import format_counts
from hustings.polls.parsing.rules import MAX_HANDOVER_DAYS
from hustings.polls.questions import Questions
from hustings.polls.text import clean_text

_MIN_SMALL_FIELD_TOP_TWO = 70  # percent held by the top two, in a head-to-head race with few names
_MIN_ANY_FIELD_TOP_TWO = 80  # the same, however many names are offered
_MAX_SMALL_FIELD_SIZE = 3
_LIST_SEPARATOR = re.compile(r"\s*[,;]\s*|\s+(?:vs?\.?|and)\s+")
_RECENT_DAY_COUNT = 5  # distinct end dates


def split_queries(questions: Questions, queries: Sequence[str]) -> list[str]:
    """Split each query such as 'Lee,Roe' or 'Lee vs Roe' that is no name itself, but lists several."""
    split: list[str] = []
    for query in queries:
        parts = _LIST_SEPARATOR.split(query.strip())
        is_list = len(parts) > 1 and all(
            get_name_key(name) != get_name_key(query) for name in questions.names
        )
        matches = [questions.find_all(part) for part in parts] if is_list else []
        split += (
            parts if is_list and all(matches) and len(set(map(tuple, matches))) == len(parts) else [query]
        )
    return split


def match_names(questions: Questions, queries: Sequence[str], all_questions: Questions) -> dict[str, str]:
    """Return the name that each query means, with the spelling to show for it.

    Of several namesakes, a query means the one who is offered beside another of the names. A name that only
    other contests in `all_questions` offer is allowed, and has no shares.
    """
    parameter = format_parameter("names")
    matches = {query: questions.find_all(query, closest_only=False) for query in queries}
    for query in (query for query, names in matches.items() if not names):
        matches[query] = all_questions.find_all(query)[:1]
        require_one_match(query, matches[query], questions.names, parameter)
    chosen = {}
    for query, names in matches.items():
        if len(names) > 1:
            opponents = [name for other, names in matches.items() if other != query for name in names]
            is_given = ~np.isnan(questions.share_matrix)
            has_opponent = is_given[:, np.isin(questions.names, opponents)].any(axis=1)
            opposed = [name for name in names if is_given[has_opponent, questions.names.index(name)].any()]
            names = questions.select_names(opposed or names).find_all(query)
        name = require_one_match(query, names, questions.names, parameter)
        chosen[name] = name if query.islower() else clean_text(query)
    if len(chosen) < len(queries) or len(set(chosen.values())) < len(queries):
        raise InputError(f"{parameter}: two of {format_list(queries)} are the same. Name each once.")
    return chosen


def find_question_names(questions: Questions, chosen_names: Sequence[str]) -> list[str]:
    """Return all the names that answer the same question as `chosen_names`; by default, the vote intention.

    A table may hold primary votes, two-party preferred figures and approval ratings side by side.
    """
    is_asked = np.any(~np.isnan(questions.share_matrix), axis=0)
    names = [
        name for name, flag in zip(questions.names, is_asked, strict=True) if flag or name in chosen_names
    ]
    measures = {
        name: questions.answers[name].measure for name in names if questions.answers[name].is_candidate
    }
    chosen_measures = {measures[name] for name in chosen_names if name in measures}
    if not chosen_measures:
        has_votes = any(
            measure is None and not questions.answers[name].polarity for name, measure in measures.items()
        )
        chosen_measures = {None} if has_votes else set(measures.values())
    if len(chosen_measures) > 1:
        mixed = [name for name in chosen_names or measures if name in measures]
        first_names = [name for name in mixed if measures[name] == measures[mixed[0]]]
        raise InputError(
            f"{questions.label}: {format_list(mixed)} answer different questions. Choose one question's "
            f"answers, for example with {format_argument('names', first_names)}. If two are the same answer, "
            f"give them one name with {format_argument('label', {'OLD': 'NEW'})}."
        )
    measure = next(iter(chosen_measures), None)
    shares_others = measure is None or None not in measures.values()
    return [
        name
        for name in names
        if name in chosen_names or (measures[name] == measure if name in measures else shares_others)
    ] or list(questions.names)


def is_head_to_head(questions: Questions) -> bool:
    """Return whether two candidates take nearly all the support in a typical question."""
    return _get_median_top_two(questions) >= _MIN_ANY_FIELD_TOP_TWO


def _get_median_top_two(questions: Questions) -> float:
    totals = np.where(questions.is_top_two, questions.share_matrix, 0).sum(axis=1)
    return float(np.median(totals)) if len(totals) else 0.0


def find_matchup_error(questions: Questions) -> InputError | None:
    """Return the error to raise if the questions are of several races or head-to-head matchups.

    They are if two front runners never meet, unless the field is crowded: a race with many candidates is one
    race, however its line-ups and alliances change. So is a primary, unless it has only head-to-head polls.
    """
    is_poll = ~questions.fields["result"].to_numpy() & questions.is_offered.any(axis=1)
    is_front_runner = questions.is_top_two[is_poll].any(axis=0)
    front_runners = [name for name, flag in zip(questions.names, is_front_runner, strict=True) if flag]
    is_offered = questions.is_offered[is_poll][:, is_front_runner]  # (question, front runner)
    are_alternatives = ~_find_co_occurrences(is_offered, is_offered)
    for index, name in enumerate(front_runners):
        if parts := questions.answers[name].parts:  # a joint list is no alternative to its own parts
            is_part = np.isin(front_runners, parts)
            are_alternatives[index, is_part] = are_alternatives[is_part, index] = False
    if not are_alternatives.any():
        return None

    fields = questions.fields.filter(is_poll)
    states = fields["state"]
    state_codes = states.rank("dense").to_numpy()
    max_state_count = max(len(np.unique(state_codes[column])) for column in is_offered.T)
    is_local_office = (fields["office"] != "president").any()
    if states.n_unique() > 1 and (is_local_office or max_state_count <= states.n_unique() / 2):
        return InputError(
            f"{questions.label} holds the polls of several races: {format_counts(states, 40)}. "
            f"Choose one, for example with {format_argument('state', states.mode().sort()[0])}."
        )

    field_sizes = questions.is_offered[is_poll].sum(axis=1)
    if fields["stage"].is_in(list(PRIMARY_STAGES)).fill_null(False).all() and field_sizes.max() > 2:
        return None

    days = fields["end_date"].to_physical().to_numpy()
    first_days = np.array([days[column].min() for column in is_offered.T])
    last_days = np.array([days[column].max() for column in is_offered.T])
    overlaps = np.minimum.outer(last_days, last_days) - np.maximum.outer(first_days, first_days)
    shorter_spans = np.minimum.outer(last_days - first_days, last_days - first_days)
    is_concurrent = (are_alternatives & (overlaps >= np.minimum(shorter_spans / 2, MAX_HANDOVER_DAYS))).any()
    field_size = np.median(field_sizes)
    top_two = _get_median_top_two(questions)
    is_small_field = top_two >= _MIN_SMALL_FIELD_TOP_TWO and field_size <= _MAX_SMALL_FIELD_SIZE
    is_crowded = (
        top_two < _MIN_ANY_FIELD_TOP_TWO and field_size > 2 and _is_connected(questions.is_offered[is_poll])
    )
    return _build_matchup_error(questions) if is_small_field or (is_concurrent and not is_crowded) else None


def _is_connected(is_offered: NDArray[np.bool_]) -> bool:
    """Return whether a chain of shared candidates links every question to every other."""
    is_reached = np.arange(len(is_offered)) == 0
    while True:
        is_linked = is_offered[:, is_offered[is_reached].any(axis=0)].any(axis=1)
        if is_linked.sum() == is_reached.sum():
            return bool(is_linked.all())
        is_reached = is_linked


def _build_matchup_error(questions: Questions) -> InputError:
    """List the matchups. The example is the newest polls' commonest, since older ones may have lapsed."""
    is_old = questions.fields["end_date"].rank("dense", descending=True) > _RECENT_DAY_COUNT
    recent = questions.exclude(pl.select(pl.when(is_old).then(pl.lit("old"))).to_series(), is_requested=True)
    example = max(
        questions.matchups, key=lambda pair: recent.matchups.get(pair, 0), default=questions.names[:2]
    )
    matchups = [f"{first} v {second} ({count:,})" for (first, second), count in questions.matchups.items()]
    may_be_primary = not questions.fields["stage"].count() and questions.is_offered.sum(axis=1).max() > 2
    primary_hint = " If they are line-ups of one primary, add a column 'stage' that says primary."
    return InputError(
        f"{questions.label} holds several matchups: {format_list(matchups, 20)}. "
        f"Choose one, for example with {format_argument('names', list(example))}."
        f"{primary_hint if may_be_primary else ''}"
    )


def _find_co_occurrences(first: NDArray[np.bool_], second: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Return whether each column of `first` and each column of `second` are true in some same row."""
    return first.T.astype(np.float32) @ second.astype(np.float32) > 0


def score_question_match(
    questions: Questions, names: Sequence[str], is_named: bool
) -> tuple[pl.Series, pl.Series]:
    """Return whether each question is about `names`, and its mismatch score (0 is best).

    If the user named them, a question must offer two of the names, and no stand-in for one that it lacks.
    The best match offers the most of them, and then the fewest others.
    """
    is_chosen = np.isin(questions.names, names)
    is_given = ~np.isnan(questions.share_matrix[:, is_chosen])  # (question, chosen name)
    is_about = is_given.sum(axis=1) >= (min(2, len(names)) if is_named else 1)
    is_offered = questions.is_offered
    if is_named and len(names) > 2:
        are_alternatives = ~_find_co_occurrences(is_offered[:, is_chosen], is_offered)
        are_alternatives &= is_offered[:, is_chosen].T.any(axis=1, keepdims=True)
        is_about &= ~((~is_given @ are_alternatives) & questions.is_top_two & ~is_chosen).any(axis=1)
    other_counts = is_offered[:, ~is_chosen].sum(axis=1) if is_named else 0
    missing_counts = len(names) - is_offered[:, is_chosen].sum(axis=1)
    return pl.Series(is_about), pl.Series(missing_counts * len(questions.names) + other_counts)
