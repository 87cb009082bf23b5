"""The options that `forecast` and `explain` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from hustings.cli.reading import DatedFileOptions


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ForecastOptions:
    """Which polls, of whom, available by when."""

    office: Literal["president", "senate", "house", "governor", "all"] = "president"
    """What to forecast; by default the presidency. `all` simulates every office together."""
    as_of: Annotated[str | None, Parameter(metavar="DATE")] = None
    """Use only what was published by this date (YYYY-MM-DD); by default today, or a past election day."""
    polls: Annotated[tuple[Path, ...], Parameter(metavar="FILE")] = ()
    """A poll file to use instead of the year's own polls. 2028 has none of its own. May be repeated."""
    races: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """Nominees, incumbents, leans and special elections that add to or replace the bundled ones."""
    dem: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The Democratic presidential candidate's name; by default the nominee, or the column marked (D)."""
    rep: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The Republican's name in the polls; by default the nominee, or the column marked (R)."""
    without: Annotated[tuple[str, ...], Parameter(metavar="POLLSTER")] = ()
    """Leave a pollster out. May be repeated."""
    trained: Annotated[tuple[Path, ...], Parameter(metavar="FILE")] = ()
    """A file from `hustings train`, in place of the model bundled for that year. May be repeated."""


@Parameter(name="*", group="Assumptions")
@dataclass(frozen=True, kw_only=True)
class AssumptionOptions:
    poll_bias: Annotated[float | None, Parameter(metavar="POINTS", allow_leading_hyphen=True)] = None
    """Assume that all polls overstate the Democrat's two-party share by this much."""
    error_scale: Annotated[float | None, Parameter(metavar="FACTOR")] = None
    """Multiply the standard deviation of the error that all polls share."""
    seed: Annotated[int | None, Parameter(metavar="N")] = None
    """The seed of the simulations."""
    simulations: Annotated[int | None, Parameter(metavar="N")] = None
    """The number of simulations; by default 40,000."""
    assumptions: Annotated[Path | None, Parameter(metavar="FILE")] = None
    """A TOML file of these and other settings, such as degrees_of_freedom and outlier_threshold."""


def to_keywords(
    options: ForecastOptions | None,
    assumptions: AssumptionOptions | None,
    file_options: DatedFileOptions | None,
) -> dict[str, Any]:
    """Return the keyword arguments of `hustings.forecast` and `hustings.explain`."""
    keywords = vars(options or ForecastOptions()) | vars(assumptions or AssumptionOptions())
    keywords["polls"] = keywords["polls"] or None
    read_options = (file_options or DatedFileOptions()).to_read_options()
    return keywords | {"poll_year": read_options.pop("year", None)} | read_options
