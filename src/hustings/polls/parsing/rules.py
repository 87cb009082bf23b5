"""Rules for rows: which are polls of the whole electorate, and which are averages, results or subgroups."""

import re
from typing import Literal, NoReturn

import polars as pl

from hustings.errors import InputError, format_argument, format_parameter
from hustings.formatting import format_list
from hustings.polls.cells.answers import parse_major_party
from hustings.polls.cells.contests import PRIMARY_STAGES
from hustings.polls.cells.geography import parse_race_code
from hustings.polls.cells.numbers import parse_population, parse_sample_size
from hustings.polls.formats.grid import Table
from hustings.polls.options import Choices, flatten_choices
from hustings.polls.parsing.layout import Layout
from hustings.polls.text import (
    compile_lazily,
    get_unique_values,
    is_blank,
    map_unique_values,
    normalize_for_matching,
    parse_vocabulary,
    recode,
)

RowType = Literal["average", "result", "other result"]

_AVERAGE_WORDS = parse_vocabulary(
    "average, averages, avg, aggregate, durchschnitt, mittelwert, moyenne, promedio, supermedia"
)
_AVERAGE_LABELS = parse_vocabulary(
    "mean, median, total, 538, fivethirtyeight, realclearpolitics, realclearpolling, 270towin, racetothewh, "
    "silverbulletin"
)
_ELECTION_WORD = compile_lazily(
    r"\b(elections?|results?|\w*wahl(en|ergebnis)?|ergebnis|resulta\w+|elec\w+ones|elezioni|risultat\w)\b"
)
_OTHER_ELECTION_LABEL = compile_lazily(
    r"^\d{4} .*elections?( results?)?$|\b(local|european|ep|by|regional|state) elections?( \d+)?$"
    r"|^(europa|eu |landtags|kommunal)wahl"
)
_RESULT_WORDS = parse_vocabulary("""
    election, elections, result, results, final, actual, official, certified, general, federal,
    national, presidential, parliamentary, legislative, last, previous, the, of, us, uk, gb, vote,
    popular, voting, day, wahl, bundestagswahl, wahlergebnis, ergebnis, résultats, résultat, officiels,
    présidentielle, législatives, elecciones, generales, resultados, resultado, elezioni, politiche,
    risultati, nationalratswahl, de, du
""")
_POSSIBLE_POLLSTER_NAMES = parse_vocabulary("mean, median, total, media, trend, wahl, result, results")
_MIN_POLL_SIZE = 100
_MAX_POLL_SIZE = 100_000
_DEFAULT_SUBJECTS = parse_vocabulary("""
    all, all polls, overall, total, topline, everyone, all respondents, full sample, all adults,
    all voters, national, nationwide, general, general election, US, USA, GB, UK, Great Britain,
    U.S. President, president, presidential, bundestag, gesamt, job approval, overall approval
""")
_SUBGROUP_WORD = compile_lazily(
    r"\b((dem|democrat|democratic|rep|republican|ind|independent|male|female|white|black|hispanic|latino|asian"
    r"|senior|catholic|evangelical)s?|gop|men|women|under|young|youth|college|urban|rural|suburban"
    r"|primary|caucus\w*|students|parents|hommes|femmes|jeunes|sympathisants|manner|frauen|hombres|mujeres"
    r"|\d\d \d\d)\b"
)
_PRIMARY_ELECTORATE = compile_lazily(r"\b(d|r|dem\w*|rep\w*|gop|primary|caucus\w*)\b")
MAX_HANDOVER_DAYS = 31
"""How long a subject or a party and its successor may both be polled without being alternatives."""
_MIN_INTERRUPTION_DAYS = 730  # as between a president's two separate terms


def classify_row_label(label: str) -> RowType | None:
    """Return what a row is, if the text in its pollster cell shows that it is no poll."""
    words = normalize_for_matching(label)
    is_aggregator = words.replace(" ", "") in _AVERAGE_LABELS or "poll of polls" in words
    if is_aggregator or not _AVERAGE_WORDS.isdisjoint(words.split()):
        return "average" if label.isascii() or words not in _POSSIBLE_POLLSTER_NAMES else None  # Medián
    if not _ELECTION_WORD.search(words):
        return None
    if all(word in _RESULT_WORDS or word.isdigit() for word in words.split()):
        return "result"
    return "other result" if _OTHER_ELECTION_LABEL.search(words) else None


def classify_rows(table: Table, layout: Layout) -> pl.Series:
    """Return each row's `RowType`. The label may also stand in place of the sample, or under Type.

    The cells outrank a label that is also a firm's name, such as Trend or Median.
    """
    if "aggregat" in table.cells.columns[0].lower():  # Wikipedia's "Source of poll aggregation"
        return table.get_text_column(None).fill_null("average")
    labels = table.get_text_column(layout.headers.get("pollster"))
    size_texts = table.get_text_column(layout.headers.get("sample_size"))
    row_types = {label: classify_row_label(label) for label in get_unique_values(labels)}
    for label in row_types:
        if len(label) < 12 and normalize_for_matching(label) in _POSSIBLE_POLLSTER_NAMES:
            is_labelled = (labels == label).fill_null(False)
            if _has_poll_size(size_texts.filter(is_labelled)):
                row_types[label] = None
            elif _has_poll_size(size_texts.filter(~is_labelled)):
                is_only_unsized = label.isascii() and not size_texts.filter(~is_labelled).has_nulls()
                row_types[label] = row_types[label] or ("average" if is_only_unsized else None)
            elif row_types[label] == "average" and is_labelled.sum() > 1:
                row_types[label] = None
    types = recode(labels, row_types, pl.String)
    for header in (layout.headers.get("sample_size"), layout.headers.get("dates"), table.find_column("type")):
        if header and (cells := table.cells[header]).dtype == pl.String:
            texts = get_unique_values(cells.filter(cells.str.contains(r"^[^\d_]{4,}([0-9]{4})?$")))
            if any((cell_types := {text: classify_row_label(text) for text in texts}).values()):
                types = types.fill_null(recode(cells, cell_types, pl.String))
    return types


def _has_poll_size(texts: pl.Series) -> bool:
    sizes = (parse_sample_size(text)[0] for text in get_unique_values(texts))
    return any(size and _MIN_POLL_SIZE <= size <= _MAX_POLL_SIZE for size in sizes)


def explain_subsamples(table: Table, layout: Layout, is_primary: pl.Series) -> pl.Series:
    """Return a reason for each row that asked only some voters: 'Likely Voters - Democrat', '412 women'."""

    def explain(text: str) -> str | None:
        base = re.split(r"\s[-–]\s|:", text)[0]
        is_subsample = parse_population(base) or _SUBGROUP_WORD.search(normalize_for_matching(text))
        return f"a subgroup: {text.strip()[:60]!r}" if is_subsample and not parse_population(text) else None

    texts = table.get_text_column(layout.headers.get("population"))
    size_header = layout.headers.get("sample_size")
    if size_header and table.cells[size_header].dtype == pl.String and texts.has_nulls():
        texts = texts.fill_null(table.cells[size_header].str.extract(r"[0-9][ (]+(\pL[^()]+)"))
    return map_unique_values(_remove_primary_electorates(texts, is_primary), explain)


def _remove_primary_electorates(texts: pl.Series, is_primary: pl.Series) -> pl.Series:
    """Blank 'Republicans' and the like in a primary's rows, where they are the whole electorate."""
    if not is_primary.any():
        return texts
    electorates = [
        text
        for text in get_unique_values(texts)
        if parse_major_party(text) or _PRIMARY_ELECTORATE.search(normalize_for_matching(text))
    ]
    return pl.select(
        pl.when(is_primary & texts.is_in(electorates)).then(pl.lit("")).otherwise(texts)
    ).to_series()


def find_filtered_headers(table: Table, layout: Layout, where: Choices | None) -> dict[str, list[str]]:
    """Return the values that `where` allows in each column of this table."""
    allowed_values: dict[str, list[str]] = {}
    for name, value in flatten_choices(where):
        if header := table.find_column(name) or layout.headers.get(name):
            allowed_values.setdefault(header, []).append(value)
    return allowed_values


def explain_filtered_rows(table: Table, layout: Layout, allowed_values: dict[str, list[str]]) -> pl.Series:
    """Return a reason for each row that the `where` argument excludes."""
    reasons = table.get_text_column(None)
    parameter = format_parameter("where")
    for header, values in allowed_values.items():
        get_key = parse_race_code if header == layout.headers.get("state") else _get_value_key
        keys = {get_key(value) or value for value in values}
        cells = table.get_text_column(header).fill_null("")
        texts = get_unique_values(cells)
        kept = [text for text in texts if (get_key(text) or text) in keys]
        if not kept:
            return reasons.fill_null(
                f"{parameter} asks for {header} {format_list(values)}; the values are "
                f"{format_list(texts, 12)}"
            )
        reasons = reasons.fill_null(
            _explain_other_values(cells, kept, f"left out by {parameter}: {header} is")
        )
    return reasons


def explain_other_subjects(
    table: Table, layout: Layout, headers: list[str], reasons: pl.Series, is_primary: pl.Series
) -> pl.Series:
    """Add to `reasons` the rows of subgroups, where a column also has 'All polls', 'National' or the like."""
    for header in headers:
        cells = _get_subject_cells(table, layout, header, is_primary)
        values = get_unique_values(cells.filter(reasons.is_null()))
        kept = _find_default_subjects(values)
        is_subgroup = header in layout.header_lists["subgroup"]
        if 0 < len(kept) < len(values) and (is_subgroup or not all(map(is_blank, kept))):
            prefix = f"a subgroup or another contest: {header} is"
            reasons = reasons.fill_null(_explain_other_values(cells, kept, prefix))
    return reasons


def _get_subject_cells(table: Table, layout: Layout, header: str, is_primary: pl.Series) -> pl.Series:
    cells = table.get_text_column(header).fill_null("")
    return (
        _remove_primary_electorates(cells, is_primary) if header in layout.header_lists["subgroup"] else cells
    )


def _find_default_subjects(values: list[str]) -> list[str]:
    """Return the values that stand for everyone, or for the main contest."""
    return [
        value for value in values if normalize_for_matching(value) in _DEFAULT_SUBJECTS or is_blank(value)
    ]


def _get_value_key(text: str) -> str:
    return normalize_for_matching(re.sub(r"(?<=\d)\.0$", "", text))


def _explain_other_values(cells: pl.Series, kept: list[str], prefix: str) -> pl.Series:
    others = set(get_unique_values(cells)) - set(kept)
    return recode(cells, {text: f"{prefix} {text.strip()[:60]!r}" for text in others}, pl.String)


def has_concurrent_values(fields: pl.DataFrame, column: str) -> bool:
    """Return whether polls with different values in `column` overlap in time, in some state."""
    is_resumed = pl.col("end_date").diff().over("state", column).dt.total_days() > _MIN_INTERRUPTION_DAYS
    periods = fields.select("state", column, "end_date").sort("state", column, "end_date")
    periods = periods.with_columns(period=is_resumed.fill_null(False).cum_sum())
    spans = periods.group_by("state", column, "period").agg(first=pl.min("end_date"), last=pl.max("end_date"))
    overlap = pl.col("last").cum_max().shift().over("state") - pl.col("first")
    tolerance = ((pl.max("last") - pl.min("first")).dt.total_days() / 4).clip(upper_bound=MAX_HANDOVER_DAYS)
    return bool(spans.sort("first", "last").select((overlap.dt.total_days() > tolerance).any()).item())


def check_single_subject(
    table: Table, layout: Layout, headers: list[str], fields: pl.DataFrame, is_poll: pl.Series
) -> list[str]:
    """Raise `InputError` if one contest's rows are about several things at once, such as two politicians.

    Subjects that follow one another, as presidents do, are one series; each such column gets a note.

    Args:
        headers: The columns to check.
        fields: For each row of `table`, its fields and a `share_hash`.
    """
    notes: list[str] = []
    if not headers:
        return notes
    is_primary = fields["stage"].is_in(PRIMARY_STAGES).fill_null(False)
    poll_key = ["pollster", "state", "start_date", "end_date", "population", "poll_id"]
    # A row whose office is unknown is kept with the others, so it is compared with them.
    office = pl.col("office").fill_null(pl.col("office").drop_nulls().mode().min())
    contest = pl.struct("state", office, "stage", "round", "measure").hash().cast(pl.String)
    for header in headers:
        subjects = _get_subject_cells(table, layout, header, is_primary).filter(is_poll)
        values = get_unique_values(subjects)
        if (
            len(set(map(normalize_for_matching, values[:100]))) < 2
            or _find_default_subjects(values[:100]) == values
        ):
            continue
        rows = fields.filter(is_poll).with_columns(value=subjects, state=contest)
        is_conflict = (pl.col("value").n_unique() > 1) & (pl.col("share_hash").n_unique() > 1)
        conflict_count = rows.select(is_conflict.over(poll_key).sum()).item()
        if header in layout.unknown_headers:
            is_mixed = conflict_count > rows.height / 3
        elif rows.select("state", "value").n_unique() == rows["state"].n_unique():
            continue
        else:
            is_mixed = conflict_count > rows.height / 20 or has_concurrent_values(rows, "value")
        if is_mixed:
            reject_mixed_column(table, header, subjects)
        if header not in layout.unknown_headers:
            notes.append(
                f"{table.label}: column {header!r} runs through {format_list(values, 3)}. For one, give "
                f"{_format_where_hint(header, values)}."
            )
    return notes


def reject_mixed_column(table: Table, header: str, cells: pl.Series) -> NoReturn:
    """Raise the `InputError` that asks which value of `header` to keep."""
    values = get_unique_values(cells)
    raise InputError(
        f"{table.label}: column {header!r} mixes {format_list(values)}. Choose one, for example with "
        f"{_format_where_hint(header, values)}, or keep all with "
        f"{format_argument('columns', {'ignore': header})}."
    )


def _format_where_hint(header: str, values: list[str]) -> str:
    return format_argument("where", {header: (_find_default_subjects(values) or values)[0].strip()[:60]})
