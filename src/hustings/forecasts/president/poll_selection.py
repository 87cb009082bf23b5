"""Choosing the polls of one presidential matchup from the questions that were read."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.elections.calendar import get_election_day
from hustings.errors import InputError, format_argument, format_parameter
from hustings.forecasts.president.trained import Matchup
from hustings.formatting import format_list
from hustings.polls import FIELDS, Polls, Questions, choose_polls, get_pollster_key, validate_vote_intention

_PARTY_LABELS = {"dem": "Democrat", "rep": "Republican"}
_RECEIPT_SCHEMA = {"file": pl.String, "row": pl.Int64, "status": pl.String, "reason": pl.String}


def build_empty_polls(matchup: Matchup) -> Polls:
    names = [getattr(matchup, party) or label for party, label in _PARTY_LABELS.items()]
    shares = pl.DataFrame(schema=dict.fromkeys(names, pl.Float64))
    return Polls(FIELDS.to_frame(), shares, pl.DataFrame(schema=_RECEIPT_SCHEMA))


def resolve_candidates(
    questions: Questions, matchup: Matchup, requested: Matchup, nominees: Sequence[Matchup]
) -> tuple[str, str]:
    """Return the Democrat's and the Republican's names in `questions`.

    Args:
        matchup: The candidates to look for.
        requested: Those of them that the user named.
        nominees: Every matchup of the cycle.
    """
    validate_vote_intention(questions.answers, questions.label)
    names = {
        party: _find_candidate(questions, party, matchup, requested, nominees) for party in _PARTY_LABELS
    }
    dem, rep = names.values()
    if not dem or not rep:
        unresolved = [party for party, name in names.items() if not name]
        raise InputError(_describe_ambiguity(questions, matchup, unresolved))
    for party, name in names.items():
        if name not in questions.names:
            raise InputError(
                f"{format_parameter(party)}: {questions.label} has no one {name!r}. "
                f"It has {format_list(questions.names)}."
            )
    if dem == rep:
        raise InputError(
            f"{format_parameter('dem')} and {format_parameter('rep')} both name {dem}. Choose two candidates."
        )
    return dem, rep


def select_matchup_polls(
    questions: Questions, *, dem: str, rep: str, year: int, excluded_pollsters: Sequence[str]
) -> Polls:
    """Return the cycle's polls of `dem` against `rep`, less those of `excluded_pollsters`."""
    previous_year = year - 4
    polls = choose_polls(questions, names=[dem, rep], election_day=get_election_day(year))
    # The forecast chose the matchup and the election, so the summary explains the rows that they exclude.
    polls = replace(polls, is_requested=questions.row_audit["is_requested"])
    is_in_cycle = polls.fields["end_date"] > get_election_day(previous_year)
    polls = polls.keep(is_in_cycle, f"taken before the {previous_year} election")
    if not len(polls):
        raise InputError(
            f"{questions.label}: every poll is from before the {previous_year} election. Check the year."
        )
    polls = polls.keep(polls.shares.sum_horizontal() > 0, "neither candidate has a share")
    if not len(polls):
        raise InputError(f"{questions.label}: every poll gives both {dem} and {rep} 0. Check the shares.")
    if not excluded_pollsters:
        return polls
    # It is no error to exclude a pollster that asked only about other matchups.
    other_matchup_keys = _get_pollster_keys(questions.fields) - _get_pollster_keys(polls.fields)
    return polls.without(
        name for name in excluded_pollsters if get_pollster_key(name) not in other_matchup_keys
    )


def _find_candidate(
    questions: Questions, party: str, matchup: Matchup, requested: Matchup, nominees: Sequence[Matchup]
) -> str | None:
    """Return the file's name for a party's candidate: the one looked for, or else the party's only one."""
    name = getattr(matchup, party)
    if name and (getattr(requested, party) or questions.find(name)):
        return questions.find(name) or str(name)
    marked_names = [marked for marked, marked_party in questions.parties.items() if marked_party == party]
    party_nominees = filter(None, (getattr(other, party) for other in nominees))
    has_other_nominee = any(map(questions.find, party_nominees))
    return marked_names[0] if len(marked_names) == 1 and not has_other_nominee else None


def _get_pollster_keys(fields: pl.DataFrame) -> set[str]:
    return set(map(get_pollster_key, fields["pollster"].drop_nulls().unique()))


def _describe_ambiguity(questions: Questions, matchup: Matchup, parties: Sequence[str]) -> str:
    candidates = [getattr(matchup, party) or f"the {_PARTY_LABELS[party]}" for party in parties]
    matchups = format_list(f"{' v '.join(pair)} ({count})" for pair, count in questions.matchups.items())
    return (
        f"{questions.label}: cannot tell which column is {' and which is '.join(candidates)}. "
        f"Its matchups are {matchups or format_list(questions.names)}. "
        f"Choose with {' and '.join(format_argument(party, 'NAME') for party in parties)}."
    )
