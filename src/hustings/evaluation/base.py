"""What the results of all backtests share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import polars as pl

from hustings.forecasts.base import Result
from hustings.output import encode_csv, encode_json

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BacktestResult(Result):
    """Past `forecasts`, their `scores` by `year` and `days_out`, and the `caveats` to read with them."""

    summary_table_names: ClassVar[tuple[str, ...]]
    """The tables of the JSON document. `save` writes each of them, and `forecasts`, as a CSV file."""

    forecasts: pl.DataFrame
    scores: pl.DataFrame
    caveats: tuple[str, ...]
    inputs: tuple[Path, ...]

    @property
    def years(self) -> tuple[int, ...]:
        return tuple(self.scores["year"].unique().sort())

    @property
    def days_out(self) -> tuple[int, ...]:
        return tuple(self.scores["days_out"].unique().sort())

    def _get_summary_tables(self) -> dict[str, pl.DataFrame]:
        return {name: getattr(self, name) for name in self.summary_table_names}

    def _build_document(self, office: str, **fields: Any) -> dict[str, Any]:
        tables = {
            name: table.with_columns(pl.col(pl.Date).cast(pl.String)).to_dicts()
            for name, table in self._get_summary_tables().items()
        }
        return {
            "format": FORMAT,
            "office": office,
            "years": list(self.years),
            "days_out": list(self.days_out),
            **fields,
            "caveats": list(self.caveats),
            **tables,
        }

    def data_files(self) -> dict[str, bytes]:
        tables = {"forecasts": self.forecasts} | self._get_summary_tables()
        files = {f"{name}.csv": encode_csv(table) for name, table in tables.items()}
        return {"backtest.json": encode_json(self.to_dict())} | files
