"""The variance-stabilizing scales of the joint average.

On each, a sample of n has a variance of about 2500 / n at any share, and near 50% a unit is about a point. So
one set of priors suits a party on 3% and one on 50%, and a poll's weight does not depend on its value.
"""

import numpy as np

from hustings.estimates import ESTIMATE_QUANTILES
from hustings.inference.state_space import Floats
from hustings.inference.univariate import compute_normal_quantiles

SHARE_OFFSET = 0.5
"""Points added to a share before its root is taken. Without it, rounding 0.6 to 1 or 0.4 to 0 would be a far
larger error than sampling."""

MIN_SHARE = 0.01
"""Estimates are at least this far, in points, from 0 and from 100."""

_LINEAR_FROM_SHARE = 90.0
_RANGE = 100 + 2 * SHARE_OFFSET
_Z_SCORES = compute_normal_quantiles(ESTIMATE_QUANTILES)


def to_angle(share: Floats) -> Floats:
    """Map percentages to 100 arcsin(sqrt(fraction)), with SHARE_OFFSET added at both ends."""
    return np.asarray(100 * np.arcsin(np.sqrt((share + SHARE_OFFSET) / _RANGE)))


def from_angle(angle: Floats) -> Floats:
    """Invert `to_angle`. The result is between 0 and 100."""
    share = _RANGE * np.sin(np.clip(angle / 100, 0, np.pi / 2)) ** 2 - SHARE_OFFSET
    return np.asarray(np.clip(share, 0, 100))


def compute_angle_slope(share: Floats) -> Floats:
    """Return the points of share per unit of `to_angle`."""
    return np.asarray(np.sqrt((share + SHARE_OFFSET) * (100 + SHARE_OFFSET - share)) / 50)


def to_root(share: Floats) -> Floats:
    """Map percentages to 100 sqrt(fraction), with SHARE_OFFSET added."""
    return np.asarray(10 * np.sqrt(share + SHARE_OFFSET))


def from_root(root: Floats) -> Floats:
    """Invert `to_root`. The result is at least 0."""
    return np.asarray(np.maximum(root**2 / 100 - SHARE_OFFSET, 0.0))


def encode_total(total: Floats) -> Floats:
    """Map the candidates' total by `to_angle`, continued linearly above 90.

    Totals near 100 differ by rounding and may exceed it, and the arcsine would magnify such differences.
    """
    arcsine_part = np.minimum(total, _LINEAR_FROM_SHARE)
    return to_angle(arcsine_part) + (total - arcsine_part) / compute_total_slope(total)


def decode_total(value: Floats) -> Floats:
    """Invert `encode_total`. The result may exceed 100."""
    limit = np.array(_LINEAR_FROM_SHARE)
    arcsine_part = np.minimum(value, to_angle(limit))
    return from_angle(arcsine_part) + (value - arcsine_part) * compute_angle_slope(limit)


def compute_total_slope(total: Floats) -> Floats:
    """Return the points of total per unit of `encode_total`."""
    return compute_angle_slope(np.minimum(total, _LINEAR_FROM_SHARE))


def summarize_shares(mean: Floats, variance: Floats) -> Floats:
    """(..., SUMMARY): summaries of shares, given in points, whose errors are normal on the arcsine scale."""
    sd = np.sqrt(variance)
    angle_sd = sd / compute_angle_slope(mean)
    bounds = from_angle(to_angle(mean)[..., None] + angle_sd[..., None] * _Z_SCORES)
    shares = np.concatenate([mean[..., None], bounds, mean[..., None]], axis=-1)
    return np.concatenate([np.clip(shares, MIN_SHARE, 100 - MIN_SHARE), sd[..., None]], axis=-1)


def summarize_normal(mean: Floats, sd: Floats) -> Floats:
    """(row, SUMMARY): summaries of normal quantities."""
    return np.column_stack([mean, mean[:, None] + sd[:, None] * _Z_SCORES, mean, sd])
