"""The smoothed shares of one race on every day, their joint draws, and the effects in points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hustings.estimates import ESTIMATE_FIELDS
from hustings.inference.state_space import Bools, Floats, Ints
from hustings.models.average.composition import TOTAL_INDEX, UNLISTED_INDEX, Composition
from hustings.models.average.field import FieldHistory
from hustings.models.average.poll_rows import PollRows
from hustings.models.average.race_filter import FilteredRace, RaceGroups
from hustings.models.average.scales import MIN_SHARE, compute_total_slope, encode_total, summarize_normal
from hustings.models.average.smoothing import SmoothedGroup, smooth_group
from hustings.models.average.tables import Effects

MAX_DRAW_BATCH_VALUES = 5_000_000
"""Draws are made in batches of about this many values, which bounds the temporary arrays."""


@dataclass(frozen=True)
class Trend:
    days: Ints
    composition: Composition  # over `days`
    state_variance: Floats  # (day, state)
    smoothed: RaceGroups[SmoothedGroup]

    def draw_shares(self, count: int, rng: np.random.Generator) -> list[Floats]:
        """For each name, (draw, its days in the field): joint draws of all the paths."""
        composition = self.composition
        state_sd = np.sqrt(self.state_variance[:, TOTAL_INDEX, None])
        total_sd = composition.compute_total_sd(self.state_variance)
        error_factor = total_sd / np.maximum(compute_total_slope(composition.total) * state_sd, 1e-12)
        draws = [np.empty((count, day_count)) for day_count in composition.is_member.sum(axis=0)]
        batch_size = max(MAX_DRAW_BATCH_VALUES // composition.state.size, 1)
        for start in range(0, count, batch_size):
            size = min(batch_size, count - start)
            state = self.smoothed.assemble_state(partial(SmoothedGroup.draw, count=size, rng=rng))
            total_error = state[..., TOTAL_INDEX] - composition.state[:, TOTAL_INDEX]
            state[..., TOTAL_INDEX] = encode_total(composition.total[:, 0]) + total_error * error_factor[:, 0]
            state[..., UNLISTED_INDEX] = composition.state[:, UNLISTED_INDEX]
            shares = replace(composition, state=state).shares
            for name, name_draws in enumerate(draws):
                name_draws[start : start + size] = shares[:, composition.is_member[:, name], name]
        return draws


def smooth_race(race: FilteredRace, fields: FieldHistory, days: Ints, as_of: int) -> Trend:
    bridged_days = fields.bridge_replacements(days)
    smoothed = RaceGroups(
        [smooth_group(group, bridged_days, as_of) for group in race.groups], race.is_candidate
    )
    state = smoothed.assemble_state(lambda group: group.mean)
    return Trend(
        days=days,
        composition=Composition(state, fields.get_smoothed_members(bridged_days), race.is_candidate),
        state_variance=smoothed.assemble_state(lambda group: group.variance),
        smoothed=smoothed,
    )


def summarize_effects(
    trend: Trend, race: FilteredRace, rows: PollRows, term: int, label_index: Ints, labels: Sequence[str]
) -> list[Effects]:
    """For each name, the mean effect in points over the polls of each label that offered it.

    Averaging the sds of a pollster's segments overstates the sd of their mean.

    Args:
        term: The column of `Observations.effect_index`.
        label_index: (row,) An index in `labels`, or -1 to leave the row out.
    """
    used_rows = np.flatnonzero((label_index >= 0) & (race.total.observations.effect_weight[:, term] > 0))
    day_index = rows.timeline.day[used_rows] - trend.days[0]
    is_member = trend.composition.is_member[day_index]
    composition = Composition(trend.composition.state[day_index], is_member, race.is_candidate)
    effect_index = race.total.observations.effect_index[used_rows, term]
    weight = race.assemble_state(
        lambda group: group.observations.effect_weight[used_rows, term, None] * np.ones_like(group.prior_mean)
    )
    mean = weight * trend.smoothed.assemble_state(lambda group: group.effect_mean)[effect_index]
    variance = weight**2 * trend.smoothed.assemble_state(lambda group: group.effect_variance)[effect_index]
    is_counted: Bools = is_member & ~np.isnan(rows.shares[used_rows])
    changes = composition.compute_changes(mean)
    sds = np.sqrt(composition.compute_variances(variance)).clip(MIN_SHARE)
    effects = []
    for name, is_name_counted in enumerate(is_counted.T):
        present, rank, counts = np.unique(
            label_index[used_rows[is_name_counted]], return_inverse=True, return_counts=True
        )
        summary = summarize_normal(
            np.bincount(rank, changes[is_name_counted, name]) / counts,
            np.bincount(rank, sds[is_name_counted, name]) / counts,
        )
        present_labels = [labels[index] for index in present.tolist()]
        effects.append(Effects(present_labels, counts, summary[:, : len(ESTIMATE_FIELDS)]))
    return effects
