"""Print the tables of past forecasts in docs/accuracy.md.

The argument is a directory with world_polls.parquet, france_results.csv, the seats_*.csv files, and in polls/
the poll files of the Netherlands and France.
"""

import argparse
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path

import polars as pl

import hustings
from hustings.formatting import format_probability
from hustings.polls import match_name

HORIZON_DAYS = (30, 2)

GERMAN_NAMES = {
    "cdu": "CDU/CSU",
    "afd": "AfD",
    "spd": "SPD",
    "gru": "GRÜNE",
    "lin": "Die Linke",
    "bsw": "BSW",
    "fdp": "FDP",
    "fw": "FREIE WÄHLER",
}
OFFICIAL_TO_POLLED = {
    "CDU": "CDU/CSU",
    "CSU": "CDU/CSU",
    "GroenLinks-PvdA": "GL+PvdA",
    "Forum voor Democratie": "FVD",
    "Partij voor de Dieren": "PvdD",
    "ChristenUnie": "CU",
    "Nieuw Sociaal Contract": "NSC",
}


def print_table(title: str, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    header = [title, *header]
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |")


def forecast_horizons(polls: object, election_day: date, **options: object) -> list[hustings.Average]:
    return [
        hustings.average(polls, election_day=election_day, as_of=election_day - timedelta(days), **options)
        for days in HORIZON_DAYS
    ]


def print_seats(title: str, averages: list[hustings.Average], actual: Mapping[str, int]) -> None:
    """Print the median, 80% range and chance of any seat, and each coalition's chance of a majority."""
    tables = [average.seats.rows_by_key("name", named=True, unique=True) for average in averages]

    def format_estimate(row: Mapping[str, float] | None, field: str) -> tuple[str, str]:
        if row is None:
            return "not polled", ""
        return f"{row['median']} ({row['lower_80']}–{row['upper_80']})", format_probability(row[field])

    names = sorted(tables[-1], key=lambda name: -actual.get(name, 0))
    rows = [
        (
            name,
            *(cell for table in tables for cell in format_estimate(table.get(name), "p_seats")),
            actual.get(name, 0),
        )
        for name in names
    ]
    for coalition_rows in zip(*(average.coalitions.to_dicts() for average in averages), strict=True):
        parties = coalition_rows[0]["parties"]
        cells = [cell for row in coalition_rows for cell in format_estimate(row, "p_majority")]
        rows.append((f"*{', '.join(parties)}*", *cells, sum(actual[party] for party in parties)))
    print_table(
        title, [*(cell for days in HORIZON_DAYS for cell in (f"{days} days", "Chance")), "Result"], rows
    )
    for days, table in zip(HORIZON_DAYS, tables, strict=True):
        covered = [
            sum(
                row[f"lower_{level}"] <= actual.get(name, 0) <= row[f"upper_{level}"]
                for name, row in table.items()
            )
            for level in (80, 95)
        ]
        print(
            f"{days} days: of {len(table)} parties, {covered[0]} in the 80% range and {covered[1]} in the 95%"
        )


def load_official_seats(path: Path) -> dict[str, int]:
    seats = pl.read_csv(path).group_by(pl.col("party").replace(OFFICIAL_TO_POLLED)).agg(pl.sum("seats"))
    return dict(seats.rows())


def print_runoff(year: int, polls: object, results: pl.DataFrame) -> None:
    first_round, second_round = (results.filter(year=year, round=number) for number in (1, 2))
    averages = forecast_horizons(polls, first_round[0, "date"], system="two-round")
    polled_names = averages[-1].runoff["name"].to_list()
    leaders = [match_name(name, polled_names) for name in first_round["candidate"][:5]]
    finalists = [match_name(name, polled_names) for name in second_round["candidate"]]
    tables = [average.runoff.rows_by_key("name", unique=True) for average in averages]
    outcomes = ["Won", "Lost the run-off"]
    rows = [
        (
            name,
            *(format_probability(probability) for table in tables for probability in table[name][:2]),
            outcomes[finalists.index(name)] if name in finalists else "Out",
        )
        for name in leaders
    ]
    pairs = [
        average.pairs.filter(pl.col("first").is_in(finalists), pl.col("second").is_in(finalists))
        for average in averages
    ]
    cells = []
    for pair in (table.row(0, named=True) for table in pairs):
        shares = [
            pair[field] if pair["first"] == finalists[0] else 100 - pair[field]
            for field in ("mean", "lower_80", "upper_80")
        ]
        cells += [
            format_probability(pair["probability"]),
            f"{shares[0]:.0f} ({min(shares):.0f}–{max(shares):.0f})",
        ]
    winner_share = 100 * second_round[0, "votes"] / second_round["votes"].sum()
    rows.append(("*That pair; the winner's share*", *cells, f"{winner_share:.1f}"))
    header = [cell for days in HORIZON_DAYS for cell in (f"{days} days: qualifies", "Wins")]
    print_table(f"France {year}", [*header, "Result"], rows)


def main(directory: Path) -> None:
    german_polls = (
        pl.read_parquet(directory / "world_polls.parquet")
        .filter(election="germany_2025-02-23")
        .with_columns(pl.col("party").replace(GERMAN_NAMES))
        .pivot("party", index=["poll", "pollster", "start_date", "end_date", "sample_size"], values="share")
        .drop("poll")
    )
    print_seats(
        "Germany 2025",
        forecast_horizons(
            german_polls, date(2025, 2, 23), system="germany", coalitions=["CDU/CSU,SPD", "CDU/CSU,GRÜNE"]
        ),
        load_official_seats(directory / "seats_germany_2025.csv"),
    )
    print_seats(
        "Netherlands 2023",
        forecast_horizons(
            directory / "polls" / "polls_netherlands_europe_elects.csv",
            date(2023, 11, 22),
            system="netherlands",
            coalitions=["PVV,VVD,NSC,BBB"],
        ),
        load_official_seats(directory / "seats_netherlands_2023.csv"),
    )
    results = pl.read_csv(directory / "france_results.csv", try_parse_dates=True)
    text_2017 = (directory / "polls" / "polls_france_2017.json").read_text(encoding="utf-8")
    print_runoff(2017, text_2017.replace('"2021-', '"2017-'), results)  # the source misdates every poll
    print_runoff(2022, directory / "polls" / "polls_france_2022.csv", results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", type=Path)
    main(parser.parse_args().directory)
