"""`ElectoralSystem`, its TOML format, and the systems that ship with the package."""

import re
import tomllib
from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta

from hustings.elections.seats.limits import MAX_SEATS, MAX_SYSTEM_FILE_BYTES
from hustings.errors import InputError, format_parameter, validate_limit

SYSTEMS_DIRECTORY = Path(__file__).parent / "systems"
TWO_ROUND = "two-round"

Method = Literal["dhondt", "sainte-lague", "hare", "droop", "rounded-quota", "plurality"]
Percent = Annotated[float, Meta(ge=0, le=100)]
Count = Annotated[int, Meta(ge=0, le=MAX_SEATS)]
PositiveCount = Annotated[int, Meta(ge=1, le=MAX_SEATS)]


class ElectoralSystem(msgspec.Struct, frozen=True, kw_only=True):
    """The fields of a system file. Each `description` states the accepted values, for error messages."""

    name: Annotated[str, Meta(description="text")] = ""
    method: Annotated[Method, Meta(description=f"one of {', '.join(get_args(Method))}")]
    first_divisor: Annotated[float, Meta(ge=1, lt=3, description="a number from 1 to under 3")] = 1.0
    seats: Annotated[PositiveCount | None, Meta(description=f"an integer from 1 to {MAX_SEATS:,}")] = None
    districts: Annotated[bool | None, Meta(description="true or false")] = None
    """False pools all districts, true requires districts, and None follows the votes file."""
    threshold: Annotated[Percent | Literal["quota"], Meta(description='a percentage or "quota"')] = 0.0
    threshold_scope: Annotated[Literal["all", "levelling"], Meta(description='"all" or "levelling"')] = "all"
    district_threshold: Annotated[Percent, Meta(description="a percentage from 0 to 100")] = 0.0
    levelling_seats: Annotated[Count, Meta(description="an integer of 0 or more, for each district")] = 0
    electorate_exemption: Annotated[Count, Meta(description="an integer of 0 or more")] = 0
    """The number of electorate seats that exempts a party from `threshold`; 0 for no exemption."""
    overhang: Annotated[Literal["keep", "absorb", "drop"], Meta(description='"keep", "absorb" or "drop"')] = (
        "keep"
    )
    party_thresholds: Annotated[dict[str, Percent], Meta(description="a table of party = percentage")] = {}
    electorate_seats: Annotated[dict[str, Count], Meta(description="a table of party = seats")] = {}
    """Assumed in forecasts only: a votes file states its own."""
    past_electorate_seats: Annotated[
        dict[date, dict[str, Count]], Meta(description="a table of party = seats for each YYYY-MM-DD")
    ] = {}
    """By election day. A forecast simulates how many of the latest known ones each party keeps."""
    alliances: Annotated[list[list[str]], Meta(description='lists of parties, such as [["A", "B"]]')] = []
    district_seats: Annotated[dict[str, PositiveCount], Meta(description="a table of district = seats")] = {}
    archive_baseline: Annotated[
        Literal["spain-2023", "poland-2023"] | None, Meta(description='"spain-2023" or "poland-2023"')
    ] = None
    aliases: Annotated[dict[str, list[str]], Meta(description='a table of party = ["other name"]')] = {}
    matches: Annotated[dict[str, str], Meta(description='a table of polled name = "baseline name"')] = {}
    simplifications: Annotated[list[str], Meta(description="a list of sentences")] = []

    @property
    def requires_districts(self) -> bool:
        """Whether national shares alone cannot be allocated."""
        if self.districts is not None:
            return self.districts
        return bool(
            self.method == "plurality"
            or self.levelling_seats
            or self.district_threshold
            or self.district_seats
            or self.archive_baseline
        )


def list_system_names() -> list[str]:
    """Return the names of the bundled systems."""
    return sorted(path.stem for path in SYSTEMS_DIRECTORY.glob("*.toml"))


def find_system_path(system: str | PathLike[str]) -> Path:
    """Return the file of a bundled system's name, or the user's own file."""
    names = list_system_names()
    name = "-".join(str(system).lower().replace("_", " ").split())
    if isinstance(system, str) and name in names:
        return SYSTEMS_DIRECTORY / f"{name}.toml"
    path = Path(system)
    if isinstance(system, str) and not path.suffix and len(path.parts) < 2:
        raise InputError(
            f"{format_parameter('system')}: there is no system named {system[:80]!r}. "
            f"Choose from {', '.join([*names, TWO_ROUND])}, or give a .toml file."
        )
    return path


def load_system(system: str | PathLike[str]) -> ElectoralSystem:
    """Load a bundled system by name, or a TOML file.

    >>> load_system("germany").seats
    630
    """
    path = find_system_path(system)
    try:
        with path.open("rb") as file:
            content = file.read(MAX_SYSTEM_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read the system file {path}: {error.strerror}. Check the path.") from None
    validate_limit(max(len(content), path.stat().st_size), MAX_SYSTEM_FILE_BYTES, "bytes", str(path))
    try:
        fields = tomllib.loads(content.decode("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        location = re.search(r"at line (\d+)", str(error))
        line = content.split(b"\n")[int(location[1]) - 1] if location else content.rstrip().split(b"\n")[-1]
        raise InputError(
            f"{path} is not valid TOML: {error}, in {line.decode('utf-8-sig', 'replace').strip()!r:.200}. "
            'Write text in quotes and numbers bare, as in method = "dhondt" and threshold = 4.5.'
        ) from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML in UTF-8: {error}.") from None
    return parse_system({"name": path.stem, **fields}, str(path))


def convert_field(field_name: str, value: object, label: str) -> Any:
    """Return `value` in the type of the system field. `label` starts the error message."""
    annotation = ElectoralSystem.__annotations__[field_name]
    try:
        return msgspec.convert(value, annotation)
    except msgspec.ValidationError:
        if isinstance(value, dict) and len(value) > 1:  # report only the invalid entry
            for key, entry in value.items():
                convert_field(field_name, {key: entry}, label)
        expected = annotation.__metadata__[-1].description
        raise InputError(f"{label} must be {expected}; got {value!r:.200}.") from None


def parse_system(fields: Mapping[str, object], label: str) -> ElectoralSystem:
    """Validate the fields of a system file. `label` names the file in error messages."""
    known_fields = ElectoralSystem.__struct_fields__
    for field_name, value in fields.items():
        if field_name not in known_fields:
            closest = get_close_matches(field_name.lower(), known_fields, n=1)
            hint = f"Did you mean {closest[0]}?" if closest else f"The fields are {', '.join(known_fields)}."
            raise InputError(f"{label}: unknown field {field_name:.80} = {value!r:.200}. {hint}")
        if isinstance(value, dict) and (key := min(value.keys() & set(known_fields), default=None)):
            raise InputError(
                f"{label}: {key} = {value[key]!r:.200} is inside the table [{field_name}]. "
                "Move it above the first [table]."
            )
    if "method" not in fields:
        raise InputError(
            f'{label}: the field method is missing. Add method = "dhondt" above the first [table]; '
            f"the methods are {', '.join(get_args(Method))}."
        )
    system = ElectoralSystem(
        **{name: convert_field(name, value, f"{label}: {name}") for name, value in fields.items()}
    )
    _validate_combination(system, label)
    return system


def _validate_combination(system: ElectoralSystem, label: str) -> None:
    first_divisor = system.first_divisor
    second_divisor = {"dhondt": 2, "sainte-lague": 3}.get(system.method)
    district_total = sum(system.district_seats.values())
    conflicts = {
        f"first_divisor = {first_divisor} needs method dhondt or sainte-lague; got {system.method!r}": (
            first_divisor != 1 and second_divisor is None
        ),
        f"first_divisor must be under the second divisor, {second_divisor}; got {first_divisor}": (
            second_divisor is not None and first_divisor >= second_divisor
        ),
        f"first_divisor must have at most two decimals; got {first_divisor}": (
            round(first_divisor, 2) != first_divisor
        ),
        'threshold_scope = "levelling" needs levelling_seats of 1 or more; got 0': (
            system.threshold_scope == "levelling" and not system.levelling_seats
        ),
        f"levelling_seats = {system.levelling_seats} needs districts and a proportional method": (
            system.levelling_seats > 0 and (system.districts is False or system.method == "plurality")
        ),
        f"district_seats add up to {district_total}, but seats = {system.seats}": (
            bool(district_total) and system.seats not in (None, district_total)
        ),
    }
    for message, is_violated in conflicts.items():
        if is_violated:
            raise InputError(f"{label}: {message}.")
