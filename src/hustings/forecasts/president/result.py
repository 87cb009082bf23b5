"""The result of `hustings.forecast` for the presidency."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.assumptions import Assumptions
from hustings.dates import DateLike
from hustings.elections.contests import ContestSet
from hustings.elections.geography import NATION
from hustings.forecasts.conditions import Winners, describe_conditions
from hustings.forecasts.explanation import Explanation
from hustings.forecasts.notes import (
    EVICTION_NOTE,
    describe_changes,
    describe_few_simulations,
    describe_missing_inputs,
    describe_no_polls,
    describe_stale_polls,
)
from hustings.forecasts.president.attribution import explain_change, summarize_changes
from hustings.forecasts.president.berman import BermanDetails
from hustings.forecasts.president.college import ElectoralCollege, simulate_college, summarize_college
from hustings.forecasts.president.history import build_history_table, build_trend_table
from hustings.forecasts.president.inputs import ForecastInputs, MatchupPeriod
from hustings.forecasts.president.matchup import MatchupModel, Model
from hustings.forecasts.president.tables import (
    build_component_table,
    build_poll_table,
    estimate_house_effects,
)
from hustings.forecasts.president.trained import load_trained_model
from hustings.forecasts.simulation import Simulations
from hustings.forecasts.tables import DECIMALS, build_summary_table
from hustings.forecasts.two_party import OfficeForecast
from hustings.formatting import format_probability
from hustings.fundamentals.fitted import ECONOMY_SIGNS
from hustings.inference.distributions import MultivariateStudentT
from hustings.model_files import describe_provenance
from hustings.models.berman.blends import Blend
from hustings.polls import Polls


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Forecast(OfficeForecast):
    """Shares are the Democrat's, in percent of the two-party vote. Each table is computed on first use."""

    renderer = "hustings.report.forecast"
    office = "president"

    _forecast_inputs: ForecastInputs
    model: Model
    blend: Blend
    """Of Berman's two national predictions; the other models have none."""
    conditions: Mapping[str, Winners]
    inputs: tuple[Path, ...]
    _joint_mask: NDArray[np.bool_] | None = None
    """In a run of all offices with a what-if, the simulations that fit all of its `conditions`."""

    def with_joint_conditions(self, conditions: Mapping[str, Winners], mask: NDArray[np.bool_]) -> "Forecast":
        return replace(self, conditions=conditions, _joint_mask=mask)

    def with_defaults(self) -> "Forecast":
        """Return this forecast with no what-if, default assumptions, and no edit to the trained model."""
        trained = load_trained_model(self.year) if self.provenance else self._forecast_inputs.trained
        inputs = replace(self._forecast_inputs, trained=trained, assumptions=Assumptions())
        return replace(self, _forecast_inputs=inputs, conditions={}, _joint_mask=None)

    @cached_property
    def provenance(self) -> str | None:
        """A note if the trained model may have been edited."""
        return describe_provenance(self._forecast_inputs.trained, load_trained_model(self.year))

    @property
    def _matchup_model(self) -> MatchupModel:
        return self._forecast_inputs.get_matchup_model()

    @property
    def contests(self) -> ContestSet:
        return self._matchup_model.contests

    @property
    def polls(self) -> Polls:
        """The polls used, with their receipt."""
        return self._matchup_model.polls

    @property
    def dem(self) -> str:
        return self.polls.names[0]

    @property
    def rep(self) -> str:
        return self.polls.names[1]

    @cached_property
    def vote_distribution(self) -> MultivariateStudentT:
        """The joint distribution over `contests.units`, before any what-if."""
        return self._matchup_model.predict_distribution([self.as_of], self.model, self.blend)

    @cached_property
    def berman(self) -> BermanDetails | None:
        """With Berman's model, its coefficients, leans, error surfaces and the four blends side by side."""
        return BermanDetails(self._matchup_model, self.as_of, self.blend) if self.model == "berman" else None

    @cached_property
    def draws(self) -> Simulations:
        """The simulations that agree with `given`, as arrays."""
        simulations = simulate_college(self.vote_distribution, self.contests, self.assumptions)
        if self._joint_mask is not None:
            return replace(simulations, condition_mask=self._joint_mask)
        return simulations.condition_on_winners(self.given)

    @cached_property
    def electoral_college(self) -> ElectoralCollege:
        return summarize_college(self.draws)

    @cached_property
    def _summary_table(self) -> pl.DataFrame:
        """Exact, unless a what-if makes it a count of simulations."""
        if self.draws.condition_mask is None:
            summaries = self.vote_distribution.apply_linear_map(self.contests.aggregation_matrix).summarize()
        else:
            summaries = self.draws.summarize()
        return build_summary_table(summaries, self.contests.codes, "state")

    @cached_property
    def states(self) -> pl.DataFrame:
        """The 56 contests: `state`, `electoral_votes`, an estimate, `p_dem` and `p_tipping`."""
        table = self._summary_table.head(-1).insert_column(
            1, pl.Series("electoral_votes", self.contests.seats)
        )
        return table.with_columns(p_tipping=self.draws.compute_tipping_probabilities().round(DECIMALS))

    @cached_property
    def distribution(self) -> pl.DataFrame:
        """The `probability` of each number of `dem_votes`, from 0 to 538."""
        return self._build_distribution_table("dem_votes")

    @cached_property
    def simulations(self) -> pl.DataFrame:
        """One row a simulated election: the share in each contest and in `US`, and `dem_votes`."""
        return self._build_share_table().with_columns(dem_votes=self.draws.seats[0])

    @cached_property
    def _periods(self) -> list[MatchupPeriod]:
        if self._joint_mask is not None:  # the other offices are not simulated jointly on past days
            return [MatchupPeriod(self._matchup_model, [self.as_of])]
        return self._forecast_inputs.list_history_periods()

    @cached_property
    def matchups(self) -> pl.DataFrame:
        """Each matchup that `history` follows: its `first_date`, `last_date`, `dem` and `rep`."""
        rows = [(period.days[0], period.days[-1], *period.model.polls.names) for period in self._periods]
        return pl.DataFrame(rows, ["first_date", "last_date", "dem", "rep"], orient="row")

    @cached_property
    def history(self) -> pl.DataFrame:
        """The forecast on each day: `date`, `state`, an estimate and `p_dem`.

        The `US` rows also have `p_dem_college` and `p_rep_college`.
        """
        return build_history_table(self._periods, self.model, self.blend, self.given, self._joint_mask)

    @cached_property
    def trend(self) -> pl.DataFrame:
        """The polls on each day: `date`, `state`, `poll_average` and the `polls` taken so far."""
        return build_trend_table(self._periods)

    @cached_property
    def ingredients(self) -> pl.DataFrame:
        """The forecast from each `source` alone, fundamentals and polls: `state`, an estimate, `p_dem`."""
        return build_component_table(self._matchup_model, self.as_of)

    @cached_property
    def poll_points(self) -> pl.DataFrame:
        """Each poll's fields, its mid-field `date`, `known`, `dem`, `rep`, `share`, `outlier` and `weight`.

        `weight` is the poll's precision over the median poll's, whatever its age.
        """
        return build_poll_table(self._matchup_model)

    @cached_property
    def matchup_poll_points(self) -> pl.DataFrame:
        """The `poll_points` of each row of `matchups`, by its `matchup` index, known by its `last_date`."""
        tables = [
            build_poll_table(period.model)
            .filter(pl.col("known") <= period.days[-1])
            .with_columns(matchup=index)
            for index, period in enumerate(self._periods)
        ]
        return pl.concat(tables)

    @cached_property
    def house_effects(self) -> pl.DataFrame:
        """How far each `pollster` leans to the Democrat against the others: `polls` and an estimate."""
        return estimate_house_effects(self._matchup_model)

    @cached_property
    def missing_inputs(self) -> tuple[str, ...]:
        """The inputs of the fundamentals that were missing on `as_of`, and would have narrowed it."""
        if self.berman:
            return self.berman.missing_inputs
        missing = self._matchup_model.predict_fundamentals([self.as_of])[0].missing
        if self.assumptions.national_prior_sd is None:
            return missing
        return tuple(name for name in missing if name not in ("approval", "economy", *ECONOMY_SIGNS))

    def explain(self, since: DateLike, state: str = NATION) -> Explanation:
        """Explain why the default model's mean has moved since a date. What-ifs play no part in it."""
        return explain_change(self._forecast_inputs, since, state, self.change_notes)

    def explain_states(self, since: DateLike) -> pl.DataFrame:
        """Split each `state`'s change since a date into `local_polls`, `other_polls`, `fundamentals`, `time`
        and `nominee`, in points of share."""
        return summarize_changes(self._forecast_inputs, since)

    def describe_headline(self) -> str:
        college = self.electoral_college
        return (
            f"{self.dem} {format_probability(college.p_dem)}, {self.rep} {format_probability(college.p_rep)}"
        )

    @cached_property
    def change_notes(self) -> tuple[str, ...]:
        """How the assumptions or the trained model were changed, with the headline before the changes."""
        return describe_changes(
            self.assumptions,
            self.provenance,
            lambda: self.with_defaults().describe_headline(),
            has_what_if=any(self.conditions.values()),
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know before trusting the figures."""
        notes = [*self.change_notes, *self._forecast_inputs.validate_polls()]
        if self._joint_mask is not None:
            notes.append(f"Assumes that {describe_conditions(self.conditions)}.")
        notes += describe_stale_polls(self.polls.fields["end_date"], self.as_of)
        if not len(self.polls):
            source = "the last election's leans" if self.model == "polls" else "the fundamentals"
            notes.append(describe_no_polls(self.as_of, source))
        elif (
            self._matchup_model.precomputed_path is None
            and self._matchup_model.likelihood_model.design.eviction_count
        ):
            notes.append(EVICTION_NOTE)
        if self.model != "polls" and self.missing_inputs:
            notes.append(describe_missing_inputs(self.missing_inputs))
        return (*notes, *describe_few_simulations(len(self.draws), self.assumptions))

    def to_dict(self) -> dict[str, Any]:
        distribution = self.distribution["probability"].to_list()
        header = self._build_document_header(
            len(self.draws), model=self.model, dem=self.dem, rep=self.rep, polls=len(self.polls)
        )
        return {
            **header,
            "electoral_college": asdict(self.electoral_college) | {"distribution": distribution},
            "national": asdict(self.national),
            "states": self.states.to_dicts(),
        } | ({"berman": self.berman.to_dict()} if self.berman else {})

    def data_files(self) -> dict[str, bytes]:
        return self._encode_files(
            self.simulations,
            states=self.states,
            history=self.history,
            house_effects=self.house_effects,
            receipt=self.polls.receipt,
        )

    def __repr__(self) -> str:
        college = self.electoral_college
        return (
            f"<Forecast of {self.year} as of {self.as_of}: "
            f"{self.dem} {college.p_dem:.3f}, {self.rep} {college.p_rep:.3f}>"
        )
