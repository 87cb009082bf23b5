"""Tests on the values of a column, which outrank its header."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from hustings.elections.geography import NATION
from hustings.polls.cells.date_ranges import is_date_text
from hustings.polls.cells.geography import parse_race_code
from hustings.polls.cells.numbers import is_missing_share, parse_number, parse_sample_size, parse_share
from hustings.polls.text import compile_lazily, get_unique_values, is_missing

_MAX_SAMPLED_CELLS = 500
_MAX_TESTED_VALUES = 40
_PLAIN_NUMBER = compile_lazily(r"-?[\d.]+(e-?\d+)?")
_LINK = compile_lazily(r"(?i)\s*(https?:|www\.|(link|source|pdf|here)\s*$)")
_NUMERIC_TEXT = compile_lazily(r"[\d., ]{4,}( ?\(?[A-Z]{1,2}\)?)?|\d[\doOl.,]{1,4}%?")


class ColumnValues:
    """One column, with its commonest values counted once for all tests."""

    def __init__(self, cells: pl.Series) -> None:
        self.cells = cells

    @cached_property
    def sample(self) -> list[Any]:
        """The filled cells, or evenly spaced ones if there are over `_MAX_SAMPLED_CELLS`."""
        if len(self.cells) <= _MAX_SAMPLED_CELLS:
            return [cell for cell in self.cells.to_list() if cell is not None]
        step = self.cells.count() // _MAX_SAMPLED_CELLS + 1
        if self.cells.dtype == pl.Float64:
            numbers = self.cells.to_numpy()
            return list(numbers[~np.isnan(numbers)][::step].tolist())
        filled = self.cells.drop_nulls() if self.cells.has_nulls() else self.cells
        return filled.gather_every(step).to_list()

    @cached_property
    def value_counts(self) -> list[tuple[str, int]]:
        """The commonest values that are not marks for missing, with their counts in `sample`."""
        counts = _keep_commonest(Counter(map(str, self.sample)).items())
        is_sparse = sum(count for _, count in counts) < _MAX_TESTED_VALUES  # a party in only a few rows
        if is_sparse and len(self.sample) < self.cells.count():
            return _keep_commonest(
                self.cells.drop_nulls().cast(pl.String).alias("cell").value_counts().rows()
            )
        return counts

    def parse_sampled_numbers(self, *, allow_grouping_dots: bool) -> list[float]:
        """Return the numbers in `sample`. 1,200 is 1200 if every other cell is also a whole number."""
        if self.cells.dtype.is_numeric() and not allow_grouping_dots:
            return self.sample
        cells = [str(cell).strip() for cell in self.sample]
        texts = list(filter(is_numeric_text, set(cells)))
        thousands = r"[1-9][.,]\d{3}" if allow_grouping_dots else r"[1-9],\d{3}"
        is_grouped = all(text.isdigit() or re.fullmatch(thousands, text) for text in texts)
        numbers = {
            text: share.value
            if not is_grouped and (share := parse_share(text))
            else parse_sample_size(text)[0]
            for text in texts
        }
        return [numbers[cell] or 0 for cell in cells if cell in numbers]

    def has_plus_signs(self) -> bool:
        """Return whether there are several numbers, and all have a plus sign."""
        if self.cells.dtype != pl.String:
            return False
        texts = [text.strip() for text, _ in self.value_counts]
        signed_count = sum(text.startswith("+") for text in texts)
        return signed_count > 1 and signed_count == sum(map(is_numeric_text, texts))

    def has_mostly(self, predicate: Callable[[str], object], min_fraction: float = 0.7) -> bool:
        """Return whether `predicate` holds for at least `min_fraction` of the filled cells."""
        allowed_failures = (1 - min_fraction) * sum(count for _, count in self.value_counts)
        for text, count in self.value_counts:
            allowed_failures -= 0 if predicate(text) else count
            if allowed_failures < -1e-9:
                return False
        return bool(self.value_counts)

    def has_mostly_text(self, predicate: Callable[[str], object]) -> bool:
        return self.cells.dtype == pl.String and self.has_mostly(predicate)

    def starts_with_numbers(self) -> bool:
        """Return whether the first filled cells are plain numbers: a quick test that it holds no labels."""
        cells = [cell for cell in self.cells.head(5).to_list() if cell is not None] or self.sample[:5]
        return all(_PLAIN_NUMBER.fullmatch(text) or is_missing(text) for text in map(str, cells))

    def has_dates(self) -> bool:
        return self.cells.dtype == pl.Date or self.has_mostly_text(is_date_text)

    def has_numbers(self) -> bool:
        return self.cells.dtype.is_numeric() or self.has_mostly(is_numeric_text, 0.4)

    def has_shares(self) -> bool:
        """Return whether the cells are numbers from 0 to 100."""
        return self.cells.dtype != pl.Date and self.has_mostly(_is_share_text)

    def has_states(self) -> bool:
        """Half is enough: the other rows are then set aside by name, instead of being taken as national."""
        return (
            self.cells.dtype == pl.String
            and self.has_mostly(parse_race_code, 0.5)
            and any(
                parse_race_code(text) not in (None, NATION) for text in get_unique_values(self.cells)[:300]
            )
        )

    def has_pollster_names(self) -> bool:
        """Return False for links and numbers, which may also stand under Source or Poll."""
        return not self.has_mostly(lambda text: _LINK.match(text) or parse_number(text) is not None)

    def get_median_share(self) -> float:
        shares = sorted(
            share.value
            for text, count in self.value_counts
            if (share := parse_share(text))
            for _ in range(count)
        )
        return shares[len(shares) // 2] if shares else 0.0


def _keep_commonest(counts: Iterable[tuple[str, int]]) -> list[tuple[str, int]]:
    commonest = sorted(counts, key=lambda item: (-item[1], item[0]))[:_MAX_TESTED_VALUES]
    return [(text, count) for text, count in commonest if text[:1].isdigit() or not is_missing_share(text)]


def is_numeric_text(text: str) -> bool:
    """Return whether `text` is a share, a sample size, or a possibly mistyped share."""
    return parse_share(text) is not None or bool(
        _NUMERIC_TEXT.fullmatch(text.strip()) and not is_date_text(text)
    )


def _is_share_text(text: str) -> bool:
    share = parse_share(text)
    return share is not None and 0 <= share.value <= 100
