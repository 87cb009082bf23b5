"""The base classes of the results of `hustings.forecast`."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Protocol

import polars as pl

from hustings.assumptions import Assumptions
from hustings.estimates import ESTIMATE_FIELDS
from hustings.forecasts.base import Result
from hustings.forecasts.conditions import Winners, format_conditions
from hustings.forecasts.cycle import Cycle
from hustings.forecasts.simulation import Simulations
from hustings.forecasts.tables import DECIMALS
from hustings.output import encode_csv, encode_json, encode_parquet

FORMAT = 1


@dataclass(frozen=True, kw_only=True)
class National:
    """The popular vote: the Democrat's two-party share, and the probability that it is over half."""

    mean: float
    lower_80: float
    upper_80: float
    lower_95: float
    upper_95: float
    p_dem: float


class _CycleInputs(Protocol):
    @property
    def cycle(self) -> Cycle: ...
    @property
    def as_of(self) -> date: ...
    @property
    def assumptions(self) -> Assumptions: ...
    @property
    def excluded_pollsters(self) -> tuple[str, ...]: ...
    @property
    def has_own_polls(self) -> bool: ...


class CycleForecast(Result):
    """A forecast of one or more offices in one US election."""

    _forecast_inputs: _CycleInputs
    office: str
    conditions: Mapping[str, Winners]
    """The assumed winners of each office in this run."""

    @property
    def year(self) -> int:
        return self._forecast_inputs.cycle.year

    @property
    def as_of(self) -> date:
        return self._forecast_inputs.as_of

    @property
    def election_day(self) -> date:
        return self._forecast_inputs.cycle.election_day

    @property
    def assumptions(self) -> Assumptions:
        return self._forecast_inputs.assumptions

    @property
    def excluded_pollsters(self) -> tuple[str, ...]:
        return self._forecast_inputs.excluded_pollsters

    @property
    def has_own_polls(self) -> bool:
        """Whether the polls are the cycle's archived ones, not a user's."""
        return self._forecast_inputs.has_own_polls

    @cached_property
    @abstractmethod
    def notes(self) -> tuple[str, ...]:
        """What a reader should know before trusting the figures."""

    def _build_document_header(self, simulation_count: int, **model_fields: Any) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "year": self.year,
            "as_of": self.as_of.isoformat(),
            "office": self.office,
            **model_fields,
            "given": format_conditions(self.conditions, self.office),
            "assumptions": self.assumptions.to_dict(),
            "simulations": simulation_count,
            "notes": list(self.notes),
        }


class OfficeForecast(CycleForecast):
    """A forecast of one office. Shares are the Democrat's, in percent of the two-party vote."""

    @cached_property
    @abstractmethod
    def draws(self) -> Simulations:
        """The simulations that agree with `conditions`, as arrays."""

    @cached_property
    @abstractmethod
    def _summary_table(self) -> pl.DataFrame:
        """An estimate and `p_dem` for each contest, and last for the nation."""

    @property
    def given(self) -> Winners:
        """For each contest of this office whose winner is assumed, whether that is the Democratic side."""
        return self.conditions.get(self.office, {})

    @property
    def national(self) -> National:
        """The national vote: for the presidency, or else for the House."""
        return National(**self._summary_table.select(*ESTIMATE_FIELDS, "p_dem").row(-1, named=True))

    def _build_distribution_table(self, seat_column: str) -> pl.DataFrame:
        probability = self.draws.compute_seat_distribution().round(DECIMALS)
        return pl.DataFrame({seat_column: range(len(probability)), "probability": probability})

    def _build_share_table(self) -> pl.DataFrame:
        return pl.DataFrame(self.draws.shares, list(self.draws.codes), orient="col")

    def _encode_files(self, simulations: pl.DataFrame, **tables: pl.DataFrame) -> dict[str, bytes]:
        return {
            "forecast.json": encode_json(self.to_dict()),
            **{f"{name}.csv": encode_csv(table) for name, table in tables.items()},
            "simulations.parquet": encode_parquet(simulations),
        }
