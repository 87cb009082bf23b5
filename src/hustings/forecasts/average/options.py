"""The options of an average that do not select its polls, and their validation."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from numbers import Real
from typing import get_args

from hustings.assumptions import Assumptions
from hustings.errors import InputError, format_argument, format_parameter
from hustings.models.average.dewitt import DeWitt
from hustings.models.multiparty.race_type import RaceType

_SIMULATION_SETTINGS = ("seed", "simulations")
_PROJECTION_SETTINGS = ("poll_bias", "error_scale", "degrees_of_freedom")
_TREND_SETTINGS = ("walk_scale", "outlier_threshold")


@dataclass(frozen=True, kw_only=True)
class AverageOptions:
    """The arguments of `average`, parsed. `dewitt` is None for the default model."""

    dewitt: DeWitt | None
    population: str | None
    jump_days: tuple[int, ...]
    lead: Sequence[str] | None
    since: date | None
    threshold: float | None
    race_type: RaceType | None
    assumptions: Assumptions

    def validate(self, *, has_election_day: bool, has_anchors: bool, has_seat_rule: bool) -> None:
        """Raise InputError for a value out of range, or an option that would have no effect."""
        if self.threshold is not None and not (
            isinstance(self.threshold, Real) and 0 <= self.threshold < 100
        ):
            raise InputError(
                f"{format_parameter('threshold')} must be a percentage from 0 to under 100; "
                f"got {self.threshold!r}."
            )
        if self.race_type not in (None, *get_args(RaceType)):
            raise InputError(
                f"{format_parameter('race_type')} must be candidates, primary or parties; "
                f"got {self.race_type!r}."
            )
        changed_settings = self._validate_assumptions()
        projection_options = _list_given(threshold=self.threshold is not None, race_type=self.race_type)
        projection_options += [name for name in changed_settings if name in _PROJECTION_SETTINGS]
        if projection_options and not has_election_day:
            raise InputError(
                f"{_format_option(projection_options[0])} applies to the projected result. "
                f"Add {format_parameter('election_day')}."
            )
        default_model_options = _list_given(
            population=self.population,
            jumps=self.jump_days,
            anchors=has_anchors,
            since=self.since,
            race_type=self.race_type,
        )
        default_model_options += [name for name in changed_settings if name not in _SIMULATION_SETTINGS]
        if self.dewitt and (default_model_options or has_seat_rule):
            option = _format_option(default_model_options[0]) if default_model_options else "A seat rule"
            raise InputError(
                f"{option} belongs to the default model. Leave out it or "
                f"{format_argument('model', 'dewitt')}."
            )

    def _validate_assumptions(self) -> list[str]:
        """Return the names of the changed settings."""
        changed_settings = list(self.assumptions.to_dict())
        for name in changed_settings:
            if name not in (*_SIMULATION_SETTINGS, *_PROJECTION_SETTINGS, *_TREND_SETTINGS):
                raise InputError(
                    f"The assumption {name} applies to a forecast, not to an average. Remove it."
                )
        if "poll_bias" in changed_settings and not isinstance(self.assumptions.poll_bias, tuple):
            example = format_argument("poll_bias", {"NAME": self.assumptions.poll_bias})
            raise InputError(f"{format_parameter('poll_bias')}: an average needs a name, as in {example}.")
        return changed_settings


def _list_given(**values: object) -> list[str]:
    return [name for name, value in values.items() if value]


def _format_option(name: str) -> str:
    """Spell `name` as a parameter, unless only `Assumptions` can set it."""
    is_keyword = name not in (*_TREND_SETTINGS, "degrees_of_freedom")
    return format_parameter(name) if is_keyword else f"The assumption {name}"
