"""Simulated national shares to simulated seats."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.elections.seats import limits
from hustings.elections.seats.rule import SeatRule
from hustings.elections.seats.system import ElectoralSystem
from hustings.elections.seats.system_rule import SystemRule
from hustings.forecasts.seats.district_error import DistrictError
from hustings.forecasts.seats.election import build_candidacies
from hustings.forecasts.seats.electorates import draw_retained_electorates
from hustings.forecasts.seats.matching import Match, describe_match, match_parties
from hustings.forecasts.seats.options import SeatOptions, describe_system
from hustings.forecasts.seats.party_names import PartyIndex
from hustings.forecasts.seats.result import SeatForecast
from hustings.forecasts.seats.summaries import (
    MAX_SEARCHED_PARTIES,
    SeatDraws,
    find_minimal_majorities,
    summarize_coalitions,
    summarize_parties,
)
from hustings.forecasts.seats.swing import FloatArray, iterate_district_votes, swing_baseline
from hustings.forecasts.seats.votes_file import NATIONAL, VotesTable, complete_rows
from hustings.forecasts.seats.votes_validation import OTHERS
from hustings.formatting import format_list

_VOTE_COUNT = 1e8
"""Simulated shares are scaled to this many votes, so that a quota rounded to a whole vote is unaffected."""

_MATCH_SCHEMA = pl.Schema({"name": pl.String(), "baseline": pl.List(pl.String), "match": pl.String()})


@dataclass(frozen=True, eq=False, kw_only=True)
class SeatRequest:
    """A validated seat rule. `baseline_date` is known only for the archive's baselines."""

    options: SeatOptions
    system: ElectoralSystem
    baseline: VotesTable | None
    baseline_date: date | None
    max_simulation_count: int
    district_error: DistrictError
    inputs: tuple[Path, ...]

    @property
    def has_districts(self) -> bool:
        return self.baseline is not None and self.baseline.rows["district"].n_unique() > 1


@dataclass(frozen=True, eq=False, kw_only=True)
class _Draws:
    """`seats` and `national_shares` have axes (party, simulation), with the polled parties first."""

    rule: SystemRule
    seats: SeatDraws
    national_shares: FloatArray
    match_rows: list[tuple[str, list[str], str]]


def simulate_seats(
    request: SeatRequest, names: Sequence[str], shares: FloatArray, as_of: date, rng: np.random.Generator
) -> SeatForecast:
    """Allocate seats for each simulation of `shares` (party, simulation), in percent of the valid votes."""
    baseline = request.baseline
    notes = list(baseline.notes) if baseline else []
    if baseline and request.has_districts:
        draws = _simulate_districts(request, baseline, names, shares / 100, rng, notes)
    else:
        draws = _simulate_nationally(request, names, shares / 100, as_of, rng, notes)
    rule = draws.rule
    parties = rule.candidacies.parties
    index = PartyIndex(parties[:-1], request.system.aliases)
    coalitions = index.get_groups(request.options.coalitions, "coalitions")

    # An unpolled party is shown only if it wins a seat in some simulation, or is in a named coalition.
    required = {*names, *(name for members in coalitions for name in members)}
    means = draws.seats.mean(axis=1)
    shown = [party for party, name in enumerate(parties) if means[party] or name in required]
    shown.sort(key=lambda party: -means[party])
    shown_names = [parties[party] for party in shown]
    seats = draws.seats[shown]
    thresholds = rule.thresholds[shown]
    passes = draws.national_shares[shown] * 100 >= thresholds[:, None] * draws.national_shares.sum(axis=0)
    table = summarize_parties(shown_names, seats).with_columns(
        threshold=pl.Series(np.where(thresholds > 0, thresholds.round(4), np.nan)).fill_nan(None),
        p_threshold=pl.Series(np.where(thresholds > 0, passes.mean(axis=1), np.nan)).fill_nan(None),
    )
    named_coalitions = [[shown_names.index(name) for name in members] for members in coalitions]
    if not coalitions and seats[MAX_SEARCHED_PARTIES:].sum(axis=0).mean() >= 1:
        notes.append(f"Majorities were sought among the {MAX_SEARCHED_PARTIES} largest parties only.")
    notes += _describe_assumptions(rule, table, 100 * float(draws.national_shares[-1].mean()))
    return SeatForecast(
        system=describe_system(request.system, rule.seat_count, len(rule.candidacies.districts)),
        seat_count=rule.seat_count,
        seats=table,
        coalitions=summarize_coalitions(shown_names, seats, named_coalitions)
        if coalitions
        else find_minimal_majorities(shown_names, seats),
        is_arithmetic=not coalitions,
        matches=pl.DataFrame(
            [row for row in draws.match_rows if row[0] in shown_names], _MATCH_SCHEMA, orient="row"
        ),
        unpolled=tuple(name for name in shown_names if name not in names),
        draws=pl.DataFrame(dict(zip(shown_names, seats, strict=True))),
        simplifications=tuple(request.system.simplifications),
        notes=tuple(notes),
        inputs=request.inputs,
    )


def _simulate_nationally(
    request: SeatRequest,
    names: Sequence[str],
    shares: FloatArray,
    as_of: date,
    rng: np.random.Generator,
    notes: list[str],
) -> _Draws:
    """Allocate in one district. A baseline only supplies thresholds, alliances and electorate seats."""
    baseline = request.baseline
    seat_count = baseline.rows[0, "district_seats"] if baseline else request.system.seats
    rows = complete_rows(
        pl.DataFrame({"party": [*names, OTHERS]}).with_columns(
            district=pl.lit(NATIONAL), district_seats=seat_count
        )
    )
    match_rows = []
    if baseline:
        matches = match_parties(
            names, baseline.rows, request.system, request.options.matches or {}, default=Match("new")
        )
        rows = _inherit_terms(rows, baseline.rows, matches, ["threshold", "alliance", "electorate_seats"])
        match_rows = [
            (
                name,
                list(match.sources),
                describe_match(name, matches) if match.sources else "not in the baseline",
            )
            for name, match in matches.items()
        ]
    candidacies = build_candidacies(rows, request.system, request.options, notes, is_forecast=True)
    rule = SystemRule(request.system, candidacies)
    national_shares = np.vstack([shares, np.maximum(1 - shares.sum(axis=0), 0)])
    index = PartyIndex(names, request.system.aliases)
    given_names = (*request.system.electorate_seats, *(request.options.electorate_seats or {}))
    fixed_parties = {party for name in given_names for party in index.find_all(name)}
    electorates = draw_retained_electorates(
        request.system,
        candidacies.parties,
        fixed_parties=fixed_parties | set(rows.drop_nulls("electorate_seats")["party"]),
        as_of=as_of,
        simulation_count=shares.shape[1],
        rng=rng,
        notes=notes,
    )
    seats = rule.allocate((national_shares * _VOTE_COUNT).T, electorates).T.astype(np.int16)
    return _Draws(rule=rule, seats=seats, national_shares=national_shares, match_rows=match_rows)


def _simulate_districts(
    request: SeatRequest,
    baseline: VotesTable,
    names: Sequence[str],
    shares: FloatArray,
    rng: np.random.Generator,
    notes: list[str],
) -> _Draws:
    system = request.system
    matches = match_parties(names, baseline.rows, system, request.options.matches or {})
    swung = swing_baseline(baseline.rows, matches, shares, system, rng, request.max_simulation_count)
    limits.validate_simulated_votes(swung.rows.height, max(request.max_simulation_count, shares.shape[1]))
    unpolled_matches = {name: Match("same", (name,)) for name in swung.unpolled}
    rows = _inherit_terms(swung.rows, baseline.rows, matches | unpolled_matches, ["threshold", "alliance"])
    candidacies = build_candidacies(rows, system, request.options, notes, is_forecast=True)
    rule = SystemRule(system, candidacies)
    seats = _allocate_batches(rule, iterate_district_votes(swung, candidacies, request.district_error, rng))
    match_rows = [
        (
            name,
            list(match.sources),
            describe_match(name, matches) + ", and now in more districts" * (name in swung.extended),
        )
        for name, match in matches.items()
    ]
    match_rows += [(name, [name], f"not polled: had {share:.2f}%") for name, share in swung.unpolled.items()]
    source = baseline.inputs[0].name if baseline.inputs else baseline.label  # a page shows no directory
    notes.append(f"District votes are swung from {source}, with district error.")
    return _Draws(rule=rule, seats=seats, national_shares=swung.national_shares, match_rows=match_rows)


def _allocate_batches(rule: SeatRule, batches: Iterable[NDArray[np.float32]]) -> SeatDraws:
    """Allocate `batches` (simulation, candidacy) of fractions of the national vote."""
    return np.hstack([rule.allocate(votes * np.float32(_VOTE_COUNT)).T.astype(np.int16) for votes in batches])


def _inherit_terms(
    rows: pl.DataFrame, baseline: pl.DataFrame, matches: Mapping[str, Match], columns: list[str]
) -> pl.DataFrame:
    """Copy `columns` from the baseline to each party that is the only successor of exactly one party."""
    sources = [source for match in matches.values() if match.inherits_votes for source in match.sources]
    successors = {
        match.sources[0]: name
        for name, match in matches.items()
        if match.inherits_votes
        and len(match.sources) == 1
        and (match.kind == "same" or sources.count(match.sources[0]) == 1)
    }
    keys = ["party", "district"] if rows["district"].n_unique() > 1 else ["party"]
    terms = baseline.filter(pl.col("party").is_in(list(successors))).with_columns(
        pl.col("party").replace(successors)
    )
    terms = terms.select(*keys, *columns).unique(keys, keep="first")
    return complete_rows(rows.drop(columns).join(terms, on=keys, how="left", maintain_order="left"))


def _describe_assumptions(rule: SystemRule, table: pl.DataFrame, others_percent: float) -> list[str]:
    notes = []
    if others_percent >= 0.5:
        notes.append(f"Other parties, with {others_percent:.1f}% between them, win no seat.")
    candidacies = rule.candidacies
    electorates = zip(candidacies.parties, candidacies.electorate_seats.tolist(), strict=True)
    if assumed := [f"{name} {count}" for name, count in electorates if count]:
        notes.append(f"Electorate seats assumed in every simulation: {format_list(assumed, 20)}.")
    at_risk = table.filter(pl.col("p_threshold") < 0.95, pl.col("p_seats") < 0.95)["name"]
    if (exemption := rule.system.electorate_exemption) and len(at_risk):
        electorate_count = "one electorate" if exemption == 1 else f"{exemption} electorates"
        notes.append(
            f"A party under the threshold still gets its seats by winning {electorate_count}. "
            "Gains of electorates are not forecast, so the chance of seats may be higher for "
            f"{format_list(at_risk)}."
        )
    return notes
