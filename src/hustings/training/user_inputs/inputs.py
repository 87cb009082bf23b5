"""What a user can add to the archive, to keep a cycle current."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeGuard

if TYPE_CHECKING:
    from hustings.polls import Source


@dataclass(frozen=True)
class UserInputs:
    """Each source is a path, a polars or pandas frame, or a list of them. See docs/forecasting.md."""

    economy: "Source | None" = None
    """FRED's exports of PAYEMS, PCE, DSPIC96, CPIAUCSL, UMCSENT, SP500 and UNRATE."""
    approval: "Source | None" = None
    """Polls of the president's job approval."""
    ratings: "Source | None" = None
    """Rows of state, rating and date."""
    home: Mapping[str, str] = field(default_factory=dict)
    """Home states by surname; `dem` and `rep` stand for whoever is that party's nominee."""
    born: Mapping[str, str] = field(default_factory=dict)
    """Birth states, likewise; `abroad` for none."""
    read_options: Mapping[str, Any] = field(default_factory=dict)
    """Keywords of `read_polls` for the approval polls. `day_first` and `encoding` apply to every file."""

    def __bool__(self) -> bool:
        return any(map(is_provided, (self.economy, self.approval, self.ratings))) or bool(
            self.home or self.born
        )


def is_provided(source: "Source | None") -> "TypeGuard[Source]":
    """Return whether `source` names any input. A frame has no truth value, so `bool` cannot be used."""
    return bool(source) if isinstance(source, list | tuple) else source is not None
