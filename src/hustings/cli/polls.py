"""`hustings polls`: show how a poll file is read, and write it as the plain file."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hustings.cli.reading import ContestFileOptions, print_receipt
from hustings.cli.terminal import print_json, print_message, print_warning

if TYPE_CHECKING:
    from hustings.polls import Answer, Polls

_MAX_HEADER_WIDTH = 32


def polls(
    file: Path,
    /,
    *more: Annotated[Path, Parameter(show=False)],
    names: Annotated[tuple[str, ...], Parameter(metavar="NAME", show_default=False)] = (),
    state: Annotated[str | None, Parameter(metavar="XX")] = None,
    election_day: Annotated[str | None, Parameter(metavar="DATE")] = None,
    out: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    json: bool = False,
    file_options: ContestFileOptions | None = None,
) -> None:
    """Read poll files, and account for every row and column.

    Parameters
    ----------
    file
        One or more files: CSV, pasted text, a saved page, a workbook, Parquet or JSON; - is standard input.
    names
        A candidate, party or answer to keep. Give it once for each, to choose a matchup.
    state
        Keep only the polls of this state, district (PA-7) or special Senate election (GA-S); US keeps the
        national ones.
    election_day
        Drop the polls that end after this date (YYYY-MM-DD).
    out
        Write the polls in the standard layout (.csv or .parquet), or the JSON document (.json).
    json
        Print the polls and the receipt as JSON.
    """
    from hustings.polls import read_polls

    read_options = (file_options or ContestFileOptions()).to_read_options()
    table = read_polls([file, *more], names=names, state=state, election_day=election_day, **read_options)
    written_path = None if out is None else table.save(out)
    if json:
        print_json(table.to_dict())
    else:
        print_message(_format_receipt(table))
    print_receipt(table)
    if written_path:
        print_warning(f"Wrote {written_path}.")


def _format_receipt(table: "Polls") -> str:
    """Return each file's columns, every row that was merged or dropped, and what the polls are about."""
    rows_by_file = table.receipt.filter(table.receipt["status"] != "used").partition_by("file", as_dict=True)
    lines = []
    for key, columns in table.columns.partition_by("file", as_dict=True).items():
        width = min(max(map(len, columns["column"])), _MAX_HEADER_WIDTH)
        lines += [f"{key[0]}", "  Columns"]
        lines += [f"    {column:<{width}}  {read_as}" for _, column, read_as in columns.rows()]
        if key in rows_by_file:
            lines.append("  Rows merged or dropped")
            lines += [
                f"    {row:>6}  {status:<7}  {reason}" for _, row, status, reason in rows_by_file[key].rows()
            ]
        lines.append("")
    if contest := [f"{name} {value}" for name, value in asdict(table.contest).items() if value]:
        lines.append(f"Contest    {', '.join(contest)}")
    end_dates = table.fields["end_date"]
    lines.append(f"Names      {', '.join(_format_name(name, table.answers[name]) for name in table.names)}")
    lines.append(f"Dates      {end_dates.min()!s} to {end_dates.max()!s}")
    lines.append(f"Places     {', '.join(table.fields['state'].unique().sort())}")
    lines.append(f"Pollsters  {table.fields['pollster'].drop_nulls().n_unique():,}")
    return "\n".join(lines)


def _format_name(name: str, answer: "Answer") -> str:
    detail = answer.party if answer.type == "candidate" else answer.type
    return f"{name} ({detail})" if detail and detail != name.lower() else name
