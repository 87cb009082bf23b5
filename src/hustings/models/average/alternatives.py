"""Separates the candidates that replace each other, such as rival nominees, or an alliance and its parts."""

import numpy as np

from hustings.inference.state_space import Bools, Ints
from hustings.models.average.line_ups import LineUps
from hustings.models.average.offers import WINDOW_POLL_COUNT, count_recent

PRIORITY_POLL_COUNT = 8
PRIORITY_MARGIN = 2
"""Of two alternative candidates, one replaces the other in the field once it leads by more than
PRIORITY_MARGIN offers in the latest PRIORITY_POLL_COUNT polls. Each of a poll's
line-ups counts as an equal fraction of an offer."""

MIN_JOINT_OFFER_RATE = 0.25
"""Two candidates are alternatives if no poll has offered both. So are two that share under this fraction of
the rarer one's line-ups, less one, in the latest WINDOW_POLL_COUNT polls."""

_COUNT_DECIMALS = 6  # sums of fractions must tie exactly


def remove_alternatives(
    is_member: Bools, rows: Ints, line_ups: LineUps, *, is_candidate: Bools, precedence: Ints
) -> None:
    """Remove from `is_member`, in place, each candidate that is an alternative to one of higher priority.

    Args:
        is_member: (day, name) The eligible names at the end of each day with a poll.
        rows: (day,) The last poll of each of those days.
        precedence: (day, name) A name of higher precedence is kept however rarely it is offered.
    """
    is_offered = line_ups.is_offered
    offer_fraction = line_ups.average_by_row(is_offered)
    uncertain = np.flatnonzero((is_member & is_candidate & (offer_fraction[rows] < 1)).any(axis=1))
    if not len(uncertain):
        return
    recent_count = count_recent(offer_fraction.cumsum(axis=0), PRIORITY_POLL_COUNT).round(_COUNT_DECIMALS)
    offer_count = is_offered.cumsum(axis=0)[line_ups.last_index]
    min_joint_count = MIN_JOINT_OFFER_RATE * (count_recent(offer_count, WINDOW_POLL_COUNT) - 1)

    member_candidates = is_member[uncertain] & is_candidate
    first_joint_row = np.full((len(is_candidate), len(is_candidate)), len(offer_fraction))
    has_conflict = np.zeros(len(uncertain), bool)
    for name in np.flatnonzero(member_candidates.any(axis=0)):
        joint_count = (is_offered & is_offered[:, name, None]).cumsum(axis=0)[line_ups.last_index]
        first_joint_row[name] = (joint_count == 0).sum(axis=0)
        is_name_member = member_candidates[:, name]
        name_rows = rows[uncertain[is_name_member]]
        is_alternative = (first_joint_row[name] > name_rows[:, None]) | (
            count_recent(joint_count, WINDOW_POLL_COUNT)[name_rows]
            < np.minimum(min_joint_count[name_rows], min_joint_count[name_rows, name, None])
        )
        has_conflict[is_name_member] |= (member_candidates[is_name_member] & is_alternative).any(axis=1)

    first_row = first_joint_row.diagonal()
    for index in uncertain[has_conflict].tolist():
        names = np.flatnonzero(is_member[index] & is_candidate)
        row = rows[index]
        window = slice(*np.searchsorted(line_ups.row, [row + 1 - WINDOW_POLL_COUNT, row + 1]))
        offers = 1.0 * is_offered[window, names]
        min_counts = min_joint_count[row, names]
        is_conflict = (first_joint_row[names[:, None], names] > row) | (
            offers.T @ offers < np.minimum.outer(min_counts, min_counts)
        )
        is_kept = ~is_conflict.any(axis=1)
        priority = recent_count[row, names] + PRIORITY_MARGIN * is_member[max(index - 1, 0), names]
        order = np.lexsort((first_row[names], -priority, -precedence[index, names]))
        for rank in order[~is_kept[order]]:
            is_kept[rank] = not (is_conflict[rank] & is_kept).any()
        is_member[index, names] = is_kept
