"""Infers from a table's shares what its labels leave open. Each inference is recorded for the receipt."""

import re
from dataclasses import replace

import numpy as np
import polars as pl

from hustings.errors import InputError
from hustings.polls.cells.answer_types import is_ambiguous_label, is_name_like_label
from hustings.polls.cells.answers import Answer
from hustings.polls.cells.contests import APPROVAL, FAVORABILITY

_MAX_MINOR_ANSWER_SHARE = 5
_MIN_CROWDED_FIELD_SIZE = 4
_MIN_ZERO_COUNT = 5
_MAX_FIRST_ROUND_TOP_TWO = 70
_MIN_RUNOFF_TOTAL = 80
_RATING_SUFFIXES = {
    APPROVAL: (r"app(?:rov(?:e|al))?|sat(?:isfied)?", r"dis(?:app(?:rov(?:e|al))?|sat(?:isfied)?)?"),
    FAVORABILITY: (r"fav(?:ou?rable)?", r"unfav(?:ou?rable)?"),
}


def resolve_ambiguous_labels(
    shares: pl.DataFrame, answers: dict[str, Answer], is_wide: bool
) -> dict[str, Answer]:
    """Return the `Answer` of each label, such as Blanco or DK, that may or may not be a candidate.

    It is one if it is among the top two, or stands before a candidate's column. Otherwise a surname is one
    unless it is small, or the field is crowded, or other answers are not candidates either.
    """
    ambiguous = [
        name
        for name, answer in answers.items()
        if not (answer.is_candidate or answer.is_marked) and is_ambiguous_label(name)
    ]
    if not ambiguous:
        return {}
    medians = {name: shares[name].to_frame().median().item() or 0.0 for name in answers}
    candidates = [name for name, answer in answers.items() if answer.is_candidate and not answer.measure]
    names = list(answers)
    resolved = {}
    for name in ambiguous:
        is_top_two = sum(medians[other] > medians[name] for other in candidates) < 2
        precedes_candidate = is_wide and any(other in candidates for other in names[names.index(name) :])
        has_noncandidate_peer = any(
            other != name
            and (
                answer.type == "non-vote"
                or (is_wide and not answer.is_candidate and other in names[: names.index(name)])
            )
            for other, answer in answers.items()
        )
        is_plausible_surname = (
            answers[name].type != "undecided"
            and medians[name] > _MAX_MINOR_ANSWER_SHARE
            and len(candidates) < _MIN_CROWDED_FIELD_SIZE + 1
            and not has_noncandidate_peer
        )
        is_candidate = is_top_two or precedes_candidate or is_plausible_surname
        resolved[name] = replace(answers[name], type="candidate") if is_candidate else answers[name]
    return resolved


def find_referendum_answers(answers: dict[str, Answer]) -> dict[str, Answer]:
    """Return a new `Answer` for a label such as 'No vote' that has a counterpart, 'Yes vote'."""
    yes_labels = {name.lower().removeprefix("yes") for name in answers if name.lower().startswith("yes")}
    return {
        name: replace(answer, type="candidate")
        for name, answer in answers.items()
        if not answer.is_marked and name.lower().startswith("no") and name.lower()[2:] in yes_labels
    }


def check_noncandidate_leader(label: str, shares: pl.DataFrame, answers: dict[str, Answer]) -> None:
    """Raise `InputError` if an answer such as Nobody or Altri, which may be a name, usually leads."""
    is_candidate = [answer.is_candidate for answer in answers.values()]
    for name, answer in answers.items():
        is_settled = answer.is_marked or is_ambiguous_label(name) or not is_name_like_label(name)
        if answer.type not in ("other", "non-vote") or is_settled or not any(is_candidate):
            continue
        top_shares = shares[:, is_candidate].max_horizontal()
        if (shares[name] > top_shares).sum() > len(shares) / 2:
            raise InputError(
                f"{label}: is {name!r} a candidate? It means {answer.type!r} in some language, but it would "
                f"lead. In the file, write it as '{name} (candidate)' or '{name} ({answer.type})'."
            )


def find_rating_pairs(answers: dict[str, Answer]) -> dict[str, Answer]:
    """Return a new `Answer` for each pair of labels such as PMApp and PMDis, which rate one person."""
    ratings: dict[str, Answer] = {}
    for measure, patterns in _RATING_SUFFIXES.items():
        positive, negative = (
            {
                match[1].lower(): name
                for name in answers
                if (match := re.fullmatch(rf"(?i)(.+?)[ _.]?(?:{pattern})", name))
            }
            for pattern in patterns
        )
        for prefix in positive.keys() & negative.keys():
            for name, polarity in ((positive[prefix], 1), (negative[prefix], -1)):
                ratings[name] = replace(answers[name], measure=measure, polarity=polarity)
    return ratings


def find_zero_filled_names(shares: pl.DataFrame) -> list[str]:
    """Return the names for which 0 means 'not asked'.

    In such a table no cell is empty, and some name's shares jump from 0 to well over 1.
    """
    if shares.width < _MIN_CROWDED_FIELD_SIZE or any(column.has_nulls() for column in shares):
        return []
    matrix = shares.to_numpy()  # (question, name)
    zero_counts = (matrix == 0).sum(axis=0)
    small_counts = ((matrix > 0) & (matrix <= 1)).sum(axis=0)
    is_zero_filled = (zero_counts >= _MIN_ZERO_COUNT) & (small_counts < zero_counts / 10) & matrix.any(axis=0)
    has_zeros = (zero_counts > 0) & is_zero_filled.any()
    return [name for name, flag in zip(shares.columns, has_zeros, strict=True) if flag]


def infer_primary_parties(
    fields: pl.DataFrame, shares: pl.DataFrame, answers: dict[str, Answer]
) -> pl.Series:
    """Return `stage`, with 'dem primary' or 'rep primary' where a primary offers one party's candidates."""
    is_offered = ~np.isnan(shares.to_numpy())  # (question, name)
    has_dem, has_rep = (
        pl.Series(is_offered[:, [answer.party == party for answer in answers.values()]].any(axis=1))
        for party in ("dem", "rep")
    )
    party_stage = pl.when(has_dem).then(pl.lit("dem primary")).otherwise(pl.lit("rep primary"))
    is_partisan = (pl.col("stage") == "primary") & (has_dem != has_rep)
    return fields.select(pl.when(is_partisan).then(party_stage).otherwise("stage")).to_series()


def infer_rounds(fields: pl.DataFrame, shares: pl.DataFrame, answers: dict[str, Answer]) -> pl.Series | None:
    """Return `round`, if no column gives it but head-to-head questions stand among crowded ones."""
    is_candidate = [answer.is_candidate and answer.measure is None for answer in answers.values()]
    if (
        sum(is_candidate) < _MIN_CROWDED_FIELD_SIZE
        or fields["round"].count()
        or fields["state"].n_unique() > 1
    ):
        return None
    matrix = shares.to_numpy()[:, is_candidate]  # (question, candidate)
    offered_counts = (~np.isnan(matrix)).sum(axis=1)
    top_two_totals = np.sort(np.nan_to_num(matrix), axis=1)[:, -2:].sum(axis=1)
    is_crowded = offered_counts >= _MIN_CROWDED_FIELD_SIZE
    is_runoff = (offered_counts == 2) & (top_two_totals >= _MIN_RUNOFF_TOTAL)
    if (
        not (is_runoff.any() and is_crowded.any())
        or np.median(top_two_totals[is_crowded]) >= _MAX_FIRST_ROUND_TOP_TWO
    ):
        return None
    return pl.Series(1 + is_runoff, dtype=pl.Int8)
