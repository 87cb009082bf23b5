"""The electoral college's probabilities on consecutive days, from the simulations that a run on each draws.

Every day transforms the same standard draws, and the transformation changes slowly. So one bound on each
contest's lead over the days settles the winner of most simulations, and in the others the winner of most
contests. Only the rest are evaluated day by day. The result equals that of simulating each day in full.
"""

import numpy as np

from hustings.assumptions import Assumptions
from hustings.elections.contests import ContestSet
from hustings.forecasts.simulation import get_seed
from hustings.inference.distributions import Float32Array, MultivariateStudentT, get_seeded_standard_t
from hustings.inference.state_space import Bools, Floats, Ints

_ROUNDING_MARGIN = 1e-4  # in points per unit of a draw's norm; it exceeds float32's error in a lead
_BOUND_DAYS = 16
_BATCH_PAIR_COUNT = 10_000


class CollegeCounter:
    """Counts each party's wins among the draws of `simulate_college`."""

    def __init__(self, contests: ContestSet, assumptions: Assumptions, degrees_of_freedom: float) -> None:
        self._aggregation = contests.aggregation_matrix[:-1]
        self._seats = contests.seats.astype(np.int16)
        self._draws, _ = get_seeded_standard_t(
            get_seed(assumptions), len(contests.units), assumptions.simulations // 2, degrees_of_freedom
        )
        self._norms = np.sqrt(np.einsum("up,up->p", self._draws, self._draws))
        draw_rows = np.ascontiguousarray(self._draws.T)
        self._signed_draws = np.concatenate([draw_rows, -draw_rows])  # (simulation, unit)

    def compute_probabilities(self, distribution: MultivariateStudentT) -> Floats:
        """Return (day, 2): how often the Democrat has more electors, and how often the Republican has."""
        locations = (distribution.location @ self._aggregation.T - 50).astype(np.float32)
        roots = distribution.compute_roots(self._aggregation)
        periods = [slice(start, start + _BOUND_DAYS) for start in range(0, len(roots), _BOUND_DAYS)]
        win_counts = np.concatenate([self._count_wins(locations[days], roots[days]) for days in periods])
        return np.asarray(win_counts / len(self._signed_draws))

    def _count_wins(self, locations: Float32Array, roots: Float32Array) -> Ints:
        is_won, may_be_won = self._bound_winners(locations, roots)
        min_seats = np.einsum("c,cn->n", self._seats, is_won)
        max_seats = np.einsum("c,cn->n", self._seats, may_be_won)
        half = np.float32(self._seats.sum() / 2)
        unsettled = np.flatnonzero((min_seats <= half) & (max_seats >= half))
        dem_seats = np.repeat(min_seats[unsettled, None], len(locations), axis=1)  # (simulation, day)
        for contest, is_uncertain in enumerate((is_won ^ may_be_won).take(unsettled, axis=1)):
            rows = is_uncertain.nonzero()[0]
            errors = self._signed_draws.take(unsettled[rows], axis=0) @ roots[:, contest].T
            seats_won = self._seats[contest] * (errors > -locations[:, contest])
            dem_seats[rows] = dem_seats.take(rows, axis=0) + seats_won
        dem_wins = np.count_nonzero(min_seats > half) + (dem_seats > half).sum(axis=0)
        rep_wins = np.count_nonzero(max_seats < half) + (dem_seats < half).sum(axis=0)
        return np.column_stack([dem_wins, rep_wins])

    def _bound_winners(self, locations: Float32Array, roots: Float32Array) -> tuple[Bools, Bools]:
        """Return (contest, simulation): whether the Democrat must win on every day, and may win on any.

        By the Cauchy-Schwarz inequality, a day's error is within |root - mean| x |draw| of the mean root's.
        """
        mean_root = roots.mean(axis=0)
        radius = np.linalg.norm(roots - mean_root, axis=2).max(axis=0) + _ROUNDING_MARGIN
        min_location = locations.min(axis=0)[:, None]
        max_location = locations.max(axis=0)[:, None]
        is_won, may_be_won = np.empty((2, len(radius), 2, len(self._norms)), bool)
        for start in range(0, len(self._norms), _BATCH_PAIR_COUNT):
            pairs = slice(start, start + _BATCH_PAIR_COUNT)
            errors = mean_root @ self._draws[:, pairs]
            slack = radius[:, None] * self._norms[pairs]
            min_errors = errors - slack
            max_errors = np.add(errors, slack, out=errors)
            np.greater(min_errors, -min_location, out=is_won[:, 0, pairs])
            np.less(max_errors, min_location, out=is_won[:, 1, pairs])
            np.greater(max_errors, -max_location, out=may_be_won[:, 0, pairs])
            np.less(min_errors, max_location, out=may_be_won[:, 1, pairs])
        return is_won.reshape(len(radius), -1), may_be_won.reshape(len(radius), -1)
