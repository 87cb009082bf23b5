"""From a race's summary to the joint distribution of its result."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from hustings.errors import InputError, format_parameter
from hustings.inference.state_space import Floats
from hustings.models.multiparty.candidate_race import get_general_error, project_candidate_race
from hustings.models.multiparty.composition import Composition, CompositionMixture
from hustings.models.multiparty.error_parameters import DEGREES_OF_FREEDOM, PollErrorParameters
from hustings.models.multiparty.party_system import project_party_system
from hustings.models.multiparty.race import RaceSummary
from hustings.models.multiparty.race_type import RaceType


def project_race(
    race: RaceSummary,
    parameters: PollErrorParameters,
    race_type_weights: Mapping[RaceType, float],
    *,
    poll_bias: Mapping[str, float] | None = None,
    error_scale: float = 1.0,
    walk_scale: float = 1.0,
    degrees_of_freedom: float | None = None,
) -> CompositionMixture:
    """Mix the error models of the types of race that have a positive weight.

    Args:
        poll_bias: By name, the points by which all polls overstate it.
        error_scale: The factor on the scale of the error that all polls share.
        walk_scale: The factor on the scale of the fitted drift. `race.walk_variance` already includes it.
    """
    weights = {race_type: weight for race_type, weight in race_type_weights.items() if weight > 0}
    components = [_project_race_type(race, race_type, parameters, walk_scale) for race_type in weights]
    return CompositionMixture(
        components=[
            replace(
                component,
                expected_shares=_remove_poll_bias(component, race.names, poll_bias or {}),
                shared_variance=error_scale**2 * component.shared_variance,
            )
            for component in components
        ],
        weights=list(weights.values()),
        degrees_of_freedom=degrees_of_freedom or DEGREES_OF_FREEDOM,
    )


def _project_race_type(
    race: RaceSummary, race_type: RaceType, parameters: PollErrorParameters, walk_scale: float
) -> Composition:
    if race_type == "parties":
        return project_party_system(race, parameters.parties.error, walk_scale)
    errors = parameters.candidates
    error = errors.primary if race_type == "primary" else get_general_error(race, errors)
    return project_candidate_race(race, error, walk_scale)


def _remove_poll_bias(
    composition: Composition, names: tuple[str, ...], poll_bias: Mapping[str, float]
) -> Floats:
    """Subtract each bias from its name, and give the net amount to all the other shares pro rata."""
    shares = composition.expected_shares
    if not poll_bias:
        return shares
    biases = np.array([*(poll_bias.get(name, 0.0) for name in names), 0.0])
    other_shares = shares * [*(name not in poll_bias for name in names), True]
    corrected_shares = shares - biases + biases.sum() * other_shares / max(other_shares.sum(), 1e-9)
    if corrected_shares.min() < -1e-9 or abs(corrected_shares.sum() - 100) > 1e-6:
        projected = ", ".join(f"{name} {shares[names.index(name)]:.1f}" for name in poll_bias)
        raise InputError(
            f"{format_parameter('poll_bias')} must leave every share at 0 or more, with a total of 100. "
            f"Without it the projection has {projected}, and {other_shares.sum():.1f} for all the others."
        )
    return np.asarray(corrected_shares.clip(0))
