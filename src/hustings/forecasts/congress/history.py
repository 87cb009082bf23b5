"""The forecast of the Senate, House and governors, and its poll average, on each past day."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from hustings.elections.contests import Office
from hustings.elections.geography import NATION
from hustings.forecasts.conditions import Winners
from hustings.forecasts.congress.chambers import ChamberLayout, build_chamber_layout
from hustings.forecasts.congress.joint import JointSimulation, alternate_ties
from hustings.forecasts.congress.tables import build_race_summaries
from hustings.forecasts.simulation import Simulations, get_seed
from hustings.forecasts.tables import DECIMALS, SUMMARY_FIELDS, repeat_dates, tile_codes
from hustings.inference.distributions import summarize_student_t
from hustings.inference.state_space import Floats, Ints
from hustings.inference.threads import limit_blas_threads
from hustings.models.congress.predictor import CongressPredictor

HISTORY_PAIR_COUNT = 2000
"""Past days use fewer simulations: a probability near one half is then good to about 0.8 points."""

CHAMBER_FIELDS = ("p_dem_chamber", "p_rep_chamber", "dem_seats_mean")


@dataclass(frozen=True)
class OfficeHistory:
    history: pl.DataFrame
    trend: pl.DataFrame


@dataclass(frozen=True, eq=False)
class HistoryBuilder:
    """Streams the days once for all of `offices`, and keeps only marginals."""

    joint: JointSimulation
    offices: Sequence[Office]
    conditions: Mapping[str, Winners]

    @cached_property
    def _periods(self) -> list[list[date]]:
        # The presidency is not simulated jointly on past days, so a what-if across offices has no history.
        is_joint_what_if = len(self.offices) > 1 and any(self.conditions.values())
        return [[self.joint.inputs.as_of]] if is_joint_what_if else self.joint.inputs.list_history_periods()

    def describe_approximations(self) -> tuple[str, ...]:
        """Return a sentence for each bound that makes the history differ from a forecast as of each day."""
        inputs = self.joint.inputs
        notes = []
        if self._periods[0][0] < inputs.as_of:
            notes.append(f"Past days' chances of control come from {2 * HISTORY_PAIR_COUNT:,} simulations.")
        if lagging_days := [
            days[-1] for days in self._periods if not inputs.has_same_matchups(days[0], days[-1])
        ]:
            notes.append(
                f"Up to {lagging_days[-1]}, the history keeps each month's first matchups all month, "
                "so a race whose candidates changed can lag by up to a month."
            )
        return tuple(notes)

    @cached_property
    @limit_blas_threads()
    def by_office(self) -> dict[Office, OfficeHistory]:
        inputs = self.joint.inputs
        histories = defaultdict(list)
        periods = self._periods
        for days in periods:
            is_latest = days[-1] == inputs.as_of
            predictor = (
                inputs.predictor if is_latest else inputs.build_predictor(days[-1], matchups_as_of=days[0])
            )
            layouts = [
                build_chamber_layout(predictor, inputs.senate_seats, office) for office in self.offices
            ]
            for layout, table in zip(layouts, self._build_period(predictor, layouts, days), strict=True):
                histories[layout.office].append(table)
        all_days = [day for days in periods for day in days]
        average, poll_counts = inputs.predictor.compute_poll_average(all_days)
        return {
            office: OfficeHistory(
                pl.concat(histories[office]).fill_nan(None),
                _build_trend_table(self.joint.layouts[office], all_days, average, poll_counts),
            )
            for office in self.offices
        }

    def _build_period(
        self, predictor: CongressPredictor, layouts: Sequence[ChamberLayout], days: list[date]
    ) -> Iterator[pl.DataFrame]:
        summaries = summarize_student_t(*predictor.predict_marginals(days), predictor.degrees_of_freedom)
        has_what_if = any(self.conditions.values())
        race_summaries = {layout.office: summaries[:, layout.key_indices] for layout in layouts}
        chamber_summaries = {
            layout.office: np.full((len(days), len(CHAMBER_FIELDS)), np.nan) for layout in layouts
        }
        for day_index, office, simulations in self._simulate_days(predictor, layouts, days):
            if has_what_if:
                no_summary = np.full(len(SUMMARY_FIELDS), np.nan)
                race_summaries[office][day_index] = (
                    simulations.summarize() if len(simulations) else no_summary
                )
            if len(simulations):
                probabilities = simulations.compute_control_probabilities()
                chamber_summaries[office][day_index] = (*probabilities, simulations.seats[0].mean())
        for layout in layouts:
            table = build_race_summaries(layout, race_summaries[layout.office])
            day_indices = table["day_index"].to_numpy()
            chamber_rows = chamber_summaries[layout.office].round(DECIMALS)[day_indices]
            chamber_rows[(table["race"] != NATION).to_numpy()] = np.nan
            yield (
                table.drop("day_index")
                .insert_column(0, pl.Series("date", days).gather(day_indices))
                .hstack(pl.DataFrame(chamber_rows, list(CHAMBER_FIELDS), orient="row"))
                .with_columns(matchups_as_of=days[0])
            )

    def _simulate_days(
        self, predictor: CongressPredictor, layouts: Sequence[ChamberLayout], days: list[date]
    ) -> Iterator[tuple[int, Office, Simulations]]:
        """Yield each day's index, office and simulations. The as-of day has the forecast's own."""
        inputs = self.joint.inputs
        past_days = [day for day in days if day < inputs.as_of]
        if len(past_days) < len(days):
            mask = self.joint.match_conditions(self.conditions)
            for office in self.offices:
                yield len(past_days), office, replace(self.joint.get_simulations(office), condition_mask=mask)
        if not past_days:
            return
        rng = np.random.default_rng([get_seed(inputs.assumptions), 2])
        presidential_noise = rng.standard_normal(HISTORY_PAIR_COUNT)
        tie_breakers: dict[str, Ints | int] = {"house": alternate_ties(HISTORY_PAIR_COUNT), "governor": 0}
        for day_index, location, errors in predictor.iterate_errors(past_days, HISTORY_PAIR_COUNT, rng):
            for layout in layouts:
                simulations = layout.build_simulations(location, errors, tie_breakers.get(layout.office, 0))
                if layout.office == "senate":
                    vice_presidents = self._draw_vice_presidents(
                        simulations, days[day_index], presidential_noise
                    )
                    simulations = replace(simulations, tie_breaker=vice_presidents)
                yield day_index, layout.office, _apply_what_if(simulations, self.conditions[layout.office])

    def _draw_vice_presidents(self, senate: Simulations, day: date, noise: Floats) -> Ints | int:
        """Draw the presidency's winner with its probability on `day`, correlated with the Senate's errors.

        This copula stands in for a joint simulation of each past day. It has the as-of day's correlation.
        """
        if self.joint.president is None:
            return self.joint.vice_presidents
        mean_error = senate.antithetic_errors.mean(axis=0)
        correlation = self._presidential_correlation
        latent = correlation * mean_error / mean_error.std() + np.sqrt(1 - correlation**2) * noise
        latent = np.concatenate([latent, -latent])
        p_dem = self._presidential_probabilities.get(day, 0.5)
        return np.where(latent > np.quantile(latent, 1 - p_dem), 1, -1)

    @cached_property
    def _presidential_correlation(self) -> float:
        senate, president = map(self.joint.get_simulations, ("senate", "president"))
        return float(
            np.corrcoef(senate.antithetic_errors.mean(axis=0), president.antithetic_errors[-1])[0, 1]
        )

    @cached_property
    def _presidential_probabilities(self) -> dict[date, float]:
        """The Democrat's probability, a tie counting a half, on each day since the first poll."""
        assert self.joint.president is not None
        table = self.joint.president.history.filter(state=NATION)
        return dict(
            zip(table["date"], (1 + table["p_dem_college"] - table["p_rep_college"]) / 2, strict=True)
        )


def _apply_what_if(simulations: Simulations, winners: Winners) -> Simulations:
    """Condition on `winners`. No simulation fits on a day when one of those races was not contested."""
    if winners.keys() <= set(simulations.codes):
        return simulations.condition_on_winners(winners)
    return replace(simulations, condition_mask=np.zeros(len(simulations), bool))


def _build_trend_table(
    layout: ChamberLayout, days: list[date], average: Floats, poll_counts: Ints
) -> pl.DataFrame:
    codes = layout.contests.codes
    keys = pl.DataFrame([repeat_dates(days, len(codes)), tile_codes(codes, len(days), "race")])
    table = keys.with_columns(
        poll_average=average[:, layout.key_indices].ravel().round(DECIMALS),
        polls=poll_counts[:, layout.key_indices].ravel(),
    )
    return table.filter(pl.col("polls") > 0)
