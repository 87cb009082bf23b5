"""Running counts of the polls that offered each name, for the rules of the field."""

from typing import TypeVar

import numpy as np

from hustings.inference.state_space import Bools, Floats, Ints

WINDOW_POLL_COUNT = 20
"""A name's offer rate is over this many of the latest polls, or over those since it was first offered."""

Counts = TypeVar("Counts", Ints, Floats)


def count_recent(cumulative_count: Counts, window_size: int) -> Counts:
    """Convert cumulative counts along the first axis to counts over the last `window_size` rows."""
    recent_count = cumulative_count.copy()
    recent_count[window_size:] -= cumulative_count[:-window_size]
    return recent_count


def find_last_true(mask: Bools) -> Ints:
    """For each row, return the last row so far in which `mask` is true, or -1."""
    rows = np.arange(len(mask)).reshape(-1, *[1] * (mask.ndim - 1))
    return np.asarray(np.maximum.accumulate(np.where(mask, rows, -1), axis=0))
