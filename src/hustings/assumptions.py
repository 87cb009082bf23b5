"""The settings that a user can lay over a model's trained parameters."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from typing import Any

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list

MAX_SIMULATION_COUNT = 200_000

_RANGES = {
    "poll_bias": (-20, 20),
    "error_scale": (0.05, 10),
    "seed": (0, 2**63 - 1),
    "simulations": (1000, MAX_SIMULATION_COUNT),
    "national_prior_mean": (20, 80),
    "national_prior_sd": (0.1, 50),
    "degrees_of_freedom": (2.5, 1000),
    "walk_scale": (0.05, 10),
    "outlier_threshold": (2, 100),
}
_INTEGER_SETTINGS = ("seed", "simulations")
_KEYWORD_SETTINGS = ("poll_bias", "error_scale", *_INTEGER_SETTINGS)


@dataclass(frozen=True, kw_only=True)
class Assumptions:
    """Changes to a model's settings. It is hashable, and None keeps the model's own value.

    Attributes:
        poll_bias: The points by which all polls overstate the Democrat's two-party share. For an average, a
            mapping from each name to the points by which all polls overstate it; it is stored as pairs.
        error_scale: The factor on the sd of the error that all polls share.
        seed: The seed of the simulations.
        simulations: The number of simulations. They come in antithetic pairs, so it is even.
        national_prior_mean: The Democrat's national two-party share that is expected before any poll.
        national_prior_sd: The sd of that prior, in points.
        degrees_of_freedom: Of the result's Student t distribution. Fewer give heavier tails.
        walk_scale: The factor on the sd of a day's change in opinion.
        outlier_threshold: The standardized residual from which a poll is down-weighted as an outlier.
    """

    poll_bias: float | Mapping[str, float] | tuple[tuple[str, float], ...] = 0.0
    error_scale: float = 1.0
    seed: int | None = None
    simulations: int = 40_000
    national_prior_mean: float | None = None
    national_prior_sd: float | None = None
    degrees_of_freedom: float | None = None
    walk_scale: float = 1.0
    outlier_threshold: float | None = None

    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if setting.name == "poll_bias" and isinstance(value, Mapping | tuple):
                pairs = sorted(dict(value).items())
                value = tuple((name, _validate_setting("poll_bias", bias)) for name, bias in pairs) or 0.0
            elif value is not None or setting.default is not None:
                value = _validate_setting(setting.name, value)
            object.__setattr__(self, setting.name, value)
        if self.simulations % 2:
            raise InputError(f"{format_parameter('simulations')} must be even; got {self.simulations}.")

    @property
    def democratic_poll_bias(self) -> float:
        """`poll_bias` as a forecast takes it: 0 if it is given by name."""
        return self.poll_bias if isinstance(self.poll_bias, float) else 0.0

    @property
    def max_simulation_count(self) -> int:
        """The larger of two runs: one with changed assumptions is repeated with the defaults."""
        return max(self.simulations, Assumptions.simulations)

    def to_dict(self) -> dict[str, Any]:
        """Return the settings that differ from the defaults."""
        values = {setting: getattr(self, setting.name) for setting in fields(self)}
        return {
            setting.name: dict(value) if isinstance(value, tuple) else value
            for setting, value in values.items()
            if value != setting.default
        }

    def describe(self) -> str:
        """List the changed settings as text for a reader; empty if there are none.

        >>> Assumptions(poll_bias=2, seed=7).describe()
        'poll bias 2, seed 7'
        """
        changes = self.to_dict().items()
        return ", ".join(f"{name.replace('_', ' ')} {_format_value(value)}" for name, value in changes)


AssumptionsSource = Assumptions | str | PathLike[str] | None


def resolve_assumptions(source: AssumptionsSource, **overrides: Any) -> Assumptions:
    """Read `source` if it is the path of a TOML file, then apply the `overrides` that are not None."""
    base = source if isinstance(source, Assumptions) else Assumptions()
    if isinstance(source, str | PathLike):
        base = _read_assumptions(Path(source))
    elif source is not None and source is not base:
        raise InputError(f"{format_parameter('assumptions')} must be Assumptions or a path; got {source!r}.")
    return replace(base, **{name: value for name, value in overrides.items() if value is not None})


def _read_assumptions(path: Path) -> Assumptions:
    prefix = f"{format_parameter('assumptions')}: {path}"
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{prefix} cannot be read: {error.strerror}.") from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{prefix} is not UTF-8 TOML: {error}.") from error
    settings = {name.lower().replace("-", "_"): value for name, value in settings.items()}
    if unknown := [name for name in settings if name not in _RANGES]:
        raise InputError(
            f"{prefix} has the unknown setting {format_list(unknown)}. The settings are {', '.join(_RANGES)}."
        )
    try:
        return Assumptions(**settings)
    except InputError as error:
        raise InputError(f"{prefix}: {error}") from None


def _validate_setting(name: str, value: Any) -> float:
    minimum, maximum = _RANGES[name]
    is_integer = name in _INTEGER_SETTINGS
    has_valid_type = isinstance(value, Integral if is_integer else Real) and not isinstance(value, bool)
    if not has_valid_type or not minimum <= value <= maximum:
        raise InputError(
            f"{format_parameter(name) if name in _KEYWORD_SETTINGS else name} must be "
            f"{'an integer' if is_integer else 'a number'} from {minimum:,} to {maximum:,}; got {value!r}."
        )
    return int(value) if is_integer else float(value)


def _format_value(value: float | dict[str, float]) -> str:
    if isinstance(value, dict):
        return " and ".join(f"{name} {bias:+g}" for name, bias in value.items())
    return str(value).removesuffix(".0")
