"""`backtest_congress`: past forecasts of the Senate, House and governors, from what was then known."""

from collections.abc import Iterable
from datetime import timedelta

import polars as pl

from hustings import archive
from hustings.archive.congress.races import LAST_RESULT_YEAR
from hustings.archive.congress.schema import RACE_OFFICES
from hustings.elections.calendar import get_election_day
from hustings.evaluation.arguments import parse_choices, parse_integers
from hustings.evaluation.congress.forecasts import summarize_chambers, tabulate_races
from hustings.evaluation.congress.peers import MAX_DAYS_OUT, PEER_SCHEMA, read_race_peers
from hustings.evaluation.congress.result import CongressBacktest
from hustings.evaluation.congress.scoring import (
    RACE_KEY,
    average_scores,
    compare_with_peers,
    compare_with_published,
    score_forecasts,
)
from hustings.forecasts.races import select_race_polls
from hustings.forecasts.tables import round_table
from hustings.models.congress.predictor import CongressPredictor
from hustings.models.congress.trained import CONGRESS_YEARS, load_congress_model
from hustings.polls import Source
from hustings.polls.formats.sources import get_source_path

BACKTEST_YEARS = tuple(year for year in CONGRESS_YEARS if year <= LAST_RESULT_YEAR)
DEFAULT_DAYS_OUT = (0, 30, 60)
MODELS = ("dynamic", "polls", "fundamentals")

CAVEATS = (
    "This is a backtest, built with the results known. Each year's parameters were fitted on earlier "
    "elections, but the model's structure was chosen with these results in view. A live forecast has no such "
    "help, so expect ours to do worse in future than it does here.",
    "Four elections at most are too few to rank forecasters with confidence. The races' errors move "
    "together, so one election is far less evidence than its number of races suggests.",
    "Polls count from the day that their source entered them, which for early 2018 was often months late. "
    "The states' demographics are recent ones in every cycle.",
    "Ballots count as known from September. Earlier forecasts follow the matchup being polled, or presume "
    "that the last winner stands, and are scored against the race on the ballot.",
    "Shares are November's first count, where one Democrat faced one Republican. Winners are final, after "
    "any run-off. A quoted mean may lack a few races that ours has; a peers file compares the same races.",
)


def backtest_congress(
    office: str,
    years: int | Iterable[int],
    *,
    days_out: int | Iterable[int],
    models: str | Iterable[str],
    peers: Source | None = None,
) -> CongressBacktest:
    """Score past forecasts of one office's races, or of all. The arguments are those of `hustings.backtest`.

    With `peers`, the dynamic model is scored beside them on each of their dates, whatever `models` is.
    """
    years = parse_integers(years, BACKTEST_YEARS, "years") or BACKTEST_YEARS
    requested_days = parse_integers(days_out, range(MAX_DAYS_OUT + 1), "days_out")
    horizons = requested_days or DEFAULT_DAYS_OUT
    model_names = parse_choices(models, MODELS, "models") or MODELS
    results = (
        archive.load_race_results()
        .filter(
            pl.col("year").is_in(years), pl.col("office").is_in(RACE_OFFICES if office == "all" else [office])
        )
        .select(*RACE_KEY, actual="dem_share", dem_won=pl.col("winner_party") == "dem")
        .sort(pl.col("office").cast(pl.Enum(RACE_OFFICES)), "year", "race")
    )
    peer_forecasts = PEER_SCHEMA.to_frame()
    caveats: tuple[str, ...] = CAVEATS
    if peers is not None:
        peer_forecasts, note = read_race_peers(peers, results, requested_days)
        caveats += (note,)

    tables = []
    chambers = []
    for year in years:
        model = load_congress_model(year)
        selection = select_race_polls(
            archive.load_race_questions(year), model.races, as_of=get_election_day(year)
        )
        for horizon in sorted({*horizons, *peer_forecasts.filter(year=year)["days_out"]}):
            day = get_election_day(year) - timedelta(days=horizon)
            predictor = CongressPredictor(model, selection.get_races(day), selection.get_polls(day))
            variants = {"dynamic": predictor}
            if horizon in horizons:
                variants |= {"polls": predictor.polls_only, "fundamentals": predictor.fundamentals_only}
                rows = summarize_chambers(predictor, day, results.filter(year=year))
                chambers += [
                    {"office": row["office"], "year": year, "days_out": horizon} | row for row in rows
                ]
            tables += [
                tabulate_races(variant, day).with_columns(
                    days_out=pl.lit(horizon, pl.Int64), model=pl.lit(name)
                )
                for name, variant in variants.items()
                if name in ("dynamic", *model_names)
            ]
    office_order = pl.col("office").cast(pl.Enum(RACE_OFFICES))
    all_forecasts = (
        pl.concat(tables)
        .join(results, on=RACE_KEY)
        .sort(office_order, "days_out", pl.col("model").cast(pl.Enum(MODELS)), "year", "race")
    )
    dynamic = all_forecasts.filter(model="dynamic")
    forecasts = all_forecasts.filter(pl.col("days_out").is_in(horizons), pl.col("model").is_in(model_names))
    scores = score_forecasts(forecasts)
    peers_path = None if peers is None else get_source_path(peers)
    return CongressBacktest(
        office=office,
        forecasts=round_table(forecasts),
        scores=round_table(scores),
        means=round_table(average_scores(scores)),
        chambers=round_table(pl.DataFrame(chambers).sort(office_order, "days_out", "year")),
        comparison=round_table(compare_with_peers(dynamic, peer_forecasts)),
        published=round_table(compare_with_published(score_forecasts(dynamic))),
        caveats=caveats,
        inputs=(peers_path,) if peers_path else (),
    )
