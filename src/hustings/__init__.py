"""Poll averages and election forecasts, solved exactly in seconds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hustings.errors import InputError as InputError
from hustings.memory import limit_malloc_arenas

if TYPE_CHECKING:
    from hustings.assumptions import Assumptions as Assumptions
    from hustings.evaluation.api import backtest as backtest
    from hustings.evaluation.panel import score_panel as score_panel
    from hustings.evaluation.result import Backtest as Backtest
    from hustings.forecasts.api import explain as explain
    from hustings.forecasts.api import forecast as forecast
    from hustings.forecasts.average.api import average as average
    from hustings.forecasts.average.result import Average as Average
    from hustings.forecasts.congress.combined import CombinedForecast as CombinedForecast
    from hustings.forecasts.congress.result import CongressForecast as CongressForecast
    from hustings.forecasts.explanation import Explanation as Explanation
    from hustings.forecasts.page_options import PageOptions as PageOptions
    from hustings.forecasts.president.result import Forecast as Forecast
    from hustings.forecasts.president.trained import Trained as Trained
    from hustings.forecasts.seats.allocation import SeatAllocation as SeatAllocation
    from hustings.forecasts.seats.allocation import allocate_seats as allocate_seats
    from hustings.inference.elastic_net import tune_elastic_net as tune_elastic_net
    from hustings.models.average.dewitt import DeWitt as DeWitt
    from hustings.polls import Polls as Polls
    from hustings.polls import read_polls as read_polls
    from hustings.training.api import train as train

# Loaded on first use, so that `hustings --help` does not wait for numpy and polars.
_LAZY_IMPORTS = {
    "Assumptions": "assumptions",
    "CombinedForecast": "forecasts.congress.combined",
    "CongressForecast": "forecasts.congress.result",
    "Explanation": "forecasts.explanation",
    "Forecast": "forecasts.president.result",
    "PageOptions": "forecasts.page_options",
    "Trained": "forecasts.president.trained",
    "explain": "forecasts.api",
    "forecast": "forecasts.api",
    "train": "training.api",
    "Average": "forecasts.average.result",
    "DeWitt": "models.average.dewitt",
    "average": "forecasts.average.api",
    "Backtest": "evaluation.result",
    "backtest": "evaluation.api",
    "SeatAllocation": "forecasts.seats.allocation",
    "allocate_seats": "forecasts.seats.allocation",
    "score_panel": "evaluation.panel",
    "Polls": "polls",
    "read_polls": "polls",
    "tune_elastic_net": "inference.elastic_net",
}
_COMMAND_ALIASES = {"score": "score_panel", "seats": "allocate_seats"}
__all__ = ["InputError"]
__all__ += list(_LAZY_IMPORTS)

limit_malloc_arenas()


def __getattr__(name: str) -> Any:
    name = _COMMAND_ALIASES.get(name, name)
    if name not in _LAZY_IMPORTS:
        raise AttributeError(f"module 'hustings' has no attribute {name!r}")
    return getattr(import_module(f"hustings.{_LAZY_IMPORTS[name]}"), name)


def __dir__() -> list[str]:
    return __all__
