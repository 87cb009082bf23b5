"""Validation of the arguments that the backtests of all offices take."""

from collections.abc import Collection, Iterable, Sequence
from numbers import Integral

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list


def parse_integers(values: int | Iterable[int], allowed: Sequence[int], parameter: str) -> tuple[int, ...]:
    """Return the distinct `values` in order. Raise InputError for one that is not in `allowed`."""
    integers: set[int] = set()
    for value in values if isinstance(values, Iterable) and not isinstance(values, str) else [values]:
        if not isinstance(value, Integral) or isinstance(value, bool) or int(value) not in allowed:
            requirement = (
                f"an integer from {allowed[0]} to {allowed[-1]}"
                if isinstance(allowed, range)
                else f"among {format_list(allowed)}"
            )
            raise InputError(f"{format_parameter(parameter)} must be {requirement}; got {value!r}.")
        integers.add(int(value))
    return tuple(sorted(integers))


def parse_choices(values: str | Iterable[str], choices: Collection[str], parameter: str) -> set[str]:
    """Return `values` in lower case. Raise InputError for one that is not in `choices`."""
    names = [str(name).lower() for name in ([values] if isinstance(values, str) else values)]
    for name in names:
        if name not in choices:
            raise InputError(
                f"{format_parameter(parameter)} must be among {', '.join(choices)}; got {name!r}."
            )
    return set(names)
