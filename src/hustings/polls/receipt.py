"""The receipt: what became of each input row, and its one-line summary."""

import re
from collections import Counter

import polars as pl

from hustings.errors import InputError
from hustings.formatting import format_count
from hustings.polls.schema import get_kept_indices

_MAX_SUMMARY_REASONS = 3
_VARIABLE_TEXT = re.compile(r"""(?<!\w)'.*'|".*"|-?\d[\d.,%-]*|\b[A-Z]{2}\b""")


def build_receipt(row_audit: pl.DataFrame, exclusions: pl.DataFrame, links: pl.DataFrame) -> pl.DataFrame:
    """Return each input row's `file`, `row`, `poll`, `status`, `reason`, `is_error` and `is_requested`.

    Args:
        exclusions: For each question, any `exclusion_reason`, `is_invalid` and `is_excluded_by_names`.
        links: From `merge_versions`, for each question that has no exclusion_reason.
    """
    question_indices = row_audit["question"]
    is_usable = exclusions["exclusion_reason"].is_null()
    # Every question has a row, so sorting the first row of each gives one for each question index.
    first_rows = row_audit["file", "row", "question"].filter(question_indices.is_first_distinct())
    first_rows = first_rows.sort("question", nulls_last=True)[is_usable.arg_true().gather(links["lead"])]
    link_indices = get_kept_indices(is_usable).gather(question_indices)
    table = row_audit.with_columns(
        *(pl.lit(column).gather(question_indices) for column in exclusions),
        *(pl.lit(column).gather(link_indices) for column in links["poll", "how"]),
        lead_file=pl.lit(first_rows["file"]).gather(link_indices),
        lead_row=pl.lit(first_rows["row"]).gather(link_indices),
    )
    other_file = pl.when(pl.col("lead_file") != pl.col("file")).then(pl.format(" of {}", "lead_file"))
    merge_reason = pl.format(
        "the same poll as row {}{}: {}", "lead_row", other_file.otherwise(pl.lit("")), "how"
    )
    return table.select(
        "file",
        "row",
        "poll",
        status=pl.when(pl.col("poll").is_null())
        .then(pl.lit("dropped"))
        .when(pl.col("how").is_null())
        .then(pl.lit("used"))
        .otherwise(pl.lit("merged")),
        reason=pl.coalesce("reason", "exclusion_reason", merge_reason, pl.lit("")),
        is_error=pl.col("is_error") | pl.col("is_invalid").fill_null(False),
        is_requested=pl.col("is_requested") | pl.col("is_excluded_by_names").fill_null(False),
    )


def summarize_receipt(poll_count: int, receipt: pl.DataFrame, is_requested: pl.Series | None = None) -> str:
    """Return the receipt in one line, with the reasons for the rows that no argument asked to drop."""
    statuses = receipt["status"]
    counts = ", ".join(f"{(statuses == status).sum():,} {status}" for status in ("used", "merged", "dropped"))
    summary = f"{format_count(poll_count, 'poll')} from {format_count(receipt.height, 'row')}: {counts}."
    is_explained = statuses == "dropped" if is_requested is None else (statuses == "dropped") & ~is_requested
    reasons = receipt["reason"].filter(is_explained)
    return f"{summary} Dropped: {_summarize_reasons(reasons)}." if len(reasons) else summary


def _summarize_reasons(reasons: pl.Series) -> str:
    """Group the reasons that differ only in a value, and give the commonest of each group as its example."""
    row_counts: Counter[str] = Counter()
    examples: dict[str, list[str]] = {}
    for reason, count in sorted(reasons.value_counts().rows(), key=lambda item: (-item[1], item[0])):
        example = reason.partition("; ")[0]
        key = _VARIABLE_TEXT.sub("", example)
        row_counts[key] += count
        examples.setdefault(key, []).append(example)
    groups = row_counts.most_common()
    parts = [
        f"{examples[key][0]} ({format_count(count, 'row')}{' like it' * (len(set(examples[key])) > 1)})"
        for key, count in groups[:_MAX_SUMMARY_REASONS]
    ]
    if other_count := sum(count for _, count in groups[_MAX_SUMMARY_REASONS:]):
        parts.append(f"other reasons ({format_count(other_count, 'row')})")
    return "; ".join(parts)


def build_no_polls_error(label: str, row_audit: pl.DataFrame) -> InputError:
    """Return the error for an input with no usable poll, with the first few distinct reasons."""
    if row_audit.is_empty():
        return InputError(f"{label}: no poll is left. There are no rows under the header.")
    causes = row_audit.drop_nulls("reason").sort("is_error", descending=True, maintain_order=True)
    causes = causes.unique("reason", keep="first", maintain_order=True).head(4)
    location = "{file}, row {row}" if row_audit["file"].n_unique() > 1 else "Row {row}"
    details = " ".join(f"{location.format(**cause)}: {cause['reason']}." for cause in causes.to_dicts())
    return InputError(f"{label}: no poll is left. {details}")
