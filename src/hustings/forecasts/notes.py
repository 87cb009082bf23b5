"""The notes that the forecasts of all offices share."""

from collections.abc import Callable, Sequence
from datetime import date

import polars as pl

from hustings.assumptions import Assumptions
from hustings.forecasts.simulation import MIN_RELIABLE_SIMULATIONS

STALE_POLL_DAYS = 21
EVICTION_NOTE = "So many pollsters were active at once that some house effects were estimated afresh."
_INPUT_LABELS = {
    "ratings": "Cook's ratings",
    "economy": "the economy",
    "approval": "the president's approval",
}


def describe_no_polls(as_of: date, source: str) -> str:
    return f"No polls are known by {as_of}, so this forecast rests on {source} alone and is very uncertain."


def describe_missing_inputs(names: Sequence[str]) -> str:
    labels = ", ".join(_INPUT_LABELS.get(name, name) for name in names)
    return f"Some inputs are missing or out of date ({labels}), so the ranges are wider."


def describe_changes(
    assumptions: Assumptions,
    provenance: str | None,
    describe_default: Callable[[], str],
    *,
    has_what_if: bool,
) -> tuple[str, ...]:
    """Return a note of what was changed, with the default's headline; none if nothing was.

    Args:
        provenance: What is wrong with the trained model's origin, if anything.
        describe_default: Computes the headline with no change and no what-if.
    """
    changes = [f"Changed assumptions: {assumptions.describe()}"] if assumptions.to_dict() else []
    changes += [provenance] if provenance else []
    if not changes:
        return ()
    baseline = "With the defaults and no what-if" if has_what_if else "With the defaults"
    return (f"{'. '.join(changes)}. {baseline}: {describe_default()}.",)


def describe_few_simulations(simulation_count: int, assumptions: Assumptions) -> tuple[str, ...]:
    if simulation_count >= MIN_RELIABLE_SIMULATIONS:
        return ()
    return (
        f"Only {simulation_count} of {assumptions.simulations:,} simulations fit the what-if: too few to "
        "trust.",
    )


def describe_stale_polls(end_dates: pl.Series, as_of: date) -> tuple[str, ...]:
    newest = end_dates.max()
    if not isinstance(newest, date) or (as_of - newest).days < STALE_POLL_DAYS:
        return ()
    return (f"The newest poll ended on {newest}, {(as_of - newest).days} days before this forecast's date.",)
