"""Correlating the draws of the races with the presidential forecast's, without changing either marginal."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.elections.geography import CONTESTS
from hustings.inference.state_space import Floats
from hustings.models.congress.factors import ContestFeatures
from hustings.models.congress.parameters import PresidentialCorrelation

MAX_CANONICAL_CORRELATION = 0.98
"""No combination of races correlates more than this with a combination of presidential results."""


@dataclass(frozen=True, kw_only=True)
class PresidentialDraws:
    scale_matrix: Floats  # (unit, unit)
    aggregation_matrix: Floats  # (geography, unit): CONTESTS, then the nation
    normal_errors: NDArray[np.floating]  # (unit, pair), distributed as N(0, scale_matrix)
    t_multipliers: NDArray[np.floating]  # (pair,): sqrt(degrees of freedom / chi-square)


def couple_normals(
    normals: NDArray[np.float32],
    root: Floats,
    prior_scale_matrix: Floats,
    features: ContestFeatures,
    correlation: PresidentialCorrelation,
    president: PresidentialDraws,
) -> NDArray[np.float32]:
    """Return standard normals n such that `root` @ n has the trained correlations with `president`.

    Args:
        normals: (contest, pair) standard normals that are independent of `president`.
        root: The lower Cholesky factor of the contests' scale matrix.
        prior_scale_matrix: The contests' scale matrix before any poll.
    """
    presidential_root = np.linalg.cholesky(president.scale_matrix)
    geography_loadings = president.aggregation_matrix @ presidential_root
    nation = _normalize_rows(geography_loadings[-1])
    state_residuals = _normalize_rows(
        geography_loadings[:-1] - np.outer(geography_loadings[:-1] @ nation, nation)
    )
    state_rows = [CONTESTS.index(state) for state in features.states]

    # The national error of the races is the mean of the offices' mean errors.
    weights = sum(
        mask / mask.sum() for mask in [*features.is_office.values(), 1 - features.is_race] if mask.any()
    )
    national_loading = root @ _normalize_rows(weights @ root)
    residual_variance = np.maximum((root**2).sum(axis=1) - national_loading**2, 0.0)
    prior_residual_variance = (
        prior_scale_matrix.diagonal() - prior_scale_matrix[-1] ** 2 / prior_scale_matrix[-1, -1]
    )
    unpolled_fraction = np.minimum(residual_variance / np.maximum(prior_residual_variance, 1e-9), 1.0)
    polled, unpolled = (
        features.evaluate_column(pl.col("office").replace_strict(by_office))
        for by_office in (correlation.polled_state, correlation.unpolled_state)
    )
    state_loading = (polled + unpolled_fraction * (unpolled - polled)) * np.sqrt(residual_variance)
    cross_covariance = (
        correlation.national * np.outer(national_loading, nation)
        + state_loading[:, None] * state_residuals[state_rows][features.state_index]
    )

    # A joint distribution with these marginals exists if no canonical correlation exceeds 1.
    left, canonical, right = np.linalg.svd(np.linalg.solve(root, cross_covariance), full_matrices=False)
    canonical = np.minimum(canonical, MAX_CANONICAL_CORRELATION)[:, None]
    presidential_map = canonical * right @ np.linalg.inv(presidential_root)
    own_map = (np.sqrt(1 - canonical**2) - 1) * left.T
    replacement = (
        own_map.astype(np.float32) @ normals + presidential_map.astype(np.float32) @ president.normal_errors
    )
    coupled_normals = left.astype(np.float32) @ replacement.astype(np.float32)
    coupled_normals += normals
    return np.asarray(coupled_normals)


def _normalize_rows(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
