"""The tables of Berman's post, for one day of a forecast."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pkgutil import resolve_name
from typing import Any

import numpy as np
import polars as pl

from hustings.estimates import ESTIMATE_FIELDS
from hustings.forecasts.president.college import simulate_college, summarize_college
from hustings.forecasts.president.matchup import MatchupModel
from hustings.forecasts.tables import round_table
from hustings.fundamentals.fitted import ECONOMY_SIGNS, Regression
from hustings.inference.threads import limit_blas_threads
from hustings.models.berman.blends import Blend, NationalPrediction
from hustings.models.berman.ensemble import EnsemblePrediction, list_poll_terms

_PENALTY_SEARCH_ENTRY_POINT = "hustings.training.president.surfaces:repeat_penalty_searches"


@dataclass(frozen=True, eq=False, repr=False)
class BermanDetails:
    """The post's tables for one day. Margins and leans are the Democrat's, in two-party points."""

    _matchup_model: MatchupModel
    as_of: date
    blend: Blend

    @cached_property
    def _prediction(self) -> EnsemblePrediction:
        return self._matchup_model.predict_ensemble([self.as_of])[0]

    @property
    def weeks(self) -> int:
        """The regressions were fitted on the inputs available this many weeks before past elections."""
        return self._prediction.weeks

    @property
    def missing_inputs(self) -> tuple[str, ...]:
        """The inputs that are absent or stale on `as_of`, and that would narrow this model's forecast."""
        return self._prediction.missing

    @cached_property
    @limit_blas_threads()
    def national(self) -> pl.DataFrame:
        """Each `source`, the two components and then the four blends, before any what-if:
        `fundamentals_weight`, `polls_weight`, `margin`, an estimate, `p_dem`, `p_dem_college` and
        `dem_votes_mean`."""
        sources = (*self._prediction.components.items(), *self._prediction.blends.items())
        rows = [{"source": source} | self._summarize_source(national) for source, national in sources]
        return round_table(pl.DataFrame(rows))

    def _summarize_source(self, national: NationalPrediction) -> dict[str, Any]:
        model = self._matchup_model
        distribution = model.build_distribution([self._prediction.to_prior_prediction(national)])
        college = summarize_college(simulate_college(distribution, model.contests, model.assumptions))
        summary = distribution.apply_linear_map(model.contests.aggregation_matrix[-1:]).summarize()[0, 0]
        return {
            "fundamentals_weight": national.fundamentals_weight,
            "polls_weight": national.polls_weight,
            "margin": national.margin,
            **dict(zip((*ESTIMATE_FIELDS, "p_dem"), summary.tolist(), strict=True)),
            "p_dem_college": college.p_dem,
            "dem_votes_mean": college.dem_votes_mean,
        }

    @cached_property
    def leans(self) -> pl.DataFrame:
        """Each contest: `state`, predicted `elasticity`, whether `polled`, `lean` and `margin`."""
        contests = self._matchup_model.contests
        weights = contests.aggregation_matrix[:-1]
        lean = weights @ contests.centering_matrix @ self._prediction.lean
        columns = {
            "state": contests.codes[:-1],
            "elasticity": weights @ np.array(self._matchup_model.trained.ensemble.elasticity),
            "polled": weights @ self._prediction.is_polled > 0,
            "lean": lean,
            "margin": lean + self._prediction.blends[self.blend].margin,
        }
        return round_table(pl.DataFrame(columns))

    @cached_property
    def _national_terms(self) -> dict[str, float]:
        return self._matchup_model.trained.prior.nation.compute_terms([self.as_of])[0]

    @cached_property
    def _regressions(self) -> dict[str, tuple[Regression, list[str]]]:
        """Each regression in use, with all of its candidate terms."""
        trained = self._matchup_model.trained
        models = trained.ensemble.horizons[self.weeks]
        poll_terms = list_poll_terms(self.weeks)
        lean_terms = list(trained.ensemble.lean_terms)
        return {
            "lean": (models.lean, [*lean_terms, "rating", *poll_terms]),
            "fundamentals": (models.fundamentals, list(ECONOMY_SIGNS)),
            "polls": (models.get_polls_regression(self._national_terms), [*poll_terms, "approval"]),
            "unpolled lean": (trained.prior.leans.regression, lean_terms),
        }

    @cached_property
    def coefficients(self) -> pl.DataFrame:
        """`regression`, `term` and `coefficient`, which is 0 where the penalty dropped the term."""
        rows = [
            (name, term, regression.get_coefficient(term))
            for name, (regression, terms) in self._regressions.items()
            for term in terms
        ]
        return _build_table(rows, "regression", "term", "coefficient")

    @cached_property
    def penalties(self) -> pl.DataFrame:
        """Each `regression` with its chosen `alpha` and `lambda`, and the `held_out_sd` of its margin."""
        rows = [
            (name, regression.alpha, regression.lambda_, regression.sd)
            for name, (regression, _) in self._regressions.items()
        ]
        return _build_table(rows, "regression", "alpha", "lambda", "held_out_sd")

    @cached_property
    def surfaces(self) -> pl.DataFrame:
        """The held-out `mse` of the post's three regressions: `regression`, `alpha`, `lambda`, and `best`.

        The trained model does not store them, so this table alone needs the archive.
        """
        searches = resolve_name(_PENALTY_SEARCH_ENTRY_POINT)(self._matchup_model.trained, self.weeks)
        search_without_approval = searches.pop("polls_without_approval")
        if "approval" not in self._national_terms:
            searches["polls"] = search_without_approval
        rows = [
            (name, alpha, lambda_, mse, (alpha, lambda_) == (search.alpha, search.lambda_))
            for name, search in searches.items()
            for alpha, errors in zip(search.alphas.tolist(), search.cv_mse.tolist(), strict=True)
            for lambda_, mse in zip(search.lambdas.tolist(), errors, strict=True)
        ]
        return _build_table(rows, "regression", "alpha", "lambda", "mse", "best")

    def to_dict(self) -> dict[str, Any]:
        names = ("national", "leans", "penalties", "coefficients")
        tables = {name: getattr(self, name).to_dicts() for name in names}
        return {"blend": self.blend, "weeks": self.weeks} | tables


def _build_table(rows: Sequence[Sequence[object]], *columns: str) -> pl.DataFrame:
    return round_table(pl.DataFrame(rows, list(columns), orient="row"))
