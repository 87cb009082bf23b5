"""Dates and ranges as people write them, in English and the main European languages."""

import re
from datetime import date, timedelta
from functools import lru_cache
from typing import NamedTuple

from hustings.polls.text import clean_text, compile_lazily, strip_accents

# English, German, French, Spanish, Italian, Portuguese, Dutch, the Nordic languages and Polish.
_MONTH_NAMES = (
    "january januar janner janvier enero gennaio janeiro januari stycznia styczen",
    "february februar fevrier febrero febbraio fevereiro februari lutego luty febr",
    "march marz maerz mrz mars marzo marco maart mrt marts marca marzec",
    "april avril abril aprile kwietnia kwiecien",
    "may mai mayo maggio maio mei maj maja",
    "june juni juin junio giugno junho czerwca czerwiec",
    "july juli juillet julio luglio julho lipca lipiec",
    "august aout agosto augustus augusti sierpnia sierpien",
    "september septembre septiembre setiembre settembre setembro wrzesnia wrzesien",
    "october oktober octobre octubre ottobre outubro pazdziernika pazdziernik",
    "november novembre noviembre novembro listopada listopad",
    "december dezember decembre diciembre dicembre dezembro desember grudnia grudzien",
)
MONTHS = {
    name[:length]: number
    for number, names in enumerate(_MONTH_NAMES, start=1)
    for name in names.split()
    for length in range(3, len(name) + 1)
    if name[:length] != "jui"  # June or July
}
_TIME = compile_lazily(
    r"(?:(?<=\d)t|\b)\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]\.?m\b\.?)?"
    r" ?(?:z\b|utc\b|gmt\b|[ecmp][sd]?t\b|uhr\b)?(?: ?[+-]\d\d:?\d\d$)?"
)
_STOP_WORD = compile_lazily(
    r"(?<=\d)(?:st|nd|rd|th|er|o)\b|\b(?:(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
    r"|(?:mon|diens|donners|frei|sams|sonn)tag|mittwoch|the|of|on|from|released|published|ending|ended|week"
    r"|de|del|du|dal|le|vom|am|van|od|at|r)\b\.?"
)
_RANGE_SEPARATOR = compile_lazily(
    r"\b(?:to|through|thru|until|till|and|bis|au|et|al|a|y|tot|t/m|do|til)\b|[‐-―−~&]|--"
)
_UNKNOWN_START = compile_lazily(r"^[?x. ]+-")
_WORD = compile_lazily(r"[a-z]+")
_DIGITS = compile_lazily(r"\d+")
_NUMERIC_DATE = compile_lazily(
    r"(\d{1,6})(?: ?([./-]) ?(\d{1,6})(?: ?\2 ?(\d{1,6}))?)?\.?(?:,? (\d{4}))?", re.ASCII
)
_DATE_WITH_MONTH_NAME = compile_lazily(r"[a-z0-9 .,/'’-]+")
_FULL_NUMERIC_DATE = compile_lazily(r"(\d\d?)([./-])(\d\d?)\2(\d{4}|\d\d)", re.ASCII)
_YEARLESS_NUMERIC_RANGE = compile_lazily(r"(\d\d?)[./](\d\d?)\.? ?[-–] ?(\d\d?)[./](\d\d?)\.?", re.ASCII)
_SERIAL_NUMBER = compile_lazily(r"\d{5,13}(\.\d+)?", re.ASCII)
_SPREADSHEET_EPOCH = date(1899, 12, 30)


class PartialDate(NamedTuple):
    """A date in which each part that the text omits is 0."""

    year: int = 0
    month: int = 0
    day: int = 0


def parse_date_range(text: str, day_first: bool) -> tuple[PartialDate, PartialDate] | None:
    """Return the first and last day of a date or range, or None if it is neither.

    The first takes its month from the last, but not its year. A month alone has no day.

    >>> parse_date_range("Oct 3-5, 2024", day_first=False)
    (PartialDate(year=0, month=10, day=3), PartialDate(year=2024, month=10, day=5))
    """
    if match := _FULL_NUMERIC_DATE.fullmatch(text):  # the commonest form needs no normalization
        day = int(match[1 if day_first else 3])
        month = int(match[3 if day_first else 1])
        if 1 <= month <= 12 and 1 <= day <= 31:
            parsed = PartialDate(_parse_year(match[4]), month, day)
            return parsed, parsed
        if match[2] != "-":  # with hyphens it may still be a range
            return None
    if match := _YEARLESS_NUMERIC_RANGE.fullmatch(text):  # the commonest range, likewise
        numbers = [int(digits) for digits in match.groups()]
        days = numbers[0::2] if day_first else numbers[1::2]
        months = numbers[1::2] if day_first else numbers[0::2]
        is_valid = min(numbers) >= 1 and max(months) <= 12 and max(days) <= 31
        return (PartialDate(0, months[0], days[0]), PartialDate(0, months[1], days[1])) if is_valid else None
    if len(text := clean_text(text)) > 80:
        return None
    text = _normalize_range_text(text)
    if (single := _parse_single_date(text, day_first)) and single.month:
        return single, single
    for dash in re.finditer("-", text):
        first = _parse_single_date(text[: dash.start()], day_first)
        last = first and _parse_single_date(text[dash.end() :], day_first)
        if first and last and (first.month or last.month) and bool(first.day) == bool(last.day):
            month = first.month or (last.month if first.day - last.day < 15 else (last.month - 2) % 12 + 1)
            return PartialDate(first.year, month, first.day), PartialDate(
                last.year, last.month or month, last.day
            )
    return None


def _normalize_range_text(text: str) -> str:
    """Return `text` in lower case, without times and stop words, and with a hyphen between a range's ends."""
    text = strip_accents(text)
    if ":" in text:
        text = _TIME.sub(" ", text)
    text = _RANGE_SEPARATOR.sub(" - ", _STOP_WORD.sub(" ", text))
    text = " ".join(_UNKNOWN_START.sub("", text).split()).strip(" ,-")
    if "/" in text and "-" in text:
        # 10/3-5/2024 is a range of days, and 2024-10-03/2024-10-05 is ISO 8601's range.
        text = re.sub(r"^(\d\d?)/(\d\d?) ?- ?(\d\d?)/(\d{4})$", r"\1/\2 - \1/\3/\4", text)
        text = re.sub(r"(?<=-\d\d)/(?=\d{4}-)", " - ", text)
    return text


def is_date_text(text: str) -> bool:
    """Return whether `text` is certainly a date. 3.5 and 45000 could be, but are more likely numbers."""
    if not re.search(r"\d", text) or re.fullmatch(r"\s*[-+]?[\d,]*\.?\d*\s*", text[:100]):
        return False
    return bool(parse_date_range(text, True) or parse_date_range(text, False))


@lru_cache(maxsize=1024)  # the yearless starts of ranges repeat
def _parse_single_date(text: str, day_first: bool) -> PartialDate | None:
    text = text.strip(" ,")
    if _SERIAL_NUMBER.fullmatch(text):
        return _parse_serial_number(int(float(text)))
    parsed = _parse_numeric_date(text, day_first) or _parse_date_with_month_name(text)
    return parsed if parsed and any(parsed) and parsed.month <= 12 and parsed.day <= 31 else None


def _parse_serial_number(number: int) -> PartialDate | None:
    """Parse 20241003, a spreadsheet's count of days, or milliseconds since 1970."""
    if 19000101 <= number <= 21001231:
        parsed = PartialDate(number // 10000, number // 100 % 100, number % 100)
        return parsed if 1 <= parsed.month <= 12 and 1 <= parsed.day <= 31 else None
    if 30_000 <= number <= 60_000:
        return PartialDate(*(_SPREADSHEET_EPOCH + timedelta(number)).timetuple()[:3])
    if number >= 10**11:
        return PartialDate(*(date(1970, 1, 1) + timedelta(milliseconds=number)).timetuple()[:3])
    return None


def _parse_year(digits: str | None) -> int:
    """Return 0 for no year. Two digits run from 1937, when regular polling began, to 2036."""
    if not digits:
        return 0
    number = int(digits)
    return max(number, 1) if len(digits) > 2 else number + (2000 if number < 37 else 1900)


def _parse_numeric_date(text: str, day_first: bool) -> PartialDate | None:
    if (match := _NUMERIC_DATE.fullmatch(text)) is None:
        return None
    first = match[1]
    second = match[3]
    third = match[4] or match[5]
    if second is None:
        return PartialDate(_parse_year(third), 0, int(first)) if len(first) <= 2 and int(first) else None
    if len(first) > 2:
        is_valid = int(second) and int(third or 1) and len(first) > 3
        return PartialDate(_parse_year(first), int(second), int(third or 0)) if is_valid else None
    if len(second) == 4 and third is None:
        return PartialDate(int(second), int(first)) if int(first) and int(second) else None
    day = int(first if day_first else second)
    month = int(second if day_first else first)
    return PartialDate(_parse_year(third), month, day) if day and month and len(third or "00") > 1 else None


def _parse_date_with_month_name(text: str) -> PartialDate | None:
    names = _WORD.findall(text)
    if len(names) != 1 or names[0] not in MONTHS or not _DATE_WITH_MONTH_NAME.fullmatch(text):
        return None
    numbers = _DIGITS.findall(text)
    if len(numbers) > 2 or max(map(len, numbers), default=0) > 6:
        return None
    if text.count("-") == 1 and len(numbers) == 2:
        return None  # Oct 13-15 is a range, while 13-Oct-15 is a date
    month = MONTHS[names[0]]
    days = [number for number in numbers if len(number) <= 2]
    if not days:
        return PartialDate(_parse_year("".join(numbers)), month) if len(numbers) < 2 else None
    numbers.remove(days[0])
    is_day_pair = len(days) == 2 and not _DIGITS.search(text.rpartition(names[0])[2])  # 13 15 Oct
    if not int(days[0]) or is_day_pair or (numbers and len(numbers[0]) < 2):
        return None
    return PartialDate(_parse_year("".join(numbers)), month, int(days[0]))
