"""Slot allocation for the block filter: which variables are in its covariance matrix during each block.

An effect is allocated from its first use to its last. An observation that arrives later than the time that it
describes has its signal, loadings . x(process_time), allocated from that time until its arrival, so a late
observation costs one variable and no replay. The state x occupies the first slots throughout. Each block
appends its new variables, and then fills the slots that it releases, so the matrix has no unused rows.
"""

from dataclasses import dataclass

import numpy as np

from hustings.inference.state_space import Ints, Observations


@dataclass(frozen=True, kw_only=True)
class Block:
    """One step of the filter."""

    rows: slice  # the observations that arrive
    process_time: float  # the latest that any observation has described so far
    new_effects: Ints  # the effects that are appended
    new_signal_rows: Ints  # one observation for each signal that is appended after them
    slots: Ints  # (row, term): each observation's signal, then its effects
    moved_slots: Ints  # the variables beyond `kept_slot_count` that a later block needs
    released_slots: Ints  # the slots that they move to
    kept_slot_count: int


@dataclass(frozen=True)
class FilterPlan:
    blocks: list[Block]
    reported_effect_slots: Ints  # after the last block; -1 if no observation uses the effect
    max_slot_count: int


def build_filter_plan(
    observations: Observations, effect_count: int, reported_effect_count: int, block_size: int
) -> FilterPlan:
    """Allocate a slot to every signal and effect. The first `reported_effect_count` are never released."""
    row_count, state_count = observations.loadings.shape
    block_starts = np.arange(0, row_count, block_size)
    block_times = np.maximum.accumulate(np.maximum.reduceat(observations.process_time, block_starts))
    block_count = len(block_times)

    # The variables are numbered: the effects, then the signals.
    signal_ids = np.arange(row_count) if observations.signal is None else observations.signal
    _, signal_rows, signal_index = np.unique(signal_ids, return_index=True, return_inverse=True)
    signals = effect_count + signal_index[:, None]
    # A term of weight 0 needs no variable of its own.
    effects = np.where(observations.effect_weight != 0, observations.effect_index, signals)
    variables = np.hstack([signals, effects])
    arrival_block = np.repeat(np.arange(row_count) // block_size, variables.shape[1])
    first_block = np.full(effect_count + len(signal_rows), block_count)
    last_block = np.full(len(first_block), -1)
    np.minimum.at(first_block, variables.ravel(), arrival_block)
    np.maximum.at(last_block, variables.ravel(), arrival_block)
    passing_block = np.searchsorted(block_times, observations.process_time[signal_rows], "right")
    first_block[effect_count:] = np.minimum(first_block[effect_count:], passing_block)
    last_block[:reported_effect_count] = block_count

    order = np.argsort(first_block, kind="stable")
    allocations = np.split(order, np.searchsorted(first_block[order], np.arange(1, block_count + 1)))
    slots = np.full(len(first_block), -1)
    occupants = np.empty(0, np.int64)  # the variable in each slot after the state's
    max_occupant_count = 0
    blocks = []
    for index, (process_time, allocated) in enumerate(zip(block_times.tolist(), allocations, strict=False)):
        rows = slice(index * block_size, (index + 1) * block_size)
        slots[allocated] = state_count + len(occupants) + np.arange(len(allocated))
        occupants = np.concatenate([occupants, allocated])
        max_occupant_count = max(max_occupant_count, len(occupants))
        is_kept = last_block[occupants] > index
        kept_count = np.count_nonzero(is_kept)
        released = (~is_kept[:kept_count]).nonzero()[0]
        moved = kept_count + is_kept[kept_count:].nonzero()[0]
        new_effect_count = allocated.searchsorted(effect_count)
        block = Block(
            rows=rows,
            process_time=process_time,
            new_effects=allocated[:new_effect_count],
            new_signal_rows=signal_rows[allocated[new_effect_count:] - effect_count],
            slots=slots[variables[rows]],
            moved_slots=state_count + moved,
            released_slots=state_count + released,
            kept_slot_count=state_count + int(kept_count),
        )
        blocks.append(block)
        slots[occupants[moved]] = block.released_slots
        occupants[released] = occupants[moved]
        occupants = occupants[:kept_count]
    return FilterPlan(blocks, slots[:reported_effect_count], state_count + max_occupant_count)
