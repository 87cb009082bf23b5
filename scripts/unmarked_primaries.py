"""Print the table of unmarked primaries in docs/average-projection.md. It needs the archive.

Each presidential primary whose polls list three candidates is projected from the polls alone, with no state,
stage or party. The archive has no fourth candidate, so the harder forms construct one.
"""

from dataclasses import replace

import polars as pl

from hustings import archive
from hustings.evaluation.averages import MIN_FINAL_POLL_COUNT, score_contests
from hustings.inference.threads import limit_blas_threads
from hustings.training.poll_errors import CANDIDATE_COLUMNS, build_historical_contests

ASSUMED_UNDECIDED_SHARE = 10
"""The fourth candidate gets the rest of the remainder, and at least 1 point."""

DECIDED_TOTAL = 98


@limit_blas_threads()
def main() -> None:
    polls = archive.final_polls().filter(office="primary").drop_nulls("poll_3").drop("state")
    polls = polls.filter(pl.len().over("race_id") >= MIN_FINAL_POLL_COUNT)
    columns = [*CANDIDATE_COLUMNS, "poll_4"]
    four_names = polls.with_columns(
        poll_4=(100 - ASSUMED_UNDECIDED_SHARE - pl.sum_horizontal(CANDIDATE_COLUMNS)).clip(1)
    )
    decided = four_names.with_columns(
        (pl.col(column) * DECIDED_TOTAL / pl.sum_horizontal(columns)).round() for column in columns
    )
    forms = {
        "Three names, as published": polls,
        "Four names, with the undecided left over": four_names,
        "Four names, of decided voters": decided,
        "The same, with no sample sizes": decided.drop("sample_size"),
    }
    print("| Form | Races | 80% interval covers | 95% interval covers | Its width |\n|---|---|---|---|---|")
    for title, table in forms.items():
        scores = score_contests(
            [
                replace(contest, race=replace(contest.race, is_known_candidate_race=False, is_primary=None))
                for contest in build_historical_contests(table)
            ]
        )
        print(
            f"| {title} | {scores['races']} | {scores['coverage_80']:.0%} | {scores['coverage_95']:.0%} "
            f"| {scores['width_95']:.1f} |"
        )


if __name__ == "__main__":
    main()
