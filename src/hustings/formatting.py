"""Figures as text, the same in the terminal and on the page."""

from collections.abc import Iterable

OFFICE_ADJECTIVES = {"president": "presidential", "senate": "Senate", "house": "House"}
OFFICE_LABELS = OFFICE_ADJECTIVES | {"governor": "governors"}
OFFICE_TITLES = {"president": "Presidency", "senate": "Senate", "house": "House", "governor": "Governors"}
POPULATION_LABELS = {"lv": "likely voters", "v": "voters", "rv": "registered voters", "a": "adults"}


def format_population(population: str | None) -> str:
    return f", among {POPULATION_LABELS[population]}" if population else ""


def format_probability(probability: float) -> str:
    """Format as a whole percentage that never claims certainty."""
    percent = round(100 * probability)
    return "<1%" if percent < 1 else ">99%" if percent > 99 else f"{percent}%"


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def format_lead(share: float, dem: str, rep: str, decimals: int = 1) -> str:
    """Say who is ahead and by how many points, given the Democrat's two-party share."""
    margin = round(2 * share - 100, decimals)
    return f"{dem if margin > 0 else rep} +{abs(margin):.{decimals}f}" if margin else "Even"


def format_list(items: Iterable[object], max_count: int = 8, max_width: int | None = 80) -> str:
    """Join the first `max_count` items, each truncated to `max_width` characters, for a message."""
    texts = [str(item)[:max_width] for item in items]
    omitted_count = len(texts) - max_count
    return ", ".join(texts[:max_count]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")
