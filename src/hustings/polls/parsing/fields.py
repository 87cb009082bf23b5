"""Parses who ran each poll and whom it asked."""

import polars as pl

from hustings.polls import limits
from hustings.polls.cells.answers import parse_major_party
from hustings.polls.cells.numbers import parse_margin_of_error, parse_population
from hustings.polls.cells.pollsters import parse_pollster
from hustings.polls.formats.grid import Table, strip_formula_guard
from hustings.polls.parsing.layout import Layout
from hustings.polls.parsing.numeric_columns import parse_margin_column, parse_sample_size_column
from hustings.polls.text import (
    get_unique_values,
    is_blank,
    is_missing,
    map_unique_values,
    normalize_for_matching,
    recode,
)

_MAX_MARGIN_OF_ERROR = 50


def parse_fields(table: Table, layout: Layout, is_result: pl.Series, notes: list[str]) -> pl.DataFrame:
    """Return every field but the dates and the contest, and any `validation_error`; append to `notes`."""
    headers = layout.headers
    pollster_texts = table.get_text_column(headers.get("pollster"))
    spellings = [text for text in get_unique_values(pollster_texts) if not is_blank(text)]
    limits.check_limit(len(spellings), limits.MAX_POLLSTERS, "pollsters", table.label)
    pollsters = {text: parse_pollster(strip_formula_guard(text.strip())) for text in spellings}

    def get_pollster_attribute(name: str) -> pl.Series:
        values = {text: value for text, pollster in pollsters.items() if (value := getattr(pollster, name))}
        return recode(pollster_texts, values, pl.String)

    if is_result.any():  # a result's "sample" is the electorate, or a label
        polls = Table(table.label, table.cells.select(pl.when(~is_result).then(pl.all())), table.rows)
    else:
        polls = table
    missing = table.get_text_column(None)
    sizes = missing.cast(pl.Int64)
    populations = missing
    margins = missing.cast(pl.Float64)
    if "sample_size" in headers:
        sizes, populations = parse_sample_size_column(polls, headers["sample_size"], notes)
    if "moe" in headers:
        margins = parse_margin_column(polls, headers["moe"], notes)
    elif "sample_size" in headers and polls.cells[headers["sample_size"]].dtype == pl.String:  # 1,200 LV ±3%
        margin_texts = polls.get_text_column(headers["sample_size"]).str.extract("(±[^()]+)")
        margins = map_unique_values(margin_texts, parse_margin_of_error, pl.Float64)
    if "population" in headers:
        populations = _parse_populations(polls, headers["population"], notes).fill_null(populations)
    poll_ids = table.get_text_column(headers.get("poll_id"))
    sponsors = map_unique_values(
        table.get_text_column(headers.get("sponsor")),
        lambda text: None if is_blank(text) else normalize_for_matching(text),
    )
    return pl.select(
        pollster=get_pollster_attribute("spelling"),
        sample_size=sizes,
        population=populations,
        moe=margins,
        partisan=pl.coalesce(
            *(
                map_unique_values(table.cells[header], parse_major_party)
                for header in layout.header_lists["partisan"]
            ),
            get_pollster_attribute("partisan"),
        ),
        poll_id=pl.when(~poll_ids.is_in(["", "NA", "N/A", "-"])).then(poll_ids.str.strip_suffix(".0")),
        sponsor=pl.coalesce(sponsors, get_pollster_attribute("sponsor")),
        result=is_result,
        validation_error=pl.when(sizes < 0)
        .then(pl.lit("its sample size is below 0"))
        .when(margins > _MAX_MARGIN_OF_ERROR)
        .then(pl.format(f"its margin of error is {{}}, over {_MAX_MARGIN_OF_ERROR}", margins)),
    )


def _parse_populations(table: Table, header: str, notes: list[str]) -> pl.Series:
    texts = table.get_text_column(header)
    populations = {text: parse_population(text) for text in get_unique_values(texts)}
    if unknown := [text for text, code in populations.items() if code is None and not is_missing(text)]:
        other_count = texts.is_in(unknown).sum() - 1
        others = f", as are {other_count:,} more rows" if other_count else ""
        notes.append(
            f"{table.format_location(header, unknown[0])} is an unknown population; the known ones are "
            f"lv, rv, v and a. The poll is kept without one{others}."
        )
    return recode(texts, populations, pl.String)
