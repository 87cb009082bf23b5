"""Refuses polls that a model must not be given: of another contest, party or number of candidates."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from hustings.elections.geography import NATION
from hustings.errors import InputError, format_argument, format_parameter
from hustings.formatting import format_list
from hustings.polls.cells.answers import Answer, find_names, get_surname
from hustings.polls.cells.contests import APPROVAL
from hustings.polls.contests import ContestFilter
from hustings.polls.table import Polls
from hustings.polls.text import normalize_for_matching
from hustings.polls.totals import MAX_TOTAL

MIN_NOTED_SHARE = 10
"""The share, in percent, from which a third candidate is named in a note."""

_RECENT_DAYS = 30
_MIN_RECENT_POLL_COUNT = 5
_MIN_OFFERED_FRACTION = 1 / 3  # of recent polls; a name in fewer is hypothetical, or runs in a few states
_FILE_NAME_PATTERNS = {  # a bare 'house' is ambiguous: White House, in-house, house effects
    "president": r"\b(pres|potus)",
    "senate": r"\bsenate",
    "governor": r"\b(governor|gubernatorial)",
    "house": r"\b(generic (congressional )?ballot|us house)|^house polls",
}
_PARTY_NAMES = {"dem": "a Democrat", "rep": "a Republican", "ind": "an independent"}


def validate_contest(
    polls: Polls,
    *,
    office: str,
    cycle: int | None = None,
    dem: str | None = None,
    rep: str | None = None,
    subjects: Sequence[str] | None = None,
) -> tuple[str, ...]:
    """Check that `polls` suit a two-party model of this general election, and return notes for its outputs.

    Args:
        polls: The polls known by the as-of date.
        dem: The Democrat's name in `polls`; `rep` is the Republican's.
        subjects: For approval polls, the people whom they may be about.

    Raises:
        InputError: The polls are of another contest or person, `dem` or `rep` is marked as of another party,
            or a third candidate is first or second in the recent polls.
    """
    label = format_list(polls.inputs, 3, None) or "the polls"
    if subjects is not None:
        _validate_subject(polls, office, subjects, label)
        return ()
    contest = ContestFilter(office=office, stage="general", cycle=cycle)
    if (reasons := contest.explain_mismatches(polls.fields)).count():
        raise contest.build_mismatch_error(polls.fields.filter(reasons.is_not_null()), label)
    _validate_file_names(polls, office, label)
    if dem is None or rep is None:
        return ()
    validate_vote_intention({name: polls.answers[name] for name in (dem, rep)}, label)
    _validate_parties(polls, {"dem": dem, "rep": rep}, label)
    return _validate_third_candidates(polls, dem, rep, label) if len(polls) else ()


def validate_vote_intention(answers: Mapping[str, Answer], label: str) -> None:
    """Raise `InputError` if the only answers are opinions, such as approve and disapprove or yes and no."""
    candidates = {name: answer for name, answer in answers.items() if answer.is_candidate}
    if candidates and all(answer.polarity for answer in candidates.values()):
        raise InputError(
            f"{label}: the answers are {format_list(candidates)}, not candidates. To follow them, run "
            "`average`. To use a president's approval in a forecast, give it to `train` with "
            f"{format_parameter('approval')}."
        )


def _validate_file_names(polls: Polls, office: str, label: str) -> None:
    """Raise `InputError` if no poll states its office, and a file's name gives another than `office`."""
    for path in () if polls.fields["office"].count() else polls.inputs:
        words = normalize_for_matching(path.stem)
        offices = [name for name, pattern in _FILE_NAME_PATTERNS.items() if re.search(pattern, words)]
        if not offices or office in offices:
            continue
        statuses = polls.receipt["status"].filter(polls.receipt["file"].str.starts_with(str(path)))
        if statuses.is_empty() or "used" in statuses:  # `Polls` that were passed back have other row labels
            raise InputError(
                f"{label}: the polls do not state their office, and the file name {path.name!r} suggests "
                f"that it is not {office}. To forecast them, give {format_argument('office', offices[0])}. "
                f"If they are for {office}, rename the file or add an office column."
            )


def _validate_subject(polls: Polls, office: str, subjects: Sequence[str], label: str) -> None:
    surnames = set(map(get_surname, subjects))
    for poll_office, subject, measure in sorted(
        polls.fields.select("office", "subject", "measure").unique().rows(), key=str
    ):
        if poll_office not in (None, office) or (subject and get_surname(subject) not in surnames):
            person = " ".join(filter(None, (poll_office if poll_office != office else None, subject)))
            raise InputError(
                f"{label}: the polls are of the approval of {person}, not of the {office}. Give the "
                f"{office}'s approval polls. To follow these, run `average`."
            )
        if measure not in (None, APPROVAL):
            raise InputError(
                f"{label}: the polls are of {measure}, not of job approval. Give approval polls."
            )


def _validate_parties(polls: Polls, names: dict[str, str], label: str) -> None:
    for party, name in names.items():
        marked = polls.answers[name].party
        if marked is None or marked == party:
            continue
        corrected = {
            side: members[0]
            for side in names
            if len(members := [other for other, answer in polls.answers.items() if answer.party == side]) == 1
        }
        hint = " ".join(format_argument(side, member) for side, member in corrected.items())
        remedy = f"Give {hint}" if len(corrected) == 2 else f"Name {_PARTY_NAMES[party]}"
        raise InputError(
            f"{format_parameter(party)}: {label} marks {name} as {_PARTY_NAMES.get(marked, marked)}, "
            f"not {_PARTY_NAMES[party]}. {remedy}, or correct the mark."
        )


def _validate_third_candidates(polls: Polls, dem: str, rep: str, label: str) -> tuple[str, ...]:
    """Compare each other candidate with the two in the recent line-ups that offer all three."""
    end_days = polls.fields["end_date"].to_physical().to_numpy()
    first_day = min(end_days.max() - _RECENT_DAYS, np.sort(end_days)[-_MIN_RECENT_POLL_COUNT:][0])
    is_recent = end_days >= first_day
    questions = polls.questions
    notes = []
    for name in questions.find_names_reaching(MIN_NOTED_SHARE, is_recent) if questions else polls.names:
        if name in (dem, rep) or not polls.answers[name].is_candidate or polls.answers[name].polarity:
            continue
        line_ups = polls.line_ups.filter(is_recent[polls.line_ups["poll"].to_numpy()])
        rows = line_ups.select("poll", third=line_ups[name], dem=line_ups[dem], rep=line_ups[rep])
        rows = rows.drop_nulls().filter(pl.sum_horizontal("third", "dem", "rep") <= MAX_TOTAL)
        if rows.is_empty():
            continue
        rows = rows.group_by("poll").mean()
        means = rows.mean().row(0, named=True)
        is_common = rows.height >= _MIN_OFFERED_FRACTION * is_recent.sum()
        if is_common and means["third"] >= min(means["dem"], means["rep"]):
            verb = "leads" if means["third"] > max(means["dem"], means["rep"]) else "is second in"
            states = polls.fields["state"]
            state = NATION if NATION in states else states.mode().sort()[0]
            hint = f" with {format_argument('state', state)}"
            raise InputError(
                f"{label}: {name} {verb} the recent polls, on {means['third']:.0f}% to {dem}'s "
                f"{means['dem']:.0f}% and {rep}'s {means['rep']:.0f}%, and the model has only two "
                f"candidates. To follow all of them, run `average`{hint * (states.n_unique() > 1)}. "
                f"If {name} is no candidate, give "
                f"{format_argument('columns', {'ignore': _find_header(polls, name)})}."
            )
        if means["third"] >= MIN_NOTED_SHARE:
            states = polls.fields["state"].gather(rows["poll"]).unique().sort()
            scope = "" if NATION in states or len(states) > 3 else f" of {format_list(states)}"
            notes.append(
                f"{name} averages {means['third']:.0f}% in the recent polls{scope} that offer that name. "
                f"The forecast has only {dem} and {rep}, and gives {name} no chance of winning a state."
            )
    return tuple(notes)


def _find_header(polls: Polls, name: str) -> str:
    return next(iter(find_names(name, polls.columns["column"].to_list())), name)
