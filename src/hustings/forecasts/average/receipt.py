"""The receipt of a two-round average, whose second-round rows feed the run-offs."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hustings.polls import Polls


def add_runoff_receipts(first_round: Polls, runoffs: Sequence[Polls]) -> Polls:
    """Return `first_round` with a receipt that counts the rows of `runoffs`, read from the same input."""
    unused_reason = "a poll of round 2 that no simulated run-off uses"
    receipt = first_round.receipt.with_columns(
        pl.col("reason").str.replace("^a poll of round 2, .*", unused_reason)
    )
    for runoff in runoffs:
        is_used = (runoff.receipt["status"] != "dropped") & (receipt["status"] == "dropped")
        reason = ("a run-off poll; " + runoff.receipt["reason"]).str.strip_suffix("; ")
        receipt = receipt.with_columns(
            status=runoff.receipt["status"].zip_with(is_used, receipt["status"]),
            reason=reason.zip_with(is_used, receipt["reason"]),
        )
    return replace(first_round, receipt=receipt)
