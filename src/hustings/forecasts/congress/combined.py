"""The result of `hustings.forecast` for all offices at once."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from hustings.dates import DateLike
from hustings.elections.geography import NATION
from hustings.forecasts.base import Result
from hustings.forecasts.conditions import Winners, parse_contest
from hustings.forecasts.congress.inputs import CongressInputs
from hustings.forecasts.congress.joint import JointSimulation
from hustings.forecasts.congress.result import CongressForecast, label_parties
from hustings.forecasts.explanation import Explanation
from hustings.forecasts.president.result import Forecast
from hustings.forecasts.tables import DECIMALS
from hustings.forecasts.two_party import CycleForecast
from hustings.formatting import OFFICE_TITLES
from hustings.output import encode_csv, encode_json, encode_parquet

OUTCOME_OFFICES = ("president", "senate", "house")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CombinedForecast(CycleForecast):
    """Every office's forecast, from one set of simulations.

    Attributes:
        offices: Each office's result, by name. A midterm has no `president`.
        conditions: Each office's assumed winners. All of them condition every office.
    """

    renderer = "hustings.report.combined"
    office = "all"

    _forecast_inputs: CongressInputs
    _joint: JointSimulation
    offices: Mapping[str, Forecast | CongressForecast]
    conditions: Mapping[str, Winners]
    change_notes: tuple[str, ...]
    inputs: tuple[Path, ...]

    @cached_property
    def simulations(self) -> pl.DataFrame:
        """One row a simulated election, in the order of each office's own `simulations`.

        `president` (null in a midterm), `senate` and `house` are `D` or `R`. A 269-269 tie goes to the party
        with more House delegations. Then come the Democrats' electors or seats in each office.
        """
        mask = self._joint.match_conditions(self.conditions)
        senate = self.offices["senate"].draws
        presidents = np.zeros(len(senate), np.int64)
        if self._joint.president is not None:
            presidents = np.asarray(self._joint.vice_presidents)[slice(None) if mask is None else mask]
        winners = (presidents, senate.winners, self.offices["house"].draws.winners)
        controls = dict(zip(OUTCOME_OFFICES, map(label_parties, winners), strict=True))
        seats = {f"{office}_dem_seats": result.draws.seats[0] for office, result in self.offices.items()}
        return pl.DataFrame(controls | seats)

    @cached_property
    def outcomes(self) -> pl.DataFrame:
        """The `probability` of each combination of `president`, `senate` and `house`, likeliest first."""
        counts = {row[:-1]: row[-1] for row in self.simulations.group_by(OUTCOME_OFFICES).len().rows()}
        presidents = ["D", "R"] if "president" in self.offices else [None]
        rows = [
            (*outcome, round(counts.get(outcome, 0) / len(self.simulations), DECIMALS))
            for outcome in product(presidents, "DR", "DR")
        ]
        schema = dict.fromkeys(OUTCOME_OFFICES, pl.String) | {"probability": pl.Float64}
        return pl.DataFrame(rows, schema, orient="row").sort(
            "probability", descending=True, maintain_order=True
        )

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """Every office's notes, each once and labelled with the offices that it is about."""
        labels_by_note = defaultdict(list)
        for office, result in self.offices.items():
            for note in result.notes[len(result.change_notes) :]:
                labels_by_note[note].append(OFFICE_TITLES[office])
        return (
            *self.change_notes,
            *(f"{', '.join(labels)}: {note}" for note, labels in labels_by_note.items()),
        )

    def explain(self, since: DateLike, state: str = NATION) -> Explanation:
        """Explain one contest, such as `senate:OH`. `US` alone is the presidency's vote, else the House's."""
        if state == NATION:
            return self.offices.get("president", self.offices["house"]).explain(since)
        codes = {office: result.contests.codes for office, result in self.offices.items()}
        office, code = parse_contest(state, codes, "state")
        return self.offices[office].explain(since, code)

    def describe_headline(self) -> str:
        return "; ".join(f"{office}: {result.describe_headline()}" for office, result in self.offices.items())

    def to_dict(self) -> dict[str, Any]:
        return {
            **self._build_document_header(len(self.simulations)),
            "outcomes": self.outcomes.to_dicts(),
            "offices": {office: result.to_dict() for office, result in self.offices.items()},
        }

    def data_files(self) -> dict[str, bytes]:
        """Return the joint files, and each office's own in a subdirectory of its name."""
        files = {
            "forecast.json": encode_json(self.to_dict()),
            "outcomes.csv": encode_csv(self.outcomes),
            "simulations.parquet": encode_parquet(self.simulations),
        }
        for office, result in self.offices.items():
            files |= {f"{office}/{name}": content for name, content in result.data_files().items()}
        return files

    @property
    def subpages(self) -> Mapping[str, Result]:
        return self.offices

    def __repr__(self) -> str:
        return f"<CombinedForecast of {self.year} as of {self.as_of}. {self.describe_headline()}>"
