"""How an average's names and subject are presented: labels, colours and which names are charted."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import polars as pl

from hustings.elections.geography import GEOGRAPHY_NAMES, NATION, format_race_name
from hustings.forecasts.average.labels import find_rating_measure
from hustings.forecasts.average.lead import Lead
from hustings.forecasts.average.result import Average
from hustings.formatting import OFFICE_ADJECTIVES
from hustings.polls.cells.answers import get_surname
from hustings.polls.cells.contests import PRIMARY_STAGES
from hustings.polls.text import map_unique_values, normalize_for_matching, parse_vocabulary
from hustings.report import style
from hustings.report.draw.text import shorten

MAX_CHARTED_NAMES = 12
MIN_PRIORITY_SHARE = 2.0
"""A current name with this share is charted in preference to any name that is no longer polled."""

_MEASURE_NOUNS = {"approval": "approval", "favorability": "favourability"}
_STAGE_LABELS = {"dem primary": "Democratic primary", "rep primary": "Republican primary"}

_POLARITY_COLORS = {1: style.BLUE, -1: style.ORANGE}
_PARTY_COLORS = {"dem": style.BLUE, "rep": style.REP, "green": style.GREEN, "lib": style.AMBER}
_CUSTOMARY_COLORS = {
    spelling: color
    for color, spellings in {
        style.GREEN: "green greens grune gruene vox",
        style.REP: "spd labour labor lab psoe republican republicans gop",
        style.BLUE: "afd conservative conservatives con pp democrat democrats democratic",
        style.BLACK: "cdu cducsu union",
        style.AMBER: "fdp libdem libdems ld",
        style.PURPLE: "linke ukip sumar",
    }.items()
    for spelling in spellings.split()
}


@dataclass(frozen=True, eq=False)
class AverageView:
    """Mappings are keyed by the names in the average's tables, not by their labels."""

    average: Average

    @property
    def labels(self) -> dict[str, str]:
        return self.average.labels

    def format_name(self, name: str) -> str:
        """Format `name` within a sentence. A yes-or-no answer is quoted."""
        label = shorten(self.labels[name])
        return f"“{label}”" if self.average.polls.answers[name].polarity else label

    @cached_property
    def current_shares(self) -> dict[str, float]:
        return dict(self.average.latest["name", "mean"].rows())

    @cached_property
    def candidates(self) -> list[str]:
        """The names with a trend, without "undecided" and the like unless there are no others."""
        answers = self.average.polls.answers
        return [name for name in self.average.names if answers[name].is_candidate] or [*self.average.names]

    @cached_property
    def current_candidates(self) -> list[str]:
        """Largest first."""
        return [name for name in self.candidates if name in self.current_shares]

    @cached_property
    def charted_names(self) -> list[str]:
        """At most MAX_CHARTED_NAMES of `candidates`, in their order, chosen by current and by peak share."""
        if len(self.candidates) <= MAX_CHARTED_NAMES:
            return self.candidates
        shown_trend = self.average.trend.filter(pl.col("date") >= self.first_chart_date)
        peak_shares = dict(shown_trend.group_by("name").agg(pl.max("mean")).rows())

        def get_priority(name: str) -> tuple[float, float]:
            share = self.current_shares.get(name, 0.0)
            return share if share >= MIN_PRIORITY_SHARE else 0.0, peak_shares.get(name, 0.0)

        chosen = sorted(self.candidates, key=get_priority, reverse=True)[:MAX_CHARTED_NAMES]
        return [name for name in self.candidates if name in chosen]

    @cached_property
    def colors(self) -> dict[str, str]:
        """The page options' colour, else the customary one if free, else the next of the palette, or grey."""
        names_by_spelling = {label: name for name, label in self.labels.items()}
        names_by_spelling |= {name: name for name in self.labels}
        requested = self.average.page_options.match_colors(names_by_spelling)
        colors = {names_by_spelling[spelling]: color for spelling, color in requested.items()}
        for name in self.charted_names:
            color = self._find_customary_color(name)
            if name not in colors and color and color not in colors.values():
                colors[name] = color
        free_colors = (color for color in style.SERIES_COLORS if color not in colors.values())
        for name in self.charted_names:
            if name not in colors:
                colors[name] = next(free_colors, style.NEUTRAL)
        return dict.fromkeys(self.labels, style.NEUTRAL) | colors

    def _find_customary_color(self, name: str) -> str | None:
        answer = self.average.polls.answers[name]
        if answer.polarity:
            return _POLARITY_COLORS[answer.polarity]
        if answer.party in _PARTY_COLORS and self.average.polls.contest.stage not in PRIMARY_STAGES:
            return _PARTY_COLORS[answer.party]
        spellings = [normalize_for_matching(name).replace(" ", ""), *sorted(parse_vocabulary(name))]
        return next(filter(None, map(_CUSTOMARY_COLORS.get, spellings)), None)

    @cached_property
    def first_poll_date(self) -> date:
        first_date: date = self.average.polls.fields.select(pl.min("start_date")).item()
        return first_date

    @cached_property
    def newest_poll_date(self) -> date:
        last_date: date = self.average.polls.fields.select(pl.max("end_date")).item()
        return last_date

    @property
    def first_chart_date(self) -> date:
        return max(self.first_poll_date, self.average.page_options.first_chart_date or date.min)

    @cached_property
    def measure(self) -> str | None:
        """`approval` or `favorability`, if the polls rate someone."""
        return find_rating_measure(self.average.polls)

    @property
    def measure_noun(self) -> str:
        return _MEASURE_NOUNS[self.measure or "approval"]

    @cached_property
    def subject_periods(self) -> list[tuple[date, str]]:
        """The first end date and the name of each person rated, in turn. Spellings merge by surname."""
        polls = self.average.polls.fields.drop_nulls("subject").sort("end_date", maintain_order=True)
        surnames = map_unique_values(polls["subject"], get_surname)
        periods = polls.group_by(surnames.rle_id().alias("period"), maintain_order=True).agg(
            pl.min("end_date"), pl.last("subject")
        )
        return [(day, shorten(name, 60)) for _, day, name in periods.rows()] if self.measure else []

    @property
    def subject(self) -> str | None:
        """Who the newest polls rate."""
        return self.subject_periods[-1][1] if self.subject_periods else None

    @cached_property
    def subject_end_dates(self) -> pl.Series:
        """The end date of each poll, without those that rate a predecessor of `subject`."""
        end_dates = self.average.polls.fields["end_date"].sort()
        has_predecessor = len(self.subject_periods) > 1
        return end_dates.filter(end_dates >= self.subject_periods[-1][0]) if has_predecessor else end_dates

    def format_rating(self, qualifier: str = "") -> str:
        """Format as `Ames’s net approval`, or with no subject as `Net approval`."""
        rating = f"{qualifier} {self.measure_noun}".strip()
        return f"{self.subject}’s {rating}" if self.subject else rating.capitalize()

    @property
    def first_place_label(self) -> str:
        """The event whose probability is `p_first`. DeWitt's model projects the polls, not the votes."""
        average = self.average
        if average.model == "default":
            return average.first_place_label
        return "Polls over 50%" if average.is_single_candidate else "Leads the polls"

    @cached_property
    def current_lead(self) -> Lead | None:
        """The average's lead, if both of its names are still polled."""
        lead = self.average.lead_summary
        return lead if lead and lead.latest["date"] == self.average.as_of else None

    @cached_property
    def net_rating(self) -> Lead | None:
        """`current_lead`, if it is a rating's only positive answer less its only negative one."""
        lead = self.current_lead
        answers = self.average.polls.answers
        opinion_count = sum(bool(answers[name].polarity) for name in self.current_shares)
        is_net_rating = lead and lead.is_net and answers[lead.first].polarity > 0 and opinion_count == 2
        return lead if self.measure and is_net_rating else None

    @cached_property
    def topic(self) -> str:
        """The average's title, or else what the polls say that they are of."""
        if self.average.title:
            return shorten(self.average.title, 200)
        contest = self.average.polls.contest
        code = self.average.polls.fields["state"][0]
        is_race_code = code not in GEOGRAPHY_NAMES and code[:2] in GEOGRAPHY_NAMES
        region = format_race_name(code) if is_race_code else GEOGRAPHY_NAMES.get(code, code)
        region = None if code == NATION else region
        if self.measure:
            parts = [self.format_rating(), region and f"in {region}"]
        elif contest.office == "house" and code == NATION:
            parts = ["generic ballot"]
        else:
            stage = None if contest.stage == "general" else contest.stage
            office = contest.office and OFFICE_ADJECTIVES.get(contest.office, shorten(contest.office))
            parts = [region, office, _STAGE_LABELS.get(stage, stage) if stage else office and "race"]
        parts.append("run-off" if contest.round == 2 else None)
        description = " ".join(filter(None, parts))
        return f"Poll average: {description}" if description else "Poll average"
