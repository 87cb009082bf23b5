"""What is contested, and how the smallest areas add up to contests and to the nation."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from hustings.elections.geography import NATION
from hustings.errors import InputError, format_parameter
from hustings.inference.state_space import Floats, Ints

Office = Literal["president", "senate", "house", "governor"]
OFFICES: tuple[Office, ...] = get_args(Office)


@dataclass(frozen=True, kw_only=True)
class Contest:
    """One count of votes that awards seats."""

    office: Office
    geography: str
    """A state's postal code, a district such as `ME-2`, or a special election such as `GA-S`."""
    seats: int = 1
    round: int = 1
    candidates: tuple[str | None, ...] = ()
    """Their names, where the contest has candidates of its own; None for one that is not known."""

    @property
    def state(self) -> str:
        return self.geography.partition("-")[0]


@dataclass(frozen=True, eq=False)
class ContestSet:
    """Contests that are forecast together.

    A *unit* is an area that a model gives a vote share of its own. A contest is one unit, or a state that
    consists of the units that are its districts. Arrays with a `geography` axis run over `codes`.
    """

    contests: tuple[Contest, ...]
    unit_weights: Mapping[str, float]
    """Each unit's share of the turnout, in the order of the `unit` axis."""

    @cached_property
    def units(self) -> tuple[str, ...]:
        return tuple(self.unit_weights)

    @cached_property
    def codes(self) -> tuple[str, ...]:
        """The geography of each contest, then the nation."""
        return (*(contest.geography for contest in self.contests), NATION)

    @cached_property
    def seats(self) -> Ints:
        """(contest,)."""
        return np.array([contest.seats for contest in self.contests], np.int64)

    @cached_property
    def unit_states(self) -> NDArray[np.str_]:
        """(unit,): the postal code of each unit's state."""
        return np.array([unit.partition("-")[0] for unit in self.units])

    @cached_property
    def membership(self) -> NDArray[np.bool_]:
        """(geography, unit): whether the geography contains the unit."""
        codes = np.array(self.codes)[:, None]
        return np.asarray((codes == np.array(self.units)) | (codes == self.unit_states) | (codes == NATION))

    @cached_property
    def aggregation_matrix(self) -> Floats:
        """(geography, unit): each geography's share as a turnout-weighted mean of the units' shares."""
        weights = self.membership * np.array(list(self.unit_weights.values()))
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    @cached_property
    def centering_matrix(self) -> Floats:
        """(unit, unit): maps the units' shares to their leans, by subtracting the nation's share."""
        return np.asarray(np.eye(len(self.units)) - self.aggregation_matrix[-1])

    def get_index(self, code: str) -> int:
        """Return the index of `code` on the `geography` axis."""
        return self.codes.index(code)


def build_electoral_college(electors: Mapping[str, int], unit_weights: Mapping[str, float]) -> ContestSet:
    """Build the contests that award `electors`. Both axes are sorted by code."""
    contests = (
        Contest(office="president", geography=code, seats=electors[code]) for code in sorted(electors)
    )
    return ContestSet(tuple(contests), dict(sorted(unit_weights.items())))


def validate_office(office: str) -> None:
    """Raise InputError unless `office` is one of OFFICES, or `all`."""
    if office not in (*OFFICES, "all"):
        raise InputError(f"{format_parameter('office')} must be {', '.join(OFFICES)} or all; got {office!r}.")
