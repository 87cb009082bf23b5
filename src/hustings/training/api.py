"""`hustings.train`, for each office."""

from collections.abc import Mapping
from typing import Any, Literal, overload

from hustings.elections.contests import validate_office
from hustings.errors import InputError, format_argument, format_parameter
from hustings.forecasts.president.trained import Trained, validate_year
from hustings.models.congress.trained import CONGRESS_YEARS, CongressModel, validate_congress_year
from hustings.polls import Source, validate_read_options
from hustings.training.president.api import train_president
from hustings.training.user_inputs.inputs import UserInputs, is_provided


@overload
def train(year: int, *, office: Literal["president"] = ..., **inputs: Any) -> Trained: ...
@overload
def train(year: int, *, office: Literal["senate", "house", "governor"], **inputs: Any) -> CongressModel: ...
@overload
def train(year: int, *, office: Literal["all"], **inputs: Any) -> list[Trained | CongressModel]: ...
def train(
    year: int,
    *,
    office: str = "president",
    economy: Source | None = None,
    approval: Source | None = None,
    ratings: Source | None = None,
    home: Mapping[str, str] | None = None,
    born: Mapping[str, str] | None = None,
    **read_options: Any,
) -> Trained | CongressModel | list[Trained | CongressModel]:
    """Fit the model for an election from the archive, using no result of that year or later.

    Args:
        office: `president`; `senate`, `house` or `governor`, which share one model; or `all`, for a list of
            the presidential model, if `year` has one, and that shared model.
        economy, approval, ratings, home, born: Data published since the archive's, as in `UserInputs`. Only
            the presidential model takes any but `approval`.
    """
    validate_read_options(read_options)
    validate_office(office)
    inputs = UserInputs(
        economy=economy,
        approval=approval,
        ratings=ratings,
        home=home or {},
        born=born or {},
        read_options=read_options,
    )
    if office == "president":
        if year in CONGRESS_YEARS and year % 4:
            raise InputError(f"{year} has no presidential election. Give {format_argument('office', 'all')}.")
        validate_year(year)
        return train_president(year, inputs)
    validate_congress_year(year)
    if office == "all" and year % 4 == 0:
        return [train_president(year, inputs), _train_congress(year, inputs)]
    for name in ("economy", "ratings", "home", "born"):
        value = getattr(inputs, name)
        if bool(value) if isinstance(value, Mapping) else is_provided(value):
            raise InputError(
                f"{format_parameter(name)} applies only to the "
                f"presidential model; got the office {office} in {year}."
            )
    model = _train_congress(year, inputs)
    return [model] if office == "all" else model


def _train_congress(year: int, inputs: UserInputs) -> CongressModel:
    # Imported here, since the presidential model does not need scipy.sparse, which is slow to import.
    from hustings.training.congress.api import train_congress

    return train_congress(year, inputs)
