"""Every question in the input, typed, before a contest and a matchup are chosen."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.formatting import format_list
from hustings.polls.cells.answers import Answer, find_names, get_name_key
from hustings.polls.schema import COLUMN_AUDIT, get_kept_indices


@dataclass(frozen=True, eq=False, kw_only=True)
class Questions:
    """One row a question; a poll may have several.

    Attributes:
        fields: The columns of `QUESTION_FIELDS`.
        shares: The same rows, with one column of percentages for every name in the input.
        row_audit: For each input row, its `question`, or else the `reason` that it has none (`ROW_AUDIT`).
        columns: How each input column was read (`COLUMN_AUDIT`).
        answers: The type and party of each name.
        notes: Things that the user should check.
        inputs: The files that were read.
        pollster_aliases: For each short form or acronym that was replaced, the spelling that replaced it.
    """

    fields: pl.DataFrame
    shares: pl.DataFrame
    row_audit: pl.DataFrame
    columns: pl.DataFrame
    answers: Mapping[str, Answer] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    inputs: tuple[Path, ...] = ()
    pollster_aliases: Mapping[str, str] = field(default_factory=dict)

    def __len__(self) -> int:
        return self.fields.height

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(self.shares.columns)

    @property
    def parties(self) -> dict[str, str]:
        return {name: answer.party for name, answer in self.answers.items() if answer.party}

    @cached_property
    def label(self) -> str:
        """The input's name, for messages."""
        return format_list(self.inputs or self.columns["file"].unique(maintain_order=True), 3, None)

    def find_all(self, query: str, *, closest_only: bool = True) -> list[str]:
        """Return the names that `query` could mean, by their labels, aliases or full names."""
        if closest_only and query in self.answers:
            return [query]
        names_by_spelling: dict[str, list[str]] = {}
        for name, answer in self.answers.items():
            for spelling in (name, *answer.aliases):
                names_by_spelling.setdefault(spelling, []).append(name)
        matches = []
        for spelling in find_names(query, list(names_by_spelling), closest_only=closest_only):
            for name in names_by_spelling[spelling]:
                full_name = self.answers[name].full_name
                is_exact = get_name_key(spelling) == get_name_key(query)
                # "Cole Marsh" is long for "Marsh", but not if that is Tessa Marsh.
                if is_exact or not full_name or " " not in query or find_names(query, [full_name]):
                    matches.append(name)
        return list(dict.fromkeys(matches))

    def find(self, name: str) -> str | None:
        """Return the one name here that `name` means, if there is one: 'Joe Biden' for 'biden'."""
        matches = self.find_all(name)
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def share_matrix(self) -> NDArray[np.float64]:
        """The shares, (question, name); NaN where a name was not offered."""
        return self.shares.to_numpy() if self.names else np.empty((len(self), 0))

    @cached_property
    def is_offered(self) -> NDArray[np.bool_]:
        """Whether a candidate was offered, (question, name). False for 'other', 'undecided' and the like."""
        is_candidate = np.array([self.answers[name].is_candidate for name in self.names], dtype=bool)
        is_offered: NDArray[np.bool_] = ~np.isnan(self.share_matrix) & is_candidate
        return is_offered

    def hash_line_ups(self, names: Sequence[str]) -> pl.Series:
        """Return a number that is equal for the questions that offer the same candidates among `names`."""
        weights = np.zeros(len(self.names), dtype=np.uint64)
        for index in np.flatnonzero(np.isin(self.names, names)):
            weights[index] = int.from_bytes(
                blake2b(self.names[index].encode(), digest_size=8).digest(), "big"
            )
        return pl.Series(self.is_offered[:, weights > 0] @ weights[weights > 0], dtype=pl.UInt64)

    @cached_property
    def is_top_two(self) -> NDArray[np.bool_]:
        """Whether a candidate comes first or second, or ties for second, (question, name)."""
        shares = np.where(self.is_offered, self.share_matrix, -1.0)
        second_shares = np.sort(shares, axis=1)[:, -2:][:, :1]
        is_top_two: NDArray[np.bool_] = self.is_offered & (shares >= second_shares)
        return is_top_two

    @cached_property
    def matchups(self) -> dict[tuple[str, ...], int]:
        """The number of questions that each pair of names leads, commonest first."""
        is_pair = ~self.fields["result"].to_numpy() & (self.is_top_two.sum(axis=1) == 2)
        index_pairs = np.nonzero(self.is_top_two[is_pair])[1].reshape(-1, 2)
        names = self.names
        counts = Counter(
            tuple(sorted((names[first], names[second]))) for first, second in index_pairs.tolist()
        )
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    def get_races(self, name: str) -> list[tuple[str, int | None]]:
        """Return each (state, cycle) in which some question offers `name`."""
        races = self.fields["state", "cycle"].filter(self.shares[name].is_not_null())
        return list(dict.fromkeys(races.rows()))

    def to_answer_frame(self) -> pl.DataFrame:
        """Return a row an answer: `question`, fields, `name`, `full_name`, `type`, `party` and `share`."""
        question_indices, name_indices = np.nonzero(~np.isnan(self.share_matrix))
        answers = pl.DataFrame(
            [
                (name, answer.full_name or name, answer.type, answer.party)
                for name in self.names
                for answer in [self.answers[name]]
            ],
            schema=dict.fromkeys(("name", "full_name", "type", "party"), pl.String),
            orient="row",
        )
        table = pl.select(
            pl.Series("question", question_indices, pl.Int64),
            *self.fields[question_indices],
            *answers[name_indices],
            share=pl.Series(self.share_matrix[question_indices, name_indices]),
        )
        race_parties = pl.DataFrame(
            [(name, *entry) for name, answer in self.answers.items() for entry in answer.race_parties],
            schema={"name": pl.String, "state": pl.String, "cycle": pl.Int32, "party": pl.String},
            orient="row",
        )
        if race_parties.is_empty():
            return table
        key = ["name", "state", "cycle"]
        race_parties = race_parties.unique(key, keep="last")
        parties = table[key].join(race_parties, on=key, how="left", nulls_equal=True, maintain_order="left")
        return table.with_columns(parties["party"].fill_null(table["party"]))

    def exclude(self, reasons: pl.Series, is_requested: pl.Series | bool) -> "Questions":
        """Return without the questions that have a reason, and without the names that only they offer."""
        if not reasons.count():
            return self
        is_kept = reasons.is_null()
        indices = self.row_audit["question"]
        row_reasons = reasons.gather(indices)
        is_row_requested = is_requested if isinstance(is_requested, bool) else is_requested.gather(indices)
        row_audit = self.row_audit.with_columns(
            question=get_kept_indices(is_kept).gather(indices),
            reason=pl.coalesce("reason", row_reasons),
            is_requested=pl.when(row_reasons.is_not_null()).then(is_row_requested).otherwise("is_requested"),
        )
        is_used = ~np.isnan(self.share_matrix)[is_kept.to_numpy()].all(axis=0)
        kept = self.select_names([name for name, flag in zip(self.names, is_used, strict=True) if flag])
        shares = kept.shares.filter(is_kept) if kept.names else kept.shares
        kept = replace(kept, fields=self.fields.filter(is_kept), shares=shares, row_audit=row_audit)
        return kept._narrow_parties()._shorten_names()

    def _narrow_parties(self) -> "Questions":
        """Give each name a party that it has in the races that are left."""
        changed = {}
        for name, answer in self.answers.items():
            races = set(self.get_races(name)) if answer.race_parties else set()
            parties = [party for state, cycle, party in answer.race_parties if (state, cycle) in races]
            if parties and answer.party not in parties:
                changed[name] = replace(answer, party=parties[-1])
        return replace(self, answers={**self.answers, **changed}) if changed else self

    def select_names(self, names: list[str]) -> "Questions":
        if tuple(names) == self.names:
            return self
        shares = pl.DataFrame([self.shares[name] for name in names])
        return replace(self, shares=shares, answers={name: self.answers[name] for name in names})

    def rename(self, new_names: Mapping[str, str]) -> "Questions":
        """Return with these names replaced. Each old name stays as an alias."""
        if all(old == new for old, new in new_names.items()):
            return self
        answers = {}
        for name, answer in self.answers.items():
            parts = tuple(new_names.get(part, part) for part in answer.parts)
            if new_names.get(name, name) != name:
                answer = replace(answer, aliases=(*answer.aliases, name), short_name=None)
            answers[new_names.get(name, name)] = replace(answer, parts=parts)
        shares = pl.DataFrame(
            [column.alias(new_names.get(column.name, column.name)) for column in self.shares]
        )
        return replace(self, shares=shares, answers=answers)

    def _shorten_names(self) -> "Questions":
        """Restore the input's own label for each name whose namesake has been excluded."""
        short_names = {name: answer.short_name or name for name, answer in self.answers.items()}
        counts = Counter(short_names.values())
        return self.rename({name: short for name, short in short_names.items() if counts[short] == 1})

    def annotate_columns(self, entries: Mapping[str, str]) -> "Questions":
        """Return with these entries in the column audit, each in place of that column's 'share'."""
        if not entries:
            return self
        rows = self.columns.rows()
        replaced = {
            column for _, column, read_as in rows if column in entries and read_as.startswith("share")
        }
        audit = [
            (file, column, entries[column] if column in replaced and read_as.startswith("share") else read_as)
            for file, column, read_as in rows
        ]
        audit += [(rows[0][0], column, text) for column, text in entries.items() if column not in replaced]
        return replace(self, columns=pl.DataFrame(audit, schema=COLUMN_AUDIT, orient="row"))
