"""`SeatOptions`: the keywords of `average` that choose a seat rule, and the system that they select."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from os import PathLike
from typing import Any, Self

from msgspec.structs import replace

from hustings.dates import DateLike
from hustings.elections.seats.system import ElectoralSystem, convert_field, load_system
from hustings.errors import InputError, format_argument, format_parameter

PartyGroups = Sequence[str | Sequence[str]]
"""Groups of parties, each a sequence of names or one string with commas between them."""


@dataclass(frozen=True, kw_only=True)
class SeatOptions:
    """How votes become seats.

    Attributes:
        system: A bundled system's name, a TOML file, or `two-round`.
        method: In place of `system`: dhondt, sainte-lague, hare, droop or plurality.
        seats: The size of the chamber.
        baseline: A votes file of an earlier election, which gives the districts.
        coalitions: Groups of parties whose seats to add up.
        matches: For a polled name, its votes in the baseline: `OLD`, `OLD+OLD`, `like OLD`,
            `in DISTRICT+DISTRICT` or `new`.
        party_thresholds: A party's own national threshold, in percent.
        electorate_seats: The electorates that a party is assumed to win.
        alliances: Groups of lists that share their surplus votes.
        runoff_day: The day of the second round. By default 14 days after the first.
    """

    system: str | PathLike[str] | None = None
    method: str | None = None
    seats: int | None = None
    baseline: Any = None
    coalitions: PartyGroups = ()
    matches: Mapping[str, str] | None = None
    party_thresholds: Mapping[str, float] | None = None
    electorate_seats: Mapping[str, int] | None = None
    alliances: PartyGroups = ()
    runoff_day: DateLike | None = None

    @classmethod
    def split_keywords(cls, keywords: Mapping[str, Any]) -> tuple[Self, dict[str, Any]]:
        """Return the options among `keywords`, and the remaining keywords."""
        field_names = {field.name for field in fields(cls)}
        options = cls(**{name: value for name, value in keywords.items() if name in field_names})
        return options, {name: value for name, value in keywords.items() if name not in field_names}

    def list_given(self) -> list[str]:
        """Return the names of the options that were given."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return [
            name
            for name, value in values.items()
            if value is not None and not (isinstance(value, list | tuple | dict) and not value)
        ]


def resolve_system(options: SeatOptions, threshold: float | None) -> ElectoralSystem:
    """Return the system that `options` select. `threshold` applies to `method` only."""
    if options.system is not None and options.method is not None:
        raise InputError(f"Give {format_parameter('system')} or {format_parameter('method')}, not both.")
    if options.system is not None:
        system = load_system(options.system)
    elif options.method is not None:
        system = ElectoralSystem(
            method=convert_field("method", options.method, format_parameter("method")),
            threshold=convert_field(
                "district_threshold", _unwrap_scalar(threshold or 0), format_parameter("threshold")
            ),
        )
    else:
        raise InputError(
            f"Give a seat rule: {format_argument('system', 'germany')}, or "
            f"{format_argument('method', 'dhondt')} with {format_parameter('seats')}."
        )
    for name in ("party_thresholds", "electorate_seats"):
        values = {party: _unwrap_scalar(value) for party, value in (getattr(options, name) or {}).items()}
        convert_field(name, values, format_parameter(name))
    if options.seats is None:
        return system
    return replace(
        system, seats=convert_field("seats", _unwrap_scalar(options.seats), format_parameter("seats"))
    )


def _unwrap_scalar(value: Any) -> Any:
    """Convert a numpy scalar to the Python number that validation expects."""
    return value.item() if hasattr(value, "item") else value


def describe_system(system: ElectoralSystem, seat_count: int, district_count: int) -> str:
    """Summarise a system in one line.

    >>> describe_system(load_system("austria"), 183, 1)
    "Austria, National Council: 183 seats, D'Hondt, 4% threshold"
    """
    method_names = {
        "dhondt": "D'Hondt",
        "sainte-lague": "Sainte-Laguë",
        "hare": "largest remainders (Hare quota)",
        "droop": "largest remainders (Droop quota)",
        "rounded-quota": "largest remainders (rounded quota)",
    }
    parts = [
        f"{seat_count:,} seat{'s' * (seat_count > 1)}"
        + (f" in {district_count:,} districts" if district_count > 1 else ""),
        method_names.get(system.method, system.method),
    ]
    if system.threshold == "quota":
        parts.append("threshold of one quota")
    elif system.threshold:
        scope = " for levelling seats" if system.threshold_scope == "levelling" else ""
        parts.append(f"{system.threshold:g}% threshold{scope}")
    if system.district_threshold:
        parts.append(f"{system.district_threshold:g}% district threshold")
    return (f"{system.name}: " if system.name else "") + ", ".join(parts)
