"""Upper bounds on input size. Each is far above real use; input past one is refused before it is parsed."""

from hustings.errors import validate_limit

MAX_FILE_BYTES = 200_000_000
"""Applies to a file, and to a workbook or zip archive once decompressed."""

MAX_MARKUP_BYTES = 50_000_000
"""Applies to HTML and JSON, whose parse trees take many times the file's size in memory."""

MAX_MARKUP_NODES = 2_000_000
"""The number of HTML tags, or of JSON arrays and objects."""

MAX_HTML_DEPTH = 20_000
MAX_ROWS = 1_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 30_000_000
MAX_TABLES = 500
MAX_POLLS = 200_000
MAX_POLLSTERS = 5_000
MAX_CANDIDATES = 300
MAX_SAMPLE_SIZE = 50_000_000
MAX_SPAN_YEARS = 150
VALID_YEARS = range(1900, 2101)


def check_limit(count: int, limit: int, unit: str, label: str) -> None:
    """Raise InputError if `count`, a number of `unit` in the input `label`, exceeds `limit`."""
    validate_limit(count, limit, unit, label, remedy="Cut it down to what you need.")


def check_shape(row_count: int, column_count: int, label: str) -> None:
    """Raise InputError if a table of this shape exceeds the limit on rows, columns or cells."""
    check_limit(row_count, MAX_ROWS, "rows", label)
    check_limit(column_count, MAX_COLUMNS, "columns", label)
    check_limit(row_count * column_count, MAX_CELLS, "cells", label)
