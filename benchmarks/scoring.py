"""`score`, on simulated panels of elections."""

from pathlib import Path

from benchmarks.inputs import write_panel
from benchmarks.tables import make_job, print_jobs


def main(directory: Path) -> None:
    usual_job, tenfold_job = (
        make_job(f"{count} elections, 67 polls each, 4 horizons", "score", *write_panel(directory, count))
        for count in (2, 20)
    )
    print_jobs("Scoring a panel of elections", [(usual_job, tenfold_job)])
