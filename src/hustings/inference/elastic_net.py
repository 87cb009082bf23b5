"""The elastic net, tuned over alpha and lambda together by leave-one-group-out cross-validation."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from hustings.errors import InputError
from hustings.inference.elastic_net_path import Floats, Indices, solve_grid
from hustings.inference.threads import limit_blas_threads

ALPHAS = np.arange(11) / 10
LAMBDAS = np.arange(101) / 20

BATCH_SIZE = 2_000_000
"""Folds are solved in batches of about this many coefficients."""

_TIE_TOLERANCE = 1e-9


@dataclass(frozen=True, kw_only=True)
class ElasticNet:
    """The penalty with the least held-out error, and the fit to all rows at that penalty."""

    alpha: float
    lambda_: float
    intercept: float
    coef: Floats
    """(feature,), on the scale of X."""
    cv_mse: Floats
    """(alpha, lambda): the mean over groups of each held-out group's mean squared error."""
    alphas: Floats
    lambdas: Floats
    held_out: Floats
    """(row,): the predictions without each row's group, at the penalty that the other groups select."""

    def predict(self, X: ArrayLike) -> Floats:
        return np.asarray(self.intercept + np.asarray(X, dtype=float) @ self.coef)


@limit_blas_threads()
def tune_elastic_net(
    X: ArrayLike,
    y: ArrayLike,
    groups: ArrayLike,
    *,
    alphas: ArrayLike = ALPHAS,
    lambdas: ArrayLike = LAMBDAS,
    weights: ArrayLike | None = None,
    fit_intercept: bool = True,
    standardize: bool | Literal["rms"] = True,
) -> ElasticNet:
    """Select alpha and lambda by leaving out one group at a time, then refit to all rows.

    The objective is glmnet's (Friedman, Hastie and Tibshirani 2010). With the columns of X (row, feature)
    standardized by their 1/n standard deviation within each fold, it is

        mean((y - b0 - X b)^2) / 2 + lambda (alpha |b|_1 + (1 - alpha) |b|^2 / (2 sd(y))).

    A constant column gets 0. Ties go to the largest lambda, then to the largest alpha. The grids are returned
    sorted.

    Args:
        weights: (row,): they weight the rows in every mean, and a group's error by its rows' mean weight.
        fit_intercept: If false, b0 is 0 and sd(y) is the root mean square of y. As in glmnet, X is still
            scaled by its centred sd.
        standardize: If false, X is penalized on its own scale. With "rms" and no intercept, it is scaled by
            its root mean square, so a constant column is a penalized intercept.

    >>> fit = tune_elastic_net([[0], [1], [2], [3]], [1, 3, 5, 7], groups=[1, 2, 3, 4])
    >>> round(fit.intercept, 6), fit.coef.round(6).tolist()
    (1.0, [2.0])
    """
    X = _to_finite_array(X, "X", 2)
    y = _to_finite_array(y, "y", 1)
    weights = np.ones(len(y)) if weights is None else _to_finite_array(weights, "weights", 1)
    alphas = np.unique(_to_finite_array(alphas, "alphas", 1))
    lambdas = np.unique(_to_finite_array(lambdas, "lambdas", 1))
    folds = _split_rows_by_group(groups, len(X), len(y), len(weights))
    if alphas[0] < 0 or alphas[-1] > 1:
        raise InputError(f"alphas must be from 0 to 1; got values from {alphas[0]:g} to {alphas[-1]:g}.")
    if lambdas[0] < 0:
        raise InputError(f"lambdas must be at least 0; got {lambdas[0]:g}.")
    if weights.min() <= 0:
        raise InputError(f"weights must be above 0; got {weights.min():g}.")

    if standardize not in (True, False, "rms"):
        raise InputError(f'standardize must be True, False or "rms"; got {standardize!r}.')

    problem = _Problem(
        data=np.column_stack([X, y]), weights=weights, fit_intercept=fit_intercept, standardize=standardize
    )
    fold_errors = [problem.compute_error(*fit) for fit in problem.iterate_fits(folds, alphas, lambdas)]
    total_error = np.sum(fold_errors, axis=0)
    grid_shape = (len(alphas), len(lambdas))
    cv_mse = total_error.reshape(grid_shape) / sum(weights[rows].mean() for rows in folds)

    folds_by_penalty = defaultdict(list)
    for rows, fold_error in zip(folds, fold_errors, strict=True):
        folds_by_penalty[_select_penalty((total_error - fold_error).reshape(grid_shape))].append(rows)
    held_out = np.empty(len(y))
    for (alpha_index, lambda_index), penalty_folds in folds_by_penalty.items():
        fits = problem.iterate_fits(penalty_folds, alphas[[alpha_index]], lambdas[[lambda_index]])
        for rows, intercept, coef in fits:
            held_out[rows] = intercept + X[rows] @ coef[0]

    alpha_index, lambda_index = _select_penalty(cv_mse)
    no_rows = np.empty(0, np.intp)
    _, intercept, coef = next(problem.iterate_fits([no_rows], alphas[[alpha_index]], lambdas[[lambda_index]]))
    return ElasticNet(
        alpha=float(alphas[alpha_index]),
        lambda_=float(lambdas[lambda_index]),
        intercept=intercept.item(),
        coef=coef[0],
        cv_mse=cv_mse,
        alphas=alphas,
        lambdas=lambdas,
        held_out=held_out,
    )


@dataclass(frozen=True, kw_only=True)
class _Problem:
    data: Floats  # (row, feature + 1): the last column is y
    weights: Floats
    fit_intercept: bool
    standardize: bool | Literal["rms"]

    def iterate_fits(
        self, folds: list[Indices], alphas: Floats, lambdas: Floats
    ) -> Iterator[tuple[Indices, Floats, Floats]]:
        """Yield each fold's rows, with the intercepts and coefficients (penalty, feature) of the others."""
        column_count = self.data.shape[1]
        fold_count = max(1, BATCH_SIZE // (column_count * max(column_count, alphas.size * lambdas.size)))
        for start in range(0, len(folds), fold_count):
            batch = folds[start : start + fold_count]
            yield from zip(batch, *self._fit_batch(batch, alphas, lambdas), strict=True)

    def compute_error(self, rows: Indices, intercepts: Floats, coef: Floats) -> Floats:
        """Return (penalty,): the mean of weight times squared error. Many `rows` are reduced by QR."""
        matrix = np.column_stack([np.ones(len(rows)), self.data[rows]]) * np.sqrt(self.weights[rows])[:, None]
        factor = np.asarray(np.linalg.qr(matrix, mode="r")) if len(rows) > matrix.shape[1] else matrix
        residuals = factor[:, :1] * intercepts + factor[:, 1:-1] @ coef.T - factor[:, -1:]
        return np.asarray(np.square(residuals).sum(axis=0) / len(rows))

    def _fit_batch(self, folds: list[Indices], alphas: Floats, lambdas: Floats) -> tuple[Floats, Floats]:
        """Return the intercepts (fold, penalty) and the coefficients (fold, penalty, feature)."""
        means, moments, scales = map(np.array, zip(*map(self._compute_moments, folds), strict=True))
        is_usable = scales > 0
        scales = np.where(is_usable, scales, 1.0)
        if not self.standardize:
            scales[:, :-1] = 1
        moments = moments / (scales[:, :, None] * scales[:, None, :])
        gram = np.ascontiguousarray(moments[:, :-1, :-1])
        coef = solve_grid(gram, moments[:, :-1, -1], alphas, lambdas / scales[:, -1:])
        coef = coef.reshape(len(folds), -1, gram.shape[1])
        coef *= (scales[:, -1:] / scales[:, :-1] * is_usable[:, :-1])[:, None]
        return means[:, -1:] - (coef @ means[:, :-1, None])[:, :, 0], coef

    def _compute_moments(self, held_out_rows: Indices) -> tuple[Floats, Floats, Floats]:
        """Return the columns' centres, their second moments about those, and their scales."""
        data = np.delete(self.data, held_out_rows, axis=0)
        weights = np.delete(self.weights, held_out_rows)
        weights /= weights.sum()
        # Relative to its first row, a constant column is exactly zero despite rounding.
        mean = data[0] + weights @ (data - data[0])
        centre = mean if self.fit_intercept else np.zeros_like(mean)
        weighted_data = (data - centre) * np.sqrt(weights)[:, None]
        moments = weighted_data.T @ weighted_data
        scales = np.sqrt(moments.diagonal())
        if not self.fit_intercept and self.standardize and self.standardize != "rms":
            scales[:-1] = np.sqrt(weights @ np.square(data - mean))[:-1]
        return centre, moments, scales


def _select_penalty(errors: Floats) -> tuple[int, int]:
    """Return the index of the least error. Near-ties go to the larger penalty, whatever the rounding."""
    is_tied = errors <= errors.min() + _TIE_TOLERANCE * abs(errors.min())
    lambda_index = np.flatnonzero(is_tied.any(axis=0))[-1]
    return int(np.flatnonzero(is_tied[:, lambda_index])[-1]), int(lambda_index)


def _to_finite_array(values: ArrayLike, name: str, dimension_count: int) -> Floats:
    try:
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold only numbers, in rows of equal length.") from None
    if array.ndim != dimension_count or not array.size:
        expected = "table of rows by columns" if dimension_count == 2 else "list of numbers"
        raise InputError(f"{name} must be a non-empty {expected}; got shape {array.shape}.")
    if not np.isfinite(array).all():
        index = np.argwhere(~np.isfinite(array))[0].tolist()
        raise InputError(f"{name}{index} is missing or infinite. Impute it or drop its row.")
    return array


def _split_rows_by_group(groups: ArrayLike, *row_counts: int) -> list[Indices]:
    labels = np.asarray(groups)
    if labels.ndim != 1 or set(row_counts) != {len(labels)}:
        raise InputError(
            "X, y, weights and groups must have one entry a row; got lengths "
            f"{', '.join(map(str, row_counts))} and shape {labels.shape}."
        )
    try:
        values, group_indices, sizes = np.unique(labels, return_inverse=True, return_counts=True)
        if (values != values).any():
            raise TypeError("a label is NaN")
    except TypeError:
        raise InputError("groups must be all numbers or all text, with none missing.") from None
    if len(sizes) < 2:
        raise InputError(
            f"groups must have at least two values, so that one can be held out; got {len(sizes)}."
        )
    return np.split(np.argsort(group_indices, kind="stable"), np.cumsum(sizes)[:-1])
