"""The default average: all the answers of one race, modelled together. See docs/average-model.md."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from hustings.formatting import format_list
from hustings.inference.state_space import Bools, Floats, Ints
from hustings.models.average.composition import Composition
from hustings.models.average.diagnostics import PollDiagnostics, compute_diagnostics
from hustings.models.average.field import find_fields
from hustings.models.average.filtering import SHARED_EFFECT_COUNT, FilterSettings
from hustings.models.average.history import FilteredHistory, find_population_periods
from hustings.models.average.measurements import build_measurements
from hustings.models.average.occasional import summarize_occasional
from hustings.models.average.poll_rows import POPULATIONS, build_poll_rows
from hustings.models.average.race_filter import filter_race
from hustings.models.average.scales import summarize_normal
from hustings.models.average.series import build_series
from hustings.models.average.smoothing import MAX_SMOOTHED_EFFECTS
from hustings.models.average.tables import DECIMALS, Daily, Series
from hustings.models.average.trend import Trend, smooth_race
from hustings.models.observation import (
    MAX_ACTIVE_POLLSTERS,
    OUTLIER_Z_THRESHOLD,
    EffectSegments,
    assign_effect_segments,
)


@dataclass(frozen=True)
class AverageFit:
    """The fitted model. Days are day numbers and shares are in percent. The smoother runs on first use."""

    names: tuple[str, ...]
    history: FilteredHistory
    notes: tuple[str, ...]  # sentences on any bound or imputation that affects the figures

    @property
    def as_of(self) -> int:
        return self.history.as_of

    @property
    def population(self) -> str | None:
        """The population that the average describes, if any poll names one."""
        has_population = (self.history.rows.population_index >= 0).any()
        return POPULATIONS[self.history.settings.reference_population] if has_population else None

    @property
    def current_names(self) -> tuple[str, ...]:
        """The field on `as_of`: its candidates, then its other answers."""
        order = np.argsort(~self.history.race.is_candidate, kind="stable")
        return tuple(self.names[index] for index in order if self.history.fields.is_member[-1, index])

    @property
    def occasional(self) -> tuple[str, ...]:
        """The names that are offered too rarely to be in the field, or only in place of a member."""
        return tuple(self.names[index] for index in np.flatnonzero(self.history.fields.is_occasional))

    def predict_state(self, day: int, names: Sequence[str] | None = None) -> tuple[Floats, Floats]:
        """Return the mean (name,) and covariance (name, name) of the shares on `day`, at or after `as_of`.

        The names are `current_names`, or else `names` as a poll that offered exactly those would show them.
        """
        indices = [self.names.index(name) for name in (self.current_names if names is None else names)]
        row_count = np.array([len(self.history.rows)])
        is_member = np.isin(np.arange(len(self.names)), indices)
        composition = Composition(
            self.history.race.get_means(row_count), is_member[None], self.history.race.is_candidate
        )
        variance = self.history.race.get_variances(row_count, np.array([day]), self.as_of)
        loadings = composition.compute_loadings(np.eye(len(self.names))[indices], variance)
        return composition.shares[0, indices], loadings @ loadings.T

    def get_poll_shares(self) -> pl.DataFrame:
        """Return each poll's shares in the line-up that was nearest to the field."""
        shares = self.history.rows.shares[self._poll_rows]
        return pl.DataFrame(shares, list(self.names), orient="row", nan_to_null=True)

    def get_first_known_day(self, name: str) -> int:
        """Return the day on which a poll that offered `name` first became known."""
        rows = self.history.rows
        is_offered = rows.line_ups.is_offered[:, self.names.index(name)] & rows.is_poll[rows.line_ups.row]
        return int(rows.timeline.known_day[rows.line_ups.row[is_offered.argmax()]])

    def summarize_occasional(self) -> pl.DataFrame:
        """`name`, `polls`, `last_date` and an estimate, as of and in the terms of its latest poll."""
        return summarize_occasional(self.names, self.history)

    def get_lead(self, first: str, second: str, filtered: bool = False) -> Daily:
        """`first` less `second` on the days when both are in the field: smoothed, or as it stood."""
        trend = None if filtered else self._trend
        days, composition, variance = (
            (trend.days, trend.composition, trend.state_variance) if trend else self.history.daily_moments
        )
        weights = self._get_lead_weights(first, second)
        sd = np.linalg.norm(composition.compute_loadings(weights, variance), axis=1)
        has_both = composition.is_member[:, weights != 0].all(axis=1)
        summary = summarize_normal(composition.shares @ weights, sd).clip(-100, 100)
        return Daily(days[has_both], summary[has_both])

    def compute_poll_contributions(self, first: str, second: str, since_day: int) -> tuple[float, Floats]:
        """Return the lead as it stood on `since_day`, and (poll,) its change as each later poll arrived.

        Both names must have been offered by `since_day`. The changes sum to the lead on `as_of` less the
        first value. The change due to a known result is added to the poll before it, or else the one after.
        """
        first_count = int(self.history.rows.count_known(since_day))
        row_counts = np.arange(first_count, len(self.history.rows) + 1)
        known_days = np.append(since_day, self.history.rows.timeline.known_day[first_count:])
        weights = self._get_lead_weights(first, second)
        composition = self.history.get_moments(row_counts, known_days)[0]
        leads = replace(composition, is_member=composition.is_member | (weights != 0)).shares @ weights
        contributions = np.zeros(len(self._poll_rows))
        source_rows = self.history.rows.source_row[first_count:]
        poll_indices = np.flatnonzero(source_rows >= 0)
        if len(poll_indices):
            preceding = np.searchsorted(poll_indices, np.arange(len(source_rows)), "right") - 1
            np.add.at(contributions, source_rows[poll_indices[preceding.clip(0)]], np.diff(leads))
        return float(leads[0]), contributions

    def draw_paths(self, count: int, rng: np.random.Generator) -> dict[str, Floats]:
        """For each name of `series`, (draw, day of its trend). A draw is joint over names and days."""
        draws = self._trend.draw_shares(count, rng)
        return {name: paths for name, paths in zip(self.names, draws, strict=True) if paths.size}

    def get_diagnostics(self) -> pl.DataFrame:
        """`row` (in the table of polls), `name`, `share` and the arrays of `PollDiagnostics`."""
        source_rows, names = np.nonzero(~np.isnan(self.history.rows.shares[self._poll_rows]))
        cells = (self._poll_rows[source_rows], names)
        return pl.DataFrame(
            {
                "row": source_rows,
                "name": pl.Series(self.names, dtype=pl.String).gather(names),
                "share": self.history.rows.shares[cells],
                "trend": self._diagnostics.trend[cells].round(DECIMALS),
                "predicted": self._diagnostics.predicted[cells].round(DECIMALS),
                "standardized_residual": self._diagnostics.standardized_residual[cells].round(DECIMALS) + 0.0,
                "weight": self._diagnostics.weight[cells].round(DECIMALS),
                "precision": self._diagnostics.precision[cells].round(DECIMALS),
            },
            nan_to_null=True,
        )

    @cached_property
    def series(self) -> dict[str, Series]:
        """The names that were ever in the field."""
        return build_series(self.names, self.history, self._trend, self._diagnostics)

    @cached_property
    def _poll_rows(self) -> Ints:
        """(poll,): the row of each poll of the table."""
        return np.argsort(self.history.rows.source_row)[int(self.history.rows.timeline.is_result.sum()) :]

    @cached_property
    def _trend(self) -> Trend:
        days = np.arange(self.history.rows.timeline.day.min(), self.history.settings.last_day + 1)
        return smooth_race(self.history.race, self.history.fields, days, self.as_of)

    @cached_property
    def _diagnostics(self) -> PollDiagnostics:
        is_member = self.history.fields.get_filtered_members(self.history.rows.timeline.known_day)
        return compute_diagnostics(self.history.rows, self.history.measurements, self.history.race, is_member)

    def _get_lead_weights(self, first: str, second: str) -> Floats:
        weights = np.zeros(len(self.names))
        weights[[self.names.index(first), self.names.index(second)]] = (1.0, -1.0)
        return weights


def fit_average(
    fields: pl.DataFrame,
    shares: pl.DataFrame,
    results: pl.DataFrame,
    *,
    as_of: int,
    last_day: int,
    line_ups: pl.DataFrame | None = None,
    preferred_populations: Sequence[str] = POPULATIONS,
    jump_days: Sequence[int] = (),
    other_names: Collection[str] = (),
    undecided_names: Collection[str] = (),
    required_names: Collection[str] = (),
    walk_scale: float = 1.0,
    outlier_threshold: float | None = None,
) -> AverageFit:
    """Filter the polls of one race, all of which were known by `as_of`.

    Args:
        fields: The polls' `Polls.fields`.
        shares: Their `Polls.shares`.
        results: Known results: `date` and some of the same columns.
        last_day: The last day of the trend, at or after `as_of`.
        line_ups: A row for each line-up that a poll offered: the poll's index, then the columns of `shares`.
        preferred_populations: On each day the average describes the first of these that any poll has sampled.
        jump_days: Days on which opinion may have jumped.
        other_names: The answers that are votes for unnamed candidates.
        undecided_names: The answers that are not votes. All remaining names are candidates.
        required_names: Names that are in the field however rarely they are offered, until they withdraw.
        walk_scale: A factor on the estimated sd of a day's change.
        outlier_threshold: The z-score beyond which a poll is downweighted; None for the default.
    """
    names = tuple(shares.columns)

    def select_names(selected: Collection[str]) -> Bools:
        return np.array([name in selected for name in names])

    is_candidate = ~select_names({*other_names, *undecided_names})
    if not is_candidate.any():
        is_candidate[:] = True
    is_undecided = select_names(undecided_names)
    rows = build_poll_rows(
        fields, shares, results, line_ups, is_candidate=is_candidate, is_undecided=is_undecided
    )
    field_history = find_fields(rows, is_candidate, select_names(required_names))
    rows = rows.select_line_ups(field_history.get_filtered_members(rows.timeline.known_day), is_candidate)
    measurements = build_measurements(rows, field_history, is_candidate)
    periods = find_population_periods(rows, preferred_populations)
    segment_index = np.full(len(rows), -1)
    timeline = rows.timeline.select_rows(rows.is_poll)
    segments = assign_effect_segments(timeline.pollster_index, timeline.known_day)
    segment_index[rows.is_poll] = segments.index
    settings = FilterSettings(
        last_day=last_day,
        reference_population=periods[-1][1],
        segment_index=segment_index,
        jump_days=jump_days,
        walk_scale=walk_scale,
        outlier_threshold=OUTLIER_Z_THRESHOLD if outlier_threshold is None else outlier_threshold,
    )
    history = FilteredHistory(
        as_of=as_of,
        rows=rows,
        fields=field_history,
        measurements=measurements,
        settings=settings,
        race=filter_race(rows, measurements, is_candidate, settings),
        population_periods=periods,
    )
    imputed_names = [
        names[index] for index in np.flatnonzero(measurements.is_imputed & field_history.is_member[-1])
    ]
    return AverageFit(names, history, _build_notes(segments, imputed_names))


def _build_notes(segments: EffectSegments, imputed_names: Sequence[str]) -> tuple[str, ...]:
    notes = []
    if segments.eviction_count:
        notes.append(
            f"House effects were restarted {segments.eviction_count:,} times, because over "
            f"{MAX_ACTIVE_POLLSTERS} pollsters were active at once."
        )
    if (np.bincount(segments.index) > 1).sum() > MAX_SMOOTHED_EFFECTS - SHARED_EFFECT_COUNT:
        notes.append(
            f"There are over {MAX_SMOOTHED_EFFECTS} effects, so the past trend treats the least used house "
            "effects as noise. The latest average uses them all."
        )
    if imputed_names:
        notes.append(
            f"The latest known result omits {format_list(imputed_names)}. The polls of that time were taken "
            "as exact in its place, which makes the intervals too narrow."
        )
    return tuple(notes)
