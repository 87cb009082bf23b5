"""Decides which numeric columns of a wide table are shares.

1. A party mark, or an answer's label such as Others, makes a column shares.
2. Values that no share can have (signed, over 100, row numbers, flags) exclude it.
3. A header that the vocabulary knows (Day, House, Lead) makes it doubtful: the rows' totals decide.
4. Any other column is shares.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from hustings.errors import InputError, format_argument
from hustings.polls.cells.answer_types import classify_label, parse_polarity
from hustings.polls.cells.answers import has_answer_mark, parse_answer
from hustings.polls.cells.headers import classify_header, get_header_role
from hustings.polls.formats.grid import Table
from hustings.polls.joint_lists import find_joined_labels
from hustings.polls.parsing.column_values import ColumnValues
from hustings.polls.parsing.errors import NonPercentageTableError
from hustings.polls.parsing.layout import Layout
from hustings.polls.parsing.numeric_columns import parse_share_values
from hustings.polls.text import get_unique_values, normalize_for_matching, parse_vocabulary
from hustings.polls.totals import MAX_ROUNDED_TOTAL

CODED_ROLES = ("district", "year", "subgroup", "contest", "area", "moe")
"""The roles whose cells may be small numbers."""

_SAMPLED_ROW_COUNT = 200
_MIN_PROMINENT_SHARE = 8  # percent; above a margin of error, a rank or most codes
_MIN_FITTING_FRACTION = 0.75  # of the rows
_MIN_COMPLETE_TOTAL = 60  # percent; a crowded race may leave the rest unlisted or undecided
_MAX_LEAD_TABLE_WIDTH = 20
_LONG_ROLES = ("", "pct", "answer", "party")
_MODIFIERS = parse_vocabulary("very, somewhat, strongly, strong, change, chg, delta, lower, upper")
_FLAG_WORDS = parse_vocabulary(
    "is, has, flag, national, nationwide, panel, tracker, live, final, likely, new"
)

Floats = NDArray[np.float64]


def assign_share_columns(table: Table, layout: Layout, columns: Mapping[str, ColumnValues]) -> None:
    """Assign each of the numeric `columns` the role `share` or `ignore`."""
    doubtful_headers = []
    flag_headers = []
    for header, values in columns.items():
        role = get_header_role(header)
        is_marked = header in table.share_headers or is_marked_answer(header)
        if (
            table.share_headers
            and header not in table.share_headers
            and classify_label(header) == "candidate"
        ):
            layout.assign(header, "ignore", "not among the answers")
        elif not is_marked and _is_derived(table, header):
            layout.assign(header, "ignore", "a part of, change in or bound on another column")
        elif not is_marked and (classify_header(header) or role not in _LONG_ROLES):
            reason = f"another column gives the {role}" if role in layout.headers else "not a candidate"
            layout.assign(header, "ignore", reason)
            doubtful_headers.append(header)
        elif exclusion := _explain_non_shares(table, values, has_sizes="sample_size" in layout.headers):
            layout.assign(header, "ignore", exclusion)
        else:
            layout.assign(header, "share")
            if not is_marked and _is_binary(values):
                flag_headers.append(header)
    _resolve_doubtful_columns(table, layout, doubtful_headers)
    layout.header_lists["share"].sort(key=table.cells.columns.index)
    _exclude_flags(table, layout, flag_headers)
    _exclude_lead(table, layout, list(columns))


def is_marked_answer(header: str) -> bool:
    """Return whether the header carries a party, or is an answer such as Approve or Others."""
    return has_answer_mark(header) or parse_polarity(header) != 0 or classify_label(header) != "candidate"


def _is_derived(table: Table, header: str) -> bool:
    """Return whether the header is another column's with a modifier: 'very_favorable', 'Lee change'."""
    words = normalize_for_matching(header).split()
    base_words = [word for word in words if word not in _MODIFIERS]
    has_modifier = len(base_words) < len(words) or "±" in header or "+/-" in header
    base_key = " ".join(base_words)
    return has_modifier and any(
        other != header and normalize_for_matching(other) == base_key for other in table.cells.columns
    )


def _explain_non_shares(table: Table, values: ColumnValues, has_sizes: bool) -> str | None:
    """Return why the numbers in a column cannot be shares, if they cannot."""
    header = str(values.cells.name)
    numbers = values.parse_sampled_numbers(allow_grouping_dots=not has_sizes) or [0]
    is_counting = numbers[0] in (0, 1) and len({second - first for first, second in pairwise(numbers)}) == 1
    if is_counting and numbers[1] - numbers[0] >= 1:
        is_first_column = header == table.cells.columns[0]
        words = normalize_for_matching(header)
        if words in ("ref", "refs") or (is_first_column and (len(numbers) > 4 or words == "no")):
            return "row numbers"
    if values.has_plus_signs() or sum(number < 0 for number in numbers) > max(1, len(numbers) / 10):
        return "signed numbers, as of a lead"
    median = sorted(numbers)[(len(numbers) - 1) // 2]
    if median > 1000 and has_sizes:
        return "numbers far over 100"
    if median > 100:
        raise NonPercentageTableError(
            f"{table.label}: column {header!r} holds numbers over 100, such as {max(numbers):g}. "
            f"Correct it, or give {format_argument('columns', {'sample_size': header})} "
            f"or {format_argument('columns', {'ignore': header})}."
        )
    return None


def _sample_shares(table: Table, headers: Sequence[str]) -> Floats:
    """Return evenly spaced rows in percent, with axes (row, header); NaN where a cell has no number."""
    step = table.cells.height // _SAMPLED_ROW_COUNT + 1
    cells = table.cells[list(headers)].gather_every(step) if step > 1 else table.cells
    shares = np.column_stack([parse_share_values(cells[header])[0].to_numpy() for header in headers])
    return shares * 100 if np.median(np.nan_to_num(shares).max(axis=1)) <= 1 else shares


def _resolve_doubtful_columns(table: Table, layout: Layout, headers: list[str]) -> None:
    """Test each of `headers` that adjoins the shares. A column that is admitted may make another adjoin."""
    positions = {header: index for index, header in enumerate(table.cells.columns)}
    pending = list(headers)
    while True:
        indices = [positions[header] for header in layout.share_headers]
        bounds = range(min(indices) - 1, max(indices) + 2) if indices else range(len(positions))
        header = next((header for header in pending if positions[header] in bounds), None)
        if header is None:
            return
        pending.remove(header)
        index = positions[header]
        follows_share = bool(indices) and index > min(indices)
        _resolve_doubtful_column(table, layout, header, follows_share, follows_share and index < max(indices))


def _resolve_doubtful_column(
    table: Table, layout: Layout, header: str, follows_share: bool, is_enclosed: bool
) -> None:
    """Admit `header` if it fits the totals and is prominent or spelled like the shares; warn if in doubt.

    Raises:
        InputError: It is named like a statistic, but would lead and complete the totals.
    """
    vote_headers = [other for other in layout.share_headers if parse_answer(other)[1].measure is None]
    matrix = _sample_shares(table, [header, *vote_headers])
    others = np.nan_to_num(matrix[:, 1:])
    is_usable = ~np.isnan(matrix[:, 0]) & (others.sum(axis=1) <= MAX_ROUNDED_TOTAL)  # not a row of sums
    shares = matrix[is_usable, 0]
    others = others[is_usable]
    totals = shares + others.sum(axis=1)
    if (
        not len(shares)
        or shares.min() < 0
        or not _is_usual(totals <= MAX_ROUNDED_TOTAL)
        or _is_counter(shares)
    ):
        return
    styles = Counter(map(_get_letter_case, vote_headers))
    is_alike = bool(styles) and styles[_get_letter_case(header)] == max(styles.values())
    admit = format_argument("columns", {"share": header})
    ignore = format_argument("columns", {"ignore": header})
    if classify_header(header) != "statistic":
        is_prominent = bool(np.median(shares) >= _MIN_PROMINENT_SHARE) or (is_alike and is_enclosed)
        is_code = get_header_role(header) in CODED_ROLES and not (header == "Moe" and follows_share)
        is_admitted = is_prominent or (is_alike and not is_code)
        is_certain = is_prominent or not is_alike
    elif not vote_headers or _is_usual(np.abs(shares - _compute_leads(others)) <= 1.01):
        return
    else:
        is_admitted = is_enclosed and header.istitle() and " " in header and "#" not in header  # Net Zero
        is_certain = is_admitted or not (is_alike and follows_share and header[0].isupper())
        if not is_admitted and _is_usual((shares > others.max(axis=1)) & (totals >= _MIN_COMPLETE_TOTAL)):
            raise InputError(
                f"{table.label}: is {header!r} a candidate? It is named like a statistic, but it fits the "
                f"rows' totals and would lead. Give {admit} or {ignore}."
            )
    if is_admitted:
        layout.assign(header, "share", "by its cells, which fit the rows' totals")
    if not is_certain:
        reading = (
            f"is read as one; if not, give {ignore}" if is_admitted else f"is not read as one; give {admit}"
        )
        layout.notes.append(f"{table.label}: column {header!r} may be a candidate, and {reading}.")


def _is_usual(row_mask: NDArray[np.bool_]) -> bool:
    return bool(row_mask.mean() >= _MIN_FITTING_FRACTION)


def _is_counter(values: Floats) -> bool:
    """Return whether `values` are monotonic and at least triple, as a count of days or waves does."""
    steps = np.diff(values)
    is_monotonic = (steps >= 0).all() or (steps <= 0).all()
    return bool(is_monotonic and len(set(values)) > 2 and values.max() >= 3 * values.min())


def _get_letter_case(header: str) -> str:
    name = parse_answer(header)[0]
    return "upper" if name.isupper() else "lower" if name[:1].islower() else "title"


def _compute_leads(shares: Floats) -> Floats:
    """Return the gap between the top two in each row of `shares`, which has axes (row, candidate)."""
    ordered = np.sort(np.column_stack([np.zeros(len(shares)), shares]), axis=1)
    leads: Floats = ordered[:, -1] - ordered[:, -2]
    return leads


def _is_binary(values: ColumnValues) -> bool:
    is_binary = {"0", "1", "0.0", "1.0"}.issuperset
    return is_binary(map(str, values.sample)) and is_binary(get_unique_values(values.cells))


def _exclude_flags(table: Table, layout: Layout, binary_headers: Sequence[str]) -> None:
    """Ignore a column of 0 and 1 that stands apart from the shares, or is named or spelled unlike them."""
    others = [header for header in layout.share_headers if header not in binary_headers]
    previous_headers = {header: previous for previous, header in pairwise(table.cells.columns)}
    for header in binary_headers if others else ():
        is_unlike = header[0].islower() and not any(other[0].islower() for other in others)
        is_flag_name = header.endswith("?") or not _FLAG_WORDS.isdisjoint(
            normalize_for_matching(header).split()
        )
        if is_unlike or is_flag_name or previous_headers.get(header) not in layout.share_headers:
            hint = format_argument("where", {header: 1})
            layout.assign(header, "ignore", f"a flag of 0 or 1; to keep only the flagged rows, give {hint}")


def _exclude_lead(table: Table, layout: Layout, guessed_headers: Sequence[str]) -> None:
    """Ignore a column that equals the gap between the two that it names ('Lee-Roe') or the top two."""
    headers = [header for header in layout.share_headers if classify_label(header) == "candidate"]
    if not 3 <= len(headers) <= _MAX_LEAD_TABLE_WIDTH:
        return
    matrix = _sample_shares(table, headers)
    joined_labels = find_joined_labels(headers)
    for index, header in enumerate(headers):
        rows = matrix[~np.isnan(matrix[:, index])]
        leads = np.abs(rows[:, index])
        parts = joined_labels.get(header, ()) if not set("-–−").isdisjoint(header) else ()
        if len(parts) == 2:
            gaps = np.ptp(rows[:, [headers.index(part) for part in parts]], axis=1)
            errors = np.abs(leads - gaps)[~np.isnan(gaps)]
            is_lead = len(errors) > 0 and np.mean(errors <= 1.01) > 0.7
        else:
            others = np.nan_to_num(np.delete(rows, index, axis=1))
            is_lead = (
                len(set(leads)) > 3
                and np.abs(leads - _compute_leads(others)).max() <= 0.11
                and leads.max() < others.max() / 2
            )
        if is_lead and header in guessed_headers:
            layout.assign(header, "ignore", "the gap between two other columns")
            return
