"""The stored components of a trained model's fundamentals, and their validation."""

from collections.abc import Iterable, Mapping, Sequence, Sized
from datetime import date
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from hustings.elections.geography import UNITS

Floats = NDArray[np.float64]

StepFunction = dict[date, float | None]
"""A value from each day on which it changed, in ascending order; None from the day on which it is stale."""

ECONOMY_SIGNS = {
    "jobs": 1,
    "spending": 1,
    "income": 1,
    "prices": -1,
    "sentiment": 1,
    "sp500": 1,
    "unemployment": -1,
}
"""The economic series, with +1 where a rise favours the incumbent party."""

# In points of margin. Far outside this range the covariance matrices are ill-conditioned.
MIN_SD = 0.001
MAX_SD = 1000


class Regression(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A tuned elastic net for the Democrat's margin. It has no intercept, which would favour a party."""

    alpha: float
    lambda_: float = msgspec.field(name="lambda")
    coefficients: dict[str, float] = msgspec.field(name="coef")  # the nonzero ones, by term
    sd: float  # of held-out errors

    def __post_init__(self) -> None:
        validate_standard_deviation("sd", self.sd)

    def validate_terms(self, field_name: str, allowed_terms: Iterable[str]) -> None:
        """Raise ValueError if a coefficient's term is not among `allowed_terms`."""
        allowed_terms = list(allowed_terms)
        for term in self.coefficients:
            if term not in allowed_terms:
                raise ValueError(f"{field_name}.coef may have {', '.join(allowed_terms)}; got {term!r}")

    def get_coefficient(self, term: str) -> float:
        return self.coefficients.get(term, 0.0)

    def predict(self, terms: Mapping[str, Any]) -> Any:
        """Sum each coefficient times its term. The terms are numbers, or arrays of one shape."""
        return sum((coefficient * terms[name] for name, coefficient in self.coefficients.items()), 0.0)


def validate_standard_deviation(field_name: str, value: float) -> None:
    """Raise ValueError unless MIN_SD <= value <= MAX_SD. msgspec adds the path in the file."""
    if not MIN_SD <= value <= MAX_SD:
        raise ValueError(f"{field_name} must be between {MIN_SD} and {MAX_SD}; got {value}")


def validate_unit_count(field_name: str, values: Sized) -> None:
    """Raise ValueError unless `values` has one entry for each unit of the file format."""
    if len(values) != len(UNITS):
        raise ValueError(f"{field_name} must have {len(UNITS)} values, one a unit; got {len(values)}")


def validate_horizon_order(field_name: str, weeks: list[int]) -> None:
    if not weeks or weeks != sorted(weeks):
        raise ValueError(f"{field_name} must have one or more keys, in ascending order; got {weeks}")


def evaluate_step_functions(functions: Iterable[StepFunction], days: Sequence[date]) -> Floats:
    """Return (day, function), with NaN before a function's first day and where it is stale."""
    ordinals = np.array([day.toordinal() for day in days])
    columns = []
    for function in functions:
        change_counts = np.searchsorted([day.toordinal() for day in function], ordinals, side="right")
        columns.append(np.array([None, *function.values()], dtype=float)[change_counts])
    return np.array(columns).reshape(-1, len(days)).T


def round_parameter(value: float | np.floating[Any]) -> float:
    """Keep four significant digits and at most five decimals, so that all machines store the same model."""
    return round(float(f"{value:.4g}"), 5) + 0.0
