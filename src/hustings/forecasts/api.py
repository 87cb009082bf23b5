"""`hustings.forecast` and `hustings.explain`: validate the arguments and build the office's forecast."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, overload

from msgspec import Struct

from hustings.assumptions import AssumptionsSource, resolve_assumptions
from hustings.dates import DateLike
from hustings.elections.geography import NATION
from hustings.errors import InputError, format_argument, format_parameter, rename_parameters
from hustings.forecasts.builders.president import build_presidential_forecast
from hustings.forecasts.conditions import Given
from hustings.forecasts.explanation import Explanation
from hustings.forecasts.page_options import PageOptions
from hustings.forecasts.president.matchup import Model
from hustings.forecasts.president.result import Forecast
from hustings.forecasts.president.trained import YEARS, Trained, load_trained_model
from hustings.forecasts.request import ForecastRequest, OfficeChoice
from hustings.model_files import list_model_fields
from hustings.models.berman.blends import Blend
from hustings.polls import Source, validate_read_options
from hustings.polls.formats.sources import get_source_path

if TYPE_CHECKING:
    from hustings.forecasts.congress.combined import CombinedForecast
    from hustings.forecasts.congress.result import CongressForecast
    from hustings.models.congress.trained import CongressModel

    ModelSource = Trained | CongressModel | str | PathLike[str]


@overload
def forecast(year: int, *, office: Literal["president"] = ..., **options: Any) -> Forecast: ...
@overload
def forecast(year: int, *, office: Literal["all"], **options: Any) -> "CombinedForecast": ...
@overload
def forecast(
    year: int, *, office: Literal["senate", "house", "governor"], **options: Any
) -> "CongressForecast": ...
def forecast(
    year: int,
    *,
    office: OfficeChoice = "president",
    as_of: DateLike | None = None,
    polls: Source | None = None,
    races: Source | None = None,
    dem: str | None = None,
    rep: str | None = None,
    model: Model = "dynamic",
    blend: Blend | None = None,
    given: Given = (),
    without: str | Iterable[str] = (),
    trained: "ModelSource | Sequence[ModelSource] | None" = None,
    assumptions: AssumptionsSource = None,
    poll_bias: float | None = None,
    error_scale: float | None = None,
    seed: int | None = None,
    simulations: int | None = None,
    poll_year: int | None = None,
    page_options: PageOptions | None = None,
    **read_options: Any,
) -> "Forecast | CongressForecast | CombinedForecast":
    """Forecast a US election.

    Args:
        year: For the presidency 2008 to 2028; for the other offices an even year from 2018 to 2028.
        office: `president`, `senate`, `house`, `governor`, or `all` of them in one set of simulations.
        as_of: Use only what was published by this date. By default election day, or today if that is earlier.
        polls: Files or frames that replace the cycle's own polls.
        races: A table of nominees, incumbents, leans and special elections that corrects the bundled ones.
        dem: The Democratic presidential candidate's name in the polls. By default the nominee on `as_of`.
        rep: The Republican's.
        model: `dynamic`; or one half of it, `polls` or `fundamentals`; or, for the presidency, `berman`.
        blend: For Berman's model: `stack` (the default), `equal`, `silver` or `gelman-king`.
        given: Winners to assume, as `{"PA": "D"}` or `["senate:OH=R"]`. `US` is the popular vote.
        without: Pollsters to leave out.
        trained: A result of `train`, or its file, in place of the model bundled for that year; or a list of a
            presidential model and one for the other offices.
        assumptions: `Assumptions`, or a TOML file of them. `poll_bias`, `error_scale`, `seed` and
            `simulations` override those of the same names.
        poll_year: The newest poll's year, for dates typed without one. The command calls it `--year`.
        page_options: The title, source, colours and style of the page and the charts.
        read_options: The keywords of `read_polls` that say how to read `polls`.

    Example:
        >>> round(forecast(2020, as_of="2020-10-01").states["electoral_votes"].sum())
        538
    """
    with rename_parameters(year="poll_year"):
        validate_read_options(read_options)
    model_sources = (
        list(trained) if isinstance(trained, list | tuple) else [] if trained is None else [trained]
    )
    presidential_model, congress_model = _split_model_sources(model_sources)
    race_sources = list(races) if isinstance(races, list | tuple) else [] if races is None else [races]
    setting_files = [
        Path(source) for source in (*model_sources, assumptions) if isinstance(source, str | PathLike)
    ]
    request = ForecastRequest(
        year=year,
        office=office,
        as_of=as_of,
        polls=polls,
        races=races,
        dem=dem,
        rep=rep,
        model=model,
        blend=blend,
        given=given if isinstance(given, str | Mapping) else tuple(given),
        without=(without,) if isinstance(without, str) else tuple(without),
        presidential_model=presidential_model,
        congress_model=congress_model,
        assumptions=resolve_assumptions(
            assumptions, poll_bias=poll_bias, error_scale=error_scale, seed=seed, simulations=simulations
        ),
        read_options=read_options | ({} if poll_year is None else {"year": poll_year}),
        setting_files=(*setting_files, *filter(None, map(get_source_path, race_sources))),
    )
    if office != "president":
        from hustings.forecasts.builders.congress import build_congress_forecast

        with rename_parameters(year="poll_year"):
            return build_congress_forecast(request).with_page_options(page_options)
    if year in range(2018, YEARS[-1], 4):
        raise InputError(
            f"{year} is a midterm, with no presidential election. Add {format_argument('office', 'all')}, "
            "or choose senate, house or governor."
        )
    with rename_parameters(year="poll_year"):
        result = build_presidential_forecast(request, load_trained_model(year, presidential_model))
    return result.with_page_options(page_options)


def explain(year: int, *, since: DateLike, state: str = NATION, **forecast_options: Any) -> Explanation:
    """Split the change in the default model's mean between two dates, for the nation, a state or a race.

    Each new poll gets the change that it made on arrival, given the polls before it. Then the fundamentals'
    mean is brought up to date, and last their uncertainty, which is the passing of time.

    Args:
        forecast_options: The keywords of `forecast`, except `model`, `blend` and `given`.
    """
    if unexpected := forecast_options.keys() & {"model", "blend", "given"}:
        raise TypeError(f"explain() got an unexpected keyword argument {min(unexpected)!r}")
    explanation: Explanation = forecast(year, **forecast_options).explain(since, state)
    return explanation.with_page_options(forecast_options.get("page_options"))


def _split_model_sources(sources: Sequence[Any]) -> tuple[Any, Any]:
    """Return the presidential model and the other offices' model among `sources`; None for an absent one."""
    presidential: list[Any] = []
    congressional: list[Any] = []
    for source in sources:
        if not isinstance(source, Struct | str | PathLike):
            raise InputError(
                f"{format_parameter('trained')} must be a result of train or the path of its file; "
                f"got {type(source).__name__}."
            )
        (congressional if "race_prior" in list_model_fields(source) else presidential).append(source)
    if max(len(presidential), len(congressional)) > 1:
        raise InputError(
            f"{format_parameter('trained')} takes one presidential model and one for the other offices; "
            f"got {len(presidential)} and {len(congressional)}."
        )
    return next(iter(presidential), None), next(iter(congressional), None)
