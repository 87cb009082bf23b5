"""Parses what a cell, heading or title says about the contest: office, stage, round, year and question."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from hustings.polls.text import (
    clean_text,
    compile_lazily,
    extract_phrases,
    index_phrases,
    normalize_for_matching,
    parse_vocabulary,
)

OFFICES = ("president", "senate", "house", "governor")
TWO_PARTY_PREFERRED = "two-party preferred"
REALLOCATED = "ranked-choice reallocation"
APPROVAL = "approval"
FAVORABILITY = "favorability"
PRIMARY_STAGES = ("primary", "dem primary", "rep primary")
"""The stages that choose nominees. A jungle primary can elect, so it is not one of them."""


class ContestLabel(NamedTuple):
    """The parts of a contest that a text names; None where it says nothing."""

    office: str | None = None
    stage: str | None = None
    round: int | None = None
    cycle: int | None = None
    measure: str | None = None
    subject: str | None = None
    is_special: bool | None = None

    def fill_from(self, fallback: "ContestLabel") -> "ContestLabel":
        """Return a copy whose unknown parts are those of `fallback`."""
        return ContestLabel._make(
            other if value is None else value for value, other in zip(self, fallback, strict=True)
        )


# An empty key holds phrases that contain one of the others, but mean something else.
_OFFICE_PHRASES = index_phrases(
    {
        "vice president": "vice president, vice presidential",
        "lieutenant governor": """
            lieutenant governor, lieutenant gubernatorial, lt governor, lt gubernatorial, lt gov""",
        "attorney general": "attorney general",
        "secretary of state": "secretary of state",
        "state legislature": """
            state senate, state house, state house of representatives, state assembly, state legislature,
            state legislatures, state legislative, state legislators""",
        "mayor": "mayor, mayoral",
        "president": "president, presidential, présidentielle, presidency, white house",
        "senate": "senate, senatorial",
        "governor": "governor, governors, governorship, governorships, gubernatorial",
        "house": """
            house of representatives, generic ballot, generic vote, generic congressional ballot,
            generic congressional vote, congressional ballot, congressional vote, congressional election,
            congressional elections""",
    }
)
_OFFICE_ABBREVIATIONS = index_phrases(
    {"president": "pres, potus", "senate": "sen", "governor": "gov", "house": "house, h, congress"}
)
_US_PREFIX = compile_lazily(r"\bu ?s (?=president|senat|house)")
# The contexts in which the word House is the chamber, or in which a district implies it.
_HOUSE = compile_lazily(
    r"(?<!state )(?<!white )(?:(?:^|(?<=\d{4} ))house$|\bu ?s house\b(?! of rep)"
    r"|\bhouse(?= (elections?|races?|polls?|polling|districts?|seats?|special|\d{4})\b))"
    r"|(?<=congressional district )(?=(special )?election)"
)
_STAGE_PHRASES = index_phrases(
    {
        "jungle primary": "jungle primary, blanket primary",
        "primary": "primary, primaries, primarias, caucus, caucuses, nomination, primaire, primaires",
        "recall": "recall",
        "general": "general",
        "": "primary vote, primary votes, primary voting, primary source, primary sources, recall vote",
    }
)
_PRIMARY_PARTY_PHRASES = index_phrases(
    {"dem": "democrat, democratic, dem, dfl", "rep": "republican, rep, gop"}
)
_ROUND_ORDINALS = index_phrases(
    {
        "1": """
            1, i, one, first, 1st, premier, 1er, primer, primera, primero, 1a, 1o, primeira, primeiro, primo,
            erste, erster, ersten, pierwsza""",
        "2": """
            2, ii, two, second, seconde, secondo, 2nd, deuxième, 2e, 2ème, segunda, segundo, 2a, 2o, zweite,
            zweiter, zweiten, druga""",
    }
)
_ROUND_PHRASES = {
    phrase: number
    for ordinal, number in _ROUND_ORDINALS.items()
    for noun in ("round", "tour", "vuelta", "turno", "volta", "tura", "wahlgang", "runde", "ronde", "kolo")
    for phrase in (f"{ordinal} {noun}", f"{noun} {ordinal}")
} | index_phrases(
    {
        "2": """
            runoff, runoffs, run off, run offs, ballottage, ballotage, ballottaggio, ballotaggio, balotaje,
            stichwahl""",
        "": "instant runoff, instant run off, one round, two round",
    }
)
_MEASURE_PHRASES = index_phrases(
    {
        TWO_PARTY_PREFERRED: """
            2pp, 2cp, tpp, tcp, two party, 2 party, two candidate, 2 candidate, two party preferred,
            2 party preferred, two candidate preferred, 2 candidate preferred""",
        "preferred leader": ",".join(
            f"{adjective} {title}"
            for adjective in ("preferred", "better", "best")
            for title in ("pm", "prime minister", "premier")
        ),
        REALLOCATED: "ranked choice reallocation",
        FAVORABILITY: """
            favorable, favourable, unfavorable, unfavourable, favorability, favourability, unfavorability""",
        APPROVAL: """
            approve, approval, approving, approves, disapprove, disapproval, disapproving, disapproves""",
    }
)
_SPECIAL = compile_lazily(r"\bspecial\b")
_YEAR = compile_lazily(r"\b(?:19|20)\d\d\b")
_ELECTION_NOUNS = parse_vocabulary(
    "election, elections, race, races, primary, primaries, senate, presidential, gubernatorial"
)
_RELATIVE_TIME = compile_lazily(r"\b(since|after|before|post|pre|until|following|prior to)\b.*")
# FiveThirtyEight's codes: "Sen-G" is a general election, "House-GSR" a special run-off. "Gov-OR" is Oregon.
_STAGE_CODE = compile_lazily(r"\b(pres|sen|gov|house) (?!or\b)([gopdr])(s?)(r?)\b")
_STAGE_LETTERS = {
    "g": "general",
    "o": "jungle primary",
    "p": "primary",
    "d": "dem primary",
    "r": "rep primary",
}
_TITLE_OFFICES = {
    "vice president": "vice president",
    "vp": "vice president",
    "president": "president",
    "pres": "president",
    "governor": "governor",
    "gov": "governor",
    "senator": "senate",
    "sen": "senate",
    "representative": "house",
    "rep": "house",
    "mayor": "mayor",
    "prime minister": "prime minister",
    "pm": "prime minister",
}
_TITLED_NAME = compile_lazily(
    rf"(?i)\b({'|'.join(_TITLE_OFFICES)})\.? (?!job\b|approval|favou?rab)(?-i:(?=[A-ZÀ-Þ]))"
    r"(.+?)(?:['’]s)?(?: job| approval| favou?rab|$)"
)


def _extract_value(words: str, phrases: Mapping[str, str]) -> tuple[str | None, str]:
    """Return the one value that `words` name, or None if they name several, and the remaining words."""
    values, remainder = extract_phrases(words, phrases)
    if values == {""}:
        return None, words
    values.discard("")
    return values.pop() if len(values) == 1 else None, remainder


def _extract_office(words: str) -> tuple[str | None, str]:
    if "house" in words or "district" in words:
        words = _HOUSE.sub("house of representatives ", words)
    return _extract_value(_US_PREFIX.sub("", words), _OFFICE_PHRASES)


def _parse_words(words: str, *, allow_abbreviations: bool) -> tuple[ContestLabel, str]:
    office, words = _extract_office(words)
    if office is None and allow_abbreviations:
        office, words = _extract_value(words, _OFFICE_ABBREVIATIONS)
    stage, words = _extract_value(words, _STAGE_PHRASES)
    if stage == "primary":
        party, words = _extract_value(words, _PRIMARY_PARTY_PHRASES)
        stage = f"{party} primary" if party else stage
    round_text, words = _extract_value(words, _ROUND_PHRASES)
    measure, words = _extract_value(words, _MEASURE_PHRASES)
    years = _YEAR.findall(words)
    label = ContestLabel(
        office=office,
        stage=stage,
        round=int(round_text) if round_text else None,
        cycle=int(years[0]) if len(years) == 1 else None,
        measure=measure,
        is_special=True if _SPECIAL.search(words) else None,
    )
    return label, _YEAR.sub("", _SPECIAL.sub("", words))


def _expand_stage_code(match: re.Match[str]) -> str:
    office, stage, special, runoff = match.groups()
    return f"{office} {_STAGE_LETTERS[stage]}{special and ' special'}{runoff and ' runoff'}"


def parse_contest_cell(text: str) -> tuple[ContestLabel, str]:
    """Return the contest that a cell names, and its remaining words, which may name a state or district.

    >>> label, remainder = parse_contest_cell("2026-H-AL-02")
    >>> label.office, label.cycle, remainder
    ('house', 2026, 'al 02')
    """
    words = normalize_for_matching(re.split(r"(?:: | [-–] )(?=[^:]*\bv(?:s|ersus)?\b)", text)[0])
    words = _STAGE_CODE.sub(_expand_stage_code, words)
    label, remainder = _parse_words(words, allow_abbreviations=True)
    if label != ContestLabel():
        remainder = re.sub(r"\b(elections?|race|vote|job|in(?= \w{3}))\b", "", remainder)
    return label, " ".join(remainder.split())


def parse_contest_heading(text: str) -> ContestLabel:
    """Return the contest that a heading or title names. 'Polls since the 2024 primary' names none.

    >>> parse_contest_heading("2026 United States Senate election in Ohio")[:4]
    ('senate', None, None, 2026)
    """
    if re.search(r"(?i)\bv(s|ersus)?\b", text):  # in a matchup, "Governor" is a candidate's title
        text = re.sub(r"\b(?:Governor|President|Mayor) (?=[A-Z])(?!Race|Election|Poll)", "", text)
    words = _RELATIVE_TIME.sub("", normalize_for_matching(text))
    label = _parse_words(words, allow_abbreviations=False)[0]
    if _ELECTION_NOUNS.isdisjoint(words.split()):
        label = label._replace(cycle=None)
    if label.measure in (APPROVAL, FAVORABILITY):
        if _TITLED_NAME.search(text):
            return parse_politician(text).fill_from(label)
        if re.search(r"\bcongress(ional)?\b", words):
            return label._replace(subject="Congress")
    return label


def parse_politician(text: str) -> ContestLabel:
    """Return whose approval a cell names, and the office of any title: 'Gov. Ames' is a governor's."""
    name = clean_text(re.sub(r"\([^()]*\)", "", text))
    if match := _TITLED_NAME.search(name):
        return ContestLabel(office=_TITLE_OFFICES[match[1].lower()], subject=match[2])
    office = _extract_office(normalize_for_matching(name))[0]
    return ContestLabel(office=office, subject=None if office else name or None)


def parse_round(text: str) -> int | None:
    """Return the round in a cell of a round column: 1, 'first', 'Deuxième tour' or 'run-off'."""
    words = normalize_for_matching(text.strip().removesuffix(".0"))
    return int(_ROUND_ORDINALS[words]) if words in _ROUND_ORDINALS else parse_contest_cell(text)[0].round


def parse_measure(text: str) -> str | None:
    """Return the question that a header or cell names, unless it is the vote intention: '2PP vote ALP'."""
    return _extract_value(normalize_for_matching(text), _MEASURE_PHRASES)[0]
