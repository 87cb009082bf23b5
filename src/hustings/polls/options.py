"""The keyword arguments with which every function reads poll files."""

from collections.abc import Mapping, Sequence
from typing import TypedDict

from hustings.errors import format_parameter

Choices = Mapping[str, str | Sequence[str]]


class ReadOptions(TypedDict, total=False):
    """How to read poll files; `read_polls` documents each keyword."""

    year: int | None
    sheet: str | int | Sequence[str | int] | None
    columns: Choices | None
    where: Choices | None
    day_first: bool | None
    encoding: str | None
    label: Mapping[str, str] | None
    office: str | None
    stage: str | None
    round: int | None
    cycle: int | None


def validate_read_options(read_options: Mapping[str, object]) -> None:
    """Raise `TypeError`, as a function's own signature would, if a keyword is not in `ReadOptions`."""
    for keyword in read_options:
        if keyword not in ReadOptions.__annotations__:
            keywords = ", ".join(map(format_parameter, ReadOptions.__annotations__))
            raise TypeError(
                f"got an unexpected keyword argument {keyword!r}; "
                f"the keywords for reading polls are {keywords}"
            )


def flatten_choices(choices: Choices | None) -> list[tuple[str, str]]:
    """Return a (key, value) pair for each value, where a key may have one value or several."""
    return [
        (key, str(value))
        for key, values in (choices or {}).items()
        for value in (values if isinstance(values, list | tuple) else [values])
    ]
