"""The field: the names among which the shares are divided on each day, from the polls known by then."""

from dataclasses import dataclass

import numpy as np

from hustings.inference.state_space import Bools, Ints
from hustings.models.average.alternatives import remove_alternatives
from hustings.models.average.offers import WINDOW_POLL_COUNT, count_recent, find_last_true
from hustings.models.average.poll_rows import PollRows, find_previous_rows
from hustings.models.change_points import PollTimeline

ENTRY_RATE = 0.3
EXIT_RATE = 0.15
ENTRY_STREAK = 3
"""A name enters at ENTRY_RATE or after ENTRY_STREAK polls in a row, and leaves below EXIT_RATE."""

MIN_LINE_UP_FRACTION = 0.25
"""A poll offers the candidates of its first line-up, and those that are in this fraction of its line-ups."""

MIN_NEWCOMER_SHARE = 10.0
NEWCOMER_POLL_COUNT = 3
"""A new candidate enters on its second poll, if both have it at MIN_NEWCOMER_SHARE and are among the latest
NEWCOMER_POLL_COUNT. Leaving out a candidate of that size would misstate who leads. Every line-up of both
polls must offer it: a poll that also asks without it treats it as hypothetical."""

ACTIVE_POLL_COUNT = 60
"""A pollster is active for this many polls after its last. A name that half of the active pollsters offer
enters too, so that one pollster with many polls does not decide the field."""

MIN_MISSED_POLL_COUNT = 3
WITHDRAWAL_PROBABILITY = 0.01
WITHDRAWAL_DAYS = 30
"""A name has withdrawn once a run of at least MIN_MISSED_POLL_COUNT polls without it is this improbable at
its earlier offer rate. If several pollsters are active, the run must have two or last WITHDRAWAL_DAYS."""

RECENT_OFFER_DAYS = 7
"""For this long after a name was offered, the run must have the cube of WITHDRAWAL_PROBABILITY."""

REPLACEMENT_DAYS = 14
"""In hindsight, a name that leaves this long before another enters stays until then. Otherwise its support
would be divided among the rest for those few days."""

MIN_ESTABLISHED_OFFER_COUNT = 3


@dataclass(frozen=True)
class FieldHistory:
    """The successive fields. Each differs from the one before."""

    is_member: Bools  # (field, name)
    known_day: Ints  # (field,) the first day on which the polls showed it; strictly increasing
    first_day: Ints  # (field,) the day on which it began, in hindsight; strictly increasing
    is_occasional: Bools  # (name,) outside the last field, and not an established name that withdrew

    def get_filtered_members(self, days: Ints) -> Bools:
        """(day, name): the field according to the polls known by each day."""
        return self.is_member[np.searchsorted(self.known_day[1:], days, "right")]

    def get_smoothed_members(self, days: Ints) -> Bools:
        """(day, name): the field on each day according to all the polls."""
        return self.is_member[np.searchsorted(self.first_day[1:], days, "right")]

    def bridge_replacements(self, days: Ints) -> Ints:
        """Map each day between an exit and an entry that replaces it to the day before the exit."""
        has_entry = np.asarray((self.is_member[1:] & ~self.is_member[:-1]).any(axis=1))
        is_replaced = ~has_entry[:-1] & has_entry[1:] & (np.diff(self.first_day[1:]) <= REPLACEMENT_DAYS)
        bridged_days = days.copy()
        for index in np.flatnonzero(is_replaced) + 1:
            exit_day, entry_day = self.first_day[index : index + 2]
            bridged_days[(exit_day <= days) & (days < entry_day)] = exit_day - 1
        return bridged_days


def find_fields(rows: PollRows, is_candidate: Bools, is_required: Bools) -> FieldHistory:
    """Decide the field at the end of each day on which a poll became known.

    Args:
        is_candidate: (name,) False for "other", "undecided" and the like.
        is_required: (name,) The names that enter however rarely they are offered.
    """
    timeline = rows.timeline.select_rows(rows.is_poll)
    line_ups = rows.line_ups.select_rows(rows.is_poll)
    offer_fraction = line_ups.average_by_row(line_ups.is_offered)
    is_reported = np.where(
        is_candidate,
        line_ups.is_offered[line_ups.first_index] | (offer_fraction >= MIN_LINE_UP_FRACTION),
        offer_fraction == 1,
    )
    is_offered = is_reported & ~rows.is_outside_base[rows.is_poll]
    is_large = is_candidate & (offer_fraction == 1) & (rows.shares[rows.is_poll] >= MIN_NEWCOMER_SHARE)
    is_eligible, has_withdrawn, is_newcomer = _find_eligible_names(
        is_offered, is_large, timeline, is_candidate, is_required
    )
    day_end_rows = np.flatnonzero(np.diff(timeline.known_day, append=timeline.known_day[-1] + 1))
    is_member = is_eligible[day_end_rows]
    precedence = 2 * is_required + is_newcomer[day_end_rows]
    remove_alternatives(is_member, day_end_rows, line_ups, is_candidate=is_candidate, precedence=precedence)

    # With no eligible candidate, the field has the candidates of the latest poll that offered any.
    offered_candidates = line_ups.is_offered[line_ups.first_index] & is_candidate
    latest_row = find_last_true(np.asarray(offered_candidates.any(axis=1)))[day_end_rows]
    is_empty = ~(is_member & is_candidate).any(axis=1) & (latest_row >= 0)
    is_member[is_empty] |= offered_candidates[latest_row[is_empty]]

    is_change = np.append(True, (is_member[1:] != is_member[:-1]).any(axis=1))
    is_member = is_member[is_change]
    change_rows = day_end_rows[is_change]
    known_day = timeline.known_day[change_rows]
    end_day = rows.end_day[rows.is_poll]
    first_day = [int(rows.timeline.day[: rows.count_known(known_day[0])].min())]
    for index, row in enumerate(change_rows.tolist()[1:], 1):
        recent = slice(max(row + 1 - WINDOW_POLL_COUNT, 0), row + 1)
        has_entrant = is_offered[recent, is_member[index] & ~is_member[index - 1]].any(axis=1)
        has_leaver = is_offered[: row + 1, is_member[index - 1] & ~is_member[index]].any(axis=1)
        bounds = [first_day[-1] + 1]
        if has_entrant.any():
            bounds.append(timeline.day[recent][has_entrant].min())
        if has_leaver.any():
            bounds.append(end_day[: row + 1][has_leaver].max() + 1)
        first_day.append(min(max(bounds), known_day[index]))
    is_established = is_member.any(axis=0) & (is_offered.sum(axis=0) >= MIN_ESTABLISHED_OFFER_COUNT)
    is_polled = np.where(is_candidate, offer_fraction > 0, is_reported)
    is_former = is_established & has_withdrawn[-1] & ~is_polled[-MIN_MISSED_POLL_COUNT:].any(axis=0)
    return FieldHistory(
        is_member=is_member,
        known_day=known_day,
        first_day=np.array(first_day),
        is_occasional=~is_member[-1] & is_polled.any(axis=0) & ~is_former,
    )


def _find_eligible_names(
    is_offered: Bools, is_large: Bools, timeline: PollTimeline, is_candidate: Bools, is_required: Bools
) -> tuple[Bools, Bools, Bools]:
    """(poll, name) each: whether a name is then offered often enough, has withdrawn, and is a newcomer."""
    pollster_index = timeline.pollster_index
    known_day = timeline.known_day
    poll_count = np.arange(1, len(is_offered) + 1)[:, None]
    offer_count = is_offered.cumsum(axis=0)
    window_size = np.clip(poll_count - is_offered.argmax(axis=0), 1, WINDOW_POLL_COUNT)
    window_offer_count = count_recent(offer_count, WINDOW_POLL_COUNT)
    offer_rate = window_offer_count / window_size
    active_count, offering_count = _count_active_pollsters(is_offered, pollster_index)
    pollster_rate = offering_count / active_count * (active_count >= 3)

    last_row = np.maximum(find_last_true(is_offered), 0)
    missed_count = poll_count - 1 - last_row
    earlier_rate = np.take_along_axis((window_offer_count + 0.5) / (window_size + 1), last_row, axis=0)
    pollster_changes = np.cumsum(np.diff(pollster_index, prepend=pollster_index[0]) != 0)
    first_missed_row = np.minimum(last_row + 1, len(is_offered) - 1)
    is_confirmed = (
        (pollster_changes[:, None] > pollster_changes[first_missed_row])
        | (active_count == 1)
        | (known_day[:, None] - known_day[first_missed_row] >= WITHDRAWAL_DAYS)
    )
    is_recent = known_day[:, None] - known_day[last_row] < RECENT_OFFER_DAYS
    max_log_probability = np.log(WITHDRAWAL_PROBABILITY) * np.where(is_recent, 3, 1)
    has_withdrawn = (
        (missed_count >= MIN_MISSED_POLL_COUNT)
        & (missed_count * np.log1p(-earlier_rate) < max_log_probability)
        & is_confirmed
    )

    has_streak = count_recent(offer_count, ENTRY_STREAK) == ENTRY_STREAK
    enters = is_offered & ((offer_rate >= ENTRY_RATE) | (pollster_rate >= 0.5) | has_streak | is_required)
    is_rare = (offer_rate < EXIT_RATE) & (pollster_rate < ENTRY_RATE) & ~is_required
    # For a candidate, 1 offer is enough among up to 2 polls, 2 among up to 6, and 3 among more.
    min_offer_count = 1 + (poll_count > 2) * (1 + (poll_count > 6)) * (is_candidate & ~is_required)
    previous_row = np.vstack([last_row[:1], last_row[:-1]])
    is_newcomer = (
        is_large
        & (window_offer_count == 2)
        & (count_recent(is_large.cumsum(axis=0), NEWCOMER_POLL_COUNT) == 2)
        & ((pollster_index[previous_row] != pollster_index[:, None]) | (active_count == 1))
        & (poll_count > NEWCOMER_POLL_COUNT)
    )
    enters |= is_newcomer
    last_exit_row = find_last_true(has_withdrawn | (is_rare & ~enters))
    has_min_count = (offer_count >= min_offer_count) | (find_last_true(is_newcomer) >= 0)
    # A newcomer replaces its alternatives for as long as every poll offers it.
    has_precedence = find_last_true(is_newcomer) > find_last_true(~is_offered)
    return (find_last_true(enters) > last_exit_row) & has_min_count, has_withdrawn, has_precedence


def _count_active_pollsters(is_offered: Bools, pollster_index: Ints) -> tuple[Ints, Ints]:
    """Count the active pollsters (poll, 1), and those whose latest poll offered each name (poll, name)."""
    poll_count = len(is_offered)
    previous_rows = find_previous_rows(pollster_index)
    expiry_row = np.minimum(np.arange(poll_count) + ACTIVE_POLL_COUNT, poll_count)
    later_rows = np.flatnonzero(previous_rows >= 0)
    expiry_row[previous_rows[later_rows]] = np.minimum(expiry_row[previous_rows[later_rows]], later_rows)
    indicators = np.column_stack([np.ones(poll_count, bool), is_offered])
    expired = np.column_stack(
        [np.bincount(expiry_row[column], None, poll_count + 1) for column in indicators.T]
    )
    counts = (indicators - expired[:-1]).cumsum(axis=0)
    return counts[:, :1], counts[:, 1:]
