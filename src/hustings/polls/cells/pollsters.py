"""Identifies who ran a poll: one key for all the spellings of a firm's name.

Only case, punctuation and legal suffixes are ignored. Words such as Research or College are kept, because
Victory Research is not Victory Insights; a shorter name has the same key only if `aliases.py` lists it.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from hustings.polls.cells.aliases import MEDIA_ALIASES, POLLSTER_ALIASES
from hustings.polls.text import clean_text, compile_lazily, normalize_for_matching, parse_vocabulary

_PARTY_TAG = compile_lazily(r"\s?\((D|R|Dem|Rep|GOP)\.?(?:\s?[-–/][^()]*)?\)", re.IGNORECASE)
_IGNORED_WORDS = frozenset(("the", "inc", "llc", "ltd", "corp", "corporation", "gmbh", "tracking", "and"))
_LEGAL_SUFFIXES = parse_vocabulary("""
    spa, srl, srls, sa, sas, sau, sarl, sl, slu, snc, sro, spzoo, doo, ag, bv, nv, ab, as, aps, oy, oyj, plc,
    pty, llp, llc, limited, ltda, lda, kft, zrt, ev, mbh, kg, cokg, decv, sadecv
""")
_MAX_SUFFIX_WORD_COUNT = 5
_ABBREVIATIONS = {
    "u": "university",
    "univ": "university",
    "company": "co",
    "saint": "st",
    "assoc": "associates",
}


class Pollster(NamedTuple):
    """A pollster cell, parsed.

    Attributes:
        spelling: As written, without party tags and footnotes.
        firm: The spelling without the news outlets that paid for the poll.
        key: Equal for all the firm's aliases.
    """

    spelling: str
    firm: str
    key: str
    sponsor: str | None
    partisan: str | None


def _normalize_name(name: str) -> str:
    words = [word for word in normalize_for_matching(name).split() if word not in _IGNORED_WORDS]
    expanded = (_ABBREVIATIONS.get(word, word) for word in _remove_legal_suffixes(words))
    return " ".join(expanded) or name.strip().casefold()


def _remove_legal_suffixes(words: list[str]) -> list[str]:
    """Remove trailing suffixes, which dots may have split into letters: 's p a'."""
    for start in range(max(1, len(words) - _MAX_SUFFIX_WORD_COUNT), len(words)):
        if len(words[start - 1]) > 1 and "".join(words[start:]) in _LEGAL_SUFFIXES:
            return _remove_legal_suffixes(words[:start])
    return words


def _split_partners(name: str) -> list[str]:
    parts = name.removesuffix(" A/S").replace("|", "/").split("/")
    return [part.strip() for part in parts if part.strip()] or [name]


_OUTLET_KEYS = {_normalize_name(name): _normalize_name(names[0]) for names in MEDIA_ALIASES for name in names}


def _join_partners(partners: list[str]) -> str:
    return "/".join(sorted({_OUTLET_KEYS.get(name, name) for name in map(_normalize_name, partners)}))


_FIRM_KEYS = {
    key: keys[0]
    for keys in ([_join_partners(_split_partners(name)) for name in names] for names in POLLSTER_ALIASES)
    for key in keys
}


def _remove_repetition(name: str) -> str:
    """A page that holds a wide and a narrow label gives both: 'Reuters/IpsosReuters'."""
    boundaries = (match.start() for match in re.finditer(r"(?<=[\w.*])[A-Z](?=..)", name))
    repeats = (
        index
        for index in boundaries
        if name[index:] in name[:index] and re.search(rf"\b{re.escape(name[index:])}", name[:index])
    )
    name = clean_text(name[: next(repeats, None)])
    first_half = name[: len(name) // 2]
    return first_half if len(first_half) > 3 and name == f"{first_half} {first_half}" else name


@lru_cache(maxsize=8192)
def parse_pollster(text: str) -> Pollster:
    tagged_name = clean_text(text)
    parties = {"dem" if tag[0] in "Dd" else "rep" for tag in _PARTY_TAG.findall(tagged_name)}
    partisan = parties.pop() if len(parties) == 1 else None
    name = _remove_repetition(clean_text(_PARTY_TAG.sub("", tagged_name)))
    partners = _split_partners(name)
    if key := _FIRM_KEYS.get(_join_partners(partners)):
        return Pollster(spelling=name, firm=name, key=key, sponsor=None, partisan=partisan)
    firms = [partner for partner in partners if _normalize_name(partner) not in _OUTLET_KEYS] or partners
    sponsors = [partner for partner in partners if partner not in firms]
    firm_keys = (_join_partners([firm]) for firm in firms)
    key = "/".join(sorted({_FIRM_KEYS.get(firm_key, firm_key) for firm_key in firm_keys}))
    return Pollster(
        spelling=name,
        firm="/".join(firms),
        key=_FIRM_KEYS.get(key, key),
        sponsor=_join_partners(sponsors) or None,
        partisan=partisan,
    )


def get_pollster_key(name: str) -> str:
    """Return the key under which a pollster's aliases merge. It depends on this one name alone.

    >>> get_pollster_key("NY Times/Siena*") == get_pollster_key("Siena College/The New York Times Upshot")
    True
    """
    return parse_pollster(name).key


def find_common_spellings(spellings: list[str]) -> dict[str, str]:
    """Return one name for each firm: its first spelling, less the sponsor if it has polled for several."""
    pollsters_by_key: dict[str, list[Pollster]] = {}
    for pollster in map(parse_pollster, spellings):
        pollsters_by_key.setdefault(pollster.key, []).append(pollster)
    names = {
        key: pollsters[0].spelling
        if len({pollster.sponsor for pollster in pollsters}) == 1
        else pollsters[0].firm
        for key, pollsters in pollsters_by_key.items()
    }
    return {spelling: names[get_pollster_key(spelling)] for spelling in spellings}
