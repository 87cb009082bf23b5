"""The result of a backtest of the Senate, House or governors."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from hustings.evaluation.base import BacktestResult


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CongressBacktest(BacktestResult):
    """Past forecasts of every race, and their scores. docs/backtest.md defines each field.

    Attributes:
        forecasts: One row a race, `year`, `days_out` and `model`: `office`, `race`, an estimate, `p_dem`,
            the `actual` share and `dem_won`.
        scores: One row an `office`, `year`, `days_out` and `model`: `races`, `brier`, `wrong_calls`, and over
            the `shares` races of one Democrat against one Republican `rmse`, `bias` and interval coverage.
        means: The means of `scores` over `years`.
        chambers: The full model's Democratic seats, as an estimate, with `p_dem` of a majority of the
            seats, the `actual` seats and the `quantile` at which they fell.
        comparison: One row a forecast in the `peers` table: its scores, and ours on the same races and date.
        published: Quoted means of published forecasts, with ours over the same years and their `source`.
        caveats: What a reader must know before trusting the figures.
    """

    renderer = "hustings.report.congress_backtest"
    summary_table_names = ("scores", "means", "chambers", "comparison", "published")

    office: str
    means: pl.DataFrame
    chambers: pl.DataFrame
    comparison: pl.DataFrame
    published: pl.DataFrame

    def to_dict(self) -> dict[str, Any]:
        return self._build_document(self.office)

    def __repr__(self) -> str:
        return f"<CongressBacktest of {self.office}: {', '.join(map(str, self.years))}>"
