"""The block filter's mean and covariance, in the slots that `filter_plan` allocates."""

import numpy as np

from hustings.inference.filter_plan import Block, FilterPlan
from hustings.inference.state_space import Floats, Ints, Observations, StateSpace, expand_classes

_BAND_ROW_COUNT = 128


class FilterState:
    """The joint Gaussian of the allocated variables, updated in place.

    `mean` is (batch, slot, group) and `covariance` is (class, slot, slot). Both view the slots in use.
    """

    def __init__(self, model: StateSpace, plan: FilterPlan, classes: Ints, group_count: int) -> None:
        self._model = model
        self._classes = classes
        self._process_time = 0.0
        self._state_slots = slice(model.initial_covariance.shape[1])
        self._mean_buffer = np.zeros((len(classes), plan.max_slot_count, group_count))
        self._covariance_buffer = np.zeros((classes.max() + 1, plan.max_slot_count, plan.max_slot_count))
        self._resize(model.initial_covariance.shape[1])
        self.covariance[:] = model.initial_covariance

    def _resize(self, slot_count: int) -> None:
        self.mean = self._mean_buffer[:, :slot_count]
        self.covariance = self._covariance_buffer[:, :slot_count, :slot_count]

    def _append_slots(self, count: int) -> slice:
        start = self.mean.shape[1]
        self._resize(start + count)
        return slice(start, start + count)

    def advance(self, observations: Observations, block: Block) -> None:
        """Append the new effects and signals of `block`, and advance the state to its process time."""
        if len(block.new_effects):
            self._add_effects(block.new_effects)
        self._add_signals(observations, block.new_signal_rows)
        process_covariance = (block.process_time - self._process_time) * self._model.process_covariance
        self.covariance[:, self._state_slots, self._state_slots] += process_covariance
        self._process_time = block.process_time

    def _add_effects(self, effects: Ints) -> None:
        slots = self._append_slots(len(effects))
        self.mean[:, slots] = 0.0
        self.covariance[:, slots] = 0.0
        self.covariance[:, :, slots] = 0.0
        diagonal = np.arange(slots.start, slots.stop)
        self.covariance[:, diagonal, diagonal] = self._model.effect_variances[:, effects]

    def _add_signals(self, observations: Observations, rows: Ints) -> None:
        state_slots = self._state_slots
        loadings = observations.loadings[rows]
        elapsed = observations.process_time[rows] - self._process_time
        cross_covariance = loadings @ self.covariance[:, state_slots]
        process_loadings = loadings @ self._model.process_covariance
        shared_process = process_loadings @ loadings.T * np.minimum.outer(elapsed, elapsed)
        slots = self._append_slots(len(rows))
        self.covariance[:, slots, slots] = cross_covariance[:, :, state_slots] @ loadings.T + shared_process
        cross_covariance[:, :, state_slots] += process_loadings * elapsed[:, None]
        self.covariance[:, slots, : slots.start] = cross_covariance
        self.covariance[:, : slots.start, slots] = cross_covariance.mT
        self.mean[:, slots] = loadings @ self.mean[:, state_slots]

    def release(self, block: Block) -> None:
        """Drop the variables that no later block needs."""
        if len(block.moved_slots):
            self.mean[:, block.released_slots] = self.mean[:, block.moved_slots]
            rows = self.covariance[:, block.moved_slots]
            rows[:, :, block.released_slots] = rows[:, :, block.moved_slots]
            self.covariance[:, block.released_slots] = rows
            self.covariance[:, :, block.released_slots] = rows.mT
        self._resize(block.kept_slot_count)

    def update(self, gain: Floats, innovations: Floats) -> None:
        """Condition on a block, given its whitened `gain` (class, row, slot) and whitened `innovations`."""
        # Banded updates stay in the CPU cache, and compute one triangle only.
        for start in range(0, self.covariance.shape[1], _BAND_ROW_COUNT):
            band = slice(start, start + _BAND_ROW_COUNT)
            columns = slice(start + _BAND_ROW_COUNT)
            self.covariance[:, band, columns] -= gain[:, :, band].mT @ gain[:, :, columns]
            self.covariance[:, :start, band] = self.covariance[:, band, :start].mT
        self.mean += expand_classes(gain, self._classes).mT @ innovations

    def get_effect_moments(self, slots: Ints) -> tuple[Floats, Floats]:
        """The mean and variance (batch, effect) of the first effects, which are in `slots`."""
        is_used = slots >= 0
        mean = np.where(is_used, self.mean[:, slots].sum(axis=2), 0.0)
        variance = np.where(
            is_used, self.covariance[:, slots, slots], self._model.effect_variances[:, : len(slots)]
        )
        return mean, variance[self._classes]
