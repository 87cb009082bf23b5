"""The one error that users are meant to see, and how its message names a parameter."""

from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from datetime import date
from pathlib import PurePath


class InputError(ValueError):
    """Input that the user can correct. The message names the file, the row or parameter, and the remedy."""


class ParameterSyntax:
    """Spells parameters as Python keyword arguments. The command overrides it to spell options."""

    def format_parameter(self, name: str) -> str:
        return name

    def format_argument(self, name: str, value: object) -> str:
        return f"{name}={str(value) if isinstance(value, date | PurePath) else value!r}"


_SYNTAX: ContextVar[ParameterSyntax | None] = ContextVar("parameter_syntax", default=None)


@contextmanager
def use_parameter_syntax(syntax: ParameterSyntax) -> Iterator[None]:
    """Spell the parameters in all messages with `syntax` until the block ends."""
    token = _SYNTAX.set(syntax)
    try:
        yield
    finally:
        _SYNTAX.reset(token)


class _RenamingSyntax(ParameterSyntax):
    def __init__(self, new_names: Mapping[str, str]) -> None:
        self.new_names = new_names
        self.outer = _SYNTAX.get() or ParameterSyntax()

    def format_parameter(self, name: str) -> str:
        return self.outer.format_parameter(self.new_names.get(name, name))

    def format_argument(self, name: str, value: object) -> str:
        return self.outer.format_argument(self.new_names.get(name, name), value)


def rename_parameters(**new_names: str) -> AbstractContextManager[None]:
    """Spell each parameter by its new name, for a function that passes it on under another keyword."""
    return use_parameter_syntax(_RenamingSyntax(new_names))


def format_parameter(name: str) -> str:
    """Spell a parameter as the caller types it.

    >>> format_parameter("as_of")
    'as_of'
    """
    return (_SYNTAX.get() or ParameterSyntax()).format_parameter(name)


def format_argument(name: str, value: object) -> str:
    """Spell a parameter with a value as the caller types it, so that a hint can be pasted.

    >>> format_argument("names", ["Lee", "Roe"])
    "names=['Lee', 'Roe']"
    """
    return (_SYNTAX.get() or ParameterSyntax()).format_argument(name, value)


def validate_limit(count: float, limit: int, unit: str, label: str, *, remedy: str = "") -> None:
    """Raise InputError if `count`, a number of `unit` in the file or parameter `label`, exceeds `limit`."""
    if count > limit:
        raise InputError(f"{label}: {count:,.0f} {unit} is past the limit of {limit:,}. {remedy}".rstrip())
