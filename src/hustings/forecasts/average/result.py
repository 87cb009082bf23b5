"""The result of `hustings.average`."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import polars as pl

from hustings.assumptions import Assumptions
from hustings.errors import InputError
from hustings.forecasts.average import tables
from hustings.forecasts.average.dewitt import DeWittFit
from hustings.forecasts.average.history import refit_earlier_days
from hustings.forecasts.average.labels import build_labels
from hustings.forecasts.average.lead import Lead, LeadChange
from hustings.forecasts.average.projection import (
    Projection,
    describe_changed_leader,
)
from hustings.forecasts.average.request import AverageRequest
from hustings.forecasts.base import Result
from hustings.forecasts.notes import describe_changes
from hustings.forecasts.seats.result import OutcomeForecast
from hustings.formatting import format_count, format_list, format_probability
from hustings.inference.state_space import Floats
from hustings.models.average.fit import AverageFit
from hustings.models.average.tables import Series, build_daily_table, build_effects_table
from hustings.output import encode_csv, encode_json, encode_parquet
from hustings.polls import Polls

FORMAT = 1
MAX_DRAWN_VALUES = 200_000_000
"""The most numbers that `draws` returns, which take 1.6 GB."""


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class Average(Result):
    """A poll average. Shares are in percent, and each estimate of a share also has a `median` and an `sd`.

    Attributes:
        title: What is measured, if the user said.
        polls: The polls known by `as_of`, with every answer of the race.
        latest: `name` and an estimate on `as_of`, largest first, for those still being polled.
        occasional: `name`, `polls`, `last_date` and an estimate, for names asked too rarely to rank.
        election_day: `name`, an estimate of the result, `p_first`, and with a `threshold` `p_threshold`.
            None with no `election_date`.
        actual: The election's result, if given. It is only shown.
        outcome: The seats or the run-off, if a rule was given.
        default: The same average under the default assumptions, if any of `assumptions` differs.
    """

    renderer = "hustings.report.average"

    title: str | None
    as_of: date
    model: Literal["default", "dewitt"]
    election_date: date | None
    population: str | None
    polls: Polls
    latest: pl.DataFrame
    occasional: pl.DataFrame
    election_day: pl.DataFrame | None
    threshold: float | None
    actual: Mapping[str, float]
    assumptions: Assumptions
    outcome: OutcomeForecast | None
    lead_summary: Lead | None
    lead_change: LeadChange | None
    inputs: tuple[Path, ...]
    default: "Average | None" = None
    _request: AverageRequest
    _fit: AverageFit | DeWittFit
    _series: Mapping[str, Series]
    _projection: Projection | None

    @property
    def names(self) -> tuple[str, ...]:
        """Every name in the trend: those in `latest` in its order, then those no longer polled."""
        return tuple(self._series)

    @cached_property
    def labels(self) -> dict[str, str]:
        """The text that the terminal and the page show for each name."""
        return build_labels(self.polls)

    @property
    def is_single_candidate(self) -> bool:
        """Whether `latest` has one candidate, so that `p_first` is the chance of passing 50%."""
        return sum(self.polls.answers[name].is_candidate for name in self.latest["name"]) == 1

    @property
    def is_filtered(self) -> bool:
        """Whether the chosen names leave out a candidate who is still polled."""
        return any(
            series.latest is not None and self.polls.answers[name].is_candidate and name not in self._series
            for name, series in self._fit.series.items()
        )

    @property
    def declared_jumps(self) -> tuple[date, ...]:
        """The days given as `jumps`."""
        days = self._fit.history.settings.jump_days if isinstance(self._fit, AverageFit) else ()
        return tuple(pl.Series(sorted(set(days)), dtype=pl.Int32).cast(pl.Date))

    @property
    def first_place_label(self) -> str:
        """The event whose probability is `p_first`."""
        if self.is_single_candidate:
            return "Passes 50%"
        return "First of these" if self._request.chosen_names else "Comes first"

    @property
    def candidate_race_probability(self) -> float | None:
        """The weight of the error model of a race between candidates; None if neither model was used."""
        return self._projection.candidate_race_probability if self._projection else None

    @cached_property
    def trend(self) -> pl.DataFrame:
        """`date`, `name` and an estimate given all the polls, through election day if there is one."""
        return build_daily_table({name: series.trend for name, series in self._series.items()})

    @cached_property
    def as_it_stood(self) -> pl.DataFrame:
        """The columns of `trend`, with each day's estimate from only the polls known by then."""
        table = build_daily_table({name: series.as_it_stood() for name, series in self._series.items()})
        if isinstance(self._fit, DeWittFit):
            return table
        return refit_earlier_days(table, self._request, self._fit, self.assumptions)

    @property
    def lead(self) -> pl.DataFrame | None:
        """`date` and an estimate of the lead that `lead_summary` names. None with fewer than two names."""
        return self.lead_summary.trend if self.lead_summary else None

    @property
    def contributions(self) -> pl.DataFrame | None:
        """Each poll's part in the change of the lead; see `LeadChange`. None without `since`."""
        return self.lead_change.contributions if self.lead_change else None

    @cached_property
    def simulations(self) -> pl.DataFrame | None:
        """The draws behind `election_day`, a row a result: a column a name, then those of `outcome`."""
        if self._projection is None or self.election_day is None:
            return None
        shares = self._projection.simulations
        shown_names = self.election_day["name"].to_list()
        if self.outcome is None:
            return shares[shown_names]
        return shares[list(dict.fromkeys([*shown_names, *shares.columns]))].hstack(self.outcome.simulations)

    @cached_property
    def house_effects(self) -> pl.DataFrame:
        """`pollster`, `name`, `polls` and an estimate of the pollster's house effect, in points."""
        return build_effects_table(
            "pollster", {name: series.house_effects for name, series in self._series.items()}
        )

    @cached_property
    def population_effects(self) -> pl.DataFrame:
        """The same by `population`, against the population that the average describes."""
        return build_effects_table(
            "population", {name: series.population_effects for name, series in self._series.items()}
        )

    @cached_property
    def scales(self) -> pl.DataFrame:
        """By `name`, the learned `walk_sd` and `noise_ratio`; in DeWitt's model, tau's posterior."""
        return tables.build_scales_table(self._series)

    @cached_property
    def anchors(self) -> pl.DataFrame:
        """`date`, `name` and `share` of the known results that the trend was tied to."""
        return tables.build_anchors_table(self._request.anchors, self._series)

    @cached_property
    def jumps(self) -> pl.DataFrame:
        """`date` and `name` of the change points found in the polls."""
        return tables.build_jumps_table(self._series)

    @cached_property
    def outliers(self) -> pl.DataFrame:
        """`date`, `pollster`, `name` and `share` of the candidates' figures that got almost no weight."""
        return tables.build_outliers_table(self.polls, self._series)

    @cached_property
    def poll_diagnostics(self) -> pl.DataFrame:
        """A row a poll and name: its `share`, `predicted` share, `standardized_residual` and `weight`."""
        names = [name for name in self._request.shares.columns if self._request.is_shown(name)]
        return tables.build_diagnostics_table(self.polls, self._fit.get_diagnostics(), names)

    @property
    def seats(self) -> pl.DataFrame | None:
        return self.outcome.tables.get("seats") if self.outcome else None

    @property
    def coalitions(self) -> pl.DataFrame | None:
        return self.outcome.tables.get("coalitions") if self.outcome else None

    @property
    def runoff(self) -> pl.DataFrame | None:
        return self.outcome.tables.get("runoff") if self.outcome else None

    @property
    def pairs(self) -> pl.DataFrame | None:
        return self.outcome.tables.get("pairs") if self.outcome else None

    def describe_headline(self) -> str:
        """Return the main figures as a clause."""
        table = self.latest if self.election_day is None else self.election_day
        shares = [f"{self.labels[name]} {mean:.1f}%" for name, mean in table["name", "mean"].head(2).rows()]
        if self.election_day is None:
            return f"the average has {' and '.join(shares) or 'no name that is still polled'}"
        if self.runoff is not None:
            name, probability = self.runoff["name", "p_wins"].sort("p_wins", maintain_order=True).row(-1)
            event = "winning"
        elif self.seats is not None:
            name, probability = self.seats["name", "p_largest"].sort("p_largest", maintain_order=True).row(-1)
            event = "winning the most seats"
        else:
            name, probability = self.election_day["name", "p_first"].row(0)
            event = "passing 50%" if self.is_single_candidate else "coming first"
        return (
            f"the projection has {' and '.join(shares)}, and the chance of {name} {event} is "
            f"{format_probability(probability)}"
        )

    @property
    def notes(self) -> tuple[str, ...]:
        """What a reader must know to interpret the figures. `outcome` has notes of its own."""
        describe_default = (self.default or self).describe_headline
        notes = list(describe_changes(self.assumptions, None, describe_default, has_what_if=False))
        if pollsters := self._request.excluded_pollsters:
            notes.append(f"The polls by {format_list(pollsters)} are left out.")
        if isinstance(self._fit, AverageFit):
            notes += self._fit.notes
            notes += tables.describe_omitted_candidates(self.polls, self.latest)
        notes += tables.describe_unranked_candidates(self.polls, self.occasional)
        if self._projection:
            notes += self._projection.notes
        if self.model == "default" and self.election_day is not None:
            notes += describe_changed_leader(self.latest, self.election_day)
        return tuple(notes)

    def draws(self, count: int = 1000, seed: int = 0) -> dict[str, Floats]:
        """Draw the trend jointly over names and days: for each name, (count, its dates in `trend`).

        The draws leave out the error that all polls share. For chances of a result, use `simulations`.
        """
        max_count = MAX_DRAWN_VALUES // sum(len(series.trend.days) for series in self._fit.series.values())
        if not 0 < count <= max_count:
            raise InputError(f"count: {count} draws is out of range. Ask for 1 to {max_count:,}.")
        paths = self._fit.draw_paths(count, np.random.default_rng(seed))
        return {name: paths[name] for name in self._series}

    def to_dict(self) -> dict[str, Any]:
        document = {
            "format": FORMAT,
            "title": self.title,
            "as_of": self.as_of.isoformat(),
            "model": self.model,
            "polls": len(self.polls),
            "population": self.population,
            **self._summarize_estimates(),
            "occasional": _to_records(self.occasional),
            "election_date": self.election_date and self.election_date.isoformat(),
            "threshold": self.threshold,
            "p_candidate_race": self.candidate_race_probability,
            "actual": [{"name": name, "share": share} for name, share in self.actual.items()],
            **(self.lead_change.to_dict() if self.lead_change else {}),
            "without": list(self._request.excluded_pollsters),
            "assumptions": self.assumptions.to_dict(),
            "default": self.default and self.default._summarize_estimates(),
            "notes": [*self.notes, *(self.outcome.notes if self.outcome else ())],
        }
        table_names = ("house_effects", "population_effects", "scales", "anchors", "jumps", "outliers")
        return document | {name: _to_records(getattr(self, name)) for name in table_names}

    def data_files(self) -> dict[str, bytes]:
        csv_tables = {
            "trend.csv": self.trend,
            "as_it_stood.csv": self.as_it_stood,
            "lead.csv": self.lead,
            "contributions.csv": self.contributions,
            "house_effects.csv": self.house_effects,
            "poll_diagnostics.csv": self.poll_diagnostics,
            "receipt.csv": self.polls.receipt,
        }
        files = {"average.json": encode_json(self.to_dict())}
        files |= {name: encode_csv(table) for name, table in csv_tables.items() if table is not None}
        if self.simulations is not None:
            files["simulations.parquet"] = encode_parquet(self.simulations)
        return files | (self.outcome.data_files() if self.outcome else {})

    def _summarize_estimates(self) -> dict[str, Any]:
        """Return the part of the document that the assumptions can change."""
        return {
            "latest": _to_records(self.latest),
            "lead": self.lead_summary and self.lead_summary.to_dict(),
            "election_day": None if self.election_day is None else _to_records(self.election_day),
            **(self.outcome.to_dict() if self.outcome else {}),
        }

    def __repr__(self) -> str:
        shares = ", ".join(f"{name} {mean:.1f}" for name, mean in self.latest["name", "mean"].rows())
        return f"<Average of {format_count(len(self.polls), 'poll')} as of {self.as_of}: {shares}>"


def _to_records(table: pl.DataFrame) -> list[dict[str, Any]]:
    return table.with_columns(pl.col(pl.Date).cast(pl.String)).to_dicts()
