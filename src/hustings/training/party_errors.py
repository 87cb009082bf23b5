"""Fitting the error of races between parties to a panel of elections, walking forward."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, fields

import msgspec
import numpy as np
from scipy.optimize import minimize

from hustings.inference.state_space import Floats
from hustings.models.multiparty.error_parameters import (
    DEGREES_OF_FREEDOM,
    PartyError,
    PartyParameters,
)
from hustings.models.multiparty.party_system import COEFFICIENT_NAMES, PartyDesign, build_party_design
from hustings.models.multiparty.race_type import build_primary_features, build_race_type_features
from hustings.models.multiparty.transforms import arcsine_share
from hustings.training.fundamentals.regression import compute_recency_weights
from hustings.training.panel import PanelElection
from hustings.training.poll_errors import (
    HALF_LIFE_YEARS,
    HistoricalContest,
    build_polls,
    compute_student_t_loss,
    summarize_polls,
)
from hustings.training.race_types import fit_primary_coefficients, fit_race_type_coefficients

TRAINING_HORIZONS = (1, 7, 14, 30, 60, 90, 135, 180, 270)
"""Each election is projected from this many days before it."""

MIN_TRAINING_SHARE = 1.0
"""Smaller parties are left out: polls round their shares to 0 or 1."""

ROW_WEIGHT = 0.2
"""The mean weight of one party at one horizon, as an election's rows are far from independent."""

_PRIOR_SDS = np.array(
    [1.0 if name.startswith("log_") or name == "recent_polls" else 0.3 for name in COEFFICIENT_NAMES]
)


@dataclass(frozen=True, kw_only=True)
class TrainingElection:
    """An election's rows for the fits.

    Attributes:
        design: A row for each horizon and party that has a result.
        actual_angles: Those rows' results, on the arcsine scale.
        race_type_features: Of its top three parties on the last day; None if it has fewer.
        primary_features: (horizon, coefficient).
    """

    country: str
    year: int
    design: PartyDesign
    actual_angles: Floats
    race_type_features: Floats | None
    primary_features: Floats


def build_training_election(election: PanelElection) -> TrainingElection | None:
    """Return None if `election` has no poll before its date."""
    summaries = list(election.summarize_horizons(TRAINING_HORIZONS))
    if not summaries:
        return None
    # With no new poll, two horizons give one projection.
    races = list({race.horizon_days: race for _, race in reversed(summaries)}.values())
    design = _concatenate_designs([build_party_design(race) for race in races])
    results = np.array([election.results.get(name, np.nan) for race in races for name in race.names])
    is_used = ~np.isnan(results) & (np.concatenate([race.shares for race in races]) >= MIN_TRAINING_SHARE)

    # The US archive lists three candidates at most, so the classifier sees three parties too.
    last_date, last_race = summaries[0]
    top_names = np.array(last_race.names)[last_race.is_candidate][:3].tolist()
    race_type_features = None
    if len(top_names) == 3:
        columns = {f"share {index}": name for index, name in enumerate(top_names)}
        table = election.polls.fields.with_columns(
            election.polls.shares[name].alias(column) for column, name in columns.items()
        )
        race = summarize_polls(
            build_polls(table.drop_nulls(columns), columns, top_names), last_date, election.election_date
        )
        race_type_features = build_race_type_features(race)
    return TrainingElection(
        country=election.country,
        year=election.election_date.year,
        design=PartyDesign(*(getattr(design, field.name)[is_used] for field in fields(design))),
        actual_angles=arcsine_share(results[is_used]),
        race_type_features=race_type_features,
        primary_features=np.array([build_primary_features(race) for race in races]),
    )


def fit_party_parameters(
    elections: Sequence[TrainingElection], contests: Sequence[HistoricalContest]
) -> list[PartyParameters]:
    """Fit the parameters for the year after each one with races, on all the races until then."""
    fits = []
    for year in sorted({race.year + 1 for races in (elections, contests) for race in races}):
        earlier_elections = [election for election in elections if election.year < year]
        earlier_contests = [contest for contest in contests if contest.year < year]
        weights = compute_election_weights(earlier_elections)
        fit = PartyParameters(
            year=year,
            election_count=len(earlier_elections),
            error=fit_party_error(earlier_elections),
            race_type=fit_race_type_coefficients(
                earlier_contests, [election.race_type_features for election in earlier_elections], weights
            ),
            primary=fit_primary_coefficients(
                earlier_contests, [election.primary_features for election in earlier_elections], weights
            ),
        )
        fits.append(fit)
    return fits


def compute_election_weights(elections: Sequence[TrainingElection]) -> Floats:
    """Weight by recency, and by 1 / sqrt(the country's election count) so that no country decides a fit."""
    counts = Counter(election.country for election in elections)
    recency_weights = compute_recency_weights(
        np.array([election.year for election in elections]), HALF_LIFE_YEARS
    )
    return np.asarray(recency_weights / np.sqrt([counts[election.country] for election in elections]))


def fit_party_error(elections: Sequence[TrainingElection]) -> PartyError:
    """Find the posterior mode of the weighted Student t likelihood."""
    row_counts = [len(election.actual_angles) for election in elections]
    if not sum(row_counts):
        return PartyError()
    design = _concatenate_designs([election.design for election in elections])
    actual_angles = np.concatenate([election.actual_angles for election in elections])
    weights = compute_election_weights(elections).repeat(row_counts)
    weights *= ROW_WEIGHT / weights.mean()
    prior_means = np.array(msgspec.structs.astuple(PartyError()))

    def compute_loss_and_gradient(coefficients: Floats) -> tuple[float, Floats]:
        angles, variance_terms = design.predict(coefficients)
        variance = variance_terms.sum(axis=1)
        errors = actual_angles - angles
        precision = (DEGREES_OF_FREEDOM + 1) / (DEGREES_OF_FREEDOM * variance + errors**2)
        variance_gradient = weights * (1 - precision * errors**2) / (2 * variance)
        prior_z_scores = (coefficients - prior_means) / _PRIOR_SDS
        gradient = (
            np.tensordot(variance_gradient[:, None] * variance_terms, design.log_variance_features)
            - (weights * precision * errors) @ design.location_features
            + prior_z_scores / _PRIOR_SDS
        )
        loss = weights @ compute_student_t_loss(errors, variance) + prior_z_scores @ prior_z_scores / 2
        return float(loss), gradient

    optimum = minimize(compute_loss_and_gradient, prior_means, jac=True, method="L-BFGS-B", tol=1e-13)
    return PartyError(**dict(zip(COEFFICIENT_NAMES, optimum.x.round(3).tolist(), strict=True)))


def _concatenate_designs(designs: Sequence[PartyDesign]) -> PartyDesign:
    arrays = ([getattr(design, field.name) for design in designs] for field in fields(PartyDesign))
    return PartyDesign(*map(np.concatenate, arrays))
