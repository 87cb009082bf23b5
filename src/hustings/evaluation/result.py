"""The result of a presidential backtest."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from hustings.evaluation.base import BacktestResult
from hustings.evaluation.calibration import tabulate_calibration, tabulate_coverage
from hustings.evaluation.findings import iterate_findings
from hustings.evaluation.model_specs import MODEL_SPECS
from hustings.forecasts.tables import round_table


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Backtest(BacktestResult):
    """Past forecasts of the 50 states and DC, and their scores. docs/backtest.md defines each field.

    Attributes:
        scores: One row a forecast: `year`, `days_out`, `model`, `as_of`, `polls`, and each of `SCORE_FIELDS`.
        forecasts: One row a state in each: `year`, `days_out`, `model`, `as_of`, `state`, an estimate,
            `p_dem`, the `actual` share, and the `quantile` of the forecast at which that fell.
        scoreboard: Means over the elections: `against`, `days_out`, `years`, `model`, `published`, `kind`,
            the scores and `source`. Where `against` is null, our models over all the years run. Other rows
            come in comparisons, one for each `against`, `days_out`, `years` and `source`: first the
            `published` forecaster, then our models on the same forecasts.
        peer_scores: One row for each forecast in the `peers` table; empty without one.
        windows: Means over the elections and over the days from `min_days_out` to `max_days_out`, for each
            `days_out` and `model`.
        differences: For each comparison, `model` and `score`: `theirs`, `ours`, and the mean `difference`,
            with a paired t interval from `lower_95` to `upper_95`.
        sensitivity: Rows as in `scoreboard`, of the default model with a flat national prior, and with no
            ratings.
        early_scores: Rows as in `scores`, of 2000 and 2004. Empty unless the default model is scored on all
            election days.
        movement: For each `year`, the default model's `squared_moves`, `variance_resolved` and their `ratio`.
        caveats: What a reader must know before trusting the figures.
    """

    renderer = "hustings.report.backtest"
    summary_table_names = (
        "scores",
        "scoreboard",
        "peer_scores",
        "calibration",
        "coverage",
        "windows",
        "differences",
        "sensitivity",
        "early_scores",
        "movement",
    )

    scoreboard: pl.DataFrame
    peer_scores: pl.DataFrame
    windows: pl.DataFrame
    differences: pl.DataFrame
    sensitivity: pl.DataFrame
    early_scores: pl.DataFrame
    movement: pl.DataFrame

    @property
    def models(self) -> dict[str, str]:
        """Each model's name in the tables, with its title."""
        return {name: MODEL_SPECS[name].title for name in self.scores["model"].unique(maintain_order=True)}

    @cached_property
    def calibration(self) -> pl.DataFrame:
        """For each `days_out` (null for all together), `model` and bin of `p_dem` from `lower` to `upper`:
        the `count` of state forecasts, their mean chance (`predicted`) and the share won (`observed`)."""
        return round_table(tabulate_calibration(self.forecasts))

    @cached_property
    def coverage(self) -> pl.DataFrame:
        """For each `days_out` (null for all together), `model` and interval `level`: the `count` of state
        forecasts, and the share whose interval held the result (`observed`)."""
        return round_table(tabulate_coverage(self.forecasts))

    @cached_property
    def findings(self) -> tuple[str, ...]:
        """The first model's headline score and its qualifications, as sentences."""
        return tuple(iterate_findings(self._get_summary_tables()))

    def to_dict(self) -> dict[str, Any]:
        return self._build_document("president", models=list(self.models), findings=list(self.findings))

    def __repr__(self) -> str:
        years = ", ".join(map(str, self.years))
        models = ", ".join(self.models)
        return f"<Backtest of {years}: {self.scores.height:,} forecasts by {models}>"
