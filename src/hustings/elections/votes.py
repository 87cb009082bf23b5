"""The interface between a model of the vote and a seat rule."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray


class VoteDistribution(Protocol):
    """A joint distribution of the result: a Student t for two parties, a composition for many."""

    def sample(self, simulation_count: int, seed: int) -> NDArray[np.floating[Any]]:
        """Draw shares in percent, with axes (simulation, contest) or (simulation, party)."""
