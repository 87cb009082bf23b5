"""Cleans and normalizes cell text, and parses each distinct value of a column once."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from typing import Any, TypeVar, cast

import polars as pl

Value = TypeVar("Value")


class _LazyPattern:
    def __init__(self, source: str, flags: int) -> None:
        self._source = source
        self._flags = flags

    def __getattr__(self, name: str) -> Any:
        attribute = getattr(re.compile(self._source, self._flags), name)
        setattr(self, name, attribute)
        return attribute


def compile_lazily(source: str, flags: int = 0) -> re.Pattern[str]:
    """Return a pattern that is compiled on first use, because any one input needs few of the patterns."""
    return cast("re.Pattern[str]", _LazyPattern(source, flags))


_FOOTNOTE = compile_lazily(
    r"\[(?:\w{1,3}|\w{1,9}\.?[ -]\d{1,3}|[a-z ]{1,20} (?:needed|link)|edit)\]|[*†‡§¹²³⁰⁴-⁹]+$", re.IGNORECASE
)
_FOOTNOTE_SYMBOLS = tuple("*†‡§¹²³⁰⁴⁵⁶⁷⁸⁹")
_MAX_TEXT_LENGTH = 1000
_MAX_PHRASE_WORD_COUNT = 5
_MAX_PYTHON_LOOP_LENGTH = 500  # up to this many cells, a loop is faster than a polars query
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_CLEANING_TABLE = _INVISIBLE | _FULL_WIDTH_TO_ASCII
_ACCENT = compile_lazily("[\u0300-\u036f]")
_WORD = compile_lazily(r"[^\W_]+")
_ASCII_WORD_TABLE = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256)).lower()
_UNDECOMPOSABLE_LETTERS = str.maketrans({"ø": "o", "ł": "l", "æ": "ae", "đ": "d", "ı": "i"})

MISSING_MARKS = frozenset(
    ("", "na", "n a", "nan", "null", "none", "nil", "nd", "n d", "n c", "nc", "k a", "x", "tbd", "tba")
) | {"not available", "not asked", "not given", "not reported", "not stated", "unknown", "missing", "no data"}
"""The marks for a missing value, normalized; dashes, dots and question marks normalize to nothing."""
_BLANK_NAMES = frozenset(("", "na", "n/a", "nan", "null", "none", "not available"))


def clean_text(text: str) -> str:
    """Return `text` without footnote marks, invisible characters and runs of white space."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.translate(_CLEANING_TABLE))
    text = text.strip()[:_MAX_TEXT_LENGTH]
    if "[" in text or text.endswith(_FOOTNOTE_SYMBOLS):
        text = _FOOTNOTE.sub("", text)
    return " ".join(text.split()).lstrip("^ ")  # polars takes ^name$ for a pattern


def strip_accents(text: str) -> str:
    """Return `text` in lower case and without accents."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold()).translate(_UNDECOMPOSABLE_LETTERS)


def normalize_for_matching(text: str) -> str:
    """Return the words alone, for comparing: 'Grüne (B90)[a]' gives 'grune b90'."""
    if text.isascii() and "[" not in text:
        return " ".join(
            text.strip()[:_MAX_TEXT_LENGTH].encode().translate(_ASCII_WORD_TABLE).decode().split()
        )
    return " ".join(_WORD.findall(strip_accents(clean_text(text))))


def is_missing(text: str | None) -> bool:
    return text is None or normalize_for_matching(text) in MISSING_MARKS


def is_blank(text: str) -> bool:
    """Return whether a cell of names is empty or says so. Unlike `is_missing`, it allows X and NC."""
    return clean_text(text).lower().strip("-–—?. ") in _BLANK_NAMES


def parse_vocabulary(text: str) -> frozenset[str]:
    """Return the normalized entries of `text`, which are separated by commas."""
    return frozenset(normalize_for_matching(entry) for entry in text.split(",") if entry.strip())


def index_phrases(vocabularies: Mapping[Value, str]) -> dict[str, Value]:
    """Return the key of each normalized phrase, from comma-separated phrases by key."""
    return {phrase: key for key, text in vocabularies.items() for phrase in parse_vocabulary(text)}


def extract_phrases(words: str, phrases: Mapping[str, Value]) -> tuple[set[Value], str]:
    """Return the values of the `phrases` in normalized `words`, and the remaining words.

    Only whole words match, and the longest phrase wins: 'vice president' is not 'president'.
    """
    tokens = words.split()
    values = set()
    remainder = []
    start = 0
    while start < len(tokens):
        for stop in range(min(start + _MAX_PHRASE_WORD_COUNT, len(tokens)), start, -1):
            if (phrase := " ".join(tokens[start:stop])) in phrases:
                values.add(phrases[phrase])
                break
        else:
            remainder.append(tokens[start])
        start = stop
    return values, " ".join(remainder)


def repeat_value(value: object, length: int, dtype: Any = pl.String, name: str = "") -> pl.Series:
    """Return a constant column. Unlike `pl.repeat`, it runs no query, which costs 0.2 ms."""
    return pl.Series(name, [value], dtype=dtype).new_from_index(0, length)


def get_unique_values(column: pl.Series) -> list[str]:
    """Return the column's values as text, each once, in order of appearance."""
    if not column.count():
        return []
    unique = column.unique(maintain_order=True) if len(column) > _MAX_PYTHON_LOOP_LENGTH else column
    return [text for text in dict.fromkeys(_cast_to_text(unique).to_list()) if text is not None]


def _cast_to_text(column: pl.Series) -> pl.Series:
    return column if column.dtype == pl.String else column.cast(pl.String)


def recode(column: pl.Series, mapping: dict[str, Any], dtype: Any) -> pl.Series:
    """Return each cell's value in `mapping`; null for a cell that has none."""
    mapping = {text: value for text, value in mapping.items() if value is not None}
    if not mapping:
        return repeat_value(None, len(column), dtype, column.name)
    texts = _cast_to_text(column)
    if len(column) <= _MAX_PYTHON_LOOP_LENGTH:
        return pl.Series(column.name, list(map(mapping.get, texts.to_list())), dtype=dtype)
    new_values = pl.Series(list(mapping.values()), dtype=dtype)
    return texts.replace_strict(list(mapping), new_values, default=None, return_dtype=dtype)


def map_unique_values(column: pl.Series, parse: Callable[[str], Any], dtype: Any = pl.String) -> pl.Series:
    """Return `parse` of every cell, calling it once for each distinct value."""
    return recode(column, {text: parse(text) for text in get_unique_values(column)}, dtype)
