"""The result of `hustings.forecast` for the Senate, the House or the governors."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from hustings import archive
from hustings.dates import DateLike
from hustings.elections.contests import ContestSet, Office
from hustings.elections.geography import NATION
from hustings.forecasts.conditions import Winners, parse_contest
from hustings.forecasts.congress.attribution import explain_race_change, summarize_race_changes
from hustings.forecasts.congress.chambers import ChamberLayout
from hustings.forecasts.congress.history import HistoryBuilder
from hustings.forecasts.congress.inputs import CongressInputs
from hustings.forecasts.congress.joint import JointSimulation
from hustings.forecasts.congress.notes import (
    describe_later_rounds,
    describe_pivotal_independents,
    describe_third_candidates,
)
from hustings.forecasts.congress.tables import build_poll_table, build_race_summaries, describe_races
from hustings.forecasts.explanation import Explanation
from hustings.forecasts.notes import (
    EVICTION_NOTE,
    describe_few_simulations,
    describe_missing_inputs,
    describe_no_polls,
    describe_stale_polls,
)
from hustings.forecasts.races import RacePolls
from hustings.forecasts.simulation import Simulations
from hustings.forecasts.tables import DECIMALS, build_house_effects_table, build_summary_table
from hustings.forecasts.two_party import OfficeForecast
from hustings.formatting import format_probability
from hustings.inference.distributions import summarize_student_t
from hustings.inference.state_space import Floats
from hustings.models.congress.predictor import CongressPredictor


@dataclass(frozen=True, kw_only=True)
class Chamber:
    """The probabilities of control, and the seats. For governors, control is winning more of the races."""

    p_dem: float
    p_rep: float
    p_tie: float  # of equal seats, whoever then has control
    dem_seats_mean: float
    dem_seats_lower_80: int
    dem_seats_upper_80: int
    dem_seats_lower_95: int
    dem_seats_upper_95: int
    rep_seats_mean: float
    ind_seats_mean: float  # of winners who caucus with neither party
    seats: int
    dem_seats_not_up: int
    rep_seats_not_up: int


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CongressForecast(OfficeForecast):
    """Shares are the Democrat's, in percent of the two-party vote. Each table is computed on first use."""

    renderer = "hustings.report.congress"

    _forecast_inputs: CongressInputs
    _joint: JointSimulation
    _histories: HistoryBuilder
    office: Office
    conditions: Mapping[str, Winners]
    change_notes: tuple[str, ...]
    """How the assumptions or the trained model were changed, with the headline before the changes."""
    inputs: tuple[Path, ...]

    @property
    def _layout(self) -> ChamberLayout:
        return self._joint.layouts[self.office]

    @property
    def model(self) -> str:
        return self._forecast_inputs.variant

    @property
    def contests(self) -> ContestSet:
        """The contested races. Their `codes`, which end with the national House vote, index `draws`."""
        return self._layout.contests

    @property
    def polls(self) -> RacePolls:
        """The polls of all three offices and of the generic ballot, with their receipt."""
        return self._forecast_inputs.selection

    @cached_property
    def draws(self) -> Simulations:
        """The simulations that agree with `conditions`, as arrays."""
        simulations = self._joint.get_simulations(self.office)
        mask = self._joint.match_conditions(self.conditions)
        return simulations if mask is None else replace(simulations, condition_mask=mask)

    @cached_property
    def chamber(self) -> Chamber:
        seats = self.draws.seats
        p_dem, p_rep = self.draws.compute_control_probabilities()
        dem_mean, rep_mean, ind_mean = seats.mean(axis=1).round(DECIMALS).tolist()
        lower_80, upper_80, lower_95, upper_95 = self.draws.compute_seat_bounds()
        return Chamber(
            p_dem=round(p_dem, DECIMALS),
            p_rep=round(p_rep, DECIMALS),
            p_tie=round(float((seats[0] == seats[1]).mean()), DECIMALS),
            dem_seats_mean=dem_mean,
            dem_seats_lower_80=lower_80,
            dem_seats_upper_80=upper_80,
            dem_seats_lower_95=lower_95,
            dem_seats_upper_95=upper_95,
            rep_seats_mean=rep_mean,
            ind_seats_mean=ind_mean,
            seats=self.draws.rule.seat_count,
            dem_seats_not_up=int(self._layout.holdover_seats[0]),
            rep_seats_not_up=int(self._layout.holdover_seats[1]),
        )

    def _summarize_exactly(self, predictor: CongressPredictor) -> Floats:
        summaries = summarize_student_t(
            *predictor.predict_marginals([self.as_of]), predictor.degrees_of_freedom
        )
        return summaries[:, self._layout.key_indices]

    @cached_property
    def _summary_table(self) -> pl.DataFrame:
        """Exact, unless a what-if makes it a count of simulations."""
        if self.draws.condition_mask is None:
            summaries = self._summarize_exactly(self._forecast_inputs.predictor)
        else:
            summaries = self.draws.summarize()[None]
        return build_race_summaries(self._layout, summaries).drop("day_index")

    @cached_property
    def races(self) -> pl.DataFrame:
        """Every race, with its candidates, an estimate and its probabilities: see docs/outputs.md."""
        probabilities = self.draws.compute_tipping_probabilities().round(DECIMALS)
        tipping = dict(zip(self.contests.codes, probabilities.tolist(), strict=False))
        table = describe_races(self._layout, self._forecast_inputs.predictor)
        p_tipping = pl.Series([tipping.get(race, 0.0) for race in table["race"]], dtype=pl.Float64)
        return table.hstack(self._summary_table.head(-1).drop("race")).with_columns(p_tipping=p_tipping)

    @cached_property
    def distribution(self) -> pl.DataFrame:
        """The `probability` of each number of `dem_seats`, from none to all."""
        return self._build_distribution_table("dem_seats")

    @property
    def simulations(self) -> pl.DataFrame:
        """One row a simulation: the share in each contested race and `US`, the seats and `control`."""
        dem_seats, rep_seats, _ = self.draws.seats
        return self._build_share_table().with_columns(
            dem_seats=dem_seats, rep_seats=rep_seats, control=label_parties(self.draws.winners)
        )

    @property
    def history(self) -> pl.DataFrame:
        """The forecast on each `date` for each `race`. The `US` rows also have the chamber's figures."""
        return self._histories.by_office[self.office].history

    @property
    def trend(self) -> pl.DataFrame:
        """The current matchups' polls on each `date`: `race`, `poll_average` and `polls`, if any."""
        return self._histories.by_office[self.office].trend

    @cached_property
    def ingredients(self) -> pl.DataFrame:
        """The Democratic side's forecast from each `source` alone: `race`, an estimate and `p_dem`."""
        predictor = self._forecast_inputs.get_default_predictor(self.as_of)
        sources = {"fundamentals": predictor.fundamentals_only}
        sources |= {"polls": predictor.polls_only} if len(predictor.polls) else {}
        return pl.concat(
            build_summary_table(self._summarize_exactly(variant), self.contests.codes, "race").with_columns(
                source=pl.lit(source)
            )
            for source, variant in sources.items()
        )

    @cached_property
    def poll_points(self) -> pl.DataFrame:
        """This office's and the generic ballot's polls, as `Forecast.poll_points`, with their `race`."""
        return build_poll_table(self._forecast_inputs.predictor, self.office)

    @cached_property
    def house_effects(self) -> pl.DataFrame:
        """How far each `pollster` leans to the Democrats, in all offices: `polls` and an estimate."""
        effects = self._forecast_inputs.predictor.get_house_effects()
        pollsters = effects.select("pollster", "polls")
        return build_house_effects_table(pollsters, effects["effect"].to_numpy(), effects["sd"].to_numpy())

    def explain(self, since: DateLike, state: str = NATION) -> Explanation:
        """Explain why the default model's mean of a race, or of the national House vote, has moved."""
        _, race = parse_contest(state, {self.office: self.contests.codes}, "state")
        return explain_race_change(self._forecast_inputs, self.office, race, since, self.change_notes)

    def explain_states(self, since: DateLike) -> pl.DataFrame:
        """As `Forecast.explain_states`, for each `race` that was contested on both dates."""
        return summarize_race_changes(self._forecast_inputs, self.office, since)

    def describe_headline(self) -> str:
        p_dem, p_rep = map(format_probability, self.draws.compute_control_probabilities())
        return f"Democrats {p_dem}, Republicans {p_rep}"

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What a reader should know before trusting the figures."""
        inputs = self._forecast_inputs
        polls = self.polls.polls
        notes = list(self.change_notes)
        if self.model != "fundamentals":
            if polls.is_empty():
                notes.append(describe_no_polls(self.as_of, "past results"))
            elif polls.filter(office=self.office).remove(race=NATION).is_empty():
                notes.append("None of these races has been polled: they follow the polls of other contests.")
            if inputs.predictor.design.eviction_count:
                notes.append(EVICTION_NOTE)
            notes += describe_stale_polls(polls["end_date"], self.as_of)
        if self.model != "polls" and (missing_inputs := inputs.predictor.get_missing_inputs(self.as_of)):
            notes.append(describe_missing_inputs(missing_inputs))
        if self.office != "governor":
            notes += describe_pivotal_independents(self.draws)
        notes += describe_later_rounds(self._layout, self._summary_table)
        notes += describe_third_candidates(self.polls.third_candidates.filter(office=self.office))
        notes += archive.get_race_notes(self.year, self.office)
        if inputs.has_races_file:
            notes.append("A races file has added to or replaced the bundled races.")
        president = self._joint.president
        if self.office == "senate" and president is not None and not len(president.polls):
            notes.append("A tied Senate goes with the presidency, which is forecast here without polls.")
        return (*notes, *describe_few_simulations(len(self.draws), self.assumptions))

    @property
    def history_notes(self) -> tuple[str, ...]:
        """How `history` differs from a forecast as of each of its days."""
        return self._histories.describe_approximations()

    def to_dict(self) -> dict[str, Any]:
        return {
            **self._build_document_header(len(self.draws), model=self.model, polls=len(self.polls.polls)),
            "history_notes": list(self.history_notes),
            "chamber": asdict(self.chamber) | {"distribution": self.distribution["probability"].to_list()},
            "national": asdict(self.national),
            "races": self.races.to_dicts(),
        }

    def data_files(self) -> dict[str, bytes]:
        return self._encode_files(
            self.simulations,
            races=self.races,
            history=self.history,
            house_effects=self.house_effects,
            receipt=self.polls.receipt,
        )

    def __repr__(self) -> str:
        return f"<CongressForecast: {self.year} {self.office}, {self.as_of}, {self.describe_headline()}>"


def label_parties(signs: Any) -> pl.Series:
    """Convert 1 to `D`, -1 to `R` and 0 to null."""
    return pl.Series([None, "D", "R"]).gather(signs % 3)
