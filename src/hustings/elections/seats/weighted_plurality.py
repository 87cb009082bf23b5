"""The seat rule of the electoral college, the Senate and the House: each contest's leader takes its seats."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hustings.elections.seats.rule import SeatRule
from hustings.inference.state_space import Ints

PARTIES = ("dem", "rep", "ind")
"""The `party` axis. `ind` holds the winners who caucus with neither major party."""
NO_CONTEST = -1
_BATCH_CELLS = 250_000
_INDEX_MASK = 2**24 - 1
"""Contests times simulations that are sorted at once, which bounds the memory."""


@dataclass(frozen=True, eq=False)
class WeightedPluralityRule(SeatRule):
    """The rule for contests between a Democratic side and a Republican side."""

    seats_if_dem_wins: Ints  # (contest, party)
    seats_if_rep_wins: Ints  # (contest, party)
    fixed_seats: Ints  # (party,): those that are not up, or not contested

    @classmethod
    def from_seats(
        cls,
        seats: Ints,
        *,
        dem_caucuses: Sequence[str] | None = None,
        rep_caucuses: Sequence[str] | None = None,
        fixed_seats: Sequence[int] = (0, 0, 0),
    ) -> "WeightedPluralityRule":
        """Build the rule from each contest's `seats`. By default a side caucuses with its own party."""

        def assign_seats(caucuses: Sequence[str] | None, party: str) -> Ints:
            labels = np.array([party] * len(seats) if caucuses is None else caucuses, str)
            return np.asarray(seats[:, None] * (labels[:, None] == np.array(PARTIES)), np.int64)

        return cls(
            assign_seats(dem_caucuses, "dem"), assign_seats(rep_caucuses, "rep"), np.array(fixed_seats)
        )

    @property
    def seat_count(self) -> int:
        return int(self.fixed_seats.sum() + self.seats_if_dem_wins.sum())

    def allocate(self, votes: NDArray[Any], /) -> Ints:
        """Return the seats (simulation, party) of the Democratic side's shares (simulation, contest)."""
        return self.count_seats(votes.T > 50).T

    def count_seats(self, is_dem_win: NDArray[np.bool_]) -> Ints:
        """Return the seats (party, simulation) of the winners (contest, simulation)."""
        change = (self.seats_if_dem_wins - self.seats_if_rep_wins).astype(np.int16)
        base = self.fixed_seats + self.seats_if_rep_wins.sum(axis=0)
        independent_contests = np.flatnonzero(change[:, 2])
        dem = base[0] + np.einsum("c,cn->n", change[:, 0], is_dem_win)
        independent = base[2] + change[independent_contests, 2] @ is_dem_win[independent_contests]
        return np.array([dem, self.seat_count - dem - independent, independent], np.int64)

    def find_tipping_points(
        self, leads: NDArray[np.float32], winners: NDArray[Any], tie_winners: NDArray[Any] | int = 0
    ) -> Ints:
        """Find the contest that, in order of margin, gives the winner control in each simulation.

        Args:
            leads: (contest, simulation) The Democratic side's share less 50.
            winners: (simulation,) 1 where the Democrats have control, -1 the Republicans, 0 neither.
            tie_winners: Likewise, who has control when the two have equal seats.

        Returns:
            (simulation,) The contest's index; NO_CONTEST with no winner, or one who needed no contest.
        """
        if not len(leads):
            return np.full(len(winners), NO_CONTEST)
        dem_win_lead = self.seats_if_dem_wins[:, 0] - self.seats_if_dem_wins[:, 1]
        rep_win_lead = self.seats_if_rep_wins[:, 0] - self.seats_if_rep_wins[:, 1]
        swing = (dem_win_lead - rep_win_lead).astype(np.int16)
        # The winner's lead in seats if it lost every contest, and the swing that it needs from there.
        fixed_lead = self.fixed_seats[0] - self.fixed_seats[1]
        worst_lead = np.where(winners > 0, fixed_lead + rep_win_lead.sum(), -fixed_lead - dem_win_lead.sum())
        required_swing = (winners != tie_winners) - worst_lead

        batch_size = max(1, _BATCH_CELLS // len(leads))
        tipping_points = np.empty(len(winners), np.int64)
        for start in range(0, len(winners), batch_size):
            batch = slice(start, start + batch_size)
            deficits = np.multiply(leads[:, batch].T, -winners[batch, None], dtype=np.float32, order="C")
            tipping_points[batch] = _find_decisive_contests(deficits, swing, required_swing[batch])
        return np.where((winners != 0) & (required_swing > 0), tipping_points, NO_CONTEST)


def _find_decisive_contests(
    deficits: NDArray[np.float32], swing: NDArray[np.int16], required_swing: Ints
) -> Ints:
    """Return the contest at which `swing`, summed in order of `deficits` (simulation, contest), suffices."""
    rows = np.arange(len(deficits))
    if swing.min() == swing.max() > 0:
        # With equal weights it is an order statistic, and sorting values is faster than sorting indices.
        rank = (-(-required_swing // swing[0]) - 1).clip(0, len(swing) - 1)
        return np.asarray((deficits == np.sort(deficits)[rows, rank, None]).argmax(axis=1))
    # A float32 leaves the low bits of a float64 free to carry its index through the sort.
    keys = deficits.astype(np.float64)
    order = keys.view(np.int64)
    order |= np.arange(len(swing))
    keys.sort()
    order &= _INDEX_MASK
    has_control = swing.take(order).cumsum(axis=1, dtype=np.int16) >= required_swing[:, None].astype(np.int16)
    return np.asarray(order[rows, has_control.argmax(axis=1)])
