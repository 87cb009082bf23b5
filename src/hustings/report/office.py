"""One office's forecast in the shape that its charts and pages need, whichever the office."""

from dataclasses import dataclass, replace
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from hustings.dates import to_day_number
from hustings.elections.geography import GEOGRAPHY_NAMES, NATION, format_race_name
from hustings.forecasts.cycle import HISTORY_DAYS
from hustings.forecasts.page_options import PageOptions
from hustings.forecasts.president.result import Forecast
from hustings.inference.state_space import Floats
from hustings.report.draw.rows import Mark
from hustings.report.draw.text import shorten
from hustings.report.style import (
    INDEPENDENT_SHADE_INDEX,
    CandidateLabels,
    format_short_lead,
    format_with_article,
    get_shade_index,
)

if TYPE_CHECKING:
    from hustings.forecasts.congress.result import CongressForecast

WEEK = timedelta(7)
_PARTY_NOUNS = {"dem": "Democrat", "rep": "Republican"}
_FIRST_POLL_MARGIN_DAYS = 30  # a campaign's first polls were in the field before its first forecast


@dataclass(frozen=True, kw_only=True)
class ContestRow:
    """A contest between a Democratic and a Republican side. Either side may be an independent.

    Attributes:
        parties: Each side's initial; empty for a side with no candidate.
        estimate: The Democratic side's share: `mean`, and perhaps its bounds. None if uncontested.
        independent_side: 0 or 1, the side whose winner would count for neither party.
    """

    code: str
    name: str
    labels: CandidateLabels
    parties: tuple[str, str] = ("D", "R")
    seats: int = 1
    estimate: dict[str, Any] | None
    p_dem_side: float
    p_tipping: float = 0.0
    independent_side: int | None = None
    incumbent: str | None = None

    @property
    def shade_index(self) -> int:
        index = get_shade_index(self.p_dem_side)
        favored_side = 0 if index < 3 else 1 if index > 3 else -1
        return INDEPENDENT_SHADE_INDEX if favored_side == self.independent_side else index

    @property
    def margin(self) -> float:
        """The Democratic side's projected lead: all or nothing if the race is uncontested."""
        return float(2 * (self.estimate["mean"] if self.estimate else 100 * self.p_dem_side) - 100)

    def build_mark(self) -> Mark:
        return self.labels.build_mark(self.estimate or {"mean": 50 + self.margin / 2}, parties=self.parties)

    def format_margin(self, margin: float) -> str:
        return format_short_lead(margin, self.parties)


@dataclass(frozen=True)
class MatchupSpan:
    """The candidates on the `OfficeView.days` in `day_slice`."""

    labels: CandidateLabels
    day_slice: slice


@dataclass(frozen=True)
class OfficeView:
    forecast: "Forecast | CongressForecast"
    options: PageOptions

    @property
    def office(self) -> str:
        return self.forecast.office

    @cached_property
    def labels(self) -> CandidateLabels:
        """The presidential candidates, or the parties."""
        forecast = self.forecast
        names = forecast.polls.names if isinstance(forecast, Forecast) else ("Democrats", "Republicans")
        return CandidateLabels.from_names(names, self.options)

    @cached_property
    def rows(self) -> dict[str, ContestRow]:
        """Every contest by code, and then the nation."""
        forecast = self.forecast
        if isinstance(forecast, Forecast):
            rows = [self._build_state_row(state) for state in forecast.states.to_dicts()]
            name = "the popular vote"
        else:
            rows = [self._build_race_row(race) for race in forecast.races.to_dicts()]
            name = "the national House vote"
        national = vars(forecast.national)
        rows.append(
            ContestRow(
                code=NATION, name=name, labels=self.labels, estimate=national, p_dem_side=national["p_dem"]
            )
        )
        return {row.code: row for row in rows}

    @cached_property
    def contests(self) -> list[ContestRow]:
        return list(self.rows.values())[:-1]

    def _build_state_row(self, state: dict[str, Any]) -> ContestRow:
        return ContestRow(
            code=state["state"],
            name=GEOGRAPHY_NAMES[state["state"]],
            labels=self.labels,
            seats=state["electoral_votes"],
            estimate=state,
            p_dem_side=state["p_dem"],
            p_tipping=state["p_tipping"],
        )

    def _build_race_row(self, race: dict[str, Any]) -> ContestRow:
        parties = [race[f"{side}_party"] or "" for side in ("dem", "rep")]
        dem, rep = (
            shorten(race[side] or _PARTY_NOUNS.get(party, "Independent"))
            for side, party in zip(("dem", "rep"), parties, strict=True)
        )
        is_contested = race["p_side"] is not None
        has_independent = race["p_ind"] > 0 and "ind" in parties
        return ContestRow(
            code=race["race"],
            name=format_race_name(race["race"]),
            labels=replace(self.labels, dem=dem, rep=rep),
            parties=(parties[0][:1].upper(), parties[1][:1].upper()),
            estimate=self._get_side_estimate(race) if is_contested else None,
            p_dem_side=race["p_side"] if is_contested else float(bool(parties[0])),
            p_tipping=race["p_tipping"],
            independent_side=parties.index("ind") if has_independent else None,
            incumbent=race["incumbent"],
        )

    def _get_side_estimate(self, race: dict[str, Any]) -> dict[str, Any]:
        """A race with an independent has no two-party estimate, so its interval is of the simulations."""
        if race["mean"] is not None:
            return race
        draws = self.forecast.draws
        index = draws.codes.index(race["race"])
        lower, upper = (50 + np.quantile(draws.compute_leads(slice(index, index + 1)), [0.1, 0.9])).tolist()
        return {"mean": race["side_mean"], "lower_80": lower, "upper_80": upper}

    @property
    def code_column(self) -> str:
        return "state" if self.office == "president" else "race"

    @cached_property
    def days(self) -> Floats:
        """The day numbers of the history."""
        return self.forecast.history["date"].unique().sort().cast(pl.Int32).to_numpy().astype(float)

    @cached_property
    def row_indices(self) -> dict[str, int]:
        return {code: index for index, code in enumerate(self.rows)}

    def _pivot_days(self, table: pl.DataFrame, column: str) -> Floats:
        """Return `column` with axes (row, day), and NaN where it has no value."""
        table = table.select(
            pl.col(self.code_column).replace_strict(self.row_indices, default=None, return_dtype=pl.Int64),
            pl.col("date").cast(pl.Int32),
            column,
        ).drop_nulls()
        row_indices, days, values = (series.to_numpy() for series in table)
        matrix = np.full((len(self.rows), len(self.days)), np.nan)
        matrix[row_indices, np.searchsorted(self.days, days)] = values
        return matrix

    @cached_property
    def daily_probabilities(self) -> Floats:
        """(row, day): the Democratic side's probability."""
        return self._pivot_days(self.forecast.history, "p_dem" if self.office == "president" else "p_side")

    @cached_property
    def daily_margins(self) -> Floats:
        """(row, day): the Democratic side's projected lead."""
        column = "mean" if self.office == "president" else "side_mean"
        return 2 * self._pivot_days(self.forecast.history, column) - 100

    @cached_property
    def daily_poll_margins(self) -> Floats:
        """(row, day): the Democratic side's lead in the poll average."""
        return 2 * self._pivot_days(self.forecast.trend, "poll_average") - 100

    @cached_property
    def daily_control_probabilities(self) -> Floats:
        """(party, day)."""
        body = "college" if self.office == "president" else "chamber"
        national = self.forecast.history.filter(pl.col(self.code_column) == NATION)
        return national.select(f"p_dem_{body}", f"p_rep_{body}").to_numpy().T

    @cached_property
    def week_ago_index(self) -> int | None:
        """The index in `days` of a week before the as-of date; None if the history is shorter."""
        matches = np.flatnonzero(self.days == to_day_number(self.forecast.as_of - WEEK))
        return int(matches[0]) if len(matches) else None

    @cached_property
    def weekly_moves(self) -> dict[str, float]:
        """By code, the change in the Democratic side's lead; empty if the history is shorter than a week."""
        if self.week_ago_index is None:
            return {}
        moves = self.daily_margins[:, -1] - self.daily_margins[:, self.week_ago_index]
        return dict(zip(self.rows, np.nan_to_num(moves).tolist(), strict=True))

    @cached_property
    def spans(self) -> list[MatchupSpan]:
        if not isinstance(self.forecast, Forecast):
            return [MatchupSpan(self.labels, slice(0, len(self.days)))]
        return [
            MatchupSpan(
                replace(self.labels, dem=shorten(dem), rep=shorten(rep)),
                slice(*self.days.searchsorted([to_day_number(first), to_day_number(last) + 1]).tolist()),
            )
            for first, last, dem, rep in self.forecast.matchups.rows()
        ]

    @cached_property
    def nominee_changes(self) -> list[tuple[int, str]]:
        """The day number and a description of each change of matchup."""
        changes = []
        for earlier, later in zip(self.spans, self.spans[1:], strict=False):
            side = "dem" if earlier.labels.dem != later.labels.dem else "rep"
            text = (
                f"{getattr(later.labels, side)} replaces {format_with_article(getattr(earlier.labels, side))}"
            )
            changes.append((int(self.days[later.day_slice.start]), text))
        return changes

    @cached_property
    def polls(self) -> pl.DataFrame:
        """`poll_points` with `code`, `day`, `margin`, the index of its `matchup` in `spans`, and `is_drawn`.

        A poll is drawn unless it ended before its matchup's first day.
        """
        forecast = self.forecast
        if isinstance(forecast, Forecast):
            polls = forecast.matchup_poll_points
        else:
            polls = forecast.poll_points.with_columns(matchup=0)
        first_days = [int(self.days[span.day_slice.start]) for span in self.spans]
        if len(self.days) <= HISTORY_DAYS:
            first_days[0] -= _FIRST_POLL_MARGIN_DAYS
        day = pl.col("end_date").cast(pl.Int32)
        return polls.with_columns(
            code=self.code_column,
            day=day,
            margin=2 * pl.col("share") - 100,
            is_drawn=day >= pl.Series(first_days).gather(polls["matchup"]),
        )

    @property
    def has_explanation(self) -> bool:
        """An explanation is of the default model with no what-if, so it would contradict any other page."""
        forecast = self.forecast
        return len(self.polls) > 0 and forecast.model == "dynamic" and not any(forecast.conditions.values())

    @cached_property
    def components(self) -> dict[str, dict[str, dict[str, Any]]]:
        """By code and then by label, the estimates that the default model combines; empty for any other."""
        components: dict[str, dict[str, dict[str, Any]]] = {code: {} for code in self.rows}
        if self.forecast.model == "dynamic" and len(self.polls):
            for estimate in self.forecast.ingredients.to_dicts():
                components[estimate[self.code_column]][f"{estimate['source'].title()} alone"] = estimate
        return components
