"""The summary of a race that the error models read: the trend's state, and statistics of the polls."""

from dataclasses import dataclass

import numpy as np

from hustings.inference.state_space import Bools, Floats, Ints
from hustings.models.multiparty.transforms import arcsine_share

WINDOW_DAYS = 365
"""Only the polls this close to the newest one enter the statistics."""

RECENT_HALF_LIFE_DAYS = 4
DISAGREEMENT_HALF_LIFE_DAYS = 14
LAGGED_HALF_LIFE_DAYS = 60

RECENT_PRIOR_WEIGHT = 0.5
"""The weight of the trend in the mean of the recent polls, where the newest poll's is 1."""

MAX_DEVIATION = 10.0
"""A poll's deviation from the trend is clipped to this, on the arcsine scale."""

OUTLIER_DEVIATION = 7.0
"""A recent poll whose largest deviation d exceeds this has its weight multiplied by (this / d)^4."""

TOTAL_TOLERANCE = 0.03
"""A poll is rescaled until its total is within this fraction of the trend's total for the same names."""

TOTAL_POLL_COUNT = 20
"""The number of newest polls from which `total_sd` is estimated."""

STEP_POLL_COUNT = 30
"""The number of newest polls from which `lead_step` and `sample_size` are estimated."""

PRIOR_LEAD_STEP = 2.5
"""`lead_step` is shrunk toward this by one pair of polls. It lies between primaries' and parties' values."""

_MAX_LEAD_STEP = 15.0
_TOTAL_SD_PRIOR_WEIGHT = 2
_MIN_TYPICAL_WEIGHT = 0.25


@dataclass(frozen=True, kw_only=True)
class PollStatistics:
    """Statistics of the polls' deviations from the current trend: (name,) arrays on the arcsine scale.

    Attributes:
        recent_deviation: The weighted mean deviation of each pollster's newest poll.
        lagged_deviation: The weighted mean deviation of the last few months' polls.
        yearly_deviation: The mean deviation over `WINDOW_DAYS`, with each month weighted equally.
        disagreement: The weighted mean squared deviation of each pollster's newest poll.
        volatility: The variance of the polls over `WINDOW_DAYS`, with each month weighted equally.
        total_sd: The sd, in points, of the candidates' total between polls.
        lead_step: The mean absolute change in half of the top two candidates' lead from a poll to the next,
            divided by sqrt(1 + the days between them / 30).
        sample_size: The median sample size; None if no poll states one.
    """

    recent_deviation: Floats
    lagged_deviation: Floats
    yearly_deviation: Floats
    disagreement: Floats
    volatility: Floats
    total_sd: float
    lead_step: float
    sample_size: float | None


@dataclass(frozen=True, kw_only=True)
class RaceSummary:
    """A race on its as-of date. Arrays are (name,), largest first; variances are on the arcsine scale.

    Attributes:
        names: The answers that receive votes: the candidates or parties, and any "other".
        shares: The trend's shares in percent, in the polls' own terms.
        undecided_share: The trend's total for the answers that are no vote; 0 if the polls list none.
        level_variance: The variance of the trend on the as-of date.
        walk_variance: The variance that the trend's random walk adds from then to election day.
        jump_variance: The variance that declared jumps add over those days.
        horizon_days: The days from the end of the newest poll to the election; at least 1.
        is_known_candidate_race: Whether the input marks it as a US race or a primary.
        is_primary: Whether the input marks it as a primary or as a general election; None if as neither.
    """

    names: tuple[str, ...]
    is_candidate: Bools
    shares: Floats
    undecided_share: float
    level_variance: Floats
    walk_variance: Floats
    jump_variance: float
    horizon_days: int
    statistics: PollStatistics
    is_known_candidate_race: bool
    is_primary: bool | None

    @property
    def candidate_shares(self) -> Floats:
        return self.shares[self.is_candidate]

    @property
    def discounted_recent_deviation(self) -> Floats:
        """The newest polls' deviation from the trend, which matters less the further off the election is."""
        return self.statistics.recent_deviation * 90 / (90 + self.horizon_days)

    @property
    def lists_other(self) -> bool:
        """Whether an answer collects the votes for unlisted candidates."""
        return not self.is_candidate.all()

    @property
    def open_share(self) -> float:
        """The points that `names` leave over, including `undecided_share`."""
        return max(100 - float(self.shares.sum()), 0.0)


def compute_poll_statistics(
    poll_shares: Floats,
    end_days: Ints,
    pollster_indices: Ints,
    *,
    sample_sizes: Floats,
    trend_shares: Floats,
    is_candidate: Bools,
) -> PollStatistics:
    """Compare the polls with the current trend.

    Args:
        poll_shares: (poll, name) percentages, NaN where not asked, in the order of publication.
        end_days: (poll,) day numbers.
        pollster_indices: (poll,); -1 where no pollster is named, which counts as a pollster a poll.
        sample_sizes: (poll,); NaN where not stated.
        trend_shares: (name,) percentages, largest first.
        is_candidate: (name,).
    """
    has_shares = ~np.isnan(poll_shares).all(axis=1)
    ages = end_days[has_shares].max() - end_days
    is_used = has_shares & (ages <= WINDOW_DAYS)
    poll_shares = poll_shares[is_used]
    pollster_indices = pollster_indices[is_used]
    ages = ages[is_used]
    stated_sizes = sample_sizes[is_used & ~np.isnan(sample_sizes)][-STEP_POLL_COUNT:]
    is_asked = ~np.isnan(poll_shares)

    # Rescaling makes polls comparable across line-ups, and with and without the undecided.
    total_ratios = (is_asked @ trend_shares) / np.nansum(poll_shares, axis=1).clip(1e-9)
    scales = total_ratios / total_ratios.clip(1 - TOTAL_TOLERANCE, 1 + TOTAL_TOLERANCE)
    deviations = np.nan_to_num(arcsine_share(poll_shares * scales[:, None]) - arcsine_share(trend_shares))
    robust_weights = (OUTLIER_DEVIATION / np.abs(deviations).max(axis=1).clip(OUTLIER_DEVIATION)) ** 4
    top_two_deviations = np.where(is_asked, deviations, np.nan)[:, is_candidate][:, :2]
    deviations = deviations.clip(-MAX_DEVIATION, MAX_DEVIATION)

    def compute_mean(values: Floats, poll_weights: Floats, prior_weight: float = 1e-9) -> Floats:
        return np.asarray(poll_weights @ values / (poll_weights @ is_asked + prior_weight))

    # An outlier neither replaces its pollster's previous poll nor makes the other polls look older.
    is_typical = robust_weights >= min(_MIN_TYPICAL_WEIGHT, robust_weights.max())
    recent_ages = (ages - ages[is_typical].min()).clip(0)
    newest_weights = robust_weights * _share_weight_by_pollster(
        np.where(is_typical, pollster_indices, -1), ages
    )
    month_weights = 1 / np.bincount(ages // 30)[ages // 30]
    yearly_deviation = compute_mean(deviations, month_weights)
    return PollStatistics(
        recent_deviation=compute_mean(
            deviations, newest_weights * 0.5 ** (recent_ages / RECENT_HALF_LIFE_DAYS), RECENT_PRIOR_WEIGHT
        ),
        lagged_deviation=compute_mean(deviations, robust_weights * 0.5 ** (ages / LAGGED_HALF_LIFE_DAYS)),
        yearly_deviation=yearly_deviation,
        disagreement=compute_mean(
            deviations**2, newest_weights * 0.5 ** (recent_ages / DISAGREEMENT_HALF_LIFE_DAYS)
        ),
        volatility=(compute_mean(deviations**2, month_weights) - yearly_deviation**2).clip(0),
        total_sd=_estimate_total_sd(poll_shares[is_typical][:, is_candidate], trend_shares[is_candidate]),
        lead_step=_estimate_lead_step(top_two_deviations, ages),
        sample_size=float(np.median(stated_sizes)) if len(stated_sizes) else None,
    )


def _share_weight_by_pollster(pollster_indices: Ints, ages: Ints) -> Floats:
    """(poll,): a total weight of 1 for each pollster, split among its polls of the smallest age."""
    unnamed_groups = pollster_indices.max(initial=0) + 1 + np.arange(len(ages))
    groups = np.where(pollster_indices >= 0, pollster_indices, unnamed_groups)
    min_ages = np.full(groups.max(initial=0) + 1, WINDOW_DAYS)
    np.minimum.at(min_ages, groups, ages)
    is_newest = ages == min_ages[groups]
    return np.asarray(is_newest / np.bincount(groups, is_newest)[groups])


def _estimate_lead_step(top_two_deviations: Floats, ages: Ints) -> float:
    """Compute `PollStatistics.lead_step` from (poll, 2) deviations, which are NaN where not asked."""
    half_leads = (top_two_deviations[:, 0] - top_two_deviations[:, -1]) / 2
    order = np.argsort(-ages, kind="stable")
    order = order[~np.isnan(half_leads[order])][-STEP_POLL_COUNT:]
    steps = np.abs(np.diff(half_leads[order])).clip(0, _MAX_LEAD_STEP)
    steps /= np.sqrt(1 - np.diff(ages[order]) / 30)
    return float((steps.sum() + PRIOR_LEAD_STEP) / (len(steps) + 1))


def _estimate_total_sd(poll_shares: Floats, trend_shares: Floats) -> float:
    """The sd of the totals of the newest complete polls, shrunk toward a quarter of the remainder."""
    totals = poll_shares.sum(axis=1)
    totals = totals[~np.isnan(totals)][-TOTAL_POLL_COUNT:]
    prior_sd = 0.5 + 0.25 * max(100 - trend_shares.sum(), 0.0)
    if len(totals) < 2:
        return float(prior_sd)
    sum_of_squares = len(totals) * totals.var() + _TOTAL_SD_PRIOR_WEIGHT * prior_sd**2
    return float(np.sqrt(sum_of_squares / (len(totals) - 1 + _TOTAL_SD_PRIOR_WEIGHT)))
