"""Parsers for single numeric cells. Each accepts any text, and returns None for what it cannot parse."""

import re
from typing import NamedTuple

from hustings.polls.text import (
    clean_text,
    compile_lazily,
    is_missing,
    normalize_for_matching,
    parse_vocabulary,
)

_DECIMAL = r"(?:\d{1,15}(?:[.,]\d{0,20})?|[.,]\d{1,20})(?:e[-+]?\d{1,2})?"
_PERCENT = r"(%|pct\.?|percent|per cent|prozent)"
_SHARE = compile_lazily(
    rf"(<|less than|under)?[~≈]? ?([-+]?{_DECIMAL}) ?{_PERCENT}?"
    r"(?: ?\([^()]*\)| ?[▲▼↑↓][\d.,]*| (\d{1,3}(?:[/–-]\d{1,3})?))?",  # a change, or seats
    re.ASCII,
)
_NOT_ASKED = compile_lazily(r"(with|w|within|in|did not|not|no longer|joint|dissolved|withdr\w+|tbc)\b\D*")
_MARGIN_OF_ERROR = compile_lazily(
    rf"(?:±|\+ ?/? ?[-–−]|\+)? ?({_DECIMAL}) ?(%|pp|p\.p\.|pts?\.?|(?:percentage )?points)?", re.ASCII
)
_GROUPED_DIGITS = compile_lazily(
    r"([1-9]\d{0,2}(?:([., '’])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?", re.ASCII
)
_PLAIN_SAMPLE_SIZE = compile_lazily(r"([0-9]{1,15}|[1-9],[0-9]{3})(?: \(?([LR]V|A|V)\)?)?")
_SAMPLE_SIZE = compile_lazily(r"(\D*?)(-?\d(?:[\d.,'’ ]{0,40}\d)?(?:e\+?\d{1,2})?)(k\b)?(\D*)", re.ASCII)

_POPULATION_NAMES = {
    "lv": parse_vocabulary(
        "lv, lvs, likely, likely voter, likely voters, likely electorate, certain to vote"
    ),
    "rv": parse_vocabulary(
        """
        rv, rvs, registered, registered voter, registered voters, reg voters, reg, inscrits,
        inscrits sur les listes électorales"""
    ),
    "v": parse_vocabulary("v, voter, voters, all voters, electors, wähler"),
    "a": parse_vocabulary("""
        a, adult, adults, all adults, us adults, adults 18, all, residents, citizens, adult citizens, general
        population, gen pop, eligible voters, ev, wahlberechtigte
    """),
}
_POPULATION_BY_NAME = {name: code for code, names in _POPULATION_NAMES.items() for name in names}


class Share(NamedTuple):
    value: float
    has_percent_sign: bool
    """Without one, 0.47 may mean 47."""


def _normalize_number_text(text: str) -> str:
    return clean_text(text).lower().replace("−", "-").removeprefix("'")


def parse_share(text: str) -> Share | None:
    """Parse 47, 47%, 47,0, '47% (+2)', or a share followed by seats. '<1%' is 0.5."""
    match = _SHARE.fullmatch(_normalize_number_text(text))
    if match is None or (match[4] and not match[3] and match[2].isdigit()):
        return None
    value = float(match[2].replace(",", "."))
    return Share(value / 2 if match[1] else value, bool(match[1] or match[3]))


def is_missing_share(text: str) -> bool:
    """Return whether the cell marks a missing share, as '–', 'with CDU' and '? 12' (seats alone) do."""
    return is_missing(text) or bool(
        _NOT_ASKED.fullmatch(normalize_for_matching(text)) or re.fullmatch(r"[?–—] [\d/–-]+", text)
    )


def parse_margin_of_error(text: str) -> float | None:
    """Parse '± 3.1%' or '+/-3,1', in points. A bare 0.031 is a spreadsheet's 3.1%."""
    match = _MARGIN_OF_ERROR.fullmatch(_normalize_number_text(text))
    if match is None:
        return None
    value = float(match[1].replace(",", "."))
    return round(value * 100, 6) if 0.002 <= value < 0.15 and not match[2] else value


def parse_number(text: str, decimal_mark: str = ".") -> float | None:
    """Parse any number that uses `decimal_mark`, with or without thousands separators."""
    number_text = _normalize_number_text(text).removesuffix("%").strip()
    sign = -1 if number_text.startswith("-") else 1
    digits = number_text.removeprefix("-" if sign < 0 else "+")
    if len(digits) < 40 and (match := _GROUPED_DIGITS.fullmatch(digits)) and match[2] != decimal_mark:
        return sign * float(f"{match[1].replace(match[2], '')}.{match[3] or 0}")
    if re.fullmatch(_DECIMAL, digits, re.ASCII) and ",."[decimal_mark == ","] not in digits:
        return sign * float(digits.replace(",", "."))
    return None


def parse_sample_size(text: str) -> tuple[float | None, str | None]:
    """Parse the size and the population in '1,200 LV', '834 (RV)', 'n=1.051' or a bare 'RV'.

    A size below 100 with a fraction, such as 2.5, was 2.500 until a spreadsheet took it for a decimal.
    """
    if match := _PLAIN_SAMPLE_SIZE.fullmatch(text):  # the commonest forms need no normalization
        return float(match[1].replace(",", "")), match[2] and match[2].lower()
    match = _SAMPLE_SIZE.fullmatch(
        re.sub(r"±.*|\(\d/\d\)", "", _normalize_number_text(text))
    )  # (1/4) marks a rolling sample
    if match is None:
        return None, parse_population(text)
    population = next(filter(None, map(parse_population, filter(None, (match[4], match[1])))), None)
    grouped = _GROUPED_DIGITS.fullmatch(match[2])
    decimal_mark = ".,"[grouped[2] == "."] if grouped else ".,"["," in match[2]]
    size = parse_number(match[2], decimal_mark)
    if size is not None and (match[3] or (0 < size < 100 and size % 1)):
        size *= 1000
    return size, population


def parse_population(text: str) -> str | None:
    """Return the population code: lv, rv, v or a."""
    return _POPULATION_BY_NAME.get(normalize_for_matching(text))
