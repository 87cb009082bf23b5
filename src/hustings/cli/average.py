"""`hustings average`: its options."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from hustings.cli import saving
from hustings.cli.average_summary import print_average, print_outliers, print_race_type_warning
from hustings.cli.forecast_options import AssumptionOptions
from hustings.cli.reading import ContestFileOptions, print_receipt
from hustings.cli.seats import SeatArguments
from hustings.cli.terminal import print_json
from hustings.dates import DateLike
from hustings.errors import InputError

Shares = Annotated[tuple[str, ...], Parameter(metavar="NAME=SHARE")]
Day = Annotated[str | None, Parameter(metavar="DATE")]


@Parameter(name="*", group="DeWitt's model")
@dataclass(frozen=True, kw_only=True)
class DeWittArguments:
    initial: Shares = ()
    """A candidate's share on the first day. With none, the polls alone decide."""
    initial_sd: float | None = None
    """The standard deviation of that first share. The default is 1."""
    walk_sd: float | None = None
    """The standard deviation of a day's change. The default is 0.2."""
    inflator: float | None = None
    """The factor on the standard errors. The default is the square root of 2."""
    moe_sds: float | None = None
    """The standard errors in a margin of error. The default is 2."""
    tau_df: float | None = None
    """The degrees of freedom of the prior on tau, the polls' extra standard deviation. The default is 4."""
    tau_scale: float | None = None
    """The scale of that half-t prior. The default is 5."""


@Parameter(name="*", group="Assumptions")
@dataclass(frozen=True, kw_only=True)
class AssumptionArguments(AssumptionOptions):
    poll_bias: Annotated[tuple[str, ...], Parameter(metavar="NAME=POINTS")] = ()  # type: ignore[assignment]
    """Assume that all polls overstate this name by this many points. May be repeated."""
    race_type: Literal["candidates", "parties", "primary"] | None = None
    """The type of race, which sets the projection's error. By default the polls decide."""

    def to_keywords(self) -> dict[str, Any]:
        poll_bias = _parse_named_numbers(self.poll_bias, "--poll-bias", "NAME=POINTS, such as Clinton=2")
        return asdict(self) | {"poll_bias": poll_bias or None}


def average(
    file: Path,
    /,
    *more: Annotated[Path, Parameter(show=False)],
    names: Annotated[tuple[str, ...], Parameter(metavar="NAME")] = (),
    state: Annotated[str | None, Parameter(metavar="XX")] = None,
    as_of: Day = None,
    election_day: Day = None,
    lead: Annotated[tuple[str, str] | None, Parameter(metavar="FIRST SECOND")] = None,
    since: Day = None,
    without: Annotated[tuple[str, ...], Parameter(metavar="POLLSTER")] = (),
    threshold: Annotated[float | None, Parameter(metavar="PERCENT")] = None,
    model: Literal["default", "dewitt"] = "default",
    population: Annotated[str | None, Parameter(metavar="CODE")] = None,
    jump: Annotated[tuple[str, ...], Parameter(metavar="DATE")] = (),
    anchor: Annotated[tuple[str, ...], Parameter(metavar="DATE:NAME=SHARE")] = (),
    actual: Shares = (),
    out: Annotated[Path | None, Parameter(metavar="DIR")] = None,
    charts: saving.Formats = (),
    json: bool = False,
    page_arguments: saving.PageArguments | None = None,
    seat_arguments: SeatArguments | None = None,
    assumption_arguments: AssumptionArguments | None = None,
    dewitt_arguments: DeWittArguments | None = None,
    file_options: ContestFileOptions | None = None,
) -> None:
    """Average the polls of any race, and project its votes, seats or run-off.

    Args:
        file: One or more poll files: CSV, pasted text, a saved page, a workbook, Parquet or JSON; - is
            standard input.
        names: A candidate, party or answer to show. If the polls test several sets of candidates, it also
            says who stands. Give it once for each name.
        state: The state, if the polls are of several. US is the nation.
        as_of: Use only what was published by this day. By default the newest poll's date.
        election_day: Also project the result on this day.
        lead: The two names whose difference to estimate. By default net approval, or the top two.
        since: List the polls that moved the lead after this day.
        without: Leave out a pollster, under any of its names. May be repeated.
        threshold: Give each name's chance of reaching this share. With --method, it is also needed for seats.
        model: default estimates its settings from the polls; dewitt is the model of DeWitt's post.
        population: The population to estimate: lv (likely voters), v (voters), rv (registered voters) or
            a (adults).
        jump: A day on which opinion may have changed abruptly, such as a change of leader. May be repeated.
        anchor: An earlier election's result, in percent, which the trend must pass through. May be repeated.
        actual: The election's result, to show beside the projection.
        out: Write the tables and the report to this directory.
        json: Print one JSON document.
    """
    import hustings

    saving.validate_output_arguments(out, charts, page_arguments, has_title_in_json=True)
    page_options = saving.parse_page_options(page_arguments)
    dewitt_settings = {
        name: value
        for name, value in asdict(dewitt_arguments or DeWittArguments()).items()
        if value not in (None, ())
    }
    if dewitt_settings and model != "dewitt":
        raise InputError(f"--{next(iter(dewitt_settings)).replace('_', '-')} needs --model dewitt.")
    initial = _parse_named_numbers(dewitt_settings.pop("initial", ()), "--initial")
    result = hustings.average(
        [file, *more],
        names=names,
        state=state,
        as_of=as_of,
        election_day=election_day,
        model=hustings.DeWitt(initial, **dewitt_settings) if model == "dewitt" else model,
        population=population,
        jumps=jump,
        anchors=_parse_anchors(anchor),
        actual=_parse_named_numbers(actual, "--actual"),
        page_options=page_options,
        lead=lead,
        since=since,
        without=without,
        threshold=threshold,
        **(assumption_arguments or AssumptionArguments()).to_keywords(),
        **(seat_arguments or SeatArguments()).to_keywords(),
        **(file_options or ContestFileOptions()).to_read_options(),
    )
    print_receipt(result.polls)
    print_outliers(result)
    if result.outcome is None and not (assumption_arguments and assumption_arguments.race_type):
        print_race_type_warning(result)
    saving.save_result(result, out, charts, page_options)
    if json:
        print_json(result.to_dict())
    else:
        print_average(result)


def _parse_anchors(texts: tuple[str, ...]) -> dict[DateLike, dict[str, float]]:
    anchors: dict[DateLike, dict[str, float]] = {}
    for text in texts:
        day, colon, share = text.partition(":")
        if not colon:
            raise InputError(f"--anchor: write {text!r} as DATE:NAME=SHARE, such as 2021-09-26:SPD=25.7.")
        anchors.setdefault(day, {}).update(_parse_named_numbers((share,), "--anchor"))
    return anchors


def _parse_named_numbers(
    texts: tuple[str, ...], option: str, syntax: str = "NAME=SHARE, such as Clinton=50"
) -> dict[str, float]:
    numbers: dict[str, float] = {}
    for text in texts:
        name, _, number = (part.strip() for part in text.rpartition("="))
        if name in numbers:
            raise InputError(f"{option}: {name} is given twice. Give it once.")
        try:
            numbers[name] = float(number.removesuffix("%").replace(",", ".") if name else "")
        except ValueError:
            raise InputError(f"{option}: write {text!r} as {syntax}.") from None
    return numbers
