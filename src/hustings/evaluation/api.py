"""`hustings.backtest`, for each office."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, Literal, overload

from hustings import archive
from hustings.elections.contests import validate_office
from hustings.errors import InputError, format_argument, format_parameter
from hustings.evaluation.arguments import parse_integers
from hustings.evaluation.backtesting import backtest_president
from hustings.evaluation.base import FORMAT
from hustings.evaluation.congress.backtesting import BACKTEST_YEARS as CONGRESS_YEARS
from hustings.evaluation.congress.backtesting import backtest_congress
from hustings.evaluation.congress.result import CongressBacktest
from hustings.evaluation.result import Backtest
from hustings.forecasts.base import ChartFormat
from hustings.forecasts.page_options import PageOptions
from hustings.polls import Source


@dataclass(frozen=True)
class CombinedBacktest:
    """The backtests of all offices. One is None if none of the years requested has its elections."""

    president: Backtest | None
    congress: CongressBacktest | None

    @property
    def results(self) -> dict[str, Backtest | CongressBacktest]:
        return {name: result for name, result in vars(self).items() if result is not None}

    @property
    def caveats(self) -> tuple[str, ...]:
        return tuple(caveat for result in self.results.values() for caveat in result.caveats)

    def to_dict(self) -> dict[str, Any]:
        documents = {name: result.to_dict() for name, result in self.results.items()}
        return {"format": FORMAT, "office": "all", "president": None, "congress": None} | documents

    def save(
        self,
        folder: str | PathLike[str],
        charts: ChartFormat | Iterable[ChartFormat] = (),
        page_options: PageOptions | None = None,
    ) -> list[Path]:
        """Save each backtest in a subdirectory, `president` or `congress`."""
        return [
            path
            for name, result in self.results.items()
            for path in result.save(Path(folder, name), charts, page_options=page_options)
        ]


_Years = int | Iterable[int]


@overload
def backtest(years: _Years = (), *, office: Literal["president"] = ..., **options: Any) -> Backtest: ...
@overload
def backtest(
    years: _Years = (), *, office: Literal["senate", "house", "governor"], **options: Any
) -> CongressBacktest: ...
@overload
def backtest(years: _Years = (), *, office: Literal["all"], **options: Any) -> CombinedBacktest: ...
def backtest(  # type: ignore[misc]
    years: _Years = (),
    *,
    office: str = "president",
    days_out: int | Iterable[int] = (),
    models: str | Iterable[str] = (),
    blends: str | Iterable[str] = (),
    peers: Source | None = None,
    window: int | None = None,
    executor: Executor | None = None,
    progress: bool = True,
    page_options: PageOptions | None = None,
) -> Backtest | CongressBacktest | CombinedBacktest:
    """Forecast past elections from what was known at the time, and score the forecasts.

    Args:
        years: By default 2008 to 2024 for the presidency, and 2018 to 2024 for the other offices. Only the
            presidency in 2016 and 2020 needs no archive.
        office: `president`, `senate`, `house`, `governor` or `all`.
        days_out: Days before each election; by default 0, 30 and 60, and for the presidency 90.
        models: Any of `dynamic`, `polls` and `fundamentals`, and for the presidency `berman` and `poll-mean`;
            by default all of them, with each of Berman's blends.
        blends: Those of Berman's model to score. Without them, `berman` is the stack.
        peers: A file or frame of other forecasters' forecasts. Our models are scored beside them on each of
            their dates, or only on `days_out` if that is given.
        window: For the presidency, also average the scores over this many days on either side of each
            horizon; by default 7.
        executor: Where to run the presidential forecasts. The result is the same on any.
        progress: Show the presidential forecasts' progress on standard error, if that is a terminal.
        page_options: The title, source, colours and style sheet of the page and the charts.

    Example:
        >>> backtest(2020, days_out=[0, 45], models="dynamic").scores["as_of"].cast(str).to_list()
        ['2020-11-03', '2020-09-19']
    """
    validate_office(office)
    # Both backtests may read these, so an iterator is consumed here.
    options: dict[str, Any] = {
        name: list(value) if isinstance(value, Iterator) else value
        for name, value in (("days_out", days_out), ("models", models))
    }
    presidential_options: dict[str, Any] = {"blends": blends, "window": window, "executor": executor}
    if office == "president":
        return backtest_president(
            years, peers=peers, progress=progress, **options, **presidential_options
        ).with_page_options(page_options)
    if office != "all":
        for name, value in presidential_options.items():
            if value not in (None, (), []):
                raise InputError(
                    f"{format_parameter(name)} applies only to the presidency; got the office {office}."
                )
        return backtest_congress(office, years, peers=peers, **options).with_page_options(page_options)

    if peers is not None:
        raise InputError(
            f"{format_parameter('peers')} needs one office, such as {format_argument('office', 'senate')}."
        )
    all_years = sorted({*archive.CYCLES, *CONGRESS_YEARS})
    years = parse_integers(years, all_years, "years") or all_years
    congress = president = None
    if congress_years := [year for year in years if year in CONGRESS_YEARS]:
        congress = backtest_congress("all", congress_years, **options).with_page_options(page_options)
    if presidential_years := [year for year in years if year in archive.CYCLES]:
        president = backtest_president(
            presidential_years, progress=progress, **options, **presidential_options
        ).with_page_options(page_options)
    return CombinedBacktest(president, congress)
