"""The backtests, which need the archive."""

from pathlib import Path

from benchmarks.tables import Job, print_jobs
from benchmarks.training import is_archive_complete


def make_sweep_job(day_count: int) -> Job:
    """Score each of the 8 models on `day_count` days of one election."""
    days = [argument for days_out in range(day_count) for argument in ("--days-out", days_out)]
    return Job(
        name="`backtest --year 2016 --window 0`",
        size=f"{day_count} days, {8 * day_count:,} forecasts",
        command=["backtest", "--year", 2016, "--window", 0, *days, "--json"],
        library=f"hustings.backtest(2016, days_out=range({day_count}), window=0).to_dict()",
    )


def main(directory: Path) -> None:
    if not is_archive_complete():
        return
    jobs = [
        Job(
            name="`backtest --json`",
            size="5 elections, 8 models, 53 days",
            command=["backtest", "--json"],
            library="hustings.backtest().to_dict()",
        ),
        (make_sweep_job(30), make_sweep_job(300)),
        Job(
            name="`backtest --office senate --json`",
            size="4 elections, 3 models, 3 days",
            command=["backtest", "--office", "senate", "--json"],
            library="hustings.backtest(office='senate').to_dict()",
        ),
    ]
    print_jobs("Backtests", jobs)
