"""The error model of a race between parties, in which the polls' remainder is unlisted parties.

For each party, on the arcsine scale and with horizon h in days:

    expected result = decided share + location features . coefficients
    trend variance = level weight x level variance + drift variance + walk weight x walk variance
    shared variance = exp(log_shared_variance) x size^a x disagreement^b
    drift variance = exp(log_drift_variance) x size^a x (h / 30)^c x volatility^d x fragmentation^e

Each variance term is log-linear in the coefficients, so `PartyDesign` holds the model as two arrays.
"""

from dataclasses import dataclass

import msgspec
import numpy as np

from hustings.inference.state_space import Floats
from hustings.models.average.scales import MIN_SHARE
from hustings.models.multiparty.composition import Composition
from hustings.models.multiparty.error_parameters import PartyError
from hustings.models.multiparty.race import RaceSummary
from hustings.models.multiparty.transforms import arcsine_share, invert_arcsine

COEFFICIENT_NAMES = PartyError.__struct_fields__

REVERSION_DAYS = 90
"""Reversion and shrinkage reach half of their full size at this horizon."""

SCALE_PER_UNDECIDED_POINT = 0.1
"""The extra scale of the shared error for each point undecided. It is not fitted: the panel has too few."""

_SHARED_TERM = 0
_DRIFT_TERM = 1


@dataclass(frozen=True)
class PartyDesign:
    """The model's inputs, with a row for each party. Rows of several races can be concatenated.

    Attributes:
        angles: (party,) decided shares on the arcsine scale.
        location_features: (party, coefficient).
        log_variance_offsets: (party, term), for the terms shared, drift, level and walk.
        log_variance_features: (party, term, coefficient).
    """

    angles: Floats
    location_features: Floats
    log_variance_offsets: Floats
    log_variance_features: Floats

    def predict(self, coefficients: Floats) -> tuple[Floats, Floats]:
        """Return the expected angles (party,) and the variance terms (party, term)."""
        return (
            self.angles + self.location_features @ coefficients,
            np.exp(self.log_variance_offsets + self.log_variance_features @ coefficients),
        )


def compute_undecided_share(race: RaceSummary) -> float:
    """Return the points that are undecided: those listed as such, or all that is left beside "other"."""
    return race.open_share if race.lists_other else min(race.undecided_share, race.open_share)


def build_party_design(race: RaceSummary) -> PartyDesign:
    """Allocate the undecided pro rata, and compute the features."""
    total = race.shares.sum()
    shares = race.shares * 100 / max(100 - compute_undecided_share(race), total)
    angles = arcsine_share(shares)
    statistics = race.statistics
    horizon = race.horizon_days
    horizon_weight = horizon / (horizon + REVERSION_DAYS)
    # Shrinking log shares toward their mean keeps the total, to first order, and a tiny party stays tiny.
    log_shares = np.log(np.maximum(shares, MIN_SHARE))
    excess_log_shares = log_shares - np.average(log_shares, weights=shares * race.is_candidate + 1e-9)
    excess_size = 50 * np.sqrt(shares / np.maximum(100 - shares, 1)) * excess_log_shares * race.is_candidate
    effective_party_count = race.candidate_shares.sum() ** 2 / (race.candidate_shares**2).sum()
    log_size = np.log(np.maximum(shares, 0.5) / 20)

    def stack_features(**features: Floats | float) -> Floats:
        columns = [np.broadcast_to(features.get(name, 0.0), len(shares)) for name in COEFFICIENT_NAMES]
        return np.column_stack(columns)

    variance_features = [
        stack_features(
            log_shared_variance=1.0,
            size_power=log_size,
            disagreement_power=np.log((statistics.disagreement + 1) / 3),
        ),
        stack_features(
            log_drift_variance=1.0,
            size_power=log_size,
            horizon_power=np.log(horizon / 30),
            volatility_power=np.log((statistics.volatility + 1) / 4),
            fragmentation_power=np.log(effective_party_count / 4),
        ),
        stack_features(log_level_weight=1.0),
        stack_features(log_walk_weight=1.0),
    ]
    ones = np.ones(len(shares))
    return PartyDesign(
        angles=angles,
        location_features=stack_features(
            recent_polls=race.discounted_recent_deviation,
            momentum=-statistics.lagged_deviation * 30 / (30 + horizon),
            reversion=statistics.yearly_deviation * horizon_weight,
            size_shrinkage=-excess_size * horizon_weight,
        ),
        log_variance_offsets=np.log(
            np.column_stack([ones, ones, race.level_variance, race.walk_variance]).clip(1e-9)
        ),
        log_variance_features=np.stack(variance_features, axis=1),
    )


def project_party_system(race: RaceSummary, error: PartyError, walk_scale: float = 1.0) -> Composition:
    """Project each party. Unlisted parties keep the remainder, with the listed ones' mean variances."""
    angles, variance_terms = build_party_design(race).predict(np.array(msgspec.structs.astuple(error)))
    variance_terms[:, _DRIFT_TERM] *= walk_scale**2
    shares = invert_arcsine(angles)
    unlisted_share = 0.0 if race.lists_other else max(100 - shares.sum(), 0.0)
    shares = np.append(shares, unlisted_share)
    variance_terms = np.vstack([variance_terms, variance_terms.mean(axis=0)])
    shared_variance = variance_terms[:, _SHARED_TERM]
    return Composition(
        expected_shares=100 * shares / shares.sum(),
        shared_variance=shared_variance + (SCALE_PER_UNDECIDED_POINT * compute_undecided_share(race)) ** 2,
        trend_variance=variance_terms.sum(axis=1) - shared_variance + race.jump_variance,
    )
