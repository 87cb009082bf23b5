"""Checks that the shares of one question add up to no more than 100."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from hustings.errors import InputError, format_argument, format_parameter
from hustings.formatting import format_list
from hustings.polls.questions import Questions

MAX_TOTAL = 110
"""The most that one row's candidates may add up to, in percent."""

MAX_ROUNDED_TOTAL = 103
"""The most that a typical row's shares add up to through rounding."""

_MAX_BLOC_COUNT = 5


def compute_totals(questions: Questions, names: Sequence[str]) -> pl.Series:
    """Return the candidates' total. 'Other' and 'undecided' do not count: sources let them overlap."""
    candidates = [name for name in names if questions.answers[name].is_candidate] or names
    indices = {name: index for index, name in enumerate(questions.names)}
    shares = questions.share_matrix
    totals = np.nansum(shares[:, [indices[name] for name in candidates]], axis=1)
    for name in candidates:
        for part in set(questions.answers[name].parts).intersection(candidates):
            totals -= np.nan_to_num(shares[:, indices[part]]) * ~np.isnan(shares[:, indices[name]])
    return pl.Series(totals.round(6))


def is_overflowing(totals: pl.Series) -> bool:
    """Return whether the totals exceed 100 in too many rows for rounding or typing errors to explain."""
    return (totals > MAX_TOTAL).sum() > max(2, len(totals) / 4) or (totals > MAX_ROUNDED_TOTAL).sum() > max(
        1, len(totals) / 2
    )


def check_totals(questions: Questions, names: list[str], totals: pl.Series) -> None:
    """Raise `InputError` if the totals overflow, naming the column that is likeliest to be no candidate."""
    if not is_overflowing(totals):
        return
    candidates = [name for name in names if questions.answers[name].is_candidate]
    headers = questions.columns.filter(pl.col("read_as").str.starts_with("share"))["column"].to_list()
    headers_by_name = {
        name: next((text for text in headers if text.startswith(name)), "") for name in candidates
    }
    # Suspect one column first: it has no party, is written unlike the others, and stands last. Then suspect
    # the last few together, such as the totals of blocs.
    suspects = [
        name for name in reversed(candidates) if headers_by_name[name] and not questions.answers[name].party
    ]
    singles = sorted(suspects, key=lambda name: (headers_by_name[name] == name, not name[0].islower()))
    trials = [[name] for name in singles] + [
        suspects[:count][::-1] for count in range(2, _MAX_BLOC_COUNT + 1)
    ]
    ignored = ["HEADER"]
    for trial in trials:
        others = [name for name in candidates if name not in trial]
        if len(others) > 1 and not is_overflowing(compute_totals(questions, others)):
            ignored = [headers_by_name[name] for name in trial]
            break
    example = format_argument("columns", {"ignore": ignored if len(ignored) > 1 else ignored[0]})
    raise InputError(
        f"{questions.label}: in many rows {format_list(candidates, 20)} add up to far over 100. Leave out "
        f"each column that is no candidate, for example with {example}, or choose one question's answers "
        f"with {format_parameter('names')}."
    )
