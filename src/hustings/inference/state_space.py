"""The linear-Gaussian state-space model that the filter and the smoother solve.

    x(0) ~ N(0, initial_covariance)
    x(t) - x(s) ~ N(0, (t - s) process_covariance)
    b[k] ~ N(0, effect_variances[k])
    y[i] = loadings[i] . x(process_time[i]) + sum_j effect_weight[i, j] b[effect_index[i, j]] + N(0, noise[i])

All means are zero: subtract the prior mean from the values, and add it to the result. Process time need not
be calendar time: a change point is an instant at which process time advances by the variance of the change.

Variances and values have a leading batch axis, so that a grid of variances, or several series observed at the
same times, are solved in one pass. A batch axis of length 1 is broadcast.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]


@dataclass(frozen=True)
class StateSpace:
    """A multivariate random walk x, and independent constant effects b."""

    initial_covariance: Floats  # (batch, state, state)
    process_covariance: Floats  # (batch, state, state), per unit of process time
    effect_variances: Floats  # (batch, effect)


@dataclass(frozen=True)
class Observations:
    """Noisy linear measurements in order of arrival, which need not be the order of `process_time`."""

    process_time: Floats  # (observation,), nonnegative
    loadings: Floats  # (observation, state)
    effect_index: Ints  # (observation, term)
    effect_weight: Floats  # (observation, term)
    values: Floats  # (batch, observation), NaN where missing
    noise: Floats  # (batch, observation) variances
    signal: Ints | None = None  # (observation,): an optional id, equal only for equal time and loadings

    @property
    def effective_noise(self) -> Floats:
        """(batch, observation): `noise`, and infinity where the value is missing."""
        return np.where(np.isnan(self.values), np.inf, self.noise)

    def select_rows(self, rows: Ints) -> "Observations":
        return Observations(
            process_time=self.process_time[rows],
            loadings=self.loadings[rows],
            effect_index=self.effect_index[rows],
            effect_weight=self.effect_weight[rows],
            values=self.values[:, rows],
            noise=self.noise[:, rows],
            signal=None if self.signal is None else self.signal[rows],
        )


def assign_covariance_classes(model: StateSpace, observations: Observations) -> tuple[Ints, Ints]:
    """Group the batch members whose posterior covariances are equal, so that each is computed once.

    The covariance does not depend on the values. Members share it if the model's variances are broadcast, and
    their noise variances and missing observations are the same.

    Returns:
        (batch,) the class of each member, and (class,) the first member of each class.
    """
    model_variances = (model.initial_covariance, model.process_covariance, model.effect_variances)
    model_count = max(map(len, model_variances))
    if model_count > 1:
        return np.arange(model_count), np.arange(model_count)
    class_by_noise: dict[bytes, int] = {}
    classes = np.array(
        [
            class_by_noise.setdefault(row.tobytes(), len(class_by_noise))
            for row in observations.effective_noise
        ]
    )
    return classes, np.unique(classes, return_index=True)[1]


def expand_classes(array: Floats, classes: Ints) -> Floats:
    """Convert a leading class axis to one that broadcasts against the batch, copying only if necessary."""
    return array if len(array) in (1, len(classes)) else array[classes]
