"""Turns a table's rows into questions, with one column of shares and one `Answer` for each name."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl

from hustings.errors import InputError, format_argument
from hustings.polls import limits
from hustings.polls.cells.answer_types import is_ambiguous_label
from hustings.polls.cells.answers import Answer, get_name_key, parse_answer, parse_party
from hustings.polls.cells.pollsters import get_pollster_key
from hustings.polls.formats.grid import Table, strip_formula_guard
from hustings.polls.parsing.layout import Layout
from hustings.polls.schema import QUESTION_FIELDS, get_kept_indices
from hustings.polls.text import clean_text, compile_lazily, is_blank, map_unique_values

MAX_ANSWERS = 5_000
"""Names in one input, over all its contests. `limits.MAX_CANDIDATES` applies to the chosen contest."""

_SHARE_AFFIX = compile_lazily(r"(?i)^raw_?(poll)?_|[_ .](pct|percent|share)$|^pct_")
_RESERVED_NAMES = frozenset((*QUESTION_FIELDS, "date", "poll", "question", "politician"))
_LINE_UP_TOLERANCE = 1.5  # points of rounding in a line-up's total
_NO_PARTY_CODE = "NONE"  # the New York Times's mark for an answer that is no candidate


class ParsedAnswers(NamedTuple):
    rows: pl.DataFrame
    """The input rows, with the index of each one's `question`."""
    shares: pl.DataFrame
    """One row a question."""
    answers: dict[str, Answer]


def _parse_label(text: str) -> tuple[str, Answer]:
    name, answer = parse_answer(_SHARE_AFFIX.sub("", text) or text)
    return f"{name} (answer)" if name in _RESERVED_NAMES else name, answer


def parse_wide_answers(table: Table, rows: pl.DataFrame, shares: pl.DataFrame) -> ParsedAnswers:
    """Make a question of each valid row."""
    limits.check_limit(shares.width, MAX_ANSWERS, "candidates", table.label)
    parsed = [_parse_label(header) for header in shares.columns]
    name_counts = Counter(name for name, _ in parsed)
    answers = {
        name if name_counts[name] == 1 else header: answer
        for (name, answer), header in zip(parsed, shares.columns, strict=True)
    }
    if len(answers) < len(parsed):
        raise InputError(f"{table.label} has two columns for one candidate. Rename one.")
    is_valid = rows["validation_error"].is_null()
    valid_shares = shares.filter(is_valid)
    valid_shares.columns = list(answers)
    return ParsedAnswers(rows.with_columns(question=get_kept_indices(is_valid)), valid_shares, answers)


def parse_long_answers(table: Table, layout: Layout, rows: pl.DataFrame, shares: pl.Series) -> ParsedAnswers:
    """Make a question of the rows that agree in every field. An error in one of them excludes them all."""
    answer_indices, answers = _identify_answers(table, layout, rows)
    key_headers = [*layout.header_lists["question_id"], *layout.header_lists["reallocated"]]
    if (
        "population" in layout.headers and rows["population"].has_nulls()
    ):  # two unknown populations differ too
        key_headers.append(layout.headers["population"])
    keys = {f"key {index}": table.cells[header] for index, header in enumerate(key_headers)}
    keys["pollster_key"] = map_unique_values(rows["pollster"], get_pollster_key)
    key_names = [
        name
        for name in QUESTION_FIELDS
        if name not in ("pollster", "moe", "partisan", "source") and rows[name].count()
    ]
    rows = rows.with_columns(**keys, answer=answer_indices, share=shares)
    if (
        0 < rows["sample_size"].null_count() < rows.height
    ):  # a size may stand in only some of a question's rows
        size = pl.col("sample_size")
        is_one_question = (size.drop_nulls().n_unique() == 1) & (pl.col("answer").n_unique() == pl.len())
        other_keys = [name for name in (*key_names, *keys) if name != "sample_size"]
        rows = rows.with_columns(
            pl.when(is_one_question.over(other_keys)).then(size.max().over(other_keys)).otherwise(size)
        )
    rows = rows.with_row_index("group").with_columns(pl.col("group").first().over(*key_names, *keys))
    rows = _split_line_ups(rows)
    hint = format_argument("columns", {"question_id": "HEADER"})
    conflict = (
        pl.when(pl.col("answer").is_null())
        .then(pl.lit("it names no candidate"))
        .when((pl.col("share").min() != pl.col("share").max()).over("group", "answer"))
        .then(
            pl.lit(f"its poll has two shares for one name; name the column that tells them apart with {hint}")
        )
    )
    error = pl.col("validation_error")
    rows = rows.with_columns(validation_error=pl.coalesce(error, conflict))
    rows = rows.with_columns(
        error.fill_null(error.first(ignore_nulls=True).over("group")),
        pl.col("has_percent_sign").any().over("group"),
    )
    rows = rows.with_columns(question=pl.when(error.is_null()).then("group").rank("dense").cast(pl.Int64) - 1)

    valid = rows.select("question", "answer", "share").drop_nulls("question")
    question_count = valid["question"].n_unique()
    limits.check_limit(question_count * len(answers), limits.MAX_CELLS, "shares", table.label)
    matrix = np.full((question_count, len(answers)), np.nan, order="F")
    matrix[valid["question"].to_numpy(), valid["answer"].to_numpy()] = valid["share"].to_numpy()
    columns = [pl.Series(name, matrix[:, index], nan_to_null=True) for index, name in enumerate(answers)]
    return ParsedAnswers(rows, pl.DataFrame(columns), answers)


def _split_line_ups(rows: pl.DataFrame) -> pl.DataFrame:
    """Split each `group` that repeats a name into its line-ups, if its rows run in blocks that total 100."""
    has_repeat = rows["group"].is_in(rows["group"].filter(rows["group", "answer"].is_duplicated()).implode())
    if not has_repeat.any():
        return rows
    groups = rows["group"].to_numpy().copy()
    repeated = rows.with_row_index().filter(has_repeat).group_by("group")
    for _, indices, answers, shares in repeated.agg("index", "answer", pl.col("share").fill_null(0)).rows():
        blocks: list[list[int]] = [[]]
        totals = [0.0]
        offered: set[int] = set()
        for index, answer, share in zip(indices, answers, shares, strict=True):
            if answer in offered or totals[-1] + share > 100 + _LINE_UP_TOLERANCE:
                blocks.append([])
                totals.append(0.0)
                offered = set()
            blocks[-1].append(index)
            totals[-1] += share
            offered.add(answer)
        if all(abs(total - 100) <= _LINE_UP_TOLERANCE for total in totals):
            for block in blocks:
                groups[block] = block[0]
    return rows.with_columns(group=groups)


class _Mention(NamedTuple):
    """One way in which the rows of a state spell an answer."""

    combination_index: int
    label: str
    answer: Answer
    state: str | None
    row_count: int


def _identify_answers(
    table: Table, layout: Layout, rows: pl.DataFrame
) -> tuple[pl.Series, dict[str, Answer]]:
    """Return each row's index into the answers. Namesakes differ in full name, or in party and state."""
    roles = ("answer", "full_name", "party")
    cells = pl.DataFrame(
        {role: table.get_text_column(layout.headers.get(role)) for role in roles} | {"state": rows["state"]}
    )
    if layout.headers.get("party") in (None, layout.headers["answer"]):
        cells = cells.with_columns(party=None, state=None)
    key_names = [name for name in cells.columns if cells[name].count()] or ["answer"]
    combinations = cells.group_by(key_names).agg(pl.all().first(), pl.len()).sort(key_names)
    combinations = combinations.select(*cells.columns, "len")
    limits.check_limit(combinations["answer"].n_unique(), MAX_ANSWERS, "candidates", table.label)

    parsed = {texts: _parse_answer_cells(*texts) for texts in set(combinations.select(roles).rows())}
    mentions_by_key = defaultdict(list)
    for index, (label, full_name, party, state, row_count) in enumerate(combinations.rows()):
        if entry := parsed[label, full_name, party]:
            key, name, answer = entry
            mentions_by_key[key].append(_Mention(index, name, answer, state, row_count))
    people = [person for mentions in mentions_by_key.values() for person in _split_namesakes(mentions)]
    limits.check_limit(len(people), MAX_ANSWERS, "candidates", table.label)
    named_people = sorted(_name_people(people), key=lambda item: item[0])
    answer_indices: list[int | None] = [None] * combinations.height
    for answer_index, (_, _, mentions) in enumerate(named_people):
        for mention in mentions:
            answer_indices[mention.combination_index] = answer_index
    lookup = combinations.select(*key_names, index=pl.Series(answer_indices, dtype=pl.Int64))
    row_indices = cells.join(lookup, on=key_names, how="left", nulls_equal=True, maintain_order="left")[
        "index"
    ]
    answers = {}
    for answer_index, (name, answer, mentions) in enumerate(named_people):
        if len({mention.answer.party for mention in mentions} - {None}) > 1:
            races = rows.select("state", "cycle", party=cells["party"]).filter(row_indices == answer_index)
            answer = replace(answer, race_parties=_find_race_parties(races))
        answers[name] = answer
    return row_indices, answers


def _find_race_parties(races: pl.DataFrame) -> tuple[tuple[str, int | None, str], ...]:
    """Return the commonest party in each state and cycle, from one name's `state`, `cycle` and `party`."""
    counts = Counter((state, cycle, parse_party(party or "")) for state, cycle, party in races.rows())
    ranked = sorted(counts, key=lambda key: (counts[key], str(key)))
    parties = {(state, cycle): party for state, cycle, party in ranked if party}
    return tuple((state, cycle, party) for (state, cycle), party in parties.items())


def _parse_answer_cells(
    label: str | None, full_name: str | None, party: str | None
) -> tuple[str, str, Answer] | None:
    """Return the identity key, the short name and the meaning of a row's answer."""
    text = next((text for text in (label, full_name) if text and clean_text(text)), None)
    if text is None:
        return None
    name, answer = _parse_label(strip_formula_guard(text.strip()))
    party_code = parse_party(party or "")
    full_name = None if is_blank(full_name or "") else parse_answer(full_name or "")[0]
    if full_name and full_name.lower().startswith("generic"):
        full_name = None
    if is_ambiguous_label(name) and (party_code or full_name not in (None, name)):
        answer = Answer()
    elif not answer.is_candidate:
        return get_name_key(name), name, answer
    if party == _NO_PARTY_CODE and full_name == name:
        return get_name_key(name), name, Answer(type="undecided")
    answer = replace(answer, party=party_code or answer.party, full_name=full_name)
    return get_name_key(full_name or name), name, answer


def _split_namesakes(mentions: list[_Mention]) -> list[list[_Mention]]:
    """Split a bare surname by party if no state has it under two parties: Brown (D) and Brown (R)."""
    by_party = defaultdict(list)
    for mention in mentions:
        by_party[mention.answer.party].append(mention)
    state_count = len({mention.state for mention in mentions})
    is_one_party_a_state = len({(mention.state, mention.answer.party) for mention in mentions}) == state_count
    are_namesakes = None not in by_party and is_one_party_a_state and not mentions[0].answer.full_name
    return list(by_party.values()) if are_namesakes else [mentions]


def _name_people(people: Sequence[list[_Mention]]) -> list[tuple[str, Answer, list[_Mention]]]:
    """Name each by the commonest label or, where two share it, by the full name or the party."""
    commonest = [
        max(mentions, key=lambda mention: (mention.answer.party is not None, mention.row_count))
        for mentions in people
    ]
    label_counts = Counter(get_name_key(mention.label) for mention in commonest)
    named = []
    name_counts: Counter[str] = Counter()
    for mention, mentions in zip(commonest, people, strict=True):
        name = mention.label
        if label_counts[get_name_key(name)] > 1:
            qualified = f"{name} ({mention.answer.party})" if mention.answer.party else name
            name = mention.answer.full_name or qualified
        name_counts[name] += 1
        if name_counts[name] > 1:  # one person's full name is another's label
            name = f"{name} #{name_counts[name]}"
        spellings = (mention.label, *(other.label for other in mentions), mention.answer.full_name)
        aliases = tuple(dict.fromkeys(spelling for spelling in spellings if spelling and spelling != name))
        named.append(
            (
                name,
                replace(
                    mention.answer,
                    aliases=aliases,
                    short_name=None if name == mention.label else mention.label,
                ),
                mentions,
            )
        )
    return named
