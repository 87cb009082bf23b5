"""Printing. Names from users' files are shown as text, never as markup or terminal codes."""

import re
import sys
from collections.abc import Iterable, Sequence

_MAX_UNBROKEN_WIDTH = 40
_CONTROL_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_control_characters(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(lambda match: ascii(match[0])[1:-1], text)


def print_message(text: str = "") -> None:
    print(escape_control_characters(text))


def print_warning(text: str) -> None:
    print(escape_control_characters(text), file=sys.stderr)


def print_json(document: object) -> None:
    from hustings.output import encode_json

    sys.stdout.buffer.write(encode_json(document))


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]], text_columns: int = 1) -> None:
    """Print a table whose first `text_columns` columns are aligned left, and the rest right."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    titles, *cells = [list(map(escape_control_characters, row)) for row in (header, *rows)]
    for index, title in enumerate(titles):
        is_text = index < text_columns
        # A line breaks only between the words of a text or a title, even if the table is then too wide.
        parts = [part for row in cells for part in (row[index].split() if is_text else [row[index]])]
        min_width = min(max(map(cell_len, [*title.split(), *parts]), default=0), _MAX_UNBROKEN_WIDTH)
        table.add_column(title, justify="left" if is_text else "right", overflow="fold", min_width=min_width)
    for row in cells:
        table.add_row(*row)
    Console(markup=False, emoji=False, highlight=False).print(table, crop=False)


def format_largest_parts(parts: Sequence[tuple[str, float]], max_count: int = 12) -> list[tuple[str, str]]:
    """Format labelled changes, which are sorted by magnitude; those past `max_count` become one row."""
    if len(parts) > max_count + 1:
        omitted = parts[max_count:]
        parts = [*parts[:max_count], (f"{len(omitted):,} others", sum(change for _, change in omitted))]
    return [(label, f"{change:+.3f}") for label, change in parts]
