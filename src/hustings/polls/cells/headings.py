"""Parses what a page's headings and a workbook's sheet names say about the tables under them."""

import re
from collections.abc import Sequence

from hustings.elections.geography import NATION
from hustings.polls.cells.contests import ContestLabel, parse_contest_heading
from hustings.polls.cells.date_ranges import MONTHS
from hustings.polls.cells.geography import parse_district_number, parse_race_code
from hustings.polls.text import compile_lazily, normalize_for_matching, parse_vocabulary

_GENERIC_WORDS = parse_vocabulary("""
    poll, polls, polling, opinion, results, result, data, table, sheet, tabelle, feuil, hoja, foglio,
    list, all, national, nationwide, state, states, statewide, general, election, voting, intention,
    intentions, vote, from, to, in, of, the, and, since, before, after, until, during, conducted,
    campaign, pre, period, latest, recent, earlier, later, older, old, new, more, part, early, late,
    final, hypothetical, former, candidates, with, matchups, two, three, four, five, way, head,
    umfragen, sondages, encuestas, sondaggi, année, jahr, archive
""")
_YEAR_HEADING = compile_lazily(r"(?:(?:opinion )?poll\w* |annee |jahr )?(?:in )?((?:19|20)\d\d)(?: poll\w*)?")
_GEOGRAPHY_DELIMITER = compile_lazily(
    r"(?i): | [-–|] |\bin (?=[A-Z])|\d{4}|\b(?:polls?|polling|(?:u\.?s\.? )?(?:senate|house)|governor"
    r"|gubernatorial|presidential|special|elections?|democratic|republican)\b"
)
SUBGROUP_HEADING = compile_lazily(
    r"(?i)^(among|aged?|ages|under|over)\b|^(wo)?men\b"
    r"|^(?!.*\d{4})\W*(1[68]|[2-7]\d) ?([-–] ?[2-7]\d|\+)(?!\d)"
)
"""A heading such as 'Among women' or '18–24'."""


def find_heading_year(headings: Sequence[str]) -> int:
    """Return the fieldwork year that the nearest heading gives, or 0. An election's year does not count."""
    for heading in reversed(headings):
        if match := _YEAR_HEADING.fullmatch(normalize_for_matching(heading)):
            return int(match[1])
    return 0


def find_heading_state(headings: Sequence[str], exact: bool = False) -> str | None:
    """Return the geography in 'Ohio', 'Ohio: Lee vs. Roe', 'Ohio polls' or '2024 election in Ohio'.

    '2nd district' is a district of the state in an outer heading. With `exact`, a heading must be the
    geography's name and nothing else.
    """
    for depth, heading in reversed(list(enumerate(headings))):
        number = parse_district_number(heading) if re.search(r"(?i)district|cd", heading) else None
        if number and (outer := find_heading_state(headings[:depth])):
            return parse_race_code(f"{outer[:2]}-{number}") or outer
        for piece in map(str.strip, [heading] if exact else _GEOGRAPHY_DELIMITER.split(heading)):
            is_name = len(piece) > 3 or (piece.isupper() and piece == heading.strip())
            code = parse_race_code(piece) if is_name else None
            if code and (code != NATION or normalize_for_matching(piece).startswith("nation")):
                return code
    return None


def find_heading_contest(headings: Sequence[str]) -> ContestLabel:
    """Return the contest that the headings name. An inner heading outranks an outer one, but for the year."""
    contest = ContestLabel()
    for heading in headings:
        inner = parse_contest_heading(heading)
        contest = inner.fill_from(contest)._replace(cycle=contest.cycle or inner.cycle)
    return contest


def find_subject_headings(headings: Sequence[str]) -> tuple[str, ...]:
    """Return the headings that name a subject, such as Scotland, and not a period, state or matchup."""
    subjects = []
    for heading in headings:
        words = normalize_for_matching(heading)
        is_specific = any(
            len(word) > 1 and word not in _GENERIC_WORDS and word not in MONTHS
            for word in re.findall(r"[^\W\d]+", words)
        )
        is_subgroup = SUBGROUP_HEADING.search(heading) and not MONTHS.keys() & set(words.split())
        is_matchup = re.search(r"\b(vs?|versus)\b", words)
        if is_subgroup or (is_specific and not is_matchup and not find_heading_state([heading])):
            subjects.append(heading)
    return tuple(subjects)
