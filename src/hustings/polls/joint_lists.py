"""Finds joint lists such as CDU+CSU, and decides whether the polls show the list or its parts."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.dates import to_day_number
from hustings.polls.cells.answers import get_name_key
from hustings.polls.questions import Questions
from hustings.polls.schema import AVAILABLE_DATE

_SEPARATORS = (r"\+", r"[+/&]", r"[+/&]|\s(?:[-–—]|and)\s", r"[-+/&–—−]")
_SUM_TOLERANCE = 1.5  # points
_RECENT_QUESTION_COUNT = 20


def find_joined_labels(names: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """Return each of `names` that joins others with a plus, slash, ampersand or dash, with those others."""
    labels = [name for name in names if re.search(f"{_SEPARATORS[-1]}| and ", name)]
    names_by_key = {get_name_key(name): name for name in names} if labels else {}
    joined: dict[str, tuple[str, ...]] = {}
    for label in labels:
        for separator in _SEPARATORS:
            parts = tuple(names_by_key.get(get_name_key(part), label) for part in re.split(separator, label))
            if len(set(parts)) > 1 and label not in parts:
                joined.setdefault(label, parts)
    return joined


def mark_joint_lists(questions: Questions) -> Questions:
    """Give the type `joint list` to each candidate whose label joins other candidates' names.

    A hyphenated surname is no list: it stands beside its namesakes with a share that is not their sum.
    """
    candidates = [name for name, answer in questions.answers.items() if answer.is_candidate]
    answers = dict(questions.answers)
    for name, parts in find_joined_labels(candidates).items():
        errors = (questions.shares[name] - _sum_parts(questions.shares, parts)).abs().drop_nulls()
        if "+" in name or (errors <= _SUM_TOLERANCE).sum() >= len(errors) / 2:
            answers[name] = replace(answers[name], type="joint list", parts=parts)
    return replace(questions, answers=answers)


def _sum_parts(shares: pl.DataFrame, parts: Sequence[str]) -> pl.Series:
    """Return the sum of the parts where all of them are given."""
    return pl.DataFrame([shares[part] for part in parts]).sum_horizontal(ignore_nulls=False).round(6)


@dataclass(frozen=True, eq=False)
class JointListResolver:
    """Makes each question give a joint list or its parts, never both, unless both are in `chosen_names`.

    The parts are summed if the list is in `chosen_names`, or if no part is and recent polls give the list.
    """

    questions: Questions
    chosen_names: Collection[str]

    def resolve_lists(self, as_of: date) -> Questions:
        """Return the resolved questions. Only those known by `as_of` decide which lists are summed."""
        entries = {}
        shares = self.questions.shares
        for name, parts in self._get_parts_by_list().items():
            is_summed = bool(self._decide_summing(name, np.array([to_day_number(as_of)]))[0])
            described = " and ".join(parts)
            if is_summed:
                summed_count = (_sum_parts(shares, parts).is_not_null() & shares[name].is_null()).sum()
                entries[name] = (
                    f"share: a joint list; the sum of {described} in the {summed_count:,} questions that "
                    "give them apart"
                )
                entries |= dict.fromkeys(set(parts) - set(self.chosen_names), f"share: summed into {name}")
            else:
                entries[name] = (
                    f"share: a joint list, used only in questions that do not give {described} apart"
                )
            shares = self._apply_decision(name, shares, is_summed)
        if not entries:
            return self.questions
        names = [column.name for column in shares if column.count() or column.name in self.chosen_names]
        return replace(self.questions, shares=shares).select_names(names).annotate_columns(entries)

    def group_days(self, days: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """Partition the day numbers `days` into groups on which `resolve_lists` sums the same lists."""
        labels = np.zeros(len(days), np.int64)
        for name in self._get_parts_by_list():
            labels = np.unique(2 * labels + self._decide_summing(name, days), return_inverse=True)[1]
        return [days[labels == label] for label in np.unique(labels)]

    def _get_parts_by_list(self) -> dict[str, tuple[str, ...]]:
        answers = self.questions.answers
        return {
            name: answer.parts
            for name, answer in answers.items()
            if answer.parts and set(answer.parts) <= answers.keys()
        }

    def _apply_decision(self, name: str, shares: pl.DataFrame, is_summed: bool) -> pl.DataFrame:
        parts = self.questions.answers[name].parts
        totals = _sum_parts(shares, parts)
        if not is_summed:
            return shares.with_columns(shares[name].set(totals.is_not_null(), None))
        list_shares = shares[name].fill_null(totals)
        summed_parts = set(parts) - set(self.chosen_names)
        return shares.with_columns(
            list_shares, *(shares[part].set(list_shares.is_not_null(), None) for part in summed_parts)
        )

    def _decide_summing(self, name: str, days: NDArray[np.int64]) -> NDArray[np.bool_]:
        """(day,): whether the parts of the list `name` are summed as of each day."""
        parts = self.questions.answers[name].parts
        if name in self.chosen_names or any(part in self.chosen_names for part in parts):
            return np.full(len(days), name in self.chosen_names)
        shares = self.questions.shares
        has_list = shares[name].is_not_null()
        has_part = pl.select(pl.any_horizontal(shares[part].is_not_null() for part in parts)).to_series()
        forms = (
            self.questions.fields.with_columns(is_joint=has_list & ~has_part)
            .filter(~pl.col("result") & AVAILABLE_DATE.is_not_null() & (has_part | has_list))
            .select("end_date", "is_joint", known_day=AVAILABLE_DATE.cast(pl.Int64))
            .sort("end_date", "is_joint")
        )
        is_joint = forms["is_joint"].to_numpy()
        known_days = forms["known_day"].to_numpy()
        known_counts = np.searchsorted(np.sort(known_days), days, "right")
        _, first_indices, inverse = np.unique(known_counts, return_index=True, return_inverse=True)
        return np.array([_is_polled_jointly(is_joint[known_days <= day]) for day in days[first_indices]])[
            inverse
        ]


def _is_polled_jointly(is_joint: NDArray[np.bool_]) -> bool:
    """Return whether the polls have switched to the list or, failing a switch, most recent ones give it.

    Args:
        is_joint: For each question with the list or a part, oldest first, whether it gives only the list.
    """
    if not len(is_joint):
        return False
    switch_indices = np.flatnonzero(is_joint[1:] != is_joint[:-1]) + 1
    run_lengths = np.diff([0, *switch_indices, len(is_joint)])
    # A switch: two or more questions of one form, after a long run, or the whole history, of the other.
    if (
        len(run_lengths) > 1
        and run_lengths[-1] >= 2
        and (len(run_lengths) == 2 or run_lengths[-2] >= 3 * _RECENT_QUESTION_COUNT)
    ):
        return bool(is_joint[-1])
    return bool(is_joint[-_RECENT_QUESTION_COUNT:].mean() >= 0.5)
