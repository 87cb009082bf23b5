"""An exact reduction of the filter's state.

A pollster that polls one geography has three house effects, which appear only in one sum. The filter keeps
that sum alone, as a multiple of the first effect.
"""

from dataclasses import replace

import numpy as np

from hustings.inference.state_space import Floats, Observations, StateSpace
from hustings.models.two_party.design import EFFECT_KINDS

_HOUSE = EFFECT_KINDS.index("house")
_BY_LEAN = EFFECT_KINDS.index("house_by_lean")
_BY_STATE = EFFECT_KINDS.index("house_by_state")


def merge_house_effects(model: StateSpace, observations: Observations) -> Observations:
    """Return observations with the same joint distribution, which use fewer effects."""
    variances = model.effect_variances[0]
    house_index = observations.effect_index[:, _HOUSE]
    pair_index = observations.effect_index[:, _BY_STATE]
    _, combination, counts = np.unique(
        house_index * len(variances) + pair_index, return_inverse=True, return_counts=True
    )
    use_counts = np.maximum(np.bincount(house_index)[house_index], np.bincount(pair_index)[pair_index])
    rows = np.flatnonzero((counts[combination] == use_counts) & (variances[house_index] > 0))
    cells = np.ix_(rows, np.array([_HOUSE, _BY_LEAN, _BY_STATE]))
    weights = observations.effect_weight.copy()
    summed_variance = np.vecdot(weights[cells] ** 2, variances[observations.effect_index[cells]])
    weights[cells] = 0.0
    weights[rows, _HOUSE] = np.sqrt(summed_variance / variances[house_index[rows]])
    return replace(observations, effect_weight=weights)


def restore_house_effects(
    model: StateSpace, merged: Observations, mean: Floats, variance: Floats
) -> tuple[Floats, Floats]:
    """Convert the posterior `mean` and `variance` of the first effects under `merged` to the originals'."""
    multiples = np.ones(model.effect_variances.shape[1])
    multiples[merged.effect_index[:, _HOUSE]] = merged.effect_weight[:, _HOUSE]
    multiples = multiples[: len(mean)]
    prior_variance = model.effect_variances[0, : len(mean)]
    return mean / multiples, prior_variance - (prior_variance - variance) / multiples**2
