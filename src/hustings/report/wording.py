"""The headlines and notes of forecasts. `assets/what_if.js` picks from the same verdicts."""

import re
from collections.abc import Iterable
from datetime import date

from hustings.elections.geography import NATION
from hustings.forecasts.simulation import MIN_RELIABLE_SIMULATIONS
from hustings.formatting import OFFICE_TITLES
from hustings.report.draw.scales import format_date
from hustings.report.office import OfficeView
from hustings.report.style import format_sentence_start, format_with_article

PRIZES = {
    "president": "the electoral college",
    "senate": "the Senate",
    "house": "the House",
    "governor": "more of the governors’ races",
}
TOO_FEW_VERDICT = "Too few simulations to say"

_RACE_NAMES = {"president": "The race", "senate": "The Senate", "house": "The House"}
_ISO_DATE_PATTERN = re.compile(r"\b(?:19|20)\d\d-\d\d-\d\d\b")
_USER_ADVICE_PATTERN = re.compile(r" A races file can [^.]*\.")
_READER_WORDING = {
    "A races file has added to or replaced the bundled races.": "The publisher has edited the list of races.",
}


def list_verdicts(view: OfficeView) -> list[list[tuple[int, str]]]:
    """Return, for each side, (minimum probability in whole percent, headline), from the strongest down."""
    if view.office == "president":
        templates = ("{} is strongly favoured to win", "{} is favoured to win", "{} has the edge")
    else:
        prize = PRIZES[view.office]
        arena = "the governors’ races" if view.office == "governor" else prize
        templates = (
            f"{{}} are strongly favoured to win {prize}",
            f"{{}} are favoured to win {prize}",
            f"{{}} have the edge in {arena}",
        )
    toss_up = f"{_RACE_NAMES.get(view.office, 'Who wins more governors’ races')} is a toss-up"
    return [
        [
            *zip((95, 75, 60), (text.format(format_sentence_start(name)) for text in templates), strict=True),
            (0, toss_up),
        ]
        for name in (view.labels.dem, view.labels.rep)
    ]


def format_verdict(view: OfficeView) -> str:
    draws = view.forecast.draws
    if len(draws) < MIN_RELIABLE_SIMULATIONS:
        return TOO_FEW_VERDICT
    p_dem, p_rep = draws.compute_control_probabilities()
    percent = round(100 * max(p_dem, p_rep))
    return next(text for minimum, text in list_verdicts(view)[p_dem <= p_rep] if percent >= minimum)


def format_clause(view: OfficeView, code: str, is_dem_win: bool, has_office: bool) -> str:
    """Describe one assumed result, as `Ames wins Ohio` or, with `has_office`, `Ames wins Ohio (Senate)`."""
    row = view.rows[code]
    subject = format_with_article(row.labels.dem if is_dem_win else row.labels.rep)
    verb = "win" if code == NATION and view.office != "president" else "wins"
    return f"{subject} {verb} {row.name}" + f" ({OFFICE_TITLES[view.office]})" * (
        has_office and code != NATION
    )


def format_notes(notes: Iterable[str]) -> tuple[str, ...]:
    """Word `notes` for a reader: no repeats, no advice on input files, and dates as elsewhere on a page."""
    reworded = (_USER_ADVICE_PATTERN.sub("", _READER_WORDING.get(note, note)) for note in notes)
    return tuple(_ISO_DATE_PATTERN.sub(_reformat_date, note) for note in dict.fromkeys(reworded))


def _reformat_date(match: re.Match[str]) -> str:
    try:
        return format_date(date.fromisoformat(match[0]))
    except ValueError:  # part of a name
        return match[0]
