"""District votes for each simulated national result: a baseline, a swing, and district error.

1. Each party's square-root share moves by the same amount in every district where it stands, until the
   national shares equal the forecast's means. That lies between uniform and proportional swing.
2. Each simulation adds district error to the root shares, and then scales each party to its simulated total.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.elections.seats import limits
from hustings.elections.seats.candidacies import Candidacies
from hustings.elections.seats.system import ElectoralSystem
from hustings.forecasts.seats.district_error import UNPOLLED_LOG_SD, DistrictError
from hustings.forecasts.seats.matching import Match
from hustings.forecasts.seats.party_names import is_pooled_name
from hustings.forecasts.seats.votes_file import complete_rows
from hustings.forecasts.seats.votes_validation import OTHERS

FloatArray = NDArray[np.float64]

_SWING_ITERATIONS = 100
_SWING_DAMPING = 0.7
_MAX_REGIONAL_COVERAGE = 1 / 3
"""The fraction of all voters in whose districts a regional party stands."""
_MIN_SHARE_OF_QUOTA = 1 / 6
"""An unpolled list with less than this fraction of a district's Droop quota is pooled with the others."""
_MIN_NATIONAL_SHARE = 0.01
"""An unpolled party with this share is never pooled under a national threshold, which counts every vote."""
_MAX_UNPOLLED_SHARE = 0.03
"""Pollsters would list a national party with more, so one that they omit may have collapsed or merged."""
_MIN_SHARE = 1e-7
_BATCH_CELLS = 2_400_000
_MIN_BATCH_SIZE = 2_000


@dataclass(frozen=True, eq=False, kw_only=True)
class SwungBaseline:
    """A baseline at the forecast's mean national shares.

    Attributes:
        rows: `VOTES_SCHEMA`, grouped by party in the order of `national_shares`; votes add up to 1.
        national_shares: (party, simulation) Fractions: the polled parties, the unpolled ones, then `OTHERS`.
        unpolled: The baseline share in percent of each party in `rows` that no poll lists.
        extended: The polled parties that were entered in districts where they had not stood.
    """

    rows: pl.DataFrame
    national_shares: FloatArray
    unpolled: dict[str, float]
    extended: tuple[str, ...]


def swing_shares(shares: FloatArray, weights: FloatArray, targets: FloatArray) -> FloatArray:
    """Move district `shares` (district, party) until their `weights`-weighted mean is `targets` (party,)."""
    stands = shares > 0
    coverage = np.maximum(weights @ stands, _MIN_SHARE)
    roots = np.sqrt(shares)
    floor = 0.1 * roots  # a shift of the root never takes a party's last vote in a district
    for _ in range(_SWING_ITERATIONS):
        swung = np.maximum(roots, floor) ** 2 * stands
        swung /= swung.sum(axis=1, keepdims=True)
        roots = roots + _SWING_DAMPING * (np.sqrt(targets / coverage) - np.sqrt(weights @ swung / coverage))
        roots = np.minimum(roots, 2.0)
    return np.asarray(swung * targets / np.maximum(weights @ swung, _MIN_SHARE**2))


def swing_baseline(
    baseline: pl.DataFrame,
    matches: Mapping[str, Match],
    polled_shares: FloatArray,
    system: ElectoralSystem,
    rng: np.random.Generator,
    max_simulation_count: int = 0,
) -> SwungBaseline:
    """Swing `baseline` to `polled_shares` (party, simulation), fractions in the order of `matches`.

    The limit on parties applies to `max_simulation_count`, if a later run will have that many.
    """
    districts = (
        baseline.group_by("district").agg(pl.sum("votes"), pl.first("district_seats")).sort("district")
    )
    weights = districts["votes"].to_numpy() / districts["votes"].sum()
    shares_by_party = _tabulate_shares(baseline, districts)
    polled, extended = _build_polled_shares(
        shares_by_party, matches, polled_shares.mean(axis=1), districts["district"], weights
    )
    inherited = {source for match in matches.values() if match.inherits_votes for source in match.sources}
    min_shares = _MIN_SHARE_OF_QUOTA / (districts["district_seats"].to_numpy() + 1)
    unpolled = {}
    for party, shares in shares_by_party.items():
        if party not in inherited and party not in matches and not is_pooled_name(party):
            is_national = bool(system.threshold) and weights @ shares >= _MIN_NATIONAL_SHARE
            if is_national or (shares >= min_shares).any():
                unpolled[party] = shares if is_national else shares * (shares >= min_shares)
    limits.validate_simulated_seats(
        len(matches) + len(unpolled), max(max_simulation_count, polled_shares.shape[1])
    )
    named = sum(shares_by_party[party] for party in sorted(inherited)) + sum(unpolled.values())
    others = np.maximum(np.ones(len(weights)) - named, 1e-3)

    is_regional = np.array(
        [weights @ (shares_by_party[name] > 0) <= _MAX_REGIONAL_COVERAGE for name in unpolled]
    )
    unpolled_totals = np.array([weights @ shares for shares in unpolled.values()])
    national_shares = _complete_shares(
        polled_shares, unpolled_totals, is_regional.astype(bool), float(weights @ others), rng
    )
    targets = national_shares.mean(axis=1)
    swung = swing_shares(
        np.column_stack([*polled, *unpolled.values(), others]), weights, targets / targets.sum()
    )
    party_index, district_index = np.nonzero(swung.T)
    rows = districts[district_index].with_columns(
        party=pl.Series([*matches, *unpolled, OTHERS])[party_index],
        votes=swung[district_index, party_index] * weights[district_index],
    )
    return SwungBaseline(
        rows=complete_rows(rows),
        national_shares=national_shares,
        unpolled={name: float(100 * weights @ shares_by_party[name]) for name in unpolled},
        extended=extended,
    )


def _tabulate_shares(baseline: pl.DataFrame, districts: pl.DataFrame) -> dict[str, FloatArray]:
    """Return each party's share (district,), by name in alphabetical order."""
    parties = baseline["party"].unique().sort()
    shares = np.zeros((len(parties), districts.height))
    indices = (
        parties.search_sorted(baseline["party"]),
        districts["district"].search_sorted(baseline["district"]),
    )
    # Of several independents in one district, the strongest is the one who could win.
    np.maximum.at(shares, tuple(index.to_numpy() for index in indices), baseline["votes"].to_numpy())
    return dict(zip(parties, shares / districts["votes"].to_numpy(), strict=True))


def _build_polled_shares(
    shares_by_party: Mapping[str, FloatArray],
    matches: Mapping[str, Match],
    targets: FloatArray,
    districts: pl.Series,
    weights: FloatArray,
) -> tuple[list[FloatArray], tuple[str, ...]]:
    """Return each polled party's baseline shares (district,), and the names that were extended."""
    claimed: dict[str, float] = {}
    for match, target in zip(matches.values(), targets, strict=True):
        for source in match.sources if match.inherits_votes else ():
            claimed[source] = claimed.get(source, 0.0) + target
    is_polled_area = np.zeros(len(weights)) + sum(shares_by_party[source] for source in sorted(claimed)) > 0.5
    columns = []
    extended = []
    shares: FloatArray
    for (name, match), target in zip(matches.items(), targets, strict=True):
        if match.kind == "new":
            shares = (is_polled_area | (weights @ is_polled_area <= 0.9)).astype(np.float64)
        elif match.kind == "regional":
            shares = districts.is_in(match.sources).to_numpy() * 1.0
        else:  # parties that succeed the same list divide its votes in proportion to their polls
            portions = [target / claimed[source] if match.inherits_votes else 1.0 for source in match.sources]
            shares = np.array(portions) @ np.array([shares_by_party[source] for source in match.sources])
        if not shares.any():
            shares = np.ones(len(weights))
        coverage = weights @ (shares > 0)
        is_absent = (shares == 0) & is_polled_area
        if not match.inherits_votes:
            shares = shares * target / (weights @ shares)
        elif coverage > _MAX_REGIONAL_COVERAGE and target > 2 * weights @ shares and is_absent.any():
            shares = np.where(is_absent, weights @ shares / coverage / 2, shares)
            extended.append(name)
        columns.append(shares)
    return columns, tuple(extended)


def _complete_shares(
    polled_shares: FloatArray,
    unpolled_totals: FloatArray,
    is_regional: NDArray[np.bool_],
    others_total: float,
    rng: np.random.Generator,
) -> FloatArray:
    """Append the unpolled parties and the others to `polled_shares` (party, simulation).

    A regional party keeps its baseline share on average. The rest divide what the polls leave over in
    proportion to their baseline shares, and on average do not exceed them. One that had over
    `_MAX_UNPOLLED_SHARE` keeps a uniformly random fraction of its part, and the others take the rest.
    """
    simulation_count = polled_shares.shape[1]
    unpolled = np.empty((len(unpolled_totals), simulation_count))
    factors = rng.lognormal(-(UNPOLLED_LOG_SD**2) / 2, UNPOLLED_LOG_SD, (is_regional.sum(), simulation_count))
    unpolled[is_regional] = unpolled_totals[is_regional, None] * factors
    remainder = np.maximum(1 - polled_shares.sum(axis=0) - unpolled[is_regional].sum(axis=0), _MIN_SHARE)
    pool = max(unpolled_totals[~is_regional].sum() + others_total, remainder.mean())
    unpolled[~is_regional] = unpolled_totals[~is_regional, None] / pool * remainder
    may_be_defunct = ~is_regional & (unpolled_totals > _MAX_UNPOLLED_SHARE)
    unpolled[may_be_defunct] *= rng.uniform(size=(may_be_defunct.sum(), simulation_count))
    return np.vstack([polled_shares, unpolled, remainder - unpolled[~is_regional].sum(axis=0)])


def iterate_district_votes(
    swung: SwungBaseline, candidacies: Candidacies, error: DistrictError, rng: np.random.Generator
) -> Iterator[NDArray[np.float32]]:
    """Yield batches of votes (simulation, candidacy) that add up to the simulated national shares."""
    expected_votes = swung.rows["votes"].to_numpy()
    weights = np.bincount(candidacies.district_index, expected_votes)[candidacies.district_index]
    root_shares = np.sqrt(expected_votes / weights)
    bounds = np.searchsorted(candidacies.party_index, range(len(candidacies.parties) + 1))
    mean_roots = np.add.reduceat(root_shares * weights, bounds[:-1]) / np.add.reduceat(weights, bounds[:-1])
    # Rows are scaled by the root of the district's weight, so that their squares are votes.
    centres, local_sds, slope_sds = (
        (values * np.sqrt(weights)).astype(np.float32)[:, None]
        for values in (
            root_shares,
            np.minimum(error.local_sd, root_shares / 2),
            error.slope_sd * (root_shares - mean_roots[candidacies.party_index]),
        )
    )
    batch_size = max(_MIN_BATCH_SIZE, _BATCH_CELLS // len(expected_votes))
    for start in range(0, swung.national_shares.shape[1], batch_size):
        national_shares = swung.national_shares[:, start : start + batch_size].astype(np.float32)
        size = national_shares.shape[1]
        if error.efficiency_sd:
            national_shares *= rng.lognormal(0, error.efficiency_sd, national_shares.shape)
        half_size = (size + 1) // 2
        votes = np.empty((len(expected_votes), size), np.float32)
        for party, party_shares in enumerate(national_shares):
            rows = slice(bounds[party], bounds[party + 1])
            party_votes = votes[rows]
            party_votes[:] = centres[rows]
            if candidacies.can_win[party] and len(party_votes) > 1:
                errors = rng.standard_normal((len(party_votes), half_size), np.float32)
                errors *= local_sds[rows]
                errors += slope_sds[rows] * rng.standard_normal(half_size, np.float32)
                party_votes[:, :half_size] += errors
                party_votes[:, half_size:] -= errors[:, : size - half_size]  # antithetic
            np.maximum(party_votes, 0.01 * centres[rows], out=party_votes)
            party_votes *= party_votes
            party_votes *= party_shares / party_votes.sum(axis=0)
        yield votes.T
