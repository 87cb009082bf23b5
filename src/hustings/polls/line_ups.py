"""The questions behind a table of polls, from which its line-ups and its plain file are built."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import compress

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.polls.deduplication import average_distinct_rows
from hustings.polls.joint_lists import JointListResolver
from hustings.polls.questions import Questions
from hustings.polls.schema import AVAILABLE_DATE, build_share_frame


@dataclass(frozen=True, eq=False, kw_only=True)
class PollQuestions:
    """Links each poll to all of its questions, including those that do not represent it.

    Attributes:
        race: Every question of the contest, with its joint lists resolved.
        plain: The same rows, with the columns that the plain file holds.
        rows: For each question that went into a poll: its fields, its index in `race` (`question`),
            `offer_hash`, `line_up_hash` and the links of `merge_versions`.
        result_rows: The `date`, `state` and `question` of each election result.
        resolver: The source of `race`, which has the decision on each joint list as of any day.
    """

    race: Questions
    plain: Questions
    rows: pl.DataFrame
    result_rows: pl.DataFrame
    resolver: JointListResolver

    def reindex_polls(self, new_indices: pl.Series) -> "PollQuestions":
        """Return with each poll's new index, and without the polls whose new index is null."""
        rows = self.rows.with_columns(poll=new_indices.gather(self.rows["poll"]))
        return replace(self, rows=rows.drop_nulls("poll"))

    def select_known(self, day: date) -> "PollQuestions":
        """Return without the questions published after `day`."""
        return replace(self, rows=self.rows.filter(day >= AVAILABLE_DATE))

    def find_names_reaching(self, min_share: float, poll_mask: NDArray[np.bool_]) -> list[str]:
        """Return the names with at least `min_share` in some question of the polls in `poll_mask`."""
        question_indices = self.rows["question"].to_numpy()[poll_mask[self.rows["poll"].to_numpy()]]
        is_reached = np.any(self.race.share_matrix[question_indices] >= min_share, axis=0)
        return list(compress(self.race.names, is_reached))

    def build_line_ups(self) -> pl.DataFrame:
        """Return `poll` and the shares of each line-up that was put to the poll's chosen sample."""
        rows = self.rows["poll", "sample_rank", "position", "offer_hash", "question"]
        rows = (
            rows.filter(pl.col("sample_rank") == pl.min("sample_rank").over("poll"))
            .with_columns(line_up=pl.min("position").over("poll", "offer_hash"))
            .sort("poll", "line_up", "position")
        )
        first_indices, means = average_distinct_rows(
            rows["line_up"].to_numpy(), self.race.share_matrix[rows["question"].to_numpy()]
        )
        poll_indices = rows["poll"].gather(first_indices).cast(pl.Int64)
        return build_share_frame(self.race.names, means).insert_column(0, poll_indices)

    def select_results(self, results: pl.DataFrame) -> pl.DataFrame:
        """Return the elections in `results`, with the shares of `plain`."""
        rows = self.result_rows.join(results, on=["date", "state"], how="semi", maintain_order="left")
        return rows.drop("question").hstack(self.plain.shares[rows["question"]])

    def select_separate_rows(self) -> pl.DataFrame:
        """Return the `rows` of each poll that one row of shares cannot represent under every choice of names.

        Such a poll has several line-ups, a joint list or its parts, or more tied questions than a mean
        preserves. A question is omitted if a better one offers the same line-up, since no names select it.
        """
        plain = self.plain
        question_indices = self.rows["question"].to_numpy()
        list_names = [
            name
            for joint_list, answer in plain.answers.items()
            if answer.parts
            for name in (joint_list, *answer.parts)
        ]
        has_joint_list = plain.is_offered[question_indices][:, np.isin(plain.names, list_names)].any(axis=1)
        line_up = ("poll", "line_up_hash", "list_hash")
        rows = self.rows.with_columns(
            has_joint_list=pl.Series(has_joint_list),
            list_hash=plain.hash_line_ups(list_names).gather(question_indices),
            share_hash=plain.shares.hash_rows().gather(question_indices),
        )
        rows = rows.filter(pl.col("rank") == pl.col("rank").min().over(line_up)).sort("poll", "position")
        rows = rows.unique(["poll", "share_hash", "rank"], keep="first", maintain_order=True)
        is_separate = (pl.n_unique("line_up_hash") > 1) | pl.col("has_joint_list").any() | (pl.len() > 2)
        return rows.filter(is_separate.over("poll"))
