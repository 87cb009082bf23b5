"""Restates each poll for the field, from moving averages of the earlier polls."""

from dataclasses import dataclass
from itertools import compress, count, pairwise
from math import isnan, nan

import numpy as np

from hustings.inference.state_space import Bools, Floats
from hustings.models.average.scales import SHARE_OFFSET

REFERENCE_UPDATE_WEIGHT = 0.3
"""The weight of the newest poll in the moving averages that give a poll its common factor."""

RETURN_UPDATE_WEIGHT = 0.7
"""The same for a candidate outside the field, whose moving average may be stale."""

_OFFSET = SHARE_OFFSET / 100
_MIN_RUN_ROW_COUNT = 4  # a shorter run is quicker row by row

Names = frozenset[int]


@dataclass(frozen=True)
class RestatedRows:
    """(row,) arrays, unless stated."""

    strength: Floats  # (row, candidate)
    poll_factor: Floats  # strength per fraction of the candidates offered
    field_factor: Floats  # strength per fraction of the field's candidates
    mismatch: Floats  # the strength that is in only one of the poll and the field, over `field_factor`
    total: Floats
    total_range: Floats  # the width of the range of totals that agree with the poll


def restate_rows(
    shares: Floats,
    is_member: Bools,
    *,
    supplementary_shares: Floats,
    max_total: Floats,
    excludes_undecided: Bools,
) -> RestatedRows:
    """Put the candidates' `shares` (row, candidate) on one scale, and restate their total for the field.

    The supporters of a candidate that a poll omits chose another candidate, or are among its unlisted share.
    That bounds the total that the field would have had. The value nearest to the recent totals is taken.
    """
    is_offered = ~np.isnan(shares)
    is_supplementary = ~np.isnan(supplementary_shares)
    offered_total = np.nansum(shares, axis=1)
    has_total = offered_total > 0
    divisor = np.where(has_total, offered_total, 1.0)
    equal_fraction = ~has_total / np.maximum(is_offered.sum(axis=1), 1)
    fractions = np.fmax(shares, supplementary_shares) / divisor[:, None] + (equal_fraction + _OFFSET)[:, None]

    # In a run of rows that offer exactly one field, the factors are constant and the totals are as published.
    is_exact = (is_offered == is_member).all(axis=1) & ~is_supplementary.any(axis=1) & has_total
    continues_run = np.append(False, is_exact[1:] & is_exact[:-1] & ~_differs_from_previous(is_member)[1:])
    run_starts = np.append(np.flatnonzero(~continues_run), len(shares)).tolist()
    published_total = np.where(excludes_undecided, np.nan, offered_total)
    restated = RestatedRows(
        strength=fractions,
        poll_factor=np.ones(len(shares)),
        field_factor=np.ones(len(shares)),
        mismatch=np.zeros(len(shares)),
        total=published_total,
        total_range=np.zeros(len(shares)),
    )
    offered_names, field_names, supplementary_names = map(
        _list_true_columns, (is_offered, is_member, is_supplementary)
    )
    reference = _Reference()
    for start, stop in pairwise(run_starts):
        run = slice(start + 1 if stop - start >= _MIN_RUN_ROW_COUNT else stop, stop)
        for row in range(start, run.start):
            offered = offered_names[row]
            field = field_names[row]
            if not offered or (len(offered) == 1 and offered < field and reference.total):
                # One share has no ratio, so it is taken as a share of the field's usual total.
                fractions[row] = shares[row] / (reference.total or 1.0) + _OFFSET
                restated.poll_factor[row] = reference.field_factor
                restated.total[row] = np.nan
            else:
                poll_factor = reference.update(
                    fractions[row].tolist(), offered, supplementary_names[row], field
                )
                restated.poll_factor[row] = poll_factor
                if offered == field:
                    reference.update_total(published_total.item(row))
                else:
                    restated.mismatch[row], restated.total[row], restated.total_range[row] = (
                        reference.restate_total(
                            shares[row].tolist(),
                            offered,
                            field,
                            poll_factor=poll_factor,
                            max_total=max_total.item(row),
                            excludes_undecided=excludes_undecided.item(row),
                        )
                    )
            restated.field_factor[row] = reference.field_factor
        if run.start < run.stop:
            reference.update_run(fractions[run], published_total[run])
            restated.poll_factor[run] = reference.field_factor
            restated.field_factor[run] = reference.field_factor
    fractions *= restated.poll_factor[:, None]
    return restated


class _Reference:
    """The moving averages of each candidate's strength and of the field's total."""

    def __init__(self) -> None:
        self.field_factor = 1.0
        self.total: float | None = None
        self._strength: dict[int, float] = {}
        self._field: Names = frozenset()
        # The sums of a regression for the fraction of an omitted candidate's support that goes unlisted.
        self._unlisted_product = 0.5
        self._unlisted_square = 1.0

    def update(self, fraction: list[float], offered: Names, supplementary: Names, field: Names) -> float:
        """Add one poll's fractions, and return the factor that converts them to strengths."""
        strength = self._strength
        basis = offered & self._field or offered & strength.keys()
        poll_factor = self.field_factor
        if basis:
            poll_factor = self._sum_strengths(basis) / sum(map(fraction.__getitem__, basis))
        for name in offered | supplementary:
            value = poll_factor * fraction[name]
            previous = strength.get(name, value)
            weight = REFERENCE_UPDATE_WEIGHT if name in basis else RETURN_UPDATE_WEIGHT
            strength[name] = previous + weight * (value - previous)
        if field != self._field:
            self.total = None if offered == field else self.total
            self._field = field.intersection(strength)
        if self._field:
            previous_factor = self.field_factor
            self.field_factor = self._sum_strengths(self._field) / (1 + _OFFSET * len(self._field))
            if self.total:
                unlisted_fraction = self._unlisted_product / self._unlisted_square
                self.total *= 1 + unlisted_fraction * (self.field_factor / previous_factor - 1)
        return poll_factor

    def update_total(self, total: float) -> None:
        """Add one poll's total, unless it is NaN."""
        if not isnan(total):
            previous = total if self.total is None else self.total
            self.total = previous + REFERENCE_UPDATE_WEIGHT * (total - previous)

    def update_run(self, fractions: Floats, totals: Floats) -> None:
        """Add polls that offer exactly the field, as the poll before them did."""
        decay = (1 - REFERENCE_UPDATE_WEIGHT) ** np.arange(len(totals), -1, -1)
        means = (self.field_factor * REFERENCE_UPDATE_WEIGHT * decay[1:] @ fractions).tolist()
        for name in self._field:
            self._strength[name] = decay.item(0) * self._strength[name] + means[name]
        for total in totals.tolist():
            self.update_total(total)

    def restate_total(
        self,
        share: list[float],
        offered: Names,
        field: Names,
        *,
        poll_factor: float,
        max_total: float,
        excludes_undecided: bool,
    ) -> tuple[float, float, float]:
        """Return the mismatch, the total and its range, for a poll that does not offer exactly the field."""
        offered_total = sum(map(share.__getitem__, offered))
        omitted_strength = self._sum_strengths(self._field - offered)
        mismatch = (omitted_strength + self._sum_strengths(offered - field)) / self.field_factor
        omitted_share = offered_total * omitted_strength / poll_factor
        lower_bound = sum(map(share.__getitem__, offered & field))
        upper_bound = min(max_total, offered_total + omitted_share)
        if excludes_undecided:
            return mismatch, nan, upper_bound - lower_bound
        self.total = offered_total if self.total is None else self.total
        total = min(max(self.total, lower_bound), upper_bound)
        self.update_total(total)
        net_omitted_share = omitted_share - (offered_total - lower_bound)
        self._unlisted_product += max(net_omitted_share * (total - offered_total), 0.0)
        self._unlisted_square += net_omitted_share**2
        return mismatch, total, upper_bound - lower_bound

    def _sum_strengths(self, names: Names) -> float:
        return sum(map(self._strength.__getitem__, names))


def _differs_from_previous(mask: Bools) -> Bools:
    return np.append(True, (mask[1:] != mask[:-1]).any(axis=1))


def _list_true_columns(mask: Bools) -> list[Names]:
    """Return the set of true columns of each row. Equal consecutive rows share one set."""
    starts_run = _differs_from_previous(mask)
    sets = [frozenset(compress(count(), row)) for row in mask[starts_run].tolist()]
    return [sets[index] for index in (starts_run.cumsum() - 1).tolist()]
