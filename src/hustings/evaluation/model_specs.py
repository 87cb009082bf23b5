"""The models that a backtest can score, under the names that its tables use."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from msgspec import structs

from hustings.assumptions import Assumptions
from hustings.errors import InputError, format_argument, format_parameter
from hustings.evaluation.arguments import parse_choices
from hustings.forecasts.president.matchup import MatchupModel, Model
from hustings.forecasts.president.trained import Trained
from hustings.models.berman.blends import BLENDS, Blend


@dataclass(frozen=True)
class ModelSpec:
    title: str
    model: Model | None
    """Its name in `forecast`; None for the baseline, the plain poll mean."""
    blend: Blend = "stack"
    modify: Callable[[MatchupModel], MatchupModel] | None = None
    """A change to the prior, which leaves the polls' likelihood as it is."""


FLAT_PRIOR = Assumptions(national_prior_mean=50, national_prior_sd=50)


def _flatten_national_prior(model: MatchupModel) -> MatchupModel:
    return replace(model, assumptions=FLAT_PRIOR, precomputed_path=model.path)


def remove_ratings(trained: Trained) -> Trained:
    leans = structs.replace(trained.prior.leans, rating_residuals={})
    return structs.replace(trained, prior=structs.replace(trained.prior, leans=leans))


def _remove_model_ratings(model: MatchupModel) -> MatchupModel:
    return replace(model, trained=remove_ratings(model.trained), precomputed_path=model.path)


# As in `forecast`, Berman's model with no blend named is the stack.
_NAMES_BY_BLEND = {blend: "berman" if blend == "stack" else f"berman-{blend}" for blend in BLENDS}

MODEL_SPECS = {
    "dynamic": ModelSpec("Default model", "dynamic"),
    **{
        name: ModelSpec(f"Berman, {blend.title()}", "berman", blend)
        for blend, name in _NAMES_BY_BLEND.items()
    },
    "polls": ModelSpec("Polls only", "polls"),
    "fundamentals": ModelSpec("Fundamentals only", "fundamentals"),
    "poll-mean": ModelSpec("Plain poll mean", None),
}

SENSITIVITY_SPECS = {
    "flat-national-prior": ModelSpec("A flat national prior", "dynamic", modify=_flatten_national_prior),
    "no-ratings": ModelSpec("No Cook ratings", "dynamic", modify=_remove_model_ratings),
}
"""Variants of the default model, which are scored whenever it is."""


def select_models(models: str | Iterable[str], blends: str | Iterable[str]) -> tuple[str, ...]:
    """Return the names requested, in the order of MODEL_SPECS. Blends imply Berman's model; none, all."""
    names = parse_choices(models, MODEL_SPECS, "models")
    blend_names = parse_choices(blends, BLENDS, "blends")
    if blend_names and names and "berman" not in names:
        parameter = format_parameter("blends")
        raise InputError(
            f"{parameter} applies only to Berman's model. "
            f"Add {format_argument('models', 'berman')}, or omit {parameter}."
        )
    if blend_names:
        names = names - {"berman"} | {_NAMES_BY_BLEND[blend] for blend in BLENDS if blend in blend_names}
    return tuple(name for name in MODEL_SPECS if name in names or not names)
