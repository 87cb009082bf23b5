"""Simulated two-party elections of any office, and what-ifs on them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from hustings.assumptions import Assumptions
from hustings.elections.seats.weighted_plurality import NO_CONTEST, WeightedPluralityRule
from hustings.estimates import ESTIMATE_QUANTILES
from hustings.inference.distributions import Float32Array
from hustings.inference.state_space import Floats, Ints

DEFAULT_SEED = 1788
MIN_RELIABLE_SIMULATIONS = 400
"""With fewer left by a what-if, a probability may be off by more than 5 points."""


def get_seed(assumptions: Assumptions) -> int:
    return DEFAULT_SEED if assumptions.seed is None else assumptions.seed


@dataclass(frozen=True, kw_only=True, eq=False)
class Simulations:
    """Antithetic draws: each error is added to the location and subtracted from it, so neither party gains.

    The `geography` axis has the contests of `rule`, then the nation.
    """

    codes: tuple[str, ...]
    location: Float32Array  # (geography, 1): the Democrat's two-party share less 50
    antithetic_errors: Float32Array  # (geography, pair)
    rule: WeightedPluralityRule
    tie_breaker: NDArray[np.int64] | int = 0
    """Who wins with equal seats, before any what-if: 1 the Democrats, -1 the Republicans, 0 neither."""
    condition_mask: NDArray[np.bool_] | None = None
    """The simulations that a what-if keeps."""

    def __len__(self) -> int:
        mask = self.condition_mask
        return 2 * self.antithetic_errors.shape[1] if mask is None else int(np.count_nonzero(mask))

    def _apply_condition(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.condition_mask is None else values.compress(self.condition_mask, axis=-1)

    def compute_leads(self, geographies: slice = slice(None)) -> Float32Array:
        """Return (geography, simulation): the Democrat's share less 50."""
        errors = self.antithetic_errors[geographies]
        leads = np.empty((len(errors), 2, errors.shape[1]), np.float32)
        np.add(self.location[geographies], errors, out=leads[:, 0])
        np.subtract(self.location[geographies], errors, out=leads[:, 1])
        return self._apply_condition(leads.reshape(len(errors), 2 * errors.shape[1]))

    @cached_property
    def is_dem_win(self) -> NDArray[np.bool_]:
        """(geography, simulation). The history needs only this, which is cheaper than the leads."""
        errors = self.antithetic_errors
        return self._apply_condition(np.hstack([errors > -self.location, errors < self.location]))

    @property
    def shares(self) -> Float32Array:
        shares = self.compute_leads()
        shares += 50
        return shares.clip(0, 100, out=shares)

    @cached_property
    def seats(self) -> Ints:
        """(party, simulation)."""
        return self.rule.count_seats(self.is_dem_win[:-1])

    @property
    def tie_winners(self) -> NDArray[np.int64] | int:
        return (
            self.tie_breaker if isinstance(self.tie_breaker, int) else self._apply_condition(self.tie_breaker)
        )

    @cached_property
    def winners(self) -> Ints:
        """(simulation,): 1 where the Democrats have more seats or win the tie, -1 the Republicans, else 0."""
        seat_lead = self.seats[0] - self.seats[1]
        return np.where(seat_lead == 0, self.tie_winners, np.sign(seat_lead))

    @cached_property
    def tipping_point_index(self) -> Ints:
        """(simulation,): the contest that, in order of margin, gives the winner control; or NO_CONTEST."""
        return self.rule.find_tipping_points(self.compute_leads(slice(-1)), self.winners, self.tie_winners)

    def match_winners(self, winners: Mapping[str, bool]) -> NDArray[np.bool_]:
        """Return whether, in each simulation, the Democrat wins (True) or loses each geography named."""
        matches = [self.is_dem_win[self.codes.index(code)] == wins for code, wins in winners.items()]
        return np.asarray(np.all([np.ones(len(self), bool), *matches], axis=0))

    def condition_on_winners(self, winners: Mapping[str, bool]) -> Self:
        """Keep the simulations that `match_winners`."""
        return replace(self, condition_mask=self.match_winners(winners)) if winners else self

    def summarize(self) -> Floats:
        """Return (geography, field): the empirical counterpart of `MultivariateStudentT.summarize`."""
        sorted_shares = self.shares
        sorted_shares.sort()
        bounds = sorted_shares[:, np.round(np.multiply(ESTIMATE_QUANTILES, len(self) - 1)).astype(int)]
        return np.column_stack(
            [sorted_shares.mean(axis=1, dtype=float), bounds, self.is_dem_win.mean(axis=1)]
        )

    def compute_control_probabilities(self) -> tuple[float, float]:
        """Return the probability that the Democrats win control, and that the Republicans do."""
        return float(np.mean(self.winners > 0)), float(np.mean(self.winners < 0))

    def compute_seat_bounds(self) -> list[int]:
        """Return the Democrats' seats at ESTIMATE_QUANTILES."""
        return [int(bound) for bound in np.quantile(self.seats[0], ESTIMATE_QUANTILES, method="nearest")]

    def compute_seat_distribution(self) -> Floats:
        """Return the probability of each number of Democratic seats, from none to all."""
        return np.bincount(self.seats[0], minlength=self.rule.seat_count + 1) / len(self)

    def compute_tipping_probabilities(self) -> Floats:
        """Return (contest,): how often each is the tipping point, among the simulations that have one."""
        indices = self.tipping_point_index[self.tipping_point_index != NO_CONTEST]
        return np.bincount(indices, minlength=len(self.codes) - 1) / max(len(indices), 1)
