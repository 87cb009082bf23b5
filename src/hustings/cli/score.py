"""`hustings score`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from hustings.cli.terminal import print_json, print_message, print_table

_HORIZON_COLUMNS = {
    "days": ("Days", "d"),
    "elections": ("Elections", "d"),
    "parties": ("Parties", ",d"),
    "rmse": ("RMSE", ".2f"),
    "rmse_plain": ("Plain", ".2f"),
    "interval_score": ("Interval\nscore", ".1f"),
    "coverage_80": ("80%\ncovers", ".1%"),
    "coverage_95": ("95%\ncovers", ".1%"),
    "lead_coverage_95": ("Of the\nlead", ".1%"),
}
_PEER_COLUMNS = {
    "forecaster": ("Forecaster", "s"),
    "election": ("Election", "s"),
    "days": ("Days", "d"),
    "rmse_peer": ("Theirs", ".2f"),
    "rmse": ("Ours", ".2f"),
    "rmse_plain": ("Plain", ".2f"),
}


def score(
    polls: Annotated[Path, Parameter(metavar="POLLS")],
    results: Annotated[Path, Parameter(metavar="RESULTS")],
    /,
    *,
    days: Annotated[tuple[int, ...], Parameter(metavar="N")] = (1, 30, 90, 180),
    first_year: Annotated[int, Parameter(metavar="YEAR")] = 2010,
    peers: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    leave_country_out: bool = False,
    json: bool = False,
) -> None:
    """Score the average's projections on a panel of past elections.

    Args:
        polls: A table with election, poll, end_date, party and share, and if known pollster,
            start_date and sample_size.
        results: A table with election, country, election_date, party and result.
        days: Score this many days before each election; repeat it for each (1, 30, 90 and 180).
        first_year: Score the elections from this year on (2010).
        peers: Published forecasts to compare with: forecaster, election, as_of, party, estimate and result.
        leave_country_out: Refit the error for each election, on the panel's earlier ones in other countries.
        json: Print one JSON document.
    """
    from hustings.evaluation.panel import score_panel

    scores = score_panel(
        polls, results, days=days, first_year=first_year, peers=peers, leave_country_out=leave_country_out
    )
    if json:
        print_json(scores.to_dict())
        return
    _print_scores(scores.horizons.to_dicts(), _HORIZON_COLUMNS, text_column_count=0)
    if unprojected_count := scores.horizons["unprojected"].sum():
        print_message(
            f"Not scored, as no longer polled by the as-of date: {unprojected_count} of the figures."
        )
    if scores.peers is not None:
        print_message("\nRMSE beside published forecasts")
        means = scores.peers["rmse_peer", "rmse", "rmse_plain"].mean().row(0, named=True)
        _print_scores([*scores.peers.to_dicts(), {"forecaster": "Mean", **means}], _PEER_COLUMNS, 2)


def _print_scores(
    records: list[dict[str, object]], columns: dict[str, tuple[str, str]], text_column_count: int
) -> None:
    """Print `records`; `columns` gives each key's title and format specification."""
    rows = [
        [
            "" if record.get(key) is None else format(record[key], specification)
            for key, (_, specification) in columns.items()
        ]
        for record in records
    ]
    print_table([title for title, _ in columns.values()], rows, text_column_count)
