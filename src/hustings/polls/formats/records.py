"""JSON documents as tables: locating the records, whose nesting `nested_records` flattens."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from hustings.errors import InputError
from hustings.polls import limits
from hustings.polls.cells.headers import get_header_role
from hustings.polls.formats.grid import Table, build_table_from_rows
from hustings.polls.formats.header_rows import flatten_header
from hustings.polls.formats.nested_records import Record, RecordFlattener, format_scalar, get_records
from hustings.polls.schema import RESULT_POLLSTER


def read_json(text: str, label: str) -> list[Table]:
    """Return a table for each collection of records, or one for a document of rows or of columns."""
    lines = text.strip().split("\n")
    is_json_lines = len(lines) > 1 and lines[0].startswith("{") and lines[0].rstrip().endswith("}")
    try:
        document = [json.loads(line) for line in lines if line.strip()] if is_json_lines else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{label} is not valid JSON: {error}.") from None
    try:
        collections = _find_collections(document, label) if isinstance(document, dict) else {"": document}
        limits.check_limit(len(collections), limits.MAX_TABLES, "tables", label)
        if len(collections) == 1:
            return [_read_collection(next(iter(collections.values())), label)]
        return [
            replace(_read_collection(items, f"{label} ({key})"), headings=(key,))
            for key, items in collections.items()
        ]
    except RecursionError:
        raise InputError(f"{label} is nested too deeply. Give a JSON list with one object a poll.") from None


def _read_collection(items: list[Any], label: str) -> Table:
    if items and all(isinstance(item, list) for item in items):
        return build_table_from_rows(label, [list(map(format_scalar, item)) for item in items])
    if not get_records(items):
        raise InputError(f"{label} holds no list of polls. Give a JSON list with one object a poll.")
    flattener = RecordFlattener(label)
    rows = []
    row_numbers = []
    for number, record in enumerate(items, start=1):
        record_rows = flattener.flatten(record)
        rows += record_rows
        row_numbers += [number] * len(record_rows)
    keys = list(dict.fromkeys(key for row in rows for key in row))
    limits.check_shape(len(rows), len(keys), label)
    names = flatten_header([[format_scalar(flattener.get_header(key)) for key in keys]])
    cells = {name: [row.get(key) or None for row in rows] for name, key in zip(names, keys, strict=True)}
    return Table(
        label=label,
        cells=pl.DataFrame(cells, schema=dict.fromkeys(names, pl.String)),
        rows=pl.Series(row_numbers if keys else [], dtype=pl.Int64),
        has_header=True,
        share_headers=tuple(name for name, key in zip(names, keys, strict=True) if key in flattener.parties),
    )


def _find_collections(document: Record, label: str) -> dict[str, list[Any]]:
    """Return the lists of rows or records in a top-level object, by key."""
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return {"": [document["columns"], *document["data"]]}
    if "receipt" in document and isinstance(document.get("polls"), list) and get_records(document["polls"]):
        return {"": _get_own_records(document)}
    flattener = RecordFlattener(label)
    has_own_date = any(
        isinstance(value, str) and flattener.has_date({key: value}) for key, value in document.items()
    )
    if has_own_date and flattener.is_poll(document):
        return {"": [document]}
    if collections := dict(_find_poll_collections(document, flattener)):
        return collections
    if lists := [value for value in document.values() if isinstance(value, list) and get_records(value)]:
        return {"": max(lists, key=len)}
    columns = {
        key: dict(enumerate(value)) if isinstance(value, list) else value
        for key, value in document.items()
        if isinstance(value, dict | list)
    }
    index = dict.fromkeys(row_key for column in columns.values() for row_key in column)
    limits.check_shape(len(index), len(columns), label)
    return {"": [{key: column.get(row_key) for key, column in columns.items()} for row_key in index]}


def _find_poll_collections(
    document: Record, flattener: RecordFlattener, prefix: str = ""
) -> Iterator[tuple[str, list[Record]]]:
    """Yield each list or id-keyed object of dated records, at any depth, with its path."""
    if flattener.is_poll(next(iter(get_records(document)), {})):
        yield prefix.strip(), get_records(document)
        return
    inherited_roles = {"state", "contest", "pollster"} if prefix else {"state", "contest"}
    inherited = {
        key: value
        for key, value in document.items()
        if isinstance(value, str) and get_header_role(key) in inherited_roles
    }
    lookups = {
        key: value for key, value in document.items() if isinstance(value, dict) and get_records(value)
    }
    for key, value in document.items():
        if isinstance(value, list):
            has_polls = any(map(flattener.has_date, get_records(value)[:20]))
            collections = [(prefix + key, value)] if has_polls else []
        elif isinstance(value, dict):
            collections = list(_find_poll_collections(value, flattener, f"{prefix}{key} "))
        else:
            continue
        for path, records in collections:
            resolved = (_resolve_ids(record, lookups) if key in lookups else record for record in records)
            yield path, [inherited | record for record in resolved]


def _get_own_records(document: Record) -> list[Record]:
    """Return the polls and results in the output of `hustings polls --json`."""
    names = document.get("names")
    headers = {str(name): str(name) for name in names} if isinstance(names, list) else {}
    for answer in get_records(document.get("answers")):
        headers[str(answer.get("name"))] = str(answer.get("header"))
    results = [
        {"pollster": RESULT_POLLSTER, "end_date": result.pop("date", None), **result}
        for result in get_records(document.get("results"))
    ]
    records: list[Record] = get_records(document.get("plain_rows")) or document["polls"] + results
    for record in records:
        if isinstance(shares := record.get("shares"), dict):
            # The percent sign keeps a share below 1 from being read as a fraction.
            record["shares"] = {
                headers.get(name, name): share and f"{share}%"
                for name, share in (dict.fromkeys(headers) | shares).items()
            }
    return records


def _resolve_ids(record: Record, lookups: dict[str, Record]) -> Record:
    """Replace ids by names, as in DAWUM's files: `Institute_ID` from `Institutes`, shares from `Parties`."""

    def get_name(lookup: str, key: Any) -> str:
        entry = lookups.get(lookup, {}).get(str(key), {})
        return str(entry.get("Shortcut") or entry.get("Name") or key)

    resolved: Record = {}
    for key, value in record.items():
        if (lookup := f"{key.removesuffix('_ID')}s") in lookups and not isinstance(value, dict | list):
            resolved[lookup[:-1]] = get_name(lookup, value)
        elif isinstance(value, dict):
            resolved[key] = {get_name("Parties", party_id): share for party_id, share in value.items()}
        else:
            resolved[key] = value
    return resolved
