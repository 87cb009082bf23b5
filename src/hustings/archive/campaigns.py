"""The polls of each presidential campaign from 2008 to 2024, one row a question."""

import polars as pl

from hustings.archive.columns import (
    make_duration,
    parse_float,
    parse_geography,
    parse_integer,
    parse_party,
    parse_short_date,
)
from hustings.archive.files import BUNDLED_DATA_DIRECTORY, cache_in_archive, get_archive, read_csv
from hustings.elections.calendar import get_election_day
from hustings.elections.geography import NATION
from hustings.errors import InputError, format_parameter
from hustings.polls.table import FIELDS

CYCLES = (2008, 2012, 2016, 2020, 2024)
BUNDLED_CYCLES = (2016, 2020)

_FIELD_SCHEMA = pl.Schema({**FIELDS, "poll_id": pl.String()})


@cache_in_archive
def cycle_polls(year: int) -> pl.DataFrame:
    """A campaign's polls in the plain form, before one question is chosen from each poll.

    Columns: those of `hustings.polls.table.FIELDS`, `poll_id` (null before 2020), and each candidate's
    percent under their surname, the most asked about first. 2016 and 2020 need no archive.
    """
    if year in BUNDLED_CYCLES:
        return pl.read_parquet((BUNDLED_DATA_DIRECTORY / f"polls_{year}.parquet").read_bytes())
    if year not in CYCLES:
        years = ", ".join(map(str, CYCLES))
        raise InputError(
            f"hustings has the polls of {years}, not of {year}. "
            f"Give your own with {format_parameter('polls')}."
        )
    return order_question_columns(
        {2008: _load_polls_2008, 2012: _load_polls_2012, 2024: _load_polls_2024}[year]()
    )


def order_question_columns(questions: pl.DataFrame) -> pl.DataFrame:
    """Put the fields first, null where the source has none. Every other column is a candidate."""
    names = [name for name in questions.columns if name not in _FIELD_SCHEMA]
    names.sort(key=lambda name: (questions[name].null_count(), name))
    table = pl.concat([_FIELD_SCHEMA.to_frame(), questions], how="diagonal").select(
        *_FIELD_SCHEMA, parse_float(*names)
    )
    return table.sort("end_date", "state", "pollster", maintain_order=True)


def pivot_answers(answers: pl.DataFrame) -> pl.DataFrame:
    """FiveThirtyEight's table of one row an answer, as one row a question."""
    # Later rounds of a ranked choice count the same people again.
    is_flagged = pl.col("ranked_choice_reallocated").cast(pl.String) == "true"
    is_noted = pl.col("notes").eq_missing("allocated after RCV")
    rows = answers.filter(~is_flagged, ~is_noted).select(
        "question_id",
        "answer",
        parse_float("pct"),
        parse_integer("sample_size"),
        parse_short_date("start_date"),
        parse_short_date("end_date"),
        "population",
        parse_party("partisan"),
        parse_geography("state"),
        parse_integer("poll_id").cast(pl.String),
        published=parse_short_date("created_at"),
        # The rating name is the one that the other FiveThirtyEight files use too.
        pollster=pl.coalesce("pollster_rating_name", "pollster"),
    )
    shares = rows.pivot("answer", index="question_id", values="pct")
    fields = rows.drop("answer", "pct").unique("question_id", keep="first")
    return fields.join(shares, on="question_id").sort(parse_integer("question_id")).drop("question_id")


def _load_obama_polls(year: int, opponent: str) -> pl.DataFrame:
    """Mode and population are fabricated in both files, as is 2008's split of other and undecided.

    Tags on a pollster's name mark a party's poll, or one of a second district that is filed under its state.
    """
    name = pl.col("pollster")
    size = parse_integer("number.of.observations")
    untagged = name.str.replace(r"\((D|R|2nd CD Only)\)|\[permanent dead link\]", "").str.strip_chars(" *")
    is_district = name.str.contains("2nd CD Only")
    has_statewide_size = is_district & (pl.len().over(untagged, "state", "end.date", size) > 1)
    return (
        read_csv(f"polls_{year}.csv")
        .with_columns(partisan=name.str.extract(r"\(([DR])\)"))
        .select(
            parse_party("partisan"),
            parse_float(opponent.lower()).alias(opponent),
            Obama=parse_float("obama"),
            pollster=untagged,
            state=pl.when(is_district).then(pl.col("state") + "-2").otherwise(parse_geography("state")),
            start_date=parse_short_date("start.date"),
            end_date=parse_short_date("end.date"),
            sample_size=pl.when(~has_statewide_size).then(size),
        )
    )


def _load_polls_2008() -> pl.DataFrame:
    """The national polls run from newest to oldest, all dated 2008: a jump forward marks the year before.

    A state poll's start is always its end less three days. That is kept as an estimate of the field period.
    """
    is_national = pl.col("state") == NATION
    is_year_boundary = is_national & is_national.shift() & (pl.col("end_date").diff() > make_duration(180))
    offset = pl.format("-{}y", is_year_boundary.fill_null(False).cum_sum())
    return _load_obama_polls(2008, "McCain").with_columns(
        pl.col("start_date", "end_date").dt.offset_by(offset)
    )


def _load_polls_2012() -> pl.DataFrame:
    """Each row has one real date, its start; its end is that plus 3 days (5 if national), or election day.

    A state poll's listed start is about the day it was reported, a median of 2 days after mid-field, so its
    listed end is safely late. A national poll's is its first day in the field, which it left a median of 4
    days later, and at most 7 (Pew, 11): the listed end can be too early. See docs/data-corrections.md.
    """
    is_national = pl.col("state") == NATION
    listed = pl.col("start_date")
    election = pl.lit(get_election_day(2012))
    latest_publication = listed + pl.when(pl.col("pollster").str.starts_with("Pew")).then(
        make_duration(13)
    ).otherwise(make_duration(8))
    return _load_obama_polls(2012, "Romney").with_columns(
        start_date=pl.when(is_national).then(listed).otherwise(listed - make_duration(3)),
        end_date=pl.when(is_national)
        .then(pl.min_horizontal(listed + make_duration(4), election - make_duration(1)))
        .otherwise(listed - make_duration(1)),
        published=pl.when(is_national)
        .then(pl.min_horizontal(latest_publication, election))
        .otherwise("end_date"),
    )


def _load_polls_2024() -> pl.DataFrame:
    """The long table stops on 29 October. A second file has one question of each later poll."""
    is_kanye_west = pl.col("candidate_name") == "Kanye West"
    answers = pl.read_parquet(
        get_archive().get_verified_path("polls_2024.parquet").read_bytes()
    ).with_columns(answer=pl.when(is_kanye_west).then(pl.lit("K. West")).otherwise("answer"))
    last_week = (
        read_csv("polls_2024_final.csv")
        .filter(~parse_float("poll_id").is_in(answers["poll_id"].implode()))
        .select(
            parse_float("poll_id", "question_id", "pct"),
            pl.col("start_date", "end_date", "created_at").str.to_date().dt.to_string("%m/%d/%y"),
            pl.col("state", "pollster_rating_name", "population", "partisan"),
            sample_size=parse_float("raw_sample_size"),
            answer=pl.col("candidate_name").str.extract(r"(\w+)$"),
            ranked_choice_reallocated=False,
        )
    )
    return pivot_answers(pl.concat([answers, last_week], how="diagonal"))
