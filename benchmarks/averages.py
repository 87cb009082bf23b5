"""The poll averages on simulated polls, beside importing the libraries, statsmodels, CmdStan and kronikas.

CmdStan runs if CMDSTAN names its directory, and kronikas if KRONIKAS_PYTHON names a Python that has it.
GERMAN_POLLS names germany_1998_2020.csv, the real file that has a limit of its own.
"""

import json
import os
import shutil
import subprocess
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats
from statsmodels.tsa.statespace.kalman_smoother import SMOOTHER_STATE, SMOOTHER_STATE_COV, KalmanSmoother

import hustings
from benchmarks.measure import time_call, time_command, time_process
from benchmarks.tables import Job, print_jobs, print_table
from hustings.dates import to_day_number
from hustings.models.average.dewitt import DeWitt, DeWittProblem, solve_dewitt

INITIAL_SHARES = {"Reds": 50.0, "Blues": 40.0}
PARTY_SHARES = {"Reds": 34, "Blues": 27, "Greens": 14, "Golds": 8, "Pinks": 5, "Greys": 2}
DEWITT_DAY_COUNT = 533
LONG_DAY_COUNT = 40 * 365
ELECTION_DAY = "2025-01-26"  # a month after the last of LONG_DAY_COUNT days

_KRONIKAS_SCRIPT = """
import sys
from kronikas import ElectionForecast
ElectionForecast(sys.argv[1], sys.argv[2], today=sys.argv[3], date_column="end_date").run()
"""


def simulate_polls(
    poll_count: int, day_count: int, pollster_count: int, initial_shares: dict[str, float]
) -> pl.DataFrame:
    """Simulate polls of drifting opinion, by pollsters with house effects and unequal activity."""
    rng = np.random.default_rng(poll_count)
    end_days = np.sort(np.append(0, rng.integers(0, day_count, poll_count - 1)))
    activity = 1 / np.sqrt(np.arange(1, pollster_count + 1))
    pollster_indices = rng.choice(pollster_count, poll_count, p=activity / activity.sum())
    sample_sizes = rng.integers(600, 2500, poll_count)
    drift = rng.normal(0, 0.004, (day_count, len(initial_shares))).cumsum(axis=0)[end_days]
    house_effects = rng.normal(0, 0.06, (pollster_count, len(initial_shares)))[pollster_indices]
    support = np.exp(drift + house_effects) * list(initial_shares.values())
    probabilities = 0.9 * support / support.sum(axis=1, keepdims=True)
    shares = 100 * rng.binomial(sample_sizes[:, None], probabilities) / sample_sizes[:, None]
    end_days += to_day_number(date(1985, 1, 1))
    dates = {"start_date": end_days - rng.integers(1, 6, poll_count), "end_date": end_days}
    return pl.DataFrame(
        {"pollster": [f"Firm{index}x" for index in pollster_indices]}
        | {name: pl.Series(values).cast(pl.Date) for name, values in dates.items()}
        | {"sample_size": sample_sizes, "moe": (98 / np.sqrt(sample_sizes)).round(1)}
        | dict(zip(initial_shares, shares.round(1).T, strict=True))
    )


def smooth_with_statsmodels(walk: DeWittProblem) -> np.ndarray:
    """Average the Kalman smoother's means over 32 values of tau. Each of a day's polls has a column."""
    column_indices = np.arange(len(walk.days)) - np.searchsorted(walk.days, walk.days)
    column_count = column_indices.max() + 1
    shares = np.full((DEWITT_DAY_COUNT, column_count), np.nan)
    shares[walk.days, column_indices] = walk.shares
    sigma = np.ones((DEWITT_DAY_COUNT, column_count))
    sigma[walk.days, column_indices] = walk.sigma
    taus = (np.arange(32) + 0.5) / 8
    fits = []
    for tau in taus:
        smoother = KalmanSmoother(column_count, 1, smoother_output=SMOOTHER_STATE | SMOOTHER_STATE_COV)
        smoother.bind(shares)
        smoother["design"] = np.ones((column_count, 1))
        smoother["obs_cov"] = np.eye(column_count)[:, :, None] * (2 * sigma.T**2 + tau**2)
        smoother["transition"] = smoother["selection"] = [[1.0]]
        smoother["state_cov"] = [[0.04]]
        smoother.initialize_known(np.array([walk.initial]), np.eye(1))
        fits.append(smoother.smooth())
    log_weights = np.array([fit.llf_obs.sum() for fit in fits]) + stats.t.logpdf(taus, 4, scale=5)
    weights = np.exp(log_weights - log_weights.max())
    return np.average([fit.smoothed_state[0] for fit in fits], axis=0, weights=weights)


def sample_with_stan(
    walks: list[DeWittProblem], cmdstan: Path, directory: Path
) -> tuple[float, list[np.ndarray]]:
    """Return the CPU seconds and means of two chains of 300 + 300. Compiling is not timed."""
    program = Path(shutil.copy(Path(__file__).with_name("dewitt.stan"), directory)).with_suffix("")
    subprocess.run(["make", "-s", program], cwd=cmdstan, check=True, stdout=subprocess.DEVNULL)
    settings = "num_warmup=300 num_samples=300 num_chains=2 adapt delta=0.95 algorithm=hmc engine=nuts"
    arguments = f"sample {settings} max_depth=15 random seed=1 data file=data.json output file=draws.csv"
    cpu_seconds = 0.0
    means = []
    for walk in walks:
        data = {
            "days": DEWITT_DAY_COUNT,
            "polls": len(walk.days),
            "initial": walk.initial,
            "day": (walk.days + 1).tolist(),
            "share": walk.shares.tolist(),
            "sigma": walk.sigma.tolist(),
        }
        (directory / "data.json").write_text(json.dumps(data), encoding="utf-8")
        cpu_seconds += time_process(program, *arguments.split(), runs=1, directory=directory).cpu
        draws = pl.read_csv(directory / "draws_*.csv", comment_prefix="#", infer_schema_length=None)
        means.append(draws.select(r"^mu\..*$").mean().to_numpy()[0])
    return cpu_seconds, means


def benchmark_dewitt(cmdstan: Path | None, directory: Path) -> None:
    polls = simulate_polls(138, 437, 20, INITIAL_SHARES)
    days = polls["end_date"].to_physical().to_numpy().astype(np.int64)
    sigma = polls["moe"].to_numpy() / 2
    walks = [
        DeWittProblem(days - days[0], polls[name].to_numpy(), sigma, initial, DEWITT_DAY_COUNT - 1, DeWitt())
        for name, initial in INITIAL_SHARES.items()
    ]
    solver_seconds, means = time_call(
        lambda: [solve_dewitt(walk).summarize_trend().summary[:, 0] for walk in walks], 5
    )
    table = hustings.read_polls(polls)
    options = {"model": "dewitt", "initial": INITIAL_SHARES, "election_day": date(1986, 6, 17)}
    average_seconds = time_call(lambda: hustings.average(table, **options).trend)[0]
    peers = {"statsmodels, 32 values of tau": time_call(lambda: list(map(smooth_with_statsmodels, walks)), 2)}
    if cmdstan:
        peers["CmdStan, 2 chains of 600"] = sample_with_stan(walks, cmdstan, directory)
    rows = [
        ("hustings, the solver", f"{solver_seconds:.4f}", 1, ""),
        (
            "`hustings.average`, with its tables",
            f"{average_seconds:.4f}",
            f"{average_seconds / solver_seconds:.0f}",
            "",
        ),
    ]
    for name, (seconds, peer_means) in peers.items():
        max_difference = np.abs(np.subtract(means, peer_means)).max()
        rows.append((name, f"{seconds:.3f}", f"{seconds / solver_seconds:.0f}", f"{max_difference:.4f}"))
    print_table(
        f"DeWitt's model: 2 candidates, 138 polls, {DEWITT_DAY_COUNT} days",
        ("Program", "CPU, s", "Multiple of the solver", "Largest difference in the means"),
        rows,
    )


def build_json_job(path: Path, size: str, **limits: float) -> Job:
    return Job(
        name="`average --json`",
        size=size,
        command=["average", path, "--json"],
        library=f"hustings.average({str(path)!r}).to_dict()",
        **limits,
    )


def build_output_job(path: Path, size: str) -> Job:
    output_directory = path.with_suffix("")
    library_call = f"hustings.average({str(path)!r}, election_day={ELECTION_DAY!r})"
    return Job(
        name="`average --election-day --out`",
        size=size,
        command=["average", path, "--election-day", ELECTION_DAY, "--out", output_directory],
        library=f"{library_call}.save({str(output_directory)!r})",
    )


def benchmark_jobs(directory: Path) -> None:
    """Time the command and the library on a real file, and on simulated polls at two sizes."""
    sizes_by_path = {}
    for poll_count in (4_000, 40_000):
        path = directory / f"polls_{poll_count}.csv"
        simulate_polls(poll_count, LONG_DAY_COUNT, 1_000, PARTY_SHARES).write_csv(path)
        sizes_by_path[path] = f"{poll_count:,} polls, 6 parties, 1,000 pollsters, 40 years"
    usual, tenfold = sizes_by_path.items()
    dewitt_path = directory / "dewitt.csv"
    simulate_polls(138, 437, 20, INITIAL_SHARES).write_csv(dewitt_path)
    jobs: list[Job | tuple[Job, Job]] = [
        (build_json_job(*usual), build_json_job(*tenfold, max_import_ratio=14)),
        (build_output_job(*usual), build_output_job(*tenfold)),
        Job(
            name="`average --model dewitt --json`",
            size="138 polls, 2 candidates",
            command=["average", dewitt_path, "--model", "dewitt", "--json"],
            library=f"hustings.average({str(dewitt_path)!r}, model='dewitt').to_dict()",
        ),
    ]
    if german_path := os.environ.get("GERMAN_POLLS"):
        path = Path(german_path)
        jobs.insert(0, build_json_job(path, f"`{path.name}`", max_import_ratio=3, max_megabytes=500))
    print_jobs("Poll averages", jobs)


def benchmark_kronikas(python: str, directory: Path) -> None:
    """Time both programs' whole processes at their default settings. kronikas caches its compiled model."""
    polls = simulate_polls(140, 240, 8, PARTY_SHARES).drop("start_date", "moe")
    path = directory / "campaign.csv"
    polls.write_csv(path)
    as_of = polls["end_date"].max()
    election_date = as_of + timedelta(days=30)
    usage = time_command("average", path, "--election-day", election_date, "--json")
    peer_usage = time_process(python, "-c", _KRONIKAS_SCRIPT, path, election_date, as_of, runs=1)
    print_table(
        "Projecting 6 parties from 140 polls",
        ("Program", "CPU, s", "MB", "Multiple of hustings' CPU"),
        (
            (name, f"{cost.cpu:.2f}", f"{cost.megabytes:,.0f}", f"{cost.cpu / usage.cpu:.0f}")
            for name, cost in (("hustings", usage), ("kronikas", peer_usage))
        ),
    )


def main(directory: Path) -> None:
    benchmark_jobs(directory)
    benchmark_dewitt(Path(os.environ["CMDSTAN"]) if "CMDSTAN" in os.environ else None, directory)
    if python := os.environ.get("KRONIKAS_PYTHON"):
        benchmark_kronikas(python, directory)
