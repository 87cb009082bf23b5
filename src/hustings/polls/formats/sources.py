"""Tables from a file, standard input, pasted text or a frame. The content determines the format."""

import re
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from io import BytesIO
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import Any

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls import limits
from hustings.polls.formats.decoding import decode_text
from hustings.polls.formats.delimited import read_delimited
from hustings.polls.formats.frames import is_frame, read_frame, read_parquet
from hustings.polls.formats.grid import Row, Table
from hustings.polls.formats.header_rows import find_table_by_header, find_tables
from hustings.polls.formats.row_repair import find_misaligned_rows
from hustings.polls.text import compile_lazily, normalize_for_matching

Source = Any
"""A path, `-` for standard input, pasted text, a polars or pandas frame, `Polls`, or a list of these."""

Sheets = str | int | Sequence[str | int] | None
HeaderTest = Callable[[Row], bool]

_ZIP_SIGNATURE = b"PK\x03\x04"
_XLS_SIGNATURE = b"\xd0\xcf\x11\xe0"
_ARCHIVED_TABLE_NAME = compile_lazily(r"(?i)(?!\.|readme|licen[cs]e).*\.(csv|tsv|txt|jsonl?|html?|parquet)")


def get_source_path(source: Source) -> Path | None:
    """Return the path of the file that `source` names; None for text, a frame or standard input."""
    is_path = isinstance(source, PathLike) or (
        isinstance(source, str) and "\n" not in source and "<table" not in source
    )
    return Path(source) if is_path and not _is_standard_input(source) else None


def read_tables(
    source: Source, sheet: Sheets = None, *, encoding: str | None = None, is_header: HeaderTest | None = None
) -> list[Table]:
    """Return every table in one source, or those that `sheet` selects; at least one.

    Args:
        encoding: The name of a text file's encoding. By default it is detected.
        is_header: Recognizes the header row of a table that is not of polls. If no row passes, or by
            default, headers are inferred.
    """
    grids: Iterable[Table]
    if _is_standard_input(source):
        label = "standard input"
        grids = _read_bytes(_read_standard_input(), label, encoding)
    elif (path := get_source_path(source)) is not None:
        label = str(path)
        grids = _read_bytes(_read_file(path), label, encoding)
    elif isinstance(source, bytes):
        label = "the text"
        grids = _read_bytes(source, label, encoding)
    elif isinstance(source, str):
        label = "the text"
        grids = _read_bytes(source.encode(errors="replace"), label, None)
    elif is_frame(source):
        label = "the frame"
        grids = [replace(read_frame(source, label), is_in_memory=True)]
    else:
        raise InputError(
            f"Cannot read a {type(source).__name__}. Give a path, text, or a polars or pandas frame."
        )
    grids = _select_sheets(list(grids), sheet, label)
    tables = [table for grid in grids if is_header and (table := find_table_by_header(grid, is_header))]
    tables = tables or [table for grid in grids for table in find_tables(grid)]
    limits.check_limit(len(tables), limits.MAX_TABLES, "tables", label)
    if not tables:
        raise InputError(f"{label} is empty, or has no table with a header row that names its columns.")
    return [replace(table, misaligned_rows=find_misaligned_rows(table)) for table in tables]


def read_table(
    source: Source, *, sheet: Sheets = None, encoding: str | None = None, is_header: HeaderTest | None = None
) -> Table:
    """Return the longest table in a source, with its header located and its empty rows dropped."""
    tables = read_tables(source, sheet, encoding=encoding, is_header=is_header)
    return max(tables, key=lambda table: table.cells.height)


def _is_standard_input(source: Source) -> bool:
    return isinstance(source, str | PathLike) and str(source) == "-"


def _read_standard_input() -> bytes:
    if not hasattr(sys.stdin, "buffer"):
        raise InputError("Cannot read standard input: it is closed or not a byte stream. Give a file.")
    return sys.stdin.buffer.read(limits.MAX_FILE_BYTES + 1)


def _read_file(path: Path) -> bytes:
    try:
        limits.check_limit(path.stat().st_size, limits.MAX_FILE_BYTES, "bytes", str(path))
        with path.open("rb") as file:
            return file.read(limits.MAX_FILE_BYTES + 1)
    except InputError:
        raise
    except (OSError, ValueError) as error:
        remedy = "Save the page and give the file." if str(path).startswith("http") else "Check the path."
        raise InputError(
            f"Cannot read {str(path)[-1000:]}: {getattr(error, 'strerror', error)}. {remedy}"
        ) from None


def _read_bytes(data: bytes, label: str, encoding: str | None) -> list[Table]:
    limits.check_limit(len(data), limits.MAX_FILE_BYTES, "bytes", label)
    if not data.startswith((_ZIP_SIGNATURE, _XLS_SIGNATURE)):
        return _read_uncompressed(data, label, encoding)
    members = _decompress(data, label) if data.startswith(_ZIP_SIGNATURE) else {}
    if not members or any(name.startswith("xl/") or name == "content.xml" for name in members):
        from hustings.polls.formats.workbooks import read_workbook

        return read_workbook(data, members, label)
    names = [name for name in members if _ARCHIVED_TABLE_NAME.fullmatch(PurePosixPath(name).name)]
    if not names:
        raise InputError(
            f"{label} is a zip archive with no CSV, JSON, HTML or Parquet file; "
            f"it holds {format_list(members)}. Extract the file that you need."
        )
    limits.check_limit(len(names), limits.MAX_TABLES, "files", label)
    return [
        replace(table, headings=(PurePosixPath(name).stem, *table.headings))
        for name in names
        for table in _read_uncompressed(members[name], f"{label} ({name})", encoding)
    ]


def _decompress(data: bytes, label: str) -> dict[str, bytes]:
    try:
        with zipfile.ZipFile(BytesIO(data)) as archive:
            total_size = sum(member.file_size for member in archive.infolist())
            limits.check_limit(total_size, limits.MAX_FILE_BYTES, "bytes unpacked", label)
            return {
                member.filename: archive.open(member).read(member.file_size) for member in archive.infolist()
            }
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"{label} is not a readable workbook or zip archive ({str(error)[:100]}). "
            "Save it again as .xlsx or CSV."
        ) from None


def _read_uncompressed(data: bytes, label: str, encoding: str | None) -> list[Table]:
    if data.startswith(b"PAR1"):
        return [read_parquet(data, label)]
    text, used_encoding = decode_text(data, label, encoding)
    if re.match(r'\s*(\[\s*[\[{\]]|\{\s*["}])', text):
        limits.check_limit(len(data), limits.MAX_MARKUP_BYTES, "bytes of JSON", label)
        node_count = text.count("[") + text.count("{")
        limits.check_limit(node_count, limits.MAX_MARKUP_NODES, "lists and objects", label)
        from hustings.polls.formats.records import read_json

        tables = read_json(text, label)
    elif _is_html(text):
        limits.check_limit(len(data), limits.MAX_MARKUP_BYTES, "bytes of HTML", label)
        limits.check_limit(text.count("<"), limits.MAX_MARKUP_NODES, "tags", label)
        from hustings.polls.formats.pages import read_page

        tables = list(read_page(text, label))
    else:
        tables = [read_delimited(text, label)]
    if encoding is None and used_encoding in ("utf-8", "utf-8-sig"):
        return tables
    return [replace(table, encoding=used_encoding) for table in tables]


def _is_html(text: str) -> bool:
    """Return whether an early line starts with a tag, and `text` has a table or is a page."""
    return bool(re.search("(?im)^<[!?a-z]", text.lstrip()[:2000]) and re.search(r"(?i)<(table|html)\b", text))


def get_sheet_names(sheet: Sheets) -> list[str]:
    return [str(name) for name in ([sheet] if isinstance(sheet, str | int) else sheet or ())]


def _select_sheets(grids: list[Table], sheet: Sheets, label: str) -> list[Table]:
    """Return the grids that `sheet` selects, by sheet name, page heading or number from 1."""
    names = get_sheet_names(sheet)
    if not names or not any(grid.headings for grid in grids):
        return grids
    selected = []
    for name in names:
        key = normalize_for_matching(name)
        matches = [grid for grid in grids if key in map(normalize_for_matching, grid.headings)]
        matches = matches or [grid for number, grid in enumerate(grids, start=1) if name == str(number)]
        if not matches:
            titles = dict.fromkeys(grid.headings[-1] for grid in grids if grid.headings and grid.headings[-1])
            raise InputError(
                f"{format_parameter('sheet')}: {label} has no {name!r}. "
                f"Give a number up to {len(grids)} or one of {format_list(titles, 30)}."
            )
        selected += matches
    return [grid for grid in grids if grid in selected]
