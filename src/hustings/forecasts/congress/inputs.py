"""From a user's arguments to the predictor of each day. All three offices are always modelled together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property, lru_cache, partial
from itertools import groupby
from typing import Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.assumptions import Assumptions
from hustings.forecasts.cycle import Cycle
from hustings.forecasts.races import RacePolls
from hustings.models.congress.attribution import compute_pollster_contributions
from hustings.models.congress.predictor import CongressPredictor
from hustings.models.congress.trained import CongressModel

TERM_YEARS = 2
MAX_EXACT_PERIODS = 13
"""Each period of the history costs a pass of the filter. Past this many, earlier ones are merged by month."""

Variant = Literal["dynamic", "polls", "fundamentals"]


@dataclass(frozen=True, eq=False, kw_only=True)
class CongressInputs:
    trained: CongressModel
    assumptions: Assumptions
    variant: Variant
    selection: RacePolls
    senate_seats: pl.DataFrame
    excluded_pollsters: tuple[str, ...]
    has_races_file: bool
    has_own_polls: bool

    @property
    def as_of(self) -> date:
        return self.selection.as_of

    @property
    def cycle(self) -> Cycle:
        return Cycle(self.trained.year, TERM_YEARS)

    @cached_property
    def predictor(self) -> CongressPredictor:
        return self.build_predictor(self.as_of)

    def build_predictor(
        self, day: date, variant: Variant | None = None, matchups_as_of: date | None = None
    ) -> CongressPredictor:
        """Build the predictor of the polls available by `day`, of the matchups of that or an earlier date."""
        variant = variant or self.variant
        polls = self.selection.get_polls(day, matchups_as_of)
        return CongressPredictor(
            self.trained,
            self.selection.get_races(matchups_as_of or day),
            polls.clear() if variant == "fundamentals" else polls,
            self.assumptions,
            use_fundamentals=variant != "polls",
        )

    def get_default_predictor(self, day: date) -> CongressPredictor:
        """Return the default model's predictor of `day`. The offices' pages all ask for the same two days."""
        if day == self.as_of and self.variant == "dynamic":
            return self.predictor
        return self._build_default_predictor(day)

    @cached_property
    def _build_default_predictor(self) -> Callable[[date], CongressPredictor]:
        return lru_cache(maxsize=2)(partial(self.build_predictor, variant="dynamic"))

    @cached_property
    def get_pollster_contributions(self) -> Callable[[int], tuple[float, pl.DataFrame]]:
        """`compute_pollster_contributions` of a key index on `as_of`, which costs a filter pass, memoized."""
        predictor = self.get_default_predictor(self.as_of)
        return cache(partial(compute_pollster_contributions, predictor, day=self.as_of))

    def has_same_matchups(self, day: date, later_day: date | None = None) -> bool:
        """Return whether every race on `day` is as it is on `later_day`, which is `as_of` by default."""
        bounds = np.array([day, later_day or self.as_of], "datetime64[D]")
        first_count, last_count = np.searchsorted(self._change_dates, bounds, "right")
        return bool(first_count == last_count)

    def list_history_periods(self) -> list[list[date]]:
        """Split the year up to `as_of`, from the first poll, into runs of days that share one predictor.

        A run ends whenever a race's matchup changes. If that makes more than MAX_EXACT_PERIODS, only the
        latest run is kept, and each earlier month keeps the matchups of its first day.
        """
        first_poll_date = self.selection.poll_history["valid_from"].min()
        first_day = first_poll_date if isinstance(first_poll_date, date) else self.as_of
        days = [day for day in self.cycle.list_history_days(self.as_of) if day >= first_day]
        change_counts = np.searchsorted(self._change_dates, np.array(days, "datetime64[D]"), "right").tolist()
        labels: Sequence[object] = change_counts
        if len(set(change_counts)) > MAX_EXACT_PERIODS:
            labels = [
                None if count == change_counts[-1] else (day.year, day.month)
                for day, count in zip(days, change_counts, strict=True)
            ]
        runs = groupby(zip(labels, days, strict=True), key=lambda pair: pair[0])
        return [[day for _, day in run] for _, run in runs]

    @cached_property
    def _change_dates(self) -> NDArray[np.datetime64]:
        """The dates, ascending, on which some race's row was replaced."""
        history = self.selection.race_history.sort("office", "race", "known")
        replacements = history.filter(~pl.struct("office", "race").is_first_distinct())
        return replacements["known"].unique().sort().to_numpy()
