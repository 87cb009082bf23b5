"""One set of simulated elections for every office."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from hustings import archive
from hustings.elections.contests import Office
from hustings.forecasts.conditions import Winners
from hustings.forecasts.congress.chambers import (
    CERTAIN_CAUCUS,
    IS_CONTESTED,
    ChamberLayout,
    build_chamber_layout,
)
from hustings.forecasts.congress.inputs import CongressInputs
from hustings.forecasts.president.result import Forecast
from hustings.forecasts.simulation import Simulations, get_seed
from hustings.inference.distributions import Float32Array, get_seeded_standard_t
from hustings.inference.state_space import Floats, Ints
from hustings.inference.threads import limit_blas_threads
from hustings.models.congress.coupling import PresidentialDraws

CONGRESS_OFFICES: tuple[Office, ...] = ("senate", "house", "governor")
PARTY_SIGNS = {"dem": 1, "rep": -1, "ind": 0}


def alternate_ties(pair_count: int) -> Ints:
    """Return a tie-breaker that gives each party one simulation of every antithetic pair."""
    signs = np.resize([1, -1], pair_count)
    return np.concatenate([signs, -signs])


@dataclass(frozen=True, eq=False)
class JointSimulation:
    """Simulation i of each office is the same election.

    Attributes:
        president: The presidential forecast, with no what-if. None in a midterm, or if it is not needed.
    """

    inputs: CongressInputs
    president: Forecast | None

    @cached_property
    def layouts(self) -> dict[Office, ChamberLayout]:
        predictor = self.inputs.predictor
        seats = self.inputs.senate_seats
        return {office: build_chamber_layout(predictor, seats, office) for office in CONGRESS_OFFICES}

    @property
    def _pair_count(self) -> int:
        return self.inputs.assumptions.simulations // 2

    @limit_blas_threads()
    def _draw_errors(self) -> tuple[Floats, Float32Array]:
        """Return the location (key,) and errors (key, pair), conditional on any presidential draws."""
        seed = get_seed(self.inputs.assumptions)
        presidential_draws = None
        if self.president is not None:
            distribution = self.president.vote_distribution
            scale_matrix = distribution.scale_matrix[0]
            standard, multipliers = get_seeded_standard_t(
                seed, len(scale_matrix), self._pair_count, distribution.degrees_of_freedom
            )
            presidential_draws = PresidentialDraws(
                scale_matrix=scale_matrix,
                aggregation_matrix=self.president.contests.aggregation_matrix,
                normal_errors=np.linalg.cholesky(scale_matrix).astype(np.float32) @ standard / multipliers,
                t_multipliers=multipliers,
            )
        rng = np.random.default_rng([seed, 1])  # a stream apart from the presidential one
        return self.inputs.predictor.draw_errors(self.inputs.as_of, self._pair_count, rng, presidential_draws)

    @cached_property
    def _simulations_by_office(self) -> dict[str, Simulations]:
        """The Senate's have no tie-breaker yet, because that can depend on the House's."""
        location, errors = self._draw_errors()
        tie_breakers = {"house": alternate_ties(self._pair_count)}
        return {
            office: layout.build_simulations(location, errors, tie_breakers.get(office, 0))
            for office, layout in self.layouts.items()
        }

    @cached_property
    def _senate(self) -> Simulations:
        return replace(self._simulations_by_office["senate"], tie_breaker=self.vice_presidents)

    def get_simulations(self, office: str) -> Simulations:
        """Return an office's simulations, before any what-if."""
        if office == "president" and self.president is not None:
            return self.president.draws
        return self._senate if office == "senate" else self._simulations_by_office[office]

    @cached_property
    def vice_presidents(self) -> Ints | int:
        """The party of the vice-president, as a sign: in a midterm the sitting one's, else each winner's."""
        if self.president is None:
            return PARTY_SIGNS[archive.get_vice_president_party(self.inputs.trained.year) or "ind"]
        winners = self.president.draws.winners.copy()
        ties = np.flatnonzero(winners == 0)
        delegation_winners = np.sign(self._count_delegation_lead(ties))
        winners[ties] = np.where(
            delegation_winners, delegation_winners, alternate_ties(self._pair_count)[ties]
        )
        return winners

    def _count_delegation_lead(self, simulation_indices: Ints) -> Ints:
        """Count Democratic less Republican House delegations, which break a 269-269 tie."""
        layout = self.layouts["house"]
        states = layout.races["state"].unique().sort().to_numpy()
        certain = layout.races.remove(IS_CONTESTED).select(
            "state", sign=CERTAIN_CAUCUS.replace_strict(PARTY_SIGNS)
        )
        certain_lead = (states[:, None] == certain["state"].to_numpy()) @ certain["sign"].to_numpy()
        membership = states[:, None] == np.array([contest.state for contest in layout.contests.contests], str)
        signs = np.array(list(PARTY_SIGNS.values()))
        seat_signs = np.where(
            self.get_simulations("house").is_dem_win[:-1, simulation_indices],
            (layout.rule.seats_if_dem_wins @ signs)[:, None],
            (layout.rule.seats_if_rep_wins @ signs)[:, None],
        )
        seat_lead = certain_lead[:, None] + membership.astype(float) @ seat_signs
        return np.asarray(np.sign(seat_lead).sum(axis=0), np.int64)

    def match_conditions(self, conditions: Mapping[str, Winners]) -> NDArray[np.bool_] | None:
        """Return the simulations that fit every office's assumed winners; None if nothing is assumed."""
        masks = [
            self.get_simulations(office).match_winners(winners)
            for office, winners in conditions.items()
            if winners
        ]
        return np.asarray(np.all(masks, axis=0)) if masks else None
