"""`hustings seats`, and the seat options and tables of `hustings average`."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

from hustings.cli.terminal import print_json, print_message, print_table, print_warning
from hustings.errors import InputError
from hustings.formatting import format_probability

if TYPE_CHECKING:
    from hustings.forecasts.seats.result import OutcomeForecast, RunoffForecast, SeatForecast

_GROUP = "Seats and run-offs"
_MIN_PRINTED_PROBABILITY = 0.005
_MAX_PRINTED_PAIRS = 8


@Parameter(name="*", group=_GROUP)
@dataclass(frozen=True, kw_only=True)
class RuleArguments:
    system: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The electoral system: austria, germany, israel, netherlands, new-zealand, norway, poland, slovakia,
    spain, uk, or a .toml file. For average, also two-round."""
    method: Literal["dhondt", "sainte-lague", "hare", "droop", "plurality"] | None = None
    """In place of --system: allocate by this method, with --seats and any --threshold."""
    seats: Annotated[int | None, Parameter(metavar="N")] = None
    """The size of the chamber."""
    party_threshold: Annotated[tuple[str, ...], Parameter(metavar="NAME=PERCENT")] = ()
    """A party's own national threshold; 0 exempts it."""
    electorate_seats: Annotated[tuple[str, ...], Parameter(metavar="NAME=N")] = ()
    """The electorates that a party wins, in a mixed-member system."""
    alliance: Annotated[tuple[str, ...], Parameter(metavar="NAME,NAME")] = ()
    """Lists that share their surplus votes."""

    def to_keywords(self) -> dict[str, Any]:
        return {
            "system": self.system,
            "method": self.method,
            "seats": self.seats,
            "party_thresholds": _parse_pairs(
                self.party_threshold, "--party-threshold", "PERCENT", _parse_percent
            ),
            "electorate_seats": _parse_pairs(self.electorate_seats, "--electorate-seats", "N", int),
            "alliances": self.alliance,
        }


@Parameter(name="*", group=_GROUP)
@dataclass(frozen=True, kw_only=True)
class SeatArguments(RuleArguments):
    baseline: Annotated[Path | None, Parameter(metavar="VOTES_FILE")] = None
    """A votes file of an earlier election, by district. Its results are shifted to match the polls."""
    match: Annotated[tuple[str, ...], Parameter(metavar="NAME=OLD")] = ()
    """Where a polled party's votes are in the baseline: OLD, OLD+OLD, "like OLD", "in DISTRICT" or new.
    May be repeated."""
    coalition: Annotated[tuple[str, ...], Parameter(metavar="NAME,NAME")] = ()
    """Parties whose seats to add up. By default, the likeliest minimal majorities."""
    runoff_day: Annotated[str | None, Parameter(metavar="DATE")] = None
    """The day of the second round. By default 14 days after --election-day."""

    def to_keywords(self) -> dict[str, Any]:
        return super().to_keywords() | {
            "baseline": self.baseline,
            "matches": _parse_pairs(self.match, "--match", "OLD", str),
            "coalitions": self.coalition,
            "runoff_day": self.runoff_day,
        }


def _parse_percent(text: str) -> float:
    return float(text.removesuffix("%").replace(",", "."))


def _parse_pairs(
    texts: Iterable[str], option: str, metavar: str, parse: Callable[[str], Any]
) -> dict[str, Any]:
    values = {}
    for text in texts:
        name, _, value = (part.strip() for part in text.partition("="))
        try:
            if not name or not value:
                raise ValueError(text)
            values[name] = parse(value)
        except ValueError:
            raise InputError(f"{option}: write {text!r} as NAME={metavar}.") from None
    return values


def allocate_seats(
    file: Annotated[Path, Parameter(metavar="VOTES_FILE")],
    /,
    *,
    rule: RuleArguments | None = None,
    threshold: Annotated[float | None, Parameter(metavar="PERCENT", group=_GROUP)] = None,
    districts: bool = False,
    sheet: Annotated[str | None, Parameter(metavar="NAME")] = None,
    encoding: Annotated[str | None, Parameter(metavar="NAME")] = None,
    json: bool = False,
) -> None:
    """Turn an election's votes into seats.

    Args:
        file: The columns party and votes, with district and district_seats if there are districts; or one
            column a party.
        threshold: With --method, the national threshold.
        districts: Also print each district's seats.
        sheet: The workbook's sheet or the page's table.
        encoding: The text encoding, in place of the detected one.
        json: Print one JSON document.
    """
    from hustings.forecasts.seats import allocation

    result = allocation.allocate_seats(
        file, threshold=threshold, sheet=sheet, encoding=encoding, **(rule or RuleArguments()).to_keywords()
    )
    for note in result.notes:
        print_warning(note)
    if json:
        print_json(result.to_dict())
        return
    print_message(result.system)
    parties = result.parties.to_dicts()
    shown = [party for party in parties if party["seats"] or party["share"] >= 1]
    print_table(
        ["", "Votes", "Share", "Seats"],
        (
            [
                row["name"],
                "" if row["votes"] is None else f"{row['votes']:,}",
                f"{row['share']:.2f}",
                str(row["seats"]),
            ]
            for row in shown
        ),
    )
    if len(shown) < len(parties):
        print_message(f"{len(parties) - len(shown):,} more with under 1% and no seat.")
    if districts:
        winners: dict[str, list[str]] = {}
        for district, name, seats in result.districts.rows():
            winners.setdefault(district, []).extend([f"{name} {seats}"] * (seats > 0))
        print_message()
        for district, texts in winners.items():
            print_message(f"{district}: {', '.join(texts)}")


def print_outcome(outcome: "OutcomeForecast") -> None:
    """Print the seats and coalitions, or the run-off, below an average's projected result."""
    from hustings.forecasts.seats.result import SeatForecast

    print_message()
    if isinstance(outcome, SeatForecast):
        _print_seats(outcome)
    else:
        _print_runoff(outcome)
    for note in outcome.notes:
        print_message(note)


def _format_seat_estimate(row: Mapping[str, Any]) -> list[str]:
    return [
        str(row["median"]),
        *(f"{row[f'lower_{level}']} to {row[f'upper_{level}']}" for level in (80, 95)),
    ]


def _print_seats(forecast: "SeatForecast") -> None:
    estimate_header = ["Median", "80% range", "95% range"]
    contenders = forecast.select_contenders()
    print_message(f"{forecast.system}. A majority is {forecast.majority}.")
    print_table(
        ["Seats", *estimate_header, "Any seat", "Most seats", "Majority"],
        (
            [
                row["name"],
                *_format_seat_estimate(row),
                *(format_probability(row[field]) for field in ("p_seats", "p_largest", "p_majority")),
            ]
            for row in contenders.to_dicts()
        ),
    )
    if forecast.coalitions.height:
        print_message()
        if forecast.is_arithmetic:
            print_message("Likeliest minimal majorities (arithmetic only: the parties may not be willing)")
        print_table(
            ["Coalition", *estimate_header, "Majority"],
            (
                [
                    ", ".join(row["parties"]),
                    *_format_seat_estimate(row),
                    format_probability(row["p_majority"]),
                ]
                for row in forecast.coalitions.to_dicts()
            ),
        )
    if forecast.matches.height:
        print_message()
        print_table(
            ["Name", "In the baseline", "Match"],
            (
                [name, " + ".join(sources), match]
                for name, sources, match in forecast.matches.rows()
                if name in contenders["name"]
            ),
            text_columns=3,
        )


def _print_runoff(forecast: "RunoffForecast") -> None:
    columns = {"p_qualifies": "Reaches the run-off", "p_wins": "Wins"}
    if forecast.runoff["p_outright"].sum() >= _MIN_PRINTED_PROBABILITY:
        columns = {"p_qualifies": "Run-off or outright win", "p_outright": "Wins outright", "p_wins": "Wins"}
    print_message(f"Two rounds, with the run-off on {forecast.runoff_day}")
    print_table(
        ["", *columns.values()],
        (
            [row["name"], *(format_probability(row[field]) for field in columns)]
            for row in forecast.runoff.to_dicts()
        ),
    )
    pairs = [row for row in forecast.pairs.to_dicts() if row["probability"] >= _MIN_PRINTED_PROBABILITY]
    if pairs:
        print_message()
        print_table(
            ["Run-off", "Chance", "First wins", "First's share", "Polls"],
            (
                [
                    f"{row['first']} v {row['second']}",
                    format_probability(row["probability"]),
                    format_probability(row["p_first_wins"]),
                    f"{row['mean']:.1f}",
                    str(row["polls"] or "none"),
                ]
                for row in pairs[:_MAX_PRINTED_PAIRS]
            ),
        )
