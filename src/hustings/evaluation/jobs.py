"""Forecasting past days, in this process or on an executor.

A job contains its election's polls and trained model, so a worker needs no archive.
"""

import multiprocessing
import pickle
import subprocess
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, as_completed
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby

import numpy as np
import polars as pl
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress
from scipy.special import stdtr

from hustings.elections.calendar import get_election_day
from hustings.elections.geography import STATES
from hustings.evaluation.model_specs import MODEL_SPECS, SENSITIVITY_SPECS
from hustings.evaluation.poll_mean import get_state_weights, predict_poll_mean
from hustings.evaluation.scores import FORECAST_FIELDS, compute_crps_values
from hustings.forecasts.president.inputs import ForecastInputs
from hustings.forecasts.president.matchup import MatchupModel
from hustings.inference.distributions import MultivariateStudentT
from hustings.inference.state_space import Floats
from hustings.inference.threads import limit_blas_threads
from hustings.models.berman.ensemble import EnsemblePrediction

MAX_DAYS_PER_JOB = 100
"""A job filters the polls once for all of its days. Longer sweeps are split between workers."""


@dataclass(frozen=True, kw_only=True)
class Job:
    inputs: ForecastInputs
    days_out: tuple[int, ...]  # descending
    models: tuple[str, ...]
    actual_shares: Floats  # (state,): the result, which is used only for scoring

    def __len__(self) -> int:
        return len(self.days_out) * len(self.models)


def run_jobs(jobs: Sequence[Job], executor: Executor | None, show_progress: bool) -> pl.DataFrame:
    """Return the rows of all `jobs`, in order of completion."""
    progress_bar = Progress(
        "Forecasting",
        BarColumn(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        disable=not (show_progress and sys.stderr.isatty()),
    )
    task = progress_bar.add_task("", total=sum(map(len, jobs)))
    tables = []
    with progress_bar:
        for job, table in _iterate_completed_jobs(jobs, executor):
            tables.append(table)
            progress_bar.update(task, advance=len(job), refresh=True)
    return pl.concat(tables)


@limit_blas_threads()
def run_job(job: Job) -> pl.DataFrame:
    """Return a row for each model, day and state, with its forecast's `polls`, `crps` and `log_score`."""
    year = job.inputs.trained.year
    election_day = get_election_day(year)
    all_days = [election_day - timedelta(days_out) for days_out in job.days_out]
    tables = []
    for model, group in groupby(all_days, job.inputs.get_matchup_model):
        days = list(group)
        keys = pl.DataFrame({"as_of": days, "polls": model.path.count_polls(days)}).join(
            pl.DataFrame({"state": STATES}), how="cross", maintain_order="left_right"
        )
        for name, distribution in _predict_states(model, days, job.models):
            columns = compute_forecast_columns(distribution, job.actual_shares)
            tables.append(keys.with_columns(model=pl.lit(name), **columns))
    days_out = (election_day - pl.col("as_of")).dt.total_days()
    return pl.concat(tables).with_columns(year=pl.lit(year, pl.Int64), days_out=days_out)


def _predict_states(
    model: MatchupModel, days: Sequence[date], names: Sequence[str]
) -> Iterator[tuple[str, MultivariateStudentT]]:
    """Yield each model's distribution over STATES. Berman's blends share one prediction of the ensemble."""
    ensemble_predictions: list[EnsemblePrediction] = []
    for name in names:
        spec = (MODEL_SPECS | SENSITIVITY_SPECS)[name]
        if spec.model is None:
            yield (
                name,
                predict_poll_mean(
                    model.polls, model.trained.country, days, get_election_day(model.trained.year)
                ),
            )
            continue
        if spec.model == "berman":
            ensemble_predictions = ensemble_predictions or model.predict_ensemble(days)
            distribution = model.build_distribution(
                [
                    prediction.to_prior_prediction(prediction.blends[spec.blend])
                    for prediction in ensemble_predictions
                ]
            )
        else:
            distribution = (spec.modify(model) if spec.modify else model).predict_distribution(
                days, spec.model
            )
        yield name, distribution.apply_linear_map(get_state_weights(model.contests))


def compute_forecast_columns(distribution: MultivariateStudentT, actual: Floats) -> dict[str, Floats]:
    """Return columns that are (day, state), flattened."""
    degrees_of_freedom = distribution.degrees_of_freedom
    scales = distribution.marginal_scale
    crps_values = compute_crps_values(distribution.location, scales, degrees_of_freedom, actual)
    columns = dict(zip(FORECAST_FIELDS, np.moveaxis(distribution.summarize(), 2, 0), strict=True))
    columns |= {
        "actual": actual,
        "quantile": stdtr(degrees_of_freedom, (actual - distribution.location) / scales),
        "crps": crps_values.mean(axis=1, keepdims=True),
        "log_score": -distribution.compute_log_density(actual)[:, None],
    }
    return {name: np.broadcast_to(column, scales.shape).ravel() for name, column in columns.items()}


def _iterate_completed_jobs(
    jobs: Sequence[Job], executor: Executor | None
) -> Iterator[tuple[Job, pl.DataFrame]]:
    if executor is None:
        yield from ((job, run_job(job)) for job in jobs)
        return
    futures = {executor.submit(_run_pickled_job, pickle.dumps(job)): job for job in jobs}
    try:
        yield from ((futures[future], pickle.loads(future.result())) for future in as_completed(futures))
    finally:
        for future in futures:
            future.cancel()


def _run_pickled_job(job: bytes) -> bytes:
    """Run a job in a worker.

    Polars deadlocks in a forked process, and a process pool forks by default on Linux before Python 3.14.
    Such a worker passes the job, still pickled, to a new interpreter.
    """
    if multiprocessing.parent_process() and multiprocessing.get_start_method() == "fork":
        command = [sys.executable, "-c", _SUBPROCESS_SCRIPT, *sys.path]
        return subprocess.run(command, input=job, stdout=subprocess.PIPE, check=True).stdout
    return pickle.dumps(run_job(pickle.loads(job)))


_SUBPROCESS_SCRIPT = f"""
import sys
sys.path = sys.argv[1:]
from {__name__} import _run_pickled_job
sys.stdout.buffer.write(_run_pickled_job(sys.stdin.buffer.read()))
"""
