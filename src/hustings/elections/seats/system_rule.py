"""`SystemRule`: the seat rule of an `ElectoralSystem`, with thresholds, districts, alliances and overhang."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hustings.elections.seats.candidacies import NO_ALLIANCE, Candidacies
from hustings.elections.seats.levelling import apportion_with_minimums, assign_levelling_seats
from hustings.elections.seats.methods import SeatCount, VoteArray, apportion
from hustings.elections.seats.rule import SeatRule
from hustings.elections.seats.system import ElectoralSystem

BATCH_SIZE = 8_000
"""Simulations allocated at once, so that one district's arrays stay in the processor's cache."""

_THRESHOLD_DECIMALS = 4


class SystemRule(SeatRule):
    """Turns votes, with axes (simulation, candidacy), into seats, with axes (simulation, party).

    A party passes a threshold with exactly that share. Where no list in a district passes, the thresholds
    are waived there, so that every seat is filled. Votes in column-major order are allocated fastest.
    """

    def __init__(self, system: ElectoralSystem, candidacies: Candidacies) -> None:
        self.system = system
        self.candidacies = candidacies
        self._district_rows = candidacies.group_by_district()
        self._party_order = np.argsort(candidacies.rank_parties())
        own_thresholds = candidacies.thresholds.tolist()
        default = Fraction(1, self.seat_count) if system.threshold == "quota" else _to_ratio(system.threshold)
        thresholds = [default if np.isnan(own) else _to_ratio(own) for own in own_thresholds]
        is_exempt = candidacies.electorate_seats >= (system.electorate_exemption or np.inf)
        self._threshold_numerators = np.array([ratio.numerator for ratio in thresholds]) * ~is_exempt
        self._threshold_denominators = np.array([ratio.denominator for ratio in thresholds])

    @property
    def seat_count(self) -> int:
        """The size of the chamber without overhang."""
        return int(self.candidacies.district_seats.sum())

    @property
    def thresholds(self) -> NDArray[np.float64]:
        """(party,) The national threshold in percent, after exemptions."""
        return np.asarray(100 * self._threshold_numerators / self._threshold_denominators)

    def allocate(
        self, votes: NDArray[Any], extra_electorates: NDArray[np.int64] | None = None
    ) -> NDArray[np.int64]:
        """Return the seats (simulation, party) for `votes` (simulation, candidacy).

        `extra_electorates` (simulation, party) is added to the candidacies' electorate seats.
        """
        seats = np.empty((len(self.candidacies.parties), len(votes)), np.int64)
        for start in range(0, len(votes), BATCH_SIZE):
            batch = slice(start, start + BATCH_SIZE)
            electorate_seats = self.candidacies.electorate_seats[:, None]
            if extra_electorates is not None:
                electorate_seats = electorate_seats + extra_electorates[batch].T
            seats[:, batch] = self._allocate_batch(_to_candidacy_major(votes[batch]), electorate_seats)
        return seats.T

    def allocate_candidacies(self, votes: NDArray[Any]) -> NDArray[np.int64]:
        """Return the seats (candidacy,) of one election's `votes` (candidacy,)."""
        batch = _to_candidacy_major(votes[None])
        party_totals = self.allocate(votes[None])[0]
        if self.candidacies.electorate_seats.any():  # one district, so one candidacy a party
            return np.asarray(party_totals[self.candidacies.party_index])
        seats = np.zeros(len(votes), np.int64)
        for rows, district_seats in self._iterate_districts(batch, self._compute_passes(batch)):
            seats[rows] = district_seats[:, 0]
        if levelling_seats := self.system.levelling_seats:
            return assign_levelling_seats(self.candidacies, batch[:, 0], seats, party_totals, levelling_seats)
        return seats

    def find_waived_districts(self, votes: NDArray[Any]) -> list[str]:
        """Return the districts where no list passes the thresholds in one election's `votes` (candidacy,)."""
        batch = _to_candidacy_major(votes[None])
        passes = self._compute_passes(batch)
        return [
            name
            for name, rows in zip(self.candidacies.districts, self._district_rows, strict=True)
            if not self._compute_eligibility(batch[rows], rows, passes).any()
        ]

    def _allocate_batch(self, votes: VoteArray, electorate_seats: NDArray[Any]) -> NDArray[Any]:
        """`electorate_seats` has axes (party, simulation), or (party, 1) if it is constant."""
        candidacies = self.candidacies
        passes = self._compute_passes(votes)
        if passes is not None and self.system.electorate_exemption:
            passes |= electorate_seats >= self.system.electorate_exemption
        seats = np.zeros((len(candidacies.parties), votes.shape[1]), votes.dtype)
        for rows, district_seats in self._iterate_districts(votes, passes):
            for party, list_seats in zip(candidacies.party_index[rows], district_seats, strict=True):
                seats[party] += list_seats
        if self.system.levelling_seats:
            return self._level(votes, passes, seats)
        if not electorate_seats.any() or self.system.overhang == "drop":
            return seats
        electorate_seats = electorate_seats.astype(votes.dtype)
        if self.system.overhang == "absorb":
            return self._level(votes, passes, electorate_seats)
        # Electorates won outside the list allocation, by independents for example, are deducted from it.
        outside_seats = electorate_seats * (self._mask_national_votes(votes, passes) == 0)
        list_seats = self._level(votes, passes, outside_seats) if outside_seats.any() else seats
        return np.asarray(np.maximum(list_seats, electorate_seats))

    def _sum_by_party(self, votes: VoteArray) -> VoteArray:
        totals = np.zeros((len(self.candidacies.parties), votes.shape[1]), votes.dtype)
        for party, candidacy_votes in zip(self.candidacies.party_index, votes, strict=True):
            totals[party] += candidacy_votes
        return totals

    def _compute_passes(self, votes: VoteArray) -> NDArray[np.bool_] | None:
        """Return whether each party passes its national threshold (party, simulation); None with none."""
        if not self._threshold_numerators.any():
            return None
        totals = self._sum_by_party(votes)
        required = self._threshold_numerators[:, None] * totals.sum(axis=0)
        return np.asarray(totals * self._threshold_denominators[:, None] >= required)

    def _mask_national_votes(self, votes: VoteArray, passes: NDArray[np.bool_] | None) -> VoteArray:
        totals = self._sum_by_party(votes) * self.candidacies.can_win[:, None]
        return totals if passes is None else totals * (passes | ~(totals * passes).any(axis=0))

    def _level(self, votes: VoteArray, passes: NDArray[np.bool_] | None, minimums: VoteArray) -> VoteArray:
        order = self._party_order
        totals = self._mask_national_votes(votes, passes)
        seats = np.empty_like(totals)
        seats[order] = apportion_with_minimums(
            totals[order], self.seat_count, minimums[order], self._apportion
        )
        return seats

    def _compute_eligibility(
        self, votes: VoteArray, rows: NDArray[np.intp], passes: NDArray[np.bool_] | None
    ) -> NDArray[np.bool_]:
        """Return which of one district's lists (list, simulation) take part in its allocation."""
        parties = self.candidacies.party_index[rows]
        if self.system.district_threshold:
            ratio = _to_ratio(self.system.district_threshold)
            eligible = votes * ratio.denominator >= votes.sum(axis=0) * ratio.numerator
        else:
            eligible = votes > 0
        eligible[~self.candidacies.can_win[parties]] = False
        if passes is not None and self.system.threshold_scope == "all":
            eligible &= passes[parties]
        return np.asarray(eligible)

    def _iterate_districts(
        self, votes: VoteArray, passes: NDArray[np.bool_] | None
    ) -> Iterator[tuple[NDArray[np.intp], VoteArray]]:
        """Yield each district's candidacy indices and their seats (list, simulation), before levelling."""
        candidacies = self.candidacies
        for rows, seat_count in zip(self._district_rows, candidacies.district_seats.tolist(), strict=True):
            district_votes = votes[rows]
            eligible = self._compute_eligibility(district_votes, rows, passes)
            if not (is_contested := eligible.any(axis=0)).all():
                eligible |= candidacies.can_win[candidacies.party_index[rows], None] & ~is_contested
            contenders = eligible.any(axis=1)
            list_votes = district_votes[contenders]
            list_votes *= eligible[contenders]
            alliances = candidacies.alliance_index[rows[contenders]]
            available = seat_count - self.system.levelling_seats
            yield rows[contenders], self._apportion_alliances(list_votes, available, alliances)

    def _apportion_alliances(self, votes: VoteArray, seat_count: int, alliances: NDArray[Any]) -> VoteArray:
        """Allocate to each alliance as one list, then within it by the same method."""
        if (alliances == NO_ALLIANCE).all():
            return self._apportion(votes, seat_count)
        groups: dict[int, list[int]] = {}
        for index, alliance in enumerate(alliances.tolist()):
            groups.setdefault(-1 - index if alliance == NO_ALLIANCE else alliance, []).append(index)
        group_votes = np.stack([votes[members].sum(axis=0) for members in groups.values()])
        seats = np.empty_like(votes)
        for members, group_seats in zip(
            groups.values(), self._apportion(group_votes, seat_count), strict=True
        ):
            seats[members] = self._apportion(votes[members], group_seats)
        return seats

    def _apportion(self, votes: VoteArray, seat_count: SeatCount) -> VoteArray:
        return apportion(votes, seat_count, self.system.method, self.system.first_divisor)


def _to_ratio(percent: float) -> Fraction:
    """Convert a percentage to the exact ratio that its decimal digits denote."""
    return Fraction(round(percent * 10**_THRESHOLD_DECIMALS), 100 * 10**_THRESHOLD_DECIMALS)


def _to_candidacy_major(votes: NDArray[Any]) -> VoteArray:
    """Transpose to (candidacy, simulation) with contiguous rows. Only float32 is not converted to float64."""
    dtype = np.float32 if votes.dtype == np.float32 else np.float64
    if votes.dtype == dtype and votes.strides[0] == votes.itemsize:
        return votes.T
    transposed = np.empty(votes.shape[::-1], dtype)
    for start in range(0, len(votes), 256):  # blocks that fit in the cache
        transposed[:, start : start + 256] = votes[start : start + 256].T
    return transposed
