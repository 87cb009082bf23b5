"""A joint distribution of vote shares that are positive and sum to 100.

A draw perturbs the square roots of the expected shares by a multivariate Student t, squares them and
renormalizes. Equal scales give the negative correlations of a multinomial sample.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hustings.inference.distributions import draw_standard_t
from hustings.inference.state_space import Floats
from hustings.models.average.scales import MIN_SHARE

_MIN_ROOT_SCALE = 0.005
_SCALE_ITERATION_COUNT = 3


@dataclass(frozen=True)
class Composition:
    """One error model's result. Arrays are (name + 1,); the last entry is for all unlisted candidates.

    Attributes:
        expected_shares: Percentages that sum to 100.
        shared_variance: The squared scale of the error that all polls share, on the arcsine scale.
        trend_variance: That of the trend's own error and of the drift until election day.
    """

    expected_shares: Floats
    shared_variance: Floats
    trend_variance: Floats

    def compute_root_scales(self) -> Floats:
        """Return the scales of the perturbations that give each share its own variance.

        Renormalizing passes each perturbation on to the other shares. To first order, a share p has the
        variance (1 - p) x its own squared scale + p x the share-weighted mean of the others'.
        """
        fractions = self.expected_shares / 100
        other_fractions = np.maximum(1 - fractions, 1e-9)
        target_variance = (self.shared_variance + self.trend_variance).clip(1e-12)
        squared_scales = target_variance
        for _ in range(_SCALE_ITERATION_COUNT):
            others_mean = (fractions @ squared_scales - fractions * squared_scales) / other_fractions
            variance = other_fractions * squared_scales + fractions * others_mean.clip(0)
            squared_scales = squared_scales * (target_variance / variance).clip(0.5, 2)
        # A group with almost no support cannot be far off, so its scale is capped at its own root.
        return np.asarray(np.minimum(np.sqrt(squared_scales) / 100, np.sqrt(fractions) + _MIN_ROOT_SCALE))


@dataclass(frozen=True)
class CompositionMixture:
    """The distribution of the result: a mixture of compositions with the given `weights`."""

    components: Sequence[Composition]
    weights: Sequence[float]
    degrees_of_freedom: float

    def sample(self, simulation_count: int, seed: int) -> Floats:
        """Draw (simulation, name) percentages in antithetic pairs. A row omits the unlisted candidates."""
        roots = np.sqrt([component.expected_shares / 100 for component in self.components])
        scales = np.array([component.compute_root_scales() for component in self.components])

        rng = np.random.default_rng(seed)
        pair_count = (simulation_count + 1) // 2
        normals, multipliers = draw_standard_t(rng, roots.shape[1], pair_count, self.degrees_of_freedom)
        component_indices = rng.choice(len(self.components), pair_count, p=self.weights)
        errors = normals * multipliers * scales.T.take(component_indices, axis=1)
        locations = roots.T.take(component_indices, axis=1)
        squares = np.hstack([locations + errors, locations - errors])[:, :simulation_count] ** 2
        factors = (100 - MIN_SHARE * len(squares)) / squares.sum(axis=0)
        return np.asarray(squares[:-1] * factors + MIN_SHARE).T
