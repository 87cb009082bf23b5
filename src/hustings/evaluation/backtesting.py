"""The presidential backtest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor

import polars as pl

from hustings import archive
from hustings.elections.geography import STATES
from hustings.errors import InputError, format_argument
from hustings.evaluation.arguments import parse_integers
from hustings.evaluation.caveats import iterate_caveats
from hustings.evaluation.early_elections import EARLY_YEARS, forecast_early_election
from hustings.evaluation.jobs import MAX_DAYS_PER_JOB, Job, run_jobs
from hustings.evaluation.model_specs import SENSITIVITY_SPECS, select_models
from hustings.evaluation.movement import tabulate_movement
from hustings.evaluation.peers import MAX_DAYS_OUT, NO_PEERS, read_peers
from hustings.evaluation.result import Backtest
from hustings.evaluation.scoreboard import (
    DIFFERENCE_SCHEMA,
    SCORE_FIELDS,
    compare_with_peers,
    compare_with_published,
    compute_mean_scores,
    compute_window_means,
)
from hustings.evaluation.scores import FORECAST_FIELDS, score_table
from hustings.forecasts.president.inputs import ForecastInputs, load_forecast_inputs
from hustings.forecasts.president.trained import load_trained_model
from hustings.forecasts.tables import round_table
from hustings.formatting import format_list
from hustings.polls import Source

DEFAULT_DAYS_OUT = (0, 30, 60, 90)
DEFAULT_WINDOW_DAYS = 7
MAX_WINDOW_DAYS = 60

_KEY = ("year", "days_out", "model", "as_of")


def backtest_president(
    years: int | Iterable[int],
    *,
    days_out: int | Iterable[int],
    models: str | Iterable[str],
    blends: str | Iterable[str],
    window: int | None,
    executor: Executor | None,
    progress: bool,
    peers: Source | None = None,
) -> Backtest:
    """Score past forecasts of the 50 states and DC. The arguments are those of `hustings.backtest`."""
    cycles = parse_integers(years, archive.CYCLES, "years") or archive.CYCLES
    requested_days = parse_integers(days_out, range(MAX_DAYS_OUT + 1), "days_out")
    horizons = requested_days or DEFAULT_DAYS_OUT
    windows = _build_windows(horizons, DEFAULT_WINDOW_DAYS if window is None else window)
    model_names = select_models(models, blends)
    has_default_model = "dynamic" in model_names
    peer_table = NO_PEERS if peers is None else read_peers(peers, cycles, requested_days)
    results = _load_results(cycles)
    inputs_by_year = {year: load_forecast_inputs(load_trained_model(year)) for year in cycles}

    def get_electors(year: int) -> Mapping[str, int]:
        return inputs_by_year[year].trained.country.electors if year in cycles else archive.electors(year)

    def score_forecasts(forecasts: pl.DataFrame, by: Sequence[str]) -> pl.DataFrame:
        return score_table(forecasts, results, by, get_electors)

    def score_each_day(forecasts: pl.DataFrame) -> pl.DataFrame:
        scores = score_forecasts(forecasts, (*_KEY, "polls", "crps", "log_score"))
        return scores.select(*_KEY, "polls", *SCORE_FIELDS)

    days_by_year = {year: {*horizons, *peer_table.forecasts.filter(year=year)["days_out"]} for year in cycles}
    window_days = set[int]().union(*windows.values())
    variant_names = tuple(SENSITIVITY_SPECS) if has_default_model else ()
    jobs = [
        job
        for year, inputs in inputs_by_year.items()
        for days, names in (
            (days_by_year[year] | window_days, model_names),
            (days_by_year[year], variant_names),
        )
        if names
        for job in _build_jobs(inputs, days, names, results)
    ]
    model_order = pl.col("model").cast(pl.Enum(model_names + variant_names))
    all_forecasts = round_table(run_jobs(jobs, executor, progress)).sort(
        "year", "days_out", model_order, "state"
    )
    daily_scores = score_each_day(all_forecasts)
    is_variant = pl.col("model").is_in(variant_names)
    is_horizon = pl.col("days_out").is_in(horizons)
    scores = daily_scores.filter(is_horizon)
    peer_scores = score_forecasts(peer_table.forecasts, ("forecaster", "year", "as_of", "days_out", "kind"))
    comparisons = [
        *compare_with_published(scores),
        *compare_with_peers(
            all_forecasts, peer_table.forecasts, peer_scores, score_forecasts, peer_table.label
        ),
    ]
    means = pl.concat(
        [compute_mean_scores(scores), *(comparison.compute_means() for comparison in comparisons)]
    )
    is_variant_mean = is_variant & ~pl.col("published")
    differences = [
        DIFFERENCE_SCHEMA.to_frame(),
        *(comparison.compute_differences() for comparison in comparisons),
    ]
    early_scores = scores.clear()
    if has_default_model and cycles == archive.CYCLES and 0 in horizons:
        early_scores = score_each_day(pl.concat(map(forecast_early_election, EARLY_YEARS)))
    return Backtest(
        scores=round_table(scores.remove(is_variant)),
        forecasts=all_forecasts.filter(is_horizon, ~is_variant).select(
            *_KEY, "state", *FORECAST_FIELDS, "actual", "quantile"
        ),
        scoreboard=round_table(means.remove(is_variant_mean)),
        peer_scores=round_table(peer_scores),
        windows=round_table(compute_window_means(daily_scores.remove(is_variant), windows)),
        differences=round_table(pl.concat(differences)),
        sensitivity=round_table(means.filter(is_variant_mean)),
        early_scores=round_table(early_scores),
        movement=round_table(tabulate_movement(inputs_by_year.values() if has_default_model else ())),
        caveats=(*iterate_caveats(inputs_by_year, days_by_year), *peer_table.notes),
        inputs=peer_table.inputs,
    )


def _build_windows(horizons: Sequence[int], window: int) -> dict[int, range]:
    """Return the days out that are within `window` days of each horizon."""
    (radius,) = parse_integers([window], range(MAX_WINDOW_DAYS + 1), "window")
    return {days: range(max(days - radius, 0), min(days + radius, MAX_DAYS_OUT) + 1) for days in horizons}


def _load_results(years: Sequence[int]) -> pl.DataFrame:
    """Load the archive's results, or else the bundled ones, which are within 0.02 points of them."""
    if "missing" not in archive.get_archive().get_statuses().values():
        return archive.results()
    if unbundled_years := [year for year in years if year not in archive.BUNDLED_CYCLES]:
        raise InputError(
            f"Backtesting {format_list(unbundled_years)} needs the archive, which is incomplete in "
            f"{archive.get_archive().directory}. "
            "Run `hustings archive download`, or set HUSTINGS_ARCHIVE to a directory that holds it. "
            f"Without it, give {format_argument('years', list(archive.BUNDLED_CYCLES))}."
        )
    return archive.bundled_results()


def _build_jobs(
    inputs: ForecastInputs, days_out: set[int], models: tuple[str, ...], results: pl.DataFrame
) -> Iterator[Job]:
    state_results = results.filter(pl.col("state").is_in(STATES), year=inputs.trained.year)
    actual_shares = state_results.sort("state")["share"].to_numpy()
    descending_days = tuple(sorted(days_out, reverse=True))
    for start in range(0, len(descending_days), MAX_DAYS_PER_JOB):
        batch = descending_days[start : start + MAX_DAYS_PER_JOB]
        yield Job(inputs=inputs, days_out=batch, models=models, actual_shares=actual_shares)
