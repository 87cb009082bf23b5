"""Decides which questions belong to one poll, and which of them represents it.

Questions are taken in the order in which they became known, and each is compared only with earlier ones.
So nothing published later can change a poll, and neither the order of rows nor who leads plays a part.
"""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.polls.cells.pollsters import get_pollster_key
from hustings.polls.schema import AVAILABLE_DATE, build_share_frame, get_contest_key
from hustings.polls.text import map_unique_values

POPULATIONS = ("lv", "rv", "v", "a")
"""In order of preference."""

_SAMPLE_COLUMNS = ("available_date", "end_date", "pollster_key", "state", "preference")
_TIE_BREAKERS = (
    *("start_date", "sample_size", "moe", "published", "partisan", "pollster", "sponsor", "poll_id"),
    # These order the shares without regard to the names, so that renaming changes no choice.
    *("max_share", "min_share", "sum_of_squares"),
)
_MERGE_REASONS = (
    None,
    "another population",
    "listed twice",
    "another line-up",
    "an equally good question, averaged",
    "another question or a later version",
)
_MAX_COMPARED_POLLS = 25  # of one firm, contest and day; keeps the cost linear
_SIZE_TOLERANCE = 0.02
_SHARE_TOLERANCE = 0.5


class _Question(NamedTuple):
    position: int
    group: int
    has_pollster: bool
    start_day: int
    sample_size: int | None
    population: str | None
    source: int
    poll_id: str | None
    sponsor: str | None
    offer_hash: int
    shares: tuple[float | None, ...]


def merge_versions(
    fields: pl.DataFrame, shares: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """Reduce questions to polls, in the canonical order. Questions of different contests never merge.

    Args:
        fields: `FIELDS`, any of `CONTEST_FIELDS`, and `source`, `poll_id`, `sponsor`, `mismatch_score` (lower
            is closer to the chosen matchup) and `offer_hash` (equal for questions that offered the same
            candidates). Tied questions are averaged, unless they differ in an optional `line_up_hash`. An
            optional `tie_breaker` orders the questions that are equal in everything else.
        shares: The same rows.

    Returns:
        The polls' fields and shares, and the links. For each question the links give its `poll`; the index of
        the question that represents that poll (`lead`); `how` it was merged, which is null for that question;
        its `position` in the order of preference; its `rank`, which is equal for tied questions; and its
        `sample_rank`, which is equal for a poll's questions of one population and publication day.
    """
    table = _sort_questions(fields, shares)
    order = table["index"].to_numpy()
    matrix = shares.to_numpy()[order]  # (position, name)
    leads = _find_leads(table, shares)

    def differs_from_lead(column: str) -> NDArray[np.bool_]:
        values = table[column].to_numpy()
        is_different: NDArray[np.bool_] = values != values[leads]
        return is_different

    is_lead = leads == np.arange(len(leads))
    has_lead_shares = ((matrix == matrix[leads]) | (np.isnan(matrix) & np.isnan(matrix[leads]))).all(axis=1)
    is_other_line_up = differs_from_lead("line_up_hash")
    is_tied = ~differs_from_lead("rank")
    conditions = [is_lead, differs_from_lead("preference"), has_lead_shares, is_other_line_up, is_tied]
    reason_indices = np.select(conditions, range(len(conditions)), len(conditions))

    averaged = np.flatnonzero(is_tied & ~is_other_line_up)
    averaged = averaged[np.argsort(leads[averaged], kind="stable")]
    means = average_distinct_rows(leads[averaged], matrix[averaged])[1]
    positions = np.argsort(order)
    links = pl.DataFrame(
        {
            "how": pl.Series(_MERGE_REASONS, dtype=pl.String).gather(reason_indices[positions]),
            "poll": (is_lead.cumsum() - 1)[leads][positions],
            "lead": order[leads][positions],
            "position": positions,
            "rank": table["rank"].gather(positions),
            "sample_rank": table["sample_rank"].gather(positions),
        }
    )
    return fields[order[is_lead]], build_share_frame(shares.columns, means), links


def average_distinct_rows(
    groups: NDArray[Any], matrix: NDArray[np.float64]
) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return the first index of each run of equal `groups`, and the mean of its distinct rows, less NaN."""
    is_first = np.ones(len(groups), dtype=bool)
    is_first[1:] = groups[1:] != groups[:-1]
    run_indices = is_first.cumsum() - 1
    means = matrix[is_first]
    is_repeated = np.bincount(run_indices)[run_indices] > 1
    distinct = {(run_indices[index], matrix[index].tobytes()): index for index in np.flatnonzero(is_repeated)}
    if distinct:
        indices = list(distinct.values())
        runs, starts = np.unique(run_indices[indices], return_index=True)
        counts = np.add.reduceat(~np.isnan(matrix[indices]), starts, dtype=float)
        sums = np.add.reduceat(np.nan_to_num(matrix[indices]), starts)
        means[runs] = np.where(counts > 1, (sums / np.maximum(counts, 1)).round(6), sums)
        means[runs] = np.where(counts > 0, means[runs], np.nan)
    return np.flatnonzero(is_first), means


def _sort_questions(fields: pl.DataFrame, shares: pl.DataFrame) -> pl.DataFrame:
    """Return the questions in order of preference, with their `group` of possible duplicates and ranks."""
    columns = {f"share {index}": shares[name] for index, name in enumerate(sorted(shares.columns))}
    values = pl.col(list(columns))
    absent = {name: 0 for name in ("line_up_hash", "tie_breaker") if name not in fields.columns}
    return (
        fields.with_columns(
            **columns, **absent, pollster_key=map_unique_values(fields["pollster"], get_pollster_key)
        )
        .with_row_index("index")
        .with_columns(
            available_date=AVAILABLE_DATE,
            preference=pl.col("population")
            .cast(pl.Enum(POPULATIONS))
            .to_physical()
            .fill_null(len(POPULATIONS)),
            max_share=pl.max_horizontal(values),
            min_share=pl.min_horizontal(values),
            sum_of_squares=pl.sum_horizontal(values**2).round(6),
        )
        .sort(
            *(*_SAMPLE_COLUMNS, "mismatch_score", *_TIE_BREAKERS, *columns, "tie_breaker"),
            nulls_last=True,
            maintain_order=True,
        )
        .with_row_index("position")
        .with_columns(
            group=pl.col("position").first().over("pollster_key", "end_date", *get_contest_key(fields)),
            sample_rank=pl.struct(_SAMPLE_COLUMNS).rle_id(),
        )
        .with_columns(
            rank=pl.struct("sample_rank", "mismatch_score").rle_id(),
            is_linked=_is_linked_to_first(),
        )
    )


def _is_linked_to_first() -> pl.Expr:
    """Return true where a question is of its group's first poll whatever its shares, as most are."""

    def equals_first(name: str) -> pl.Expr:
        return pl.col(name).eq_missing(pl.col(name).gather("group"))

    is_same_fieldwork = (
        pl.col("pollster_key").is_not_null() & equals_first("start_date") & equals_first("sponsor")
    )
    is_same_sample = equals_first("sample_size") | ~equals_first("population") | ~equals_first("offer_hash")
    is_same_poll = pl.col("poll_id").is_not_null() | (is_same_fieldwork & is_same_sample)
    return (pl.col("position") == pl.col("group")) | (equals_first("poll_id") & is_same_poll)


def _find_leads(table: pl.DataFrame, shares: pl.DataFrame) -> NDArray[np.int64]:
    """Return for each row of `_sort_questions` the position of the question that represents its poll."""
    leads = table["group"].to_numpy().astype(np.int64)
    # A group whose questions are all linked to its first is one poll. Only the others need comparing.
    is_compared = np.isin(leads, leads[~table["is_linked"].to_numpy()])
    if not is_compared.any():
        return leads
    compared = table.filter(is_compared)
    facts = compared.select(
        *("position", "group", pl.col("pollster_key").is_not_null(), pl.col("start_date").to_physical()),
        *("sample_size", "population", "source", "poll_id", "sponsor", "offer_hash"),
    )
    rows = zip(*(column.to_list() for column in facts), shares[compared["index"]].rows(), strict=True)
    leads_by_content: dict[tuple[Any, ...], _Question] = {}
    leads_by_id: dict[tuple[int, str | None], _Question] = {}
    leads_by_group: dict[int, list[_Question]] = {}
    for question in map(_Question._make, rows):
        start_day = None if question.has_pollster else question.start_day
        content = (question.group, start_day, question.sample_size, question.population, question.shares)
        lead = leads_by_content.get(content) or leads_by_id.get((question.group, question.poll_id))
        earlier = leads_by_group.setdefault(question.group, [])
        if lead is None and question.has_pollster:
            lead = next(
                (poll for poll in earlier[-_MAX_COMPARED_POLLS:] if _is_same_poll(poll, question)), None
            )
        if lead is None:
            lead = question
            earlier.append(question)
        leads[question.position] = lead.position
        leads_by_content[content] = lead
        if question.poll_id is not None:
            leads_by_id.setdefault((question.group, question.poll_id), lead)
    return leads


def _is_same_poll(first: _Question, second: _Question) -> bool:
    """Compare two questions of one firm, contest and end date that do not share an id."""
    if first.source == second.source:
        has_two_ids = first.poll_id is not None and second.poll_id is not None
        if has_two_ids or (first.sponsor and second.sponsor and first.sponsor != second.sponsor):
            return False
    sizes = (first.sample_size or 0, second.sample_size or 0)
    is_other_sample = min(sizes) > 0 and max(sizes) - min(sizes) > _SIZE_TOLERANCE * max(sizes)
    has_same_shares = all(
        abs(first_share - second_share) <= _SHARE_TOLERANCE
        for first_share, second_share in zip(first.shares, second.shares, strict=True)
        if first_share is not None and second_share is not None
    )
    if first.start_day != second.start_day:
        return has_same_shares and not is_other_sample
    # The same question, put to the same population, with another sample and other answers: another poll.
    is_same_question = first.population == second.population and first.offer_hash == second.offer_hash
    return has_same_shares or not (is_other_sample and is_same_question)
