"""Converts polls that offer different answers into comparable measurements of three groups of series.

    strengths:  each candidate's support, up to a factor that is common to the candidates of one poll
    total:      the share of all the field's candidates together
    remainder:  each other answer ("other", "undecided"), and the share that no answer lists

A poll informs on the ratios among the candidates that it offered, whatever it omitted (a multinomial logit
with an offer set). Its common factor is estimated from the earlier polls, and cancels from those ratios.
"""

from dataclasses import dataclass

import numpy as np

from hustings.inference.state_space import Bools, Floats
from hustings.models.average.field import FieldHistory
from hustings.models.average.offers import find_last_true
from hustings.models.average.poll_rows import ROUNDING_TOLERANCE, PollRows
from hustings.models.average.restatement import restate_rows
from hustings.models.average.scales import compute_total_slope, encode_total, to_root
from hustings.models.change_points import ChangePoint

FIELD_MISMATCH_SD = 0.08
"""Supporters of an absent candidate do not divide exactly in proportion. This is the sd of the error in the
other candidates, per point of support that is offered in only one of two fields."""

MULTI_CANDIDATE_EFFECT_SCALE = 2.0
"""Pollsters differ this many times more in the total of several candidates than in one candidate's share."""


@dataclass(frozen=True)
class Measurements:
    """A group of series that share their variances. All variances scale with `unit_variance`."""

    values: Floats  # (series, row), NaN where missing
    fraction: Floats  # (series, row) of a total that the series sum to, else 0; 0 where missing
    importance: Floats  # (series, row) in [0, 1], the weight in statistics that are pooled over the series
    sample_size: Floats  # (row,) the effective one, given `unit_variance`
    unit_variance: Floats  # (row,)
    effect_scale: Floats  # (row,) the factor on the prior sds of the effects
    mismatch_variance: Floats  # (row,) more noise, where the poll's answers are not the field's
    field_changes: list[ChangePoint]


@dataclass(frozen=True)
class RaceMeasurements:
    strengths: Measurements
    total: Measurements
    remainder: Measurements  # the last series is the unlisted share
    offered_total: Floats  # (row,) the share of the candidates that the row offered
    field_total: Floats  # (row,) the same restated for the field; NaN if the row does not show it
    is_imputed: Bools  # (name,) the candidates that the latest result omits, and that were imputed from polls


def build_measurements(rows: PollRows, fields: FieldHistory, is_candidate: Bools) -> RaceMeasurements:
    """Build the three groups. Each row's measurements depend only on the rows known by the same day."""
    is_member = fields.get_filtered_members(rows.timeline.known_day)
    shares = _complete_results(rows, is_member, is_candidate)
    shares[rows.is_outside_base & is_member] = np.nan
    is_offered = ~np.isnan(shares) & ~rows.is_outside_base
    listed_total = np.nansum(shares * is_offered, axis=1)
    is_exhaustive = listed_total >= 100 - ROUNDING_TOLERANCE
    # A poll that omits the field's undecided and still sums to 100 has removed them from its base.
    excludes_undecided = (
        rows.is_poll
        & is_exhaustive
        & (is_member & rows.is_undecided).any(axis=1)
        & ~(is_offered & rows.is_undecided).any(axis=1)
    )
    candidate_shares = shares[:, is_candidate]
    offered_total = np.nansum(candidate_shares, axis=1)
    restated = restate_rows(
        candidate_shares,
        is_member[:, is_candidate],
        supplementary_shares=rows.supplementary_shares[:, is_candidate],
        max_total=np.maximum(100 - listed_total, 0) + offered_total,
        excludes_undecided=excludes_undecided,
    )
    strength_changes, total_changes = _build_field_changes(
        rows, fields, is_candidate, np.fmax(shares, rows.supplementary_shares)
    )

    main_strength = np.where(np.isnan(candidate_shares), 0.0, restated.strength)
    fraction = main_strength / main_strength.sum(axis=1, keepdims=True).clip(1e-9)
    decided_fraction = np.clip(offered_total / 100, 0.01, 1)
    strengths = Measurements(
        values=100 * np.sqrt(restated.strength.T),
        fraction=fraction.T,
        importance=_compute_importance(100 * fraction.T),
        sample_size=rows.sample_size * decided_fraction * restated.field_factor / restated.poll_factor,
        unit_variance=restated.field_factor,
        effect_scale=np.ones(len(rows)),
        mismatch_variance=restated.field_factor * (100 * FIELD_MISMATCH_SD * restated.mismatch) ** 2,
        field_changes=strength_changes,
    )

    def build_absolute_group(values: Floats, importance: Floats, mismatch_variance: Floats) -> Measurements:
        has_several_candidates = (is_member & is_candidate).sum(axis=1) > 1
        return Measurements(
            values=values,
            fraction=np.zeros_like(values),
            importance=importance,
            sample_size=rows.sample_size,
            unit_variance=np.ones(len(rows)),
            effect_scale=np.where(has_several_candidates, MULTI_CANDIDATE_EFFECT_SCALE, 1.0),
            mismatch_variance=mismatch_variance,
            field_changes=total_changes,
        )

    total_values = encode_total(restated.total)[None]
    total_sd = np.nan_to_num(restated.total_range / 4 / compute_total_slope(restated.total))
    unlisted = _compute_unlisted(shares, is_member & ~is_candidate, np.fmax(offered_total, restated.total))
    remainder_shares = np.vstack([shares[:, ~is_candidate].T, unlisted])
    remainder_importance = np.where(remainder_shares > 0, 1.0, 0.0)
    return RaceMeasurements(
        strengths=strengths,
        total=build_absolute_group(total_values, 1.0 * ~np.isnan(total_values), total_sd**2),
        remainder=build_absolute_group(to_root(remainder_shares), remainder_importance, np.zeros(len(rows))),
        offered_total=offered_total,
        field_total=restated.total,
        is_imputed=np.asarray((is_offered & np.isnan(rows.shares))[rows.timeline.is_result][-1:].any(axis=0)),
    )


def _compute_unlisted(shares: Floats, is_field_answer: Bools, candidate_total: Floats) -> Floats:
    """(row,): the share that the field's answers leave over; NaN if the row offers only candidates.

    An answer of the field that the row omits is taken to have its previous share.
    """
    is_offered = ~np.isnan(shares)
    latest_shares = np.take_along_axis(shares, find_last_true(is_offered).clip(0), axis=0)
    unlisted = 100 - candidate_total - np.nansum(latest_shares * is_field_answer, axis=1)
    unlisted = np.where(unlisted > ROUNDING_TOLERANCE, unlisted, 0.0)
    return np.where((is_field_answer & is_offered).any(axis=1), unlisted, np.nan)


def _compute_importance(shares: Floats) -> Floats:
    """Weight a series by the larger of its share and its previous share, up to 10%."""
    previous_shares = np.pad(shares[:, :-1], ((0, 0), (1, 0)))
    return np.asarray(np.minimum(np.maximum(shares, previous_shares) / 10, 1.0) * (shares > 0))


def _complete_results(rows: PollRows, is_member: Bools, is_candidate: Bools) -> Floats:
    """Return the shares, with each result restricted to the field and completed for its candidates.

    A candidate that a result omits gets the mean of its latest polls, scaled down if the sum would pass 100.
    """
    shares = rows.shares.copy()
    first_poll_day = rows.timeline.known_day[rows.is_poll][0]
    for row in np.flatnonzero(rows.timeline.is_result).tolist():
        shares[row, ~is_member[row]] = np.nan
        is_omitted = is_member[row] & is_candidate & np.isnan(shares[row])
        if is_omitted.any() and not np.isnan(shares[row, is_candidate]).all():
            is_known = rows.timeline.known_day <= max(rows.timeline.known_day[row], first_poll_day)
            polled = np.fmax(rows.shares, rows.supplementary_shares)[rows.is_poll & is_known][:, is_omitted]
            latest = np.array([column[~np.isnan(column)][-5:].mean() for column in polled.T])
            available = max(100 - np.nansum(shares[row]), 0.0)
            shares[row, is_omitted] = latest * min(available / max(latest.sum(), 1e-9), 1.0)
    return shares


def _build_field_changes(
    rows: PollRows, fields: FieldHistory, is_candidate: Bools, shares: Floats
) -> tuple[list[ChangePoint], list[ChangePoint]]:
    """Return the change points that the changes of field cause in the strengths, and in the total."""
    strength_changes = []
    total_changes = []
    for index in range(1, len(fields.known_day)):
        known_day = int(fields.known_day[index])
        first_day = int(fields.first_day[index])
        end = int(rows.count_known(known_day))
        is_changed = fields.is_member[index] != fields.is_member[index - 1]
        latest_shares = np.array(
            [column[~np.isnan(column)][-3:].mean() for column in shares[:end, is_changed].T]
        )
        if is_candidate[is_changed].any():
            strength_sd = FIELD_MISMATCH_SD * latest_shares[is_candidate[is_changed]].sum()
            strength_changes.append(ChangePoint(first_day, known_day, strength_sd**2))
        total_changes.append(ChangePoint(first_day, known_day, latest_shares.sum() ** 2))
    return strength_changes, total_changes
