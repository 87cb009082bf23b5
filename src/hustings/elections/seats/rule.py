"""The interface of every seat rule."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


class SeatRule(Protocol):
    """Turns draws of votes into draws of seats, for all simulations at once."""

    @property
    def seat_count(self) -> int:
        """The size of the chamber, before any overhang."""

    def allocate(self, votes: NDArray[Any], /) -> NDArray[np.int64]:
        """Return the seats, with axes (simulation, party), of `votes` with a leading simulation axis."""
