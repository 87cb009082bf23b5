"""The contest that polls are about, and a filter for the contest that a caller wants."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from hustings.elections.geography import CONTESTS, NATION
from hustings.errors import InputError, format_argument, format_parameter
from hustings.formatting import OFFICE_ADJECTIVES, format_list
from hustings.polls.cells.contests import OFFICES, PRIMARY_STAGES, parse_contest_cell
from hustings.polls.schema import CONTEST_FIELDS
from hustings.polls.text import normalize_for_matching

_FILTER_COLUMNS = ("office", "stage", "round", "cycle")
_GENERAL_STAGES = ("general", "jungle primary")


@dataclass(frozen=True, kw_only=True)
class PolledContest:
    """What some polls are about. Each attribute is the value that all of them that say share, or None."""

    office: str | None = None
    stage: str | None = None
    round: int | None = None
    cycle: int | None = None
    election: date | None = None
    measure: str | None = None
    subject: str | None = None

    @classmethod
    def from_fields(cls, fields: pl.DataFrame) -> "PolledContest":
        values = {name: fields[name].drop_nulls().unique() for name in CONTEST_FIELDS}
        return cls(**{name: unique.item() for name, unique in values.items() if len(unique) == 1})


@dataclass(frozen=True, kw_only=True)
class ContestFilter:
    """The contest that a caller wants; None allows any value."""

    office: str | None = None
    stage: str | None = None
    round: int | None = None
    cycle: int | None = None

    @classmethod
    def parse(
        cls, *, office: str | None, stage: str | None, round_number: int | None, cycle: int | None
    ) -> "ContestFilter":
        """Accept the spellings that files use, such as 'U.S. Senate' or 'Democratic primary'."""
        if round_number not in (None, 1, 2):
            raise InputError(f"{format_parameter('round')} must be 1 or 2; got {round_number!r}.")
        if office is not None:
            text = office
            office = parse_contest_cell(text)[0].office
            if office is None:
                raise InputError(
                    f"{format_parameter('office')} must be one of {', '.join(OFFICES)}; got {text!r}."
                )
        if stage is not None:
            label = parse_contest_cell(stage)[0]
            round_number = round_number or label.round
            stage = label.stage or (None if label.round else normalize_for_matching(stage))
        return cls(office=office, stage=stage, round=round_number, cycle=cycle)

    def explain_mismatches(self, fields: pl.DataFrame) -> pl.Series:
        """Return a reason for each row of another contest. A row that does not say is of the usual one."""
        reasons = [pl.repeat(None, pl.len(), dtype=pl.String)]
        if self.office:
            reason = pl.format(f"a poll for {{}}, not for {self.office}", "office")
            reasons.append(pl.when(pl.col("office") != self.office).then(reason))
        if self.office == "president":
            reason = pl.format("a poll of {}, which chooses no electors", "state")
            reasons.append(pl.when(~pl.col("state").is_in([NATION, *CONTESTS])).then(reason))
        if self.stage:
            stages = {"general": _GENERAL_STAGES, "primary": PRIMARY_STAGES}.get(self.stage, (self.stage,))
            stage = pl.col("stage").fill_null("general") if fields["stage"].count() else pl.col("stage")
            reasons.append(
                pl.when(~stage.is_in(stages)).then(pl.format("a poll of another stage: {}", stage))
            )
        if self.round:
            number = pl.col("round").fill_null(1)
            reason = pl.format(f"a poll of round {{}}, not of round {self.round}", number)
            reasons.append(pl.when(number != self.round).then(reason))
        if self.cycle:
            reason = pl.format(f"a poll of the {{}} election, not of {self.cycle}", "cycle")
            reasons.append(pl.when(pl.col("cycle") != self.cycle).then(reason))
        return fields.select(pl.coalesce(reasons)).to_series()

    def build_mismatch_error(self, fields: pl.DataFrame, label: str) -> InputError:
        """Return the error for polls that are all of other contests, with what to run instead."""
        counts = fields.group_by(_FILTER_COLUMNS).len()
        is_same_cycle = (pl.col("cycle") == (self.cycle or 0)).fill_null(False)
        counts = counts.sort(is_same_cycle, "len", *_FILTER_COLUMNS, descending=True, nulls_last=True)
        commonest = counts.drop("len").row(0, named=True)
        actual = ContestFilter(**commonest)
        states = fields.filter(pl.col(name).eq_missing(value) for name, value in commonest.items())["state"]
        arguments = {
            name: value for name, value in commonest.items() if value and fields[name].n_unique() > 1
        }
        if fields["state"].n_unique() > 1:
            arguments["state"] = states.mode().sort()[0]
        hint = " ".join(format_argument(name, value) for name, value in arguments.items())
        remedy = f"To follow them, run `average` {f'with {hint}' if hint else 'on this input alone'}."
        is_forecastable = actual.office in OFFICES and actual.stage in (None, *_GENERAL_STAGES)
        if is_forecastable and (actual.office, actual.cycle or self.cycle) != (
            self.office or actual.office,
            self.cycle,
        ):
            year = f" {actual.cycle}" if actual.cycle else ""
            office = format_argument("office", actual.office)
            remedy = f"To forecast them, run `forecast{year}` with {office}. {remedy}"
        others = " and other contests" if counts.height > 1 else ""
        return InputError(
            f"{label}: the polls are of {actual.describe()} "
            f"({format_list(states.unique().sort(), 5)}){others}, "
            f"not of {self.describe()}. {remedy}"
        )

    def describe(self) -> str:
        """Return a noun phrase such as 'round 2 of the 2026 Senate election' or 'a dem primary'."""
        noun = "election" if self.stage in (None, "general") else self.stage
        words = (self.cycle, OFFICE_ADJECTIVES.get(self.office or "", self.office), noun)
        phrase = " ".join(str(word) for word in words if word)
        phrase = f"the {phrase}" if self.cycle else "an election" if phrase == "election" else f"a {phrase}"
        return f"round {self.round} of {phrase}" if self.round else phrase


def get_election_date() -> pl.Expr:
    """Return each row's election date or, if it gives only the year, the last day of that year."""
    return pl.coalesce("election", pl.date("cycle", 12, 31))


def format_counts(values: pl.Series, max_count: int = 12) -> str:
    """Return 'OH-3 (2), OH-8 (1)', commonest first."""
    counts = values.alias("value").value_counts().sort("count", "value", descending=[True, False])
    return format_list((f"{value} ({count:,})" for value, count in counts.rows()), max_count)
