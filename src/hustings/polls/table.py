"""The clean table of polls that every model reads."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from hustings.dates import DateLike, parse_date
from hustings.errors import InputError, format_parameter
from hustings.formatting import format_list
from hustings.output import encode_csv, encode_json, encode_parquet, write_file
from hustings.polls.cells.answers import Answer, classify_answer, format_answer_header
from hustings.polls.contests import PolledContest
from hustings.polls.line_ups import PollQuestions
from hustings.polls.plain_file import append_results, build_poll_table, format_plain_file, split_line_ups
from hustings.polls.pollster_aliases import match_pollsters, unify_spellings
from hustings.polls.receipt import summarize_receipt
from hustings.polls.schema import AVAILABLE_DATE as AVAILABLE_DATE
from hustings.polls.schema import COLUMN_AUDIT, CONTEST_FIELDS, get_kept_indices
from hustings.polls.schema import FIELDS as FIELDS
from hustings.polls.schema import RESULTS as RESULTS


@dataclass(frozen=True, eq=False, repr=False)
class Polls:
    """One row a poll of one contest, in the order in which they became known, whatever the input's order.

    Attributes:
        fields: The columns of `FIELDS` and `CONTEST_FIELDS`. Only `state`, `start_date` and `end_date` are
            never null.
        shares: The same rows, with one column of percentages for each candidate, party or answer;
            null where a poll did not ask.
        receipt: For each input row, `file`, `row`, `status` (used, merged or dropped) and `reason`.
        inputs: The files that were read.
        results: Election results found among the polls: `date`, `state` and the columns of `shares`.
        columns: How each input column was read: `file`, `column` and `read_as`.
        warnings: The rows set aside as impossible or unreadable, and other things to check.
        answers: The type and party of each name in `shares` and `line_ups`.
        chosen_names: The names that the caller chose, if any.
        links: For each row of the receipt, the index of the poll that it went into.
        is_requested: For each row of the receipt, whether an argument asked to drop it.
        spellings: Each poll's pollster as the input spelled it.
        pollster_aliases: For each short form or acronym that was replaced, the spelling that replaced it.
        questions: Every question of each poll, for `line_ups` and the plain file.
    """

    fields: pl.DataFrame
    shares: pl.DataFrame
    receipt: pl.DataFrame
    inputs: tuple[Path, ...] = ()
    results: pl.DataFrame = field(default_factory=RESULTS.to_frame)
    columns: pl.DataFrame = field(default_factory=COLUMN_AUDIT.to_frame)
    warnings: tuple[str, ...] = ()
    answers: Mapping[str, Answer] = field(default_factory=dict)
    chosen_names: tuple[str, ...] = ()
    links: pl.Series | None = None
    is_requested: pl.Series | None = None
    spellings: pl.Series | None = None
    pollster_aliases: Mapping[str, str] = field(default_factory=dict)
    questions: PollQuestions | None = None

    def __post_init__(self) -> None:
        """Fill in the contest columns and answers that a caller who builds the table leaves out."""
        present = set(self.fields.columns)
        if absent := {
            name: pl.lit(None, dtype) for name, dtype in CONTEST_FIELDS.items() if name not in present
        }:
            object.__setattr__(self, "fields", self.fields.with_columns(**absent))
        if untyped := {name: classify_answer(name) for name in self.names if name not in self.answers}:
            object.__setattr__(self, "answers", {**self.answers, **untyped})

    def __len__(self) -> int:
        return self.fields.height

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.shares.columns)

    @property
    def shown_names(self) -> tuple[str, ...]:
        """The names that the caller chose, or else all."""
        return self.chosen_names or self.names

    @property
    def candidates(self) -> tuple[str, ...]:
        """The names that some poll asked about, without 'other', 'undecided' and the like."""
        return tuple(
            share.name for share in self.shares if share.count() and self.answers[share.name].is_candidate
        )

    @property
    def parties(self) -> dict[str, str]:
        """The party of each name for which the input gives one: `dem`, `rep`, `ind` and so on."""
        return {name: party for name in self.names if (party := self.answers[name].party)}

    @property
    def joint_lists(self) -> dict[str, tuple[str, ...]]:
        """The parts of each name that is a joint list."""
        return {name: parts for name in self.names if (parts := self.answers[name].parts)}

    @property
    def contest(self) -> PolledContest:
        return PolledContest.from_fields(self.fields)

    @cached_property
    def line_ups(self) -> pl.DataFrame:
        """A row for each set of candidates that a poll offered: `poll`, its index, and every name's share."""
        if self.questions is None:
            return self.shares.with_row_index("poll").cast({"poll": pl.Int64})
        return self.questions.build_line_ups()

    def summary(self) -> str:
        """Return the receipt in one line, with the reasons for rows dropped unasked."""
        return summarize_receipt(len(self), self.receipt, self.is_requested)

    def known_by(self, day: DateLike) -> "Polls":
        """Return the polls published, and the results known, by the end of `day`."""
        day = parse_date(day, "as_of")
        is_known = self.fields.select(day >= AVAILABLE_DATE).to_series()
        kept = self.keep(is_known, f"not known by {day}", is_requested=True)
        questions = kept.questions and kept.questions.select_known(day)
        return replace(kept, results=self.results.filter(self.results["date"] <= day), questions=questions)

    def without(self, pollsters: str | Iterable[str]) -> "Polls":
        """Return the polls that are not by these pollsters, each named by any of its aliases."""
        is_excluded = match_pollsters(self.fields["pollster"], pollsters, self.pollster_aliases)
        return self.keep(~is_excluded, "its pollster was left out", is_requested=True)

    def keep(self, keep_mask: pl.Series, reason: str, *, is_requested: bool = False) -> "Polls":
        """Return the polls where `keep_mask` is true. The receipt gives `reason` for the others' rows.

        Unless `is_requested`, because an argument asked for it, the summary gives the reason too.
        """
        if keep_mask.all():
            return self
        new_indices = get_kept_indices(keep_mask)
        spellings = (self.fields["pollster"] if self.spellings is None else self.spellings).filter(keep_mask)
        changes: dict[str, Any] = {
            "fields": self.fields.filter(keep_mask).with_columns(pollster=unify_spellings(spellings)),
            "shares": self.shares.filter(keep_mask),
            "spellings": spellings,
        }
        if self.links is not None:
            is_dropped = ~keep_mask.gather(self.links).fill_null(True)
            changes["receipt"] = self.receipt.with_columns(
                status=pl.when(is_dropped).then(pl.lit("dropped")).otherwise("status"),
                reason=pl.when(is_dropped).then(pl.lit(reason)).otherwise("reason"),
            )
            changes["links"] = new_indices.gather(self.links)
            if is_requested:
                changes["is_requested"] = (
                    is_dropped if self.is_requested is None else is_dropped | self.is_requested
                )
        if self.questions is not None:
            changes["questions"] = self.questions.reindex_polls(new_indices)
        return replace(self, **changes)

    def to_frame(self) -> pl.DataFrame:
        """Return one row a poll, with the plain file's columns and bare names."""
        return build_poll_table(self.fields, self.shares, self.answers)

    def with_results(self) -> pl.DataFrame:
        """Return the plain file: every line-up of each poll, then the results, with marks in the headers."""
        return format_plain_file(*self._build_plain_rows(self.to_frame()))

    def _build_plain_rows(self, table: pl.DataFrame) -> tuple[pl.DataFrame, dict[str, Answer]]:
        """Return `table` with a row a line-up and then the results, and the answer of each share column."""
        results = self.results
        answers = self.answers
        if self.questions is not None:
            table = split_line_ups(table, self.questions)
            results = self.questions.select_results(results)
            answers = self.questions.plain.answers
        return append_results(table, results), {
            name: answers[name] for name in table.columns if name in answers
        }

    def to_dict(self) -> dict[str, Any]:
        """Return the document that `hustings polls --json` prints."""
        table = self.to_frame()
        plain_rows, answers = self._build_plain_rows(table)
        document = {
            "format": 1,
            "summary": self.summary(),
            "names": list(self.names),
            "answers": [
                {
                    "name": name,
                    "type": answers[name].type,
                    "party": answers[name].party,
                    "header": format_answer_header(name, answers[name]),
                }
                for name in dict.fromkeys((*self.names, *answers))
            ],
            "polls": _to_records(table, self.names),
            "results": _to_records(self.results, self.names),
            "receipt": self.receipt.to_dicts(),
            "columns": self.columns.to_dicts(),
        }
        if not plain_rows.equals(append_results(table, self.results)):
            document["plain_rows"] = _to_records(plain_rows, list(answers))
        return document

    def save(self, path: str | PathLike[str]) -> Path:
        """Write the plain file as .csv or .parquet, or the whole document as .json."""
        path = Path(path)
        suffix = path.suffix.lower()
        if suffix == ".json":
            content = encode_json(self.to_dict())
        elif suffix in (".csv", ".parquet"):
            content = (encode_csv if suffix == ".csv" else encode_parquet)(self.with_results())
        else:
            raise InputError(f"{format_parameter('path')}: {path} must end in .csv, .parquet or .json.")
        return write_file(path, content, self.inputs)

    def __repr__(self) -> str:
        return f"<Polls of {format_list(self.names)}. {self.summary()}>"

    def _repr_html_(self) -> str:
        from html import escape

        paragraphs = "".join(f"<p>{escape(line)}</p>" for line in (self.summary(), *self.warnings[:10]))
        return paragraphs + self.to_frame()._repr_html_()


def _to_records(table: pl.DataFrame, names: Sequence[str]) -> list[dict[str, Any]]:
    fields = table.drop(names, strict=False).with_columns(pl.col(pl.Date).cast(pl.String))
    shares = table.select(pl.selectors.by_name(names, require_all=False))
    return [
        record | {"shares": {name: share for name, share in row.items() if share is not None}}
        for record, row in zip(fields.to_dicts(), shares.to_dicts(), strict=True)
    ]
