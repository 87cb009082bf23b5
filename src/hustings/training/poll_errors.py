"""Fitting the error of races between candidates to the final polls of past US races."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date

import msgspec
import numpy as np
import polars as pl
from scipy.optimize import minimize

from hustings import archive
from hustings.forecasts.average.request import prepare_request
from hustings.forecasts.average.trend import fit_trend, summarize_race
from hustings.inference.state_space import Floats
from hustings.models.multiparty.candidate_race import (
    allocate_remainder,
    compute_drift_variance,
    compute_recent_shift,
    is_two_way,
)
from hustings.models.multiparty.error_parameters import (
    CANDIDATE_PRIOR,
    DEGREES_OF_FREEDOM,
    CandidateError,
    CandidateParameters,
)
from hustings.models.multiparty.race import RaceSummary
from hustings.models.multiparty.transforms import arcsine_share
from hustings.polls import FIELDS, Answer, Polls
from hustings.training.fundamentals.regression import compute_recency_weights

CANDIDATE_COLUMNS = ("poll_1", "poll_2", "poll_3")
SCORED_COLUMNS = CANDIDATE_COLUMNS[:2]
"""The archive has the results of only these."""

MIN_SHARED_SCALE = 1.0
"""Most races have few polls, whose noise can hide the shared error. A thousand polls would still have it."""

CONTEST_WEIGHT = 0.1
"""The mean weight of one race, as a year's races share much of their error and are far from independent."""

HALF_LIFE_YEARS = 15
"""Of an election's weight: polling methods and party systems change."""

_PRIOR_SDS = np.array([0.3, 0.3, 1.5, 0.1, 0.3, 2.0])
_BOUNDS = ((0.0, 1.0), (0.0, 1.0), (MIN_SHARED_SCALE, 20.0), (0.0, 1.0), (0.0, 1.5), (0.0, 20.0))


@dataclass(frozen=True, kw_only=True)
class HistoricalContest:
    """A past US race on election day. `plain_mean` and `actual` are the percentages of SCORED_COLUMNS."""

    year: int
    office: str
    poll_count: int
    plain_mean: Floats
    actual: Floats
    race: RaceSummary

    @property
    def scored_indices(self) -> list[int]:
        """The indices of SCORED_COLUMNS in `race.names`."""
        return [self.race.names.index(name) for name in SCORED_COLUMNS]


def build_polls(
    table: pl.DataFrame, names_by_column: Mapping[str, str], candidates: Iterable[str] = ()
) -> Polls:
    """Wrap a typed `table` of one race's polls, with any of FIELDS and columns of shares, without parsing.

    A name that is not among `candidates` is typed by its label.
    """
    table = table.sort("end_date", maintain_order=True)
    absent_fields = {name: pl.lit(None) for name in FIELDS if name not in table.columns}
    fields = table.with_columns(**absent_fields).select(FIELDS.names()).cast(FIELDS)
    receipt = pl.DataFrame(
        schema={"file": pl.String, "row": pl.Int64, "status": pl.String, "reason": pl.String}
    )
    return Polls(
        fields=fields,
        shares=table[list(names_by_column)].rename(names_by_column),
        receipt=receipt,
        answers=dict.fromkeys(candidates, Answer()),
    )


def summarize_polls(
    polls: Polls, as_of: date, election_date: date, required_names: Sequence[str] = ()
) -> RaceSummary:
    """Fit the default average as of a date, and summarize the race as a projection would.

    `required_names` are in the field however rarely they were asked, as the names that a user chooses are.
    """
    request = prepare_request(polls, as_of=as_of, election_date=election_date)
    request = replace(request, chosen_names=tuple(required_names))
    return summarize_race(request, fit_trend(request))


def load_historical_contests() -> list[HistoricalContest]:
    """Average every archived race for president, senator, governor or a nomination, on election day."""
    return build_historical_contests(archive.final_polls().filter(pl.col("office") != "house"))


def build_historical_contests(polls: pl.DataFrame) -> list[HistoricalContest]:
    """Average each race in `polls`, a table like `archive.final_polls`; a `poll_N` column is a candidate."""
    poll_date = pl.min_horizontal("date", "election_day")
    contests = []
    for table in polls.with_columns(start_date=poll_date, end_date=poll_date).partition_by("race_id"):
        first_row = table.row(0, named=True)
        names = {name: name for name in table.columns if name.startswith("poll_") and table[name].count()}
        election_date = first_row["election_day"]
        race = summarize_polls(build_polls(table, names), election_date, election_date)
        contest = HistoricalContest(
            year=first_row["year"],
            office=first_row["office"],
            poll_count=table.height,
            plain_mean=table[list(SCORED_COLUMNS)].to_numpy().mean(axis=0),
            actual=np.array([first_row["actual_1"], first_row["actual_2"]]),
            race=replace(race, is_known_candidate_race=True, is_primary=first_row["office"] == "primary"),
        )
        contests.append(contest)
    return contests


def fit_candidate_parameters(contests: Sequence[HistoricalContest]) -> list[CandidateParameters]:
    """Fit the errors for the year after each one with races, on all the races until then.

    Primaries have a fit of their own: no party anchors their voters, and polls miss by more.
    """
    general = [contest for contest in contests if contest.office != "primary"]
    primaries = [contest for contest in contests if contest.office == "primary"]
    two_way = [contest for contest in general if is_two_way(contest.race.shares)]
    multi_candidate = [contest for contest in general if not is_two_way(contest.race.shares)]
    return [
        CandidateParameters(
            year=year,
            two_way=_fit_error(two_way, year, CANDIDATE_PRIOR.two_way),
            multi_candidate=_fit_error(multi_candidate, year, CANDIDATE_PRIOR.multi_candidate),
            primary=_fit_error(primaries, year, CANDIDATE_PRIOR.primary),
        )
        for year in sorted({contest.year + 1 for contest in contests})
    ]


def _fit_error(contests: Sequence[HistoricalContest], year: int, prior: CandidateError) -> CandidateError:
    """Find the posterior mode given the contests before `year`. A parameter that is 0 in `prior` stays 0."""
    contests = [contest for contest in contests if contest.year < year]
    if not contests:
        return prior
    shares = np.zeros((len(contests), len(CANDIDATE_COLUMNS)))
    recent_shifts = np.zeros_like(shares)
    trend_variance = np.zeros((len(contests), len(SCORED_COLUMNS)))
    for index, contest in enumerate(contests):
        race = contest.race
        columns = [CANDIDATE_COLUMNS.index(name) for name in race.names]
        shares[index, columns] = race.shares
        recent_shifts[index, columns] = compute_recent_shift(race)
        trend_variance[index] = (race.level_variance + race.walk_variance)[contest.scored_indices]
    actual_angles = arcsine_share(np.array([contest.actual for contest in contests]))
    horizon_days = np.array([[contest.race.horizon_days] for contest in contests], float)
    weights = compute_recency_weights(np.array([contest.year for contest in contests]), HALF_LIFE_YEARS)
    weights *= CONTEST_WEIGHT / weights.mean()
    prior_means = np.array(msgspec.structs.astuple(prior)[1:])

    def compute_negative_log_posterior(values: Floats) -> float:
        error = CandidateError(0, *values)
        expected_shares, shared_variance = allocate_remainder(
            shares + error.recent_polls * recent_shifts, error
        )
        errors = actual_angles - arcsine_share(expected_shares[:, : len(SCORED_COLUMNS)])
        variance = trend_variance + shared_variance + compute_drift_variance(error, horizon_days)
        loss = weights @ compute_student_t_loss(errors, variance).mean(axis=1)
        return float(loss + (((values - prior_means) / _PRIOR_SDS) ** 2).sum() / 2)

    optimum = minimize(
        compute_negative_log_posterior,
        prior_means,
        method="L-BFGS-B",
        jac="3-point",
        bounds=[bounds if mean else (0.0, 0.0) for bounds, mean in zip(_BOUNDS, prior_means, strict=True)],
        tol=1e-13,
    )
    return CandidateError(len(contests), *optimum.x.round(3).tolist())


def compute_student_t_loss(errors: Floats, squared_scales: Floats) -> Floats:
    """Return the negative log density of `errors`, less a constant."""
    standardized_squares = errors**2 / (squared_scales * DEGREES_OF_FREEDOM)
    deviance = np.log(squared_scales) + (DEGREES_OF_FREEDOM + 1) * np.log1p(standardized_squares)
    return np.asarray(deviance / 2)
