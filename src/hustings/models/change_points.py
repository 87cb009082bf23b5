"""The change-point rule of every poll model: distinguishes a jump in opinion from outlying polls."""

from collections import deque
from dataclasses import dataclass
from math import pi, sqrt
from statistics import median

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from hustings.inference.state_space import Bools, Floats, Ints

RUN_POLL_COUNT = 3
BASELINE_POLL_COUNT = 7
"""A run of RUN_POLL_COUNT polls is compared with the median of the BASELINE_POLL_COUNT polls before it."""

CHANGE_Z_THRESHOLD = 2.25
"""The minimum distance of each poll of the run from that median, in sds of their difference."""

MIN_GAP_DAYS = 90
GAP_Z_THRESHOLD = 3.0
"""After MIN_GAP_DAYS without a poll, one poll at GAP_Z_THRESHOLD is more likely a change than an error."""

CONFIRMATION_DAYS = 30
"""A run that spans this many days needs no confirmation from other pollsters."""

MAX_LAG_DAYS = 14
"""A poll that describes a day this long before the latest day already described is not tested."""


@dataclass(frozen=True)
class ChangePoint:
    """A step in opinion, distributed N(0, variance). Days are day numbers."""

    day: int  # the first day of the new level
    known_day: int  # the day on which it was detected
    variance: float

    def select_affected(self, days: Ints, known_days: Ints | int) -> Bools:
        """Return which estimates for `days`, made on `known_days`, are of the new level."""
        return (days >= self.day) & (known_days >= self.known_day)


@dataclass(frozen=True)
class PollTimeline:
    """(poll,) arrays, in order of `known_day`."""

    day: Ints  # the day that the poll describes
    known_day: Ints
    pollster_index: Ints  # -1 if unnamed
    is_result: Bools  # an election result, which is exact

    def select_rows(self, rows: Ints | Bools | slice) -> "PollTimeline":
        return PollTimeline(
            day=self.day[rows],
            known_day=self.known_day[rows],
            pollster_index=self.pollster_index[rows],
            is_result=self.is_result[rows],
        )


def label_unnamed_pollsters(pollster_index: Ints) -> Ints:
    """Give each unnamed poll a negative index of its own: each may be by a different pollster."""
    return np.where(pollster_index >= 0, pollster_index, -1 - np.arange(len(pollster_index)))


def find_change_points(
    timeline: PollTimeline, levels: Floats, sds: Floats, *, accept_after_gap: bool = True
) -> list[ChangePoint]:
    """Find the runs of polls that lie far to one side of the baseline since the last change point or result.

    A run must come from RUN_POLL_COUNT pollsters, or from all that are active, so that neither a typing error
    nor many polls from one pollster count as a change. Two polls outweigh a baseline of one. No change point
    depends on a poll after its `known_day`.

    Args:
        levels: (poll,) Each poll less its predicted effects. A poll with NaN is skipped.
        sds: (poll,) The sd of each poll's prediction from the earlier ones.
        accept_after_gap: Whether one poll after MIN_GAP_DAYS without any can be a change point.
    """
    is_observed = ~np.isnan(levels)
    if not is_observed.any():
        return []
    timeline = timeline.select_rows(is_observed)
    latest_day = np.maximum.accumulate(timeline.day)
    follows_gap = (np.diff(latest_day, prepend=latest_day[0]) >= MIN_GAP_DAYS) & accept_after_gap
    earliest_day = int(timeline.day.min())
    is_tested = timeline.day >= latest_day - MAX_LAG_DAYS
    timeline = timeline.select_rows(is_tested)
    follows_gap = follows_gap[is_tested]
    levels = levels[is_observed][is_tested]
    sds = sds[is_observed][is_tested]
    next_distant_row = _find_next_distant_rows(levels, sds, timeline.is_result)
    level = levels.tolist()
    sd = sds.tolist()
    day = timeline.day.tolist()
    is_result = timeline.is_result.tolist()
    pollster = label_unnamed_pollsters(timeline.pollster_index).tolist()

    change_points = []
    baseline: deque[int] = deque(maxlen=BASELINE_POLL_COUNT)
    run: list[int] = []
    run_pollsters: set[int] = set()
    row = -1
    while (row := row + 1) < len(level):
        is_contiguous = len(baseline) == BASELINE_POLL_COUNT and baseline[0] == row - BASELINE_POLL_COUNT
        if is_contiguous and next_distant_row[row] > row:
            row = next_distant_row[row] - 1
            baseline.extend(range(row + 1 - BASELINE_POLL_COUNT, row + 1))
            run = []
            continue
        if is_result[row] or not baseline:
            baseline = deque([row], BASELINE_POLL_COUNT)
            run = []
            earliest_day = day[row] + 1 if is_result[row] else earliest_day
            continue
        baseline_level = median([level[index] for index in baseline])
        z_score = (level[row] - baseline_level) / sd[row]
        if abs(z_score) > CHANGE_Z_THRESHOLD and len(baseline) >= RUN_POLL_COUNT:
            # The median of m polls has pi / 2m times the variance of one.
            baseline_variance = pi / (2 * len(baseline)) * median(sd[index] for index in baseline) ** 2
            z_score /= sqrt(1 + baseline_variance / sd[row] ** 2)
        is_sufficient_alone = follows_gap[row] and abs(z_score) > GAP_Z_THRESHOLD
        # Pollsters revise their methods after an election, so their predicted effects are less reliable.
        follows_result = is_result[baseline[0]]
        if not is_sufficient_alone and abs(z_score) <= CHANGE_Z_THRESHOLD * (1 + follows_result):
            baseline.append(row)
            run = []
            continue
        if is_sufficient_alone or not run or (z_score > 0) != (level[run[0]] > baseline_level):
            run = []
            run_pollsters = set()
        run.append(row)
        run_pollsters.add(pollster[row])
        required_count = RUN_POLL_COUNT - (len(baseline) == 1 and not follows_result)
        active_pollsters = run_pollsters.union(pollster[index] for index in baseline if not is_result[index])
        is_confirmed = (
            len(run_pollsters) >= min(required_count, len(active_pollsters))
            or day[row] - day[run[0]] >= CONFIRMATION_DAYS
        )
        if is_sufficient_alone or (len(run) >= required_count and is_confirmed):
            first_day = max(min(day[index] for index in run), earliest_day)
            shift = median(level[index] for index in run) - baseline_level
            change_points.append(ChangePoint(first_day, int(timeline.known_day[row]), shift**2))
            baseline = deque(run, BASELINE_POLL_COUNT)
            run = []
    return change_points


def _find_next_distant_rows(levels: Floats, sds: Floats, is_result: Bools) -> list[int]:
    """For each row, return the next that is a result or is far from the median of the rows just before it.

    The rows in between would only join the baseline, so the search skips them.
    """
    is_distant = np.ones(len(levels), bool)
    if len(levels) > BASELINE_POLL_COUNT:
        windows = np.sort(sliding_window_view(levels[:-1], BASELINE_POLL_COUNT), axis=1)
        later = slice(BASELINE_POLL_COUNT, None)
        distance = np.abs(levels[later] - windows[:, BASELINE_POLL_COUNT // 2])
        is_distant[later] = (distance > CHANGE_Z_THRESHOLD * sds[later]) | is_result[later]
    distant_rows = np.where(is_distant, np.arange(len(levels)), len(levels))
    next_rows: list[int] = np.minimum.accumulate(distant_rows[::-1])[::-1].tolist()
    return next_rows
