"""Pollsters' names within one input: acronyms and short forms, one spelling each, and matching by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import polars as pl

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls.cells.pollsters import find_common_spellings, get_pollster_key, parse_pollster
from hustings.polls.questions import Questions
from hustings.polls.schema import AVAILABLE_DATE
from hustings.polls.text import (
    get_unique_values,
    map_unique_values,
    normalize_for_matching,
    parse_vocabulary,
    recode,
)

_DESCRIPTORS = parse_vocabulary("""
    research, polling, poll, polls, surveys, group, institute, associates, partners, consulting, consultants,
    analytics, insights, strategies, opinion, market, international, university, college, center, centre,
    co, ricerche, sondaggi, istituto, institut, instituto, forschung, meinungsforschung, marktforschung,
    sondages, études, pesquisas, pesquisa, consultoria, consultores, investigación, estudios, encuestas,
    onderzoek, badania, intézet, gruppe, grupo, groupe, gruppo
""")
_STOP_WORDS = parse_vocabulary("""
    of, for, at, on, in, de, di, del, della, do, da, du, des, d, l, la, le, et, e, y, i, und, für, per, para
""")
_BRACKETED_ACRONYM = re.compile(r"(.+?) ?\(([A-ZÀ-Þ][\w.]*[A-Z]\.?)\)")
_MIN_ACRONYM_LENGTH = 3


def merge_short_forms(questions: Questions) -> Questions:
    """Give an acronym or short form and the one full name that it stands for the same spelling.

    That spelling is the first to be published, so that a later poll changes no earlier one's pollster.
    """
    pollsters = questions.fields["pollster"]
    spellings_by_key = defaultdict(list)
    for spelling in get_unique_values(pollsters):
        spellings_by_key[get_pollster_key(spelling)].append(spelling)
    full_keys = _find_full_names(
        {key: parse_pollster(spellings[0]).firm for key, spellings in spellings_by_key.items()}
    )
    if not full_keys:
        return questions
    first_spellings: dict[str, str] = {}
    aliases = {}
    for spelling in get_unique_values(questions.fields.sort(AVAILABLE_DATE, "pollster")["pollster"]):
        key = get_pollster_key(spelling)
        first = first_spellings.setdefault(full_keys.get(key, key), spelling)
        if get_pollster_key(first) != key:
            aliases[spelling] = first
    entries = {
        f"(pollster {alias})": f"merged: the same firm as {spelling}" for alias, spelling in aliases.items()
    }
    fields = questions.fields.with_columns(pollsters.replace(aliases))
    return replace(questions, fields=fields, pollster_aliases=aliases).annotate_columns(entries)


def _find_full_names(firms: Mapping[str, str]) -> dict[str, str]:
    """Return the key of the full name for each key of `firms` that abbreviates exactly one other."""
    expansions = defaultdict(set)
    for key, firm in firms.items():
        bracketed = _match_bracketed_acronym(firm)
        if "/" in key:
            continue
        words = get_pollster_key(bracketed[1]).split() if bracketed else key.split()
        content_words = [word for word in words if word not in _STOP_WORDS]
        short_forms = {" ".join(words), *([get_pollster_key(bracketed[2])] if bracketed else [])}
        for start in range(len(words)):
            for stop in range(start + 1, len(words) + 1):
                removed = {*words[:start], *words[stop:]}
                if (
                    removed & _DESCRIPTORS
                    and removed <= _DESCRIPTORS | _STOP_WORDS
                    and not _DESCRIPTORS.issuperset(words[start:stop])
                ):
                    short_forms.add(" ".join(words[start:stop]))
        for initials in {"".join(word[0] for word in group) for group in (words, content_words)}:
            if len(initials) >= _MIN_ACRONYM_LENGTH and firms.get(initials, "").isupper():
                short_forms.add(initials)
        for short_form in short_forms & firms.keys() - {key}:
            expansions[short_form].add(key)
    full_keys: dict[str, str] = {}
    for short_form in sorted(expansions, key=len, reverse=True):  # "Olmo Ricerche" resolves before "Olmo"
        targets = {full_keys.get(key, key) for key in expansions[short_form]}
        if len(targets) == 1:
            full_keys[short_form] = targets.pop()
    return full_keys


def _match_bracketed_acronym(firm: str) -> re.Match[str] | None:
    """Match 'Public Policy Polling (PPP)', but not a qualifier such as 'YouGov (MRP)'."""
    match = _BRACKETED_ACRONYM.fullmatch(firm)
    if match is None:
        return None
    name_letters = iter(normalize_for_matching(match[1]))
    is_acronym = all(letter in name_letters for letter in normalize_for_matching(match[2]).replace(" ", ""))
    return match if is_acronym else None


def unify_spellings(pollsters: pl.Series) -> pl.Series:
    """Return the pollsters with one spelling for each firm."""
    return recode(pollsters, find_common_spellings(get_unique_values(pollsters)), pl.String)


def match_pollsters(
    pollsters: pl.Series, names: str | Iterable[str], aliases: Mapping[str, str] | None = None
) -> pl.Series:
    """Return whether each of `pollsters` is one of `names`, under any of its spellings.

    Raises:
        InputError: One of `names`, the value of a `without` argument, matches no pollster.
    """
    keys = map_unique_values(pollsters, get_pollster_key)
    alias_keys = {get_pollster_key(alias): get_pollster_key(name) for alias, name in (aliases or {}).items()}
    matched_keys = []
    for name in [names] if isinstance(names, str) else names:
        key = alias_keys.get(get_pollster_key(name), get_pollster_key(name))
        if key not in keys:
            from difflib import get_close_matches

            spellings = {
                normalize_for_matching(spelling): spelling for spelling in get_unique_values(pollsters)
            }
            words = normalize_for_matching(name)
            similar = [other for other in spellings if words in other] or get_close_matches(words, spellings)
            hint = (
                f"Did you mean {format_list(spellings[other] for other in similar)}?"
                if similar
                else f"The pollsters are {format_list(sorted(spellings.values())) or 'not named'}."
            )
            raise InputError(f"{format_parameter('without')}: no poll is by {name!r}. {hint}")
        matched_keys.append(key)
    return keys.is_in(matched_keys).fill_null(False)
