"""The options of every command that reads polls, and the receipt's summary."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Protocol

from cyclopts import Parameter

from hustings.cli.terminal import print_warning
from hustings.errors import InputError

_MAX_PRINTED_WARNINGS = 40
_TRUNCATED_WARNING_COUNT = 5
_GROUP = "Reading poll files"


@Parameter(name="*", group=_GROUP)
@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How to read a poll file."""

    sheet: Annotated[tuple[str, ...], Parameter(metavar="NAME", show_default=False)] = ()
    """A workbook's sheet or a page's table to read, by name, heading or number."""
    column: Annotated[tuple[str, ...], Parameter(metavar="FIELD=HEADER", show_default=False)] = ()
    """Read a column as a field, such as end_date=Finished, share=Lead or ignore=Rating."""
    where: Annotated[tuple[str, ...], Parameter(metavar="HEADER=VALUE", show_default=False)] = ()
    """Keep only the rows with this value, such as subgroup=Voters."""
    label: Annotated[tuple[str, ...], Parameter(metavar="OLD=NEW", show_default=False)] = ()
    """Rename an answer, such as yes=Approve. Answers given one name in several files become one."""
    day_first: Annotated[bool | None, Parameter(negative="--month-first")] = None
    """Whether 03/04 is 3 April or March 4, when the file does not show it."""
    encoding: Annotated[str | None, Parameter(metavar="NAME")] = None
    """The text encoding, such as cp1250, in place of the detected one."""

    def to_read_options(self) -> dict[str, Any]:
        """Return the options that were typed, as keyword arguments of `read_polls` and `read_questions`."""
        options = {field.name: getattr(self, field.name) for field in fields(self)}
        options["columns"] = _parse_pairs(options.pop("column"), "--column", "FIELD=HEADER")
        options["where"] = _parse_pairs(self.where, "--where", "HEADER=VALUE")
        labels = _parse_pairs(self.label, "--label", "OLD=NEW")
        if repeated := [old for old, new_names in labels.items() if len(set(new_names)) > 1]:
            raise InputError(f"--label: {repeated[0]!r} is given two new names. Give it one.")
        options["label"] = {old: new_names[0] for old, new_names in labels.items()}
        return {name: value for name, value in options.items() if value not in (None, (), {})}


@Parameter(name="*", group=_GROUP)
@dataclass(frozen=True, kw_only=True)
class DatedFileOptions(FileOptions):
    """How to read a poll file, for a command that chooses the contest itself."""

    year: Annotated[int | None, Parameter(metavar="YEAR")] = None
    """The year of the newest poll, if the file's dates have no year."""
    round: Annotated[int | None, Parameter(metavar="1|2")] = None
    """Keep only the polls of the first round, or of the run-off."""


@Parameter(name="*", group=_GROUP)
@dataclass(frozen=True, kw_only=True)
class ContestFileOptions(DatedFileOptions):
    """How to read a poll file, and which contest to keep."""

    office: Annotated[str | None, Parameter(metavar="OFFICE")] = None
    """Keep the polls for president, senate, house or governor."""
    stage: Annotated[str | None, Parameter(metavar="STAGE")] = None
    """Keep the polls of the general election (the default), a primary, a "dem primary" or a "rep primary"."""
    cycle: Annotated[int | None, Parameter(metavar="YEAR")] = None
    """Keep the polls of the election in the given year. The default is the next election."""


def _parse_pairs(texts: tuple[str, ...], option: str, form: str) -> dict[str, list[str]]:
    pairs: dict[str, list[str]] = {}
    for text in texts:
        key, separator, value = text.partition("=")
        if not separator or not key.strip():
            raise InputError(f"{option}: write {text!r} as {form}.")
        pairs.setdefault(key.strip(), []).append(value.strip())
    return pairs


class Receipt(Protocol):
    """Anything that was read from poll files, such as `Polls`."""

    @property
    def warnings(self) -> tuple[str, ...]: ...

    def summary(self) -> str: ...


def print_receipt(polls: Receipt) -> None:
    """Print the receipt's summary and the warnings on standard error."""
    print_warning(polls.summary())
    is_truncated = len(polls.warnings) > _MAX_PRINTED_WARNINGS
    for warning in polls.warnings[: _TRUNCATED_WARNING_COUNT if is_truncated else None]:
        print_warning(f"  {warning}")
    if is_truncated:
        omitted_count = len(polls.warnings) - _TRUNCATED_WARNING_COUNT
        print_warning(f"  ... and {omitted_count:,} more; `hustings polls FILE` lists them all.")
