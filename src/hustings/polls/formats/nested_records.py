"""Flattening of nested JSON records to wide rows, one for each question."""

from functools import cache
from typing import Any

from hustings.errors import InputError
from hustings.polls import limits
from hustings.polls.cells.answers import parse_major_party
from hustings.polls.cells.headers import classify_header, get_header_role
from hustings.polls.formats.header_rows import FIELDWORK_ROLES
from hustings.polls.text import compile_lazily, normalize_for_matching, parse_vocabulary

Record = dict[str, Any]
FlatRow = dict[str, str | None]

_ANSWER_KEYS = parse_vocabulary("""
    answers, responses, choices, options, candidate, candidates, candidats, candidatos, kandidaten, parties,
    partis, partidos, parteien, shares, result, results, resultats, resultados, ergebnisse, support, vote,
    votes, intentions, voting intention, values, percentages, toplines
""")
"""Keys whose value holds the answers' names and shares."""
_ROUND_KEY = compile_lazily(r"\b(tour|round|runde|vuelta|turno) ?\d?$|^run ?off$")
_QUESTION_ROLES = ("subgroup", "contest", "question_id", "population", "state", "round", "stage", "office")


def get_records(value: Any) -> list[Record]:
    """Return the items of a list, or the values of an object, if all of them are objects; else nothing."""
    items = list(value.values()) if isinstance(value, dict) else value
    return items if isinstance(items, list) and all(isinstance(item, dict) for item in items) else []


def format_scalar(value: Any) -> str | None:
    """Return a JSON scalar as text without lone surrogates; None for null, an array or an object."""
    if value is None or isinstance(value, dict | list):
        return None
    text = str(value)
    return text if text.isascii() else text.encode(errors="replace").decode()


def _find_unlabelled_shares(answer: Record, is_answer_key: bool) -> list[Any]:
    """Return the values that may be the share in an object that has no key such as `pct`."""
    if shares := [value for key, value in answer.items() if key in _ANSWER_KEYS]:
        return shares
    return [
        value
        for key, value in answer.items()
        if is_answer_key
        and type(value) in (int, float)
        and not get_header_role(key)
        and classify_header(key) != "statistic"
    ]


class RecordFlattener:
    """Flattens the records of one collection.

    Attributes:
        parties: For each name seen in a list or object of answers, `dem`, `rep` or None.
    """

    def __init__(self, label: str) -> None:
        self.label = label
        self.parties: dict[str, str | None] = {}
        self._cell_count = 0
        self._answer_count = 0
        self._normalize_key = cache(normalize_for_matching)

    def get_header(self, key: str) -> str:
        """Return the column name for a key of the flat rows: an answer's name gains its party."""
        party = self.parties.get(key)
        return f"{key} ({party})" if party and not key.endswith(")") else key

    def has_date(self, value: Any) -> bool:
        """Return whether `value` has a date field at any depth."""
        if isinstance(value, list):
            return any(map(self.has_date, value[:20]))
        return isinstance(value, dict) and any(
            self.has_date(item) if isinstance(item, dict | list) else get_header_role(key) in FIELDWORK_ROLES
            for key, item in value.items()
        )

    def is_poll(self, record: Record) -> bool:
        """Return whether `record` is one poll: it has a date, and no list or object of dated records."""
        nested = [item for value in record.values() for item in get_records(value)[:1]]
        keys = [key for fields in (record, *record.values()) if isinstance(fields, dict) for key in fields]
        return not FIELDWORK_ROLES.isdisjoint(map(get_header_role, keys)) and not any(
            map(self.has_date, nested)
        )

    def flatten(self, record: Record) -> list[FlatRow]:
        """Return a row for each innermost question of `record`, with the fields of its ancestors.

        `shares: {name: 47}` and `answers: [{choice: name, pct: 47}]` become a column for each name.
        """
        fields: FlatRow = {}
        details: dict[str, Record] = {}
        branches: dict[str, list[FlatRow]] = {}
        is_dated = not FIELDWORK_ROLES.isdisjoint(map(get_header_role, record))
        for key, value in record.items():
            if not isinstance(value, dict | list):
                fields[key] = format_scalar(value)
            elif isinstance(value, dict) and "value" in value:  # spread: {name: Lee, value: +2}
                fields[key] = format_scalar(value["value"])
            elif rows := self._flatten_branch(key, value, is_dated):
                branches[key] = rows
            elif isinstance(value, dict):
                details[key] = value
            elif value and all(isinstance(item, str) for item in value):
                fields[key] = format_scalar(", ".join(value))
        for key, detail in details.items():  # pollster: {name: Acme}, or fieldwork: {start: ..., end: ...}
            for name, value in detail.items():
                is_qualified = get_header_role(key) or (branches and not get_header_role(name))
                column = (key if name == "name" else f"{key} {name}") if is_qualified else name
                fields[column] = format_scalar(value)
        rows = [fields | row for row in self._concatenate_branches(branches)] or [fields]
        self._cell_count += len(fields) * len(rows)
        limits.check_limit(self._cell_count, limits.MAX_CELLS, "cells", self.label)
        return rows

    def _concatenate_branches(self, branches: dict[str, list[FlatRow]]) -> list[FlatRow]:
        """Concatenate sibling branches, such as `first_round` and `second_round`, with the key as a field."""
        rows = []
        for key, branch in branches.items():
            name = self._normalize_key(key)
            is_round = _ROUND_KEY.search(name) and name not in ("round", "tour")
            fields: FlatRow = {"round": name} if is_round else {}
            if len(branches) > 1 and not is_round:
                fields["contest"] = format_scalar(key)
            rows += [fields | row for row in branch]
        return rows

    def _flatten_branch(self, key: str, value: Record | list[Any], is_parent_dated: bool) -> list[FlatRow]:
        """Return the rows under `key`, or nothing if it holds neither answers nor dated records."""
        name = self._normalize_key(key)
        is_answer_key = name in _ANSWER_KEYS or bool(_ROUND_KEY.search(name))
        records = get_records(value)
        if isinstance(value, dict):
            if is_answer_key and value and not any(isinstance(item, dict | list) for item in value.values()):
                return self._pivot_answers([{"answer": name, "pct": share} for name, share in value.items()])
            if is_answer_key and records:
                named = [{"answer": name} | item for name, item in value.items()]
                if all("pct" in map(get_header_role, item) for item in records):
                    return self._pivot_answers(named)
            records = [value]
        elif answer_rows := self._pivot_answers(records, is_answer_key):
            return answer_rows
        previous_answer_count = self._answer_count
        singular = key.removesuffix("s")
        if get_header_role(singular) in ("round", "question_id"):  # rounds: [{name: first}]
            records = [
                {singular if field == "name" else field: item for field, item in record.items()}
                for record in records
            ]
        rows = [row for record in records for row in self.flatten(record)]
        is_poll_list = not is_parent_dated and isinstance(value, list) and self.has_date(value)
        return rows if is_poll_list or self._answer_count > previous_answer_count else []

    def _pivot_answers(self, answers: list[Record], is_answer_key: bool = True) -> list[FlatRow]:
        """Return a row for each question among `answers`; nothing if they are not names with shares."""
        questions: dict[tuple[tuple[str, str | None], ...], FlatRow] = {}
        for answer in answers:
            values = {get_header_role(key): value for key, value in reversed(answer.items())}
            shares = [values["pct"]] if "pct" in values else _find_unlabelled_shares(answer, is_answer_key)
            name = format_scalar(
                values.get("answer", values.get("party", answer.get("label", answer.get("text"))))
            )
            if not name or len(shares) != 1 or isinstance(shares[0], dict | list):
                continue
            fields = tuple(
                (key, format_scalar(value))
                for key, value in answer.items()
                if get_header_role(key) in _QUESTION_ROLES or get_header_role(key) in FIELDWORK_ROLES
            )
            row = questions.setdefault(fields, dict(fields))
            share = format_scalar(shares[0])
            if row.setdefault(name, share) != share:
                raise InputError(
                    f"{self.label}: one list of answers gives {name!r} both {row[name]} and {share}. "
                    "Put each question's answers in a list of their own."
                )
            self._answer_count += 1
            party = (
                parse_major_party(str(values["party"])) if "answer" in values and "party" in values else None
            )
            self.parties[name] = self.parties.get(name) or party
        return list(questions.values())
