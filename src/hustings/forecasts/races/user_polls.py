"""A user's poll files as the table of answers that `select_race_polls` takes."""

import polars as pl

from hustings.archive.congress.schema import (
    ANSWER_SCHEMA,
    RACE_OFFICES,
    conform_to_schema,
    extract_surname,
    normalize_name,
)
from hustings.elections.geography import NATION
from hustings.errors import InputError
from hustings.forecasts.races.questions import RaceQuestions
from hustings.polls import Questions

MIN_PRESIDENTIAL_STATE_COUNT = 3
"""The same candidates in this many states are running for president."""

_NO_RACE_REASON = (
    "it names candidates but no race; add a state column, with values such as OH or PA-7, or a title line "
    "such as 'Senate election in Ohio'"
)

# An answer that is only a party's name, as in the generic ballot.
_PARTY_PATTERN = (
    r"^(the |generic )?(d|r|i|dems?|reps?|ind|gop|democrat(s|ic)?|republicans?|independents?)"
    r"( party| candidate)?$"
)


def convert_race_questions(
    questions: Questions, election_year: int, default_office: str | None = None
) -> RaceQuestions:
    """Convert the result of `read_questions`, for any offices and races, to one row an answer.

    Args:
        default_office: The office of a statewide poll that does not name one. A district, a special Senate
            election and a national poll of parties need none.

    Raises:
        InputError: A statewide poll has no office, and `default_office` is not one of `RACE_OFFICES`.
    """
    name = pl.col("full_name")
    party = pl.col("party")
    is_candidate = pl.col("type") == "candidate"
    is_party = normalize_name(name).str.contains(_PARTY_PATTERN)
    # In a table that also names candidates, a bare party is a generic candidate and not the party's nominee.
    is_generic = (is_candidate & ~is_party).any().over("source") & (pl.col("state") != NATION)
    answers = questions.to_answer_frame().with_columns(
        race="state",
        candidate=pl.when(is_candidate, ~is_party)
        .then(name)
        .when(is_candidate, is_generic)
        .then("Generic " + name),
        party=pl.when(is_candidate).then(
            pl.when(party.is_in(["dem", "rep", "ind"]) | party.is_null())
            .then(party)
            .otherwise(pl.lit("other"))
        ),
        percent="share",
        stage=_classify_stage(),
        reallocated=pl.col("measure").eq_missing("ranked-choice reallocation"),
    )
    answers = _assign_offices(answers, default_office, questions.label)
    has_no_race = (pl.col("race") == NATION) & (pl.col("office") != "president") & _has_named_candidates()
    answers = answers.with_columns(
        question_reason=pl.when("result")
        .then(pl.lit("an election result, not a poll"))
        .when(pl.col("measure").is_in(["approval", "favorability"]))
        .then(pl.format("a question about {}", "measure"))
        .when(pl.col("cycle") != election_year)
        .then(pl.format("a poll of the elections of {}", "cycle"))
        .when(has_no_race)
        .then(pl.lit(_NO_RACE_REASON)),
        has_no_race=has_no_race,
    )
    # A long table has a row for each answer of a question, and a wide one a row for each question.
    rows = questions.row_audit.select("file", "row", "question", "reason", fault="is_error")
    first_rows = rows.drop_nulls("question").unique("question", keep="first")
    fields = answers.drop("candidate", "party", "percent").unique("question", keep="first")
    table = pl.concat(
        [
            rows.join(fields, on="question", how="left", maintain_order="left"),
            first_rows.join(answers, on="question"),
        ],
        how="diagonal_relaxed",
    ).with_columns(
        reason=pl.coalesce("reason", "question_reason"),
        fault=pl.col("fault") | pl.col("has_no_race").fill_null(False),
    )
    return RaceQuestions(conform_to_schema(table, ANSWER_SCHEMA), questions.notes, questions.inputs)


def _classify_stage() -> pl.Expr:
    stage = pl.col("stage").fill_null("general")
    return (
        pl.when(~stage.is_in(["general", "jungle primary"]))
        .then(stage.str.replace(r"^(dem|rep) ", ""))
        .when(pl.col("round") == 2)
        .then(pl.lit("runoff"))
        .otherwise(pl.lit("general"))
    )


def _has_named_candidates() -> pl.Expr:
    is_named = ~normalize_name(pl.col("candidate")).str.contains(r"^generic\b")
    return (is_named & pl.col("party").is_in(["dem", "rep"]).fill_null(True)).sum().over("question") > 1


def _assign_offices(answers: pl.DataFrame, default_office: str | None, label: str) -> pl.DataFrame:
    """Fill `office` from the race code, the number of states with these candidates, or `default_office`."""
    race = pl.col("race")
    is_major = pl.col("candidate").is_not_null() & (
        pl.col("percent").rank("min", descending=True).over("question") <= 2
    )
    answers = answers.with_columns(
        leaders=extract_surname(pl.col("candidate")).filter(is_major).sort().str.join(" ").over("question"),
        is_named=_has_named_candidates(),
    )
    is_presidential = pl.col("is_named") & (
        race.str.head(2).n_unique().over("leaders", "office") >= MIN_PRESIDENTIAL_STATE_COUNT
    )
    implied_office = (
        pl.when(is_presidential)
        .then(pl.lit("president"))
        .when(race.str.ends_with("-S"))
        .then(pl.lit("senate"))
        .when(race.str.contains(r"-\d") | (race == NATION))
        .then(pl.lit("house"))
        .otherwise(pl.lit(default_office if default_office in RACE_OFFICES else None, pl.String))
    )
    answers = answers.with_columns(office=pl.coalesce("office", implied_office))
    for code in answers.filter(pl.col("office").is_null())["race"].head(1):
        raise InputError(
            f"{label}: the polls of {code} could be for several offices. "
            "Add an office column, with president, senate, house or governor."
        )
    return answers
