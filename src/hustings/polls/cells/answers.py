"""Parses the label of a candidate, party or answer, and matches the names that users type against labels."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.polls.cells.answer_types import AnswerType, classify_label, is_ambiguous_label, parse_polarity
from hustings.polls.cells.contests import parse_measure
from hustings.polls.cells.headers import classify_header, get_header_role
from hustings.polls.text import (
    clean_text,
    compile_lazily,
    is_blank,
    normalize_for_matching,
    parse_vocabulary,
    strip_accents,
)

_MAJOR_PARTY_LABELS = {
    "dem": """
        D, Dem, Dems, Democrat, Democrats, Democratic, Democratic Party, DFL, Generic Democrat,
        Democratic candidate""",
    "rep": """
        R, Rep, Reps, GOP, Republican, Republicans, Republican Party, Generic Republican,
        Republican candidate""",
}
_MINOR_PARTY_LABELS = {
    "ind": "I, Ind, Independent, NPA, Unaffiliated",
    "lib": "L, Lib, Libertarian",
    "green": "G, Gre, Green",
}
_MAJOR_PARTIES, _MINOR_PARTIES = (
    {label: party for party, labels in table.items() for label in parse_vocabulary(labels)}
    for table in (_MAJOR_PARTY_LABELS, _MINOR_PARTY_LABELS)
)
_PARTY_MARKS = {"dem": "D", "rep": "R", "ind": "I", "lib": "L", "green": "G"}
_PARTY_SUFFIX = compile_lazily(
    r"(?<=\w)\.?\s?\((D|R|I|L|G|Dem|Rep|Ind|Lib|GOP|DFL|Democrat(?:ic)?|Republican|Independent)"
    r"\.?(?:-\w\w|,? inc\w*\.?)?\)$"
    r"|(?<!generic)(?<!liberal)\s(Democratic|Republican|Independent|Libertarian|DFL)$",
    re.IGNORECASE,
)
_PARTY_AFTER_FULL_NAME = compile_lazily(r"(?<=\w\s)(\S+)\s(Green|Constitution|Reform|Democrat)$")
_EXPLICIT_MARK = compile_lazily(r"(.+) \((?:party: (.+)|(candidate|other|undecided|non-vote))\)")
_QUALIFIER = compile_lazily(r" ?\(.*| [A-ZÀ-Þ][A-ZÀ-Þ!/–-]+$")  # Macron (LREM), Lula PT
_PERCENT_AFFIX = compile_lazily(r"\s?(\((in )?%\)|(\bin )?%)$|^%\s?")
_GENERATIONAL_SUFFIXES = ("jr", "sr", "ii", "iii")
_TYPES: dict[str, AnswerType] = {name: name for name in ("candidate", "other", "undecided", "non-vote")}


@dataclass(frozen=True, kw_only=True)
class Answer:
    """What one column of shares stands for.

    Attributes:
        type: `candidate` (also a party, or approve and disapprove), `joint list`, `other`, `undecided` or
            `non-vote`.
        party: `dem`, `rep`, `ind`, `lib`, `green`, or the input's own text.
        race_parties: (state, cycle, party) for each race, if the input gives the name several parties.
        parts: The names of a joint list's members.
        polarity: +1 for approve or yes, -1 for disapprove or no, and otherwise 0.
        measure: The question that it answers, if its label shows that this is not the vote intention.
        full_name: The value of the input's full-name column.
        short_name: The input's own label, if a namesake has the same one.
        is_marked: Whether its header states its type, so that no inference may change it.
        aliases: Other spellings by which it can be chosen.
    """

    type: AnswerType = "candidate"
    party: str | None = None
    race_parties: tuple[tuple[str, int | None, str], ...] = ()
    parts: tuple[str, ...] = ()
    polarity: int = 0
    measure: str | None = None
    full_name: str | None = None
    short_name: str | None = None
    is_marked: bool = False
    aliases: tuple[str, ...] = ()

    @property
    def is_candidate(self) -> bool:
        return self.type in ("candidate", "joint list")

    @property
    def is_vote(self) -> bool:
        return self.type not in ("undecided", "non-vote")


def parse_major_party(text: str) -> str | None:
    """Return `dem` or `rep` if `text` is that party's name or abbreviation."""
    return _MAJOR_PARTIES.get(normalize_for_matching(text))


def parse_party(text: str) -> str | None:
    """Return the code of the party in a party column or mark, or else its text. None if it is blank."""
    words = normalize_for_matching(text)
    if is_blank(text) or words in ("oth", "other"):
        return None
    return _MAJOR_PARTIES.get(words) or _MINOR_PARTIES.get(words) or clean_text(text)


def parse_answer(text: str) -> tuple[str, Answer]:
    """Split a label such as 'Clinton (D)' or 'Kamala Harris Democratic' into its name and its meaning.

    A party mark outranks the words of the name: 'Blanco (D)' is a candidate.
    """
    label = _PERCENT_AFFIX.sub("", clean_text(text)) or clean_text(text)
    if party := parse_major_party(label):
        return label, Answer(party=party)
    if match := _EXPLICIT_MARK.fullmatch(label):
        return match[1], Answer(type=_TYPES[match[3] or "candidate"], party=match[2], is_marked=True)
    if match := _PARTY_SUFFIX.search(label):
        name = label[: match.start()].strip()
        if match[1] or classify_label(name) == "candidate":  # "Other Republican" is no candidate
            return name, Answer(party=parse_party(match[1] or match[2]))
    answer = classify_answer(label)
    if answer.is_candidate and (match := _PARTY_AFTER_FULL_NAME.search(label)):
        return label[: match.end(1)], Answer(party=parse_party(match[2]))
    return label, answer


def has_answer_mark(header: str) -> bool:
    """Return whether a header carries a party or a type, as 'Moe (D)' does. 'Lead (D)' is still a lead."""
    name, answer = parse_answer(header)
    is_statistic = " " not in name and classify_header(name) == "statistic"
    return _EXPLICIT_MARK.fullmatch(header) is not None or (answer.party is not None and not is_statistic)


def classify_answer(label: str) -> Answer:
    """Return what a label without a party mark stands for, by its words alone."""
    polarity = parse_polarity(label)
    measure = parse_measure(label)
    return Answer(type=classify_label(label), polarity=polarity, measure=measure)


def format_answer_header(name: str, answer: Answer) -> str:
    """Return a header from which `parse_answer` recovers the name, party and type: 'Smith (D)'."""
    if answer.party and answer.party != parse_major_party(name):
        mark = f"{name} ({_PARTY_MARKS.get(answer.party)})"
        is_short_mark = answer.party in _PARTY_MARKS and parse_answer(mark)[0] == name
        return mark if is_short_mark else f"{name} (party: {answer.party})"
    answer_type = "candidate" if answer.is_candidate else answer.type
    parsed_name, parsed = parse_answer(name)
    is_ambiguous = is_ambiguous_label(name) or (
        not answer.polarity and (get_header_role(name) or classify_header(name))
        if answer.is_candidate
        else answer.is_marked
    )
    return (
        f"{name} ({answer_type})"
        if is_ambiguous or (parsed_name, parsed.type) != (name, answer_type)
        else name
    )


def is_noncandidate_response(name: str) -> bool:
    """Return whether the label is 'other', 'undecided' or the like."""
    return classify_label(name) != "candidate"


def get_name_key(name: str) -> str:
    """Return a key equal for 'CDU/CSU' and 'CDUCSU', or 'GRÜNE' and 'Gruene', but not 'S' and 'S+'."""
    if len(name) == 1:  # Denmark's parties O and Ø, or A, Å and Æ
        return name.lower()
    key = re.sub(r"(?<=[aou])e", "", normalize_for_matching(name)).replace(" ", "")
    return key + "+" * name.endswith("+") if key else strip_accents(name)


def get_surname(name: str) -> str:
    """Return the normalized last word of `name`, before any suffix such as Jr."""
    words = normalize_for_matching(name).split() or [""]
    return words[-2] if words[1:] and words[-1] in _GENERATIONAL_SUFFIXES else words[-1]


def is_short_for(short_name: str, full_name: str) -> bool:
    """Return whether `short_name` omits only given names: 'Biden' or 'J. Biden' for 'Joe Biden Jr.'."""
    if re.search(r"[+/&;]|,(?! ?[JS]r\b)", short_name + full_name):
        return False
    short_words = normalize_for_matching(short_name).split()
    full_words = normalize_for_matching(full_name).split()
    if full_words[1:] and full_words[-1] in _GENERATIONAL_SUFFIXES and short_words[-1:] != full_words[-1:]:
        full_words.pop()
        if full_words == short_words:
            return False  # Donald Trump is not Donald Trump Jr.
    if not short_words or len(short_words) > len(full_words) or short_words[-1] != full_words[-1]:
        return False
    return short_words == full_words[-len(short_words) :] or full_words[0].startswith(short_words[0][:2])


def find_names(query: str, names: Sequence[str], *, closest_only: bool = True) -> list[str]:
    """Return the names that `query` could mean: those of the closest kind of match, or of every kind."""
    if closest_only and query in names:
        return [query]
    name = parse_answer(query)[0]
    key = get_name_key(name)
    words = normalize_for_matching(name)
    party = parse_major_party(name)
    query_words = set(words.split())

    def is_related(other: str) -> bool:
        other_words = normalize_for_matching(other)
        return not query_words.isdisjoint(other_words.split()) or other_words in _MAJOR_PARTIES

    related = list(filter(is_related, names))
    predicates: tuple[tuple[Callable[[str], bool], Sequence[str]], ...] = (
        (lambda other: other == query or get_name_key(other) == key, names),
        (lambda other: is_short_for(name, other) and normalize_for_matching(other).endswith(words), related),
        (lambda other: is_short_for(name, other) or is_short_for(other, name), related),
        (lambda other: is_short_for(name, _QUALIFIER.sub("", other)), related),
        (lambda other: party is not None and parse_major_party(other) == party, related),
    )
    matches: list[str] = []
    for predicate, pool in predicates:
        matches += filter(predicate, pool)
        if matches and closest_only:
            break
    return list(dict.fromkeys(matches))


def require_one_match(query: str, matches: Sequence[str], names: Sequence[str], option: str) -> str:
    """Return the only element of `matches`, or raise `InputError` that lists the choices among `names`."""
    if len(matches) > 1:
        raise InputError(f"{option}: {query!r} could be {format_list(matches)}. Give the whole name.")
    if not matches:
        raise InputError(f"{option}: no poll asks about {query!r}. Choose from {format_list(names, 30)}.")
    return matches[0]


def match_name(query: str, names: Sequence[str], option: str | None = None) -> str:
    """Return the one name that `query` means, in any letter case and with or without given names.

    `option` is the parameter to name in an error, spelled by `format_parameter`; the default is `names`.
    """
    return require_one_match(query, find_names(query, names), names, option or format_parameter("names"))
