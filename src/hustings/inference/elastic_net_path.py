"""Exact elastic-net solutions on a grid of penalties, for a batch of problems given by their Gram matrices.

Each point of the grid is the quadratic program

    minimize  b' G b / 2 - c' b + l1 |b|_1 + l2 |b|^2 / 2.

Given the signs of b, its solution is one small linear system. The lambdas are solved by bisection: each point
is warm-started from the two solved points around it, whose signs are nearly always its own, and each level of
the bisection is one batch.
"""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]

MIN_L2 = 1e-10
"""It makes the lasso's solution unique when columns repeat or outnumber the rows."""

TOLERANCE = 1e-9
"""How far a gradient may exceed l1, for a response of unit variance, before its feature becomes active."""

PROJECTED_STEP_COUNT = 8
"""The first iterations drop every feature that changes sign. That is faster, but could cycle."""

MAX_BLOCK_ENTRIES = 250_000
"""The matrix entries in one call of the solver, which keeps a batch in the processor's cache."""

# The warm start's settings affect the speed, not the result. A large batch has close neighbours to start
# from, so the iterations are limited by the total number of coefficients that they update.
MAX_ADMM_ITERATIONS = 20
MAX_ADMM_ENTRIES = 120_000
ADMM_RELAXATION = 1.7


def solve_grid(gram: Floats, cross_moments: Floats, alphas: Floats, lambdas: Floats) -> Floats:
    """Return (problem, alpha, lambda, feature), for l1 = lambda alpha and l2 = lambda (1 - alpha).

    Args:
        gram: (problem, feature, feature), of the standardized columns.
        cross_moments: (problem, feature), of those with the standardized response.
        lambdas: (problem, lambda), on that scale; strictly increasing along each row.
    """
    l1 = alphas[:, None] * lambdas[:, None, :]
    l2 = (1 - alphas[:, None]) * lambdas[:, None, :]
    coef = np.zeros((*l1.shape, cross_moments.shape[1]))
    is_ridge = alphas == 0
    first_positive = int(lambdas[0, 0] == 0)
    if first_positive or is_ridge.any():
        ridge_coef = _solve_ridge(gram, cross_moments, lambdas)[:, None]
        coef[:, is_ridge] = ridge_coef
        coef[:, :, :first_positive] = ridge_coef[:, :, :first_positive]
    if first_positive < lambdas.shape[1] and not is_ridge.all():
        sparse_points = np.s_[:, ~is_ridge, first_positive:]
        coef[sparse_points] = _solve_by_bisection(
            gram, cross_moments, l1[sparse_points], np.maximum(l2[sparse_points], MIN_L2)
        )
    return coef


def _solve_ridge(gram: Floats, cross_moments: Floats, lambdas: Floats) -> Floats:
    """Return (problem, lambda, feature). At lambda 0 it is the minimum-norm least-squares solution."""
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    eigenvalues = np.where(eigenvalues > 1e-12 * eigenvalues[:, -1:], eigenvalues, np.inf)
    rotated_coef = (cross_moments[:, None] @ eigenvectors) / (eigenvalues[:, None] + lambdas[:, :, None])
    coef: Floats = rotated_coef @ eigenvectors.mT
    return coef


def _solve_by_bisection(gram: Floats, cross_moments: Floats, l1: Floats, l2: Floats) -> Floats:
    """Return (problem, alpha, lambda, feature), for positive penalties (problem, alpha, lambda)."""
    coef = np.zeros((*l1.shape, cross_moments.shape[1]))

    def solve_lambdas(indices: Indices, initial_coef: Floats) -> None:
        coef[:, :, indices] = _minimize(
            gram, cross_moments, l1[:, :, indices], l2[:, :, indices], initial_coef
        )

    solved = np.unique([0, l1.shape[2] - 1])
    for index in solved[::-1]:
        solve_lambdas(np.array([index]), coef[:, :, -1:])
    while (has_gap := np.diff(solved) > 1).any():
        lower = solved[:-1][has_gap]
        upper = solved[1:][has_gap]
        middle = (lower + upper) // 2
        solve_lambdas(middle, (coef[:, :, lower] + coef[:, :, upper]) / 2)
        solved = np.union1d(solved, middle)
    return coef


def _minimize(gram: Floats, cross_moments: Floats, l1: Floats, l2: Floats, initial_coef: Floats) -> Floats:
    """Run a primal active-set method (Lee, Battle, Raina and Ng's feature-sign search) on all points at once.

    An iteration solves for the current signs. If the solution keeps them, the features whose gradient exceeds
    l1 become active. Otherwise the point moves toward it until a coefficient reaches zero, and that feature
    becomes inactive. After PROJECTED_STEP_COUNT iterations the objective never increases, so it terminates.
    """
    problem_count, feature_count = cross_moments.shape
    signs = _guess_signs(gram, cross_moments, l1, l2, initial_coef).reshape(-1, feature_count)
    current = signs  # any point with these signs will do, since the first step is projected
    problem_indices = np.repeat(np.arange(problem_count), l1.size // problem_count)
    l1 = l1.reshape(-1, 1)
    l2 = l2.reshape(-1, 1)
    coef: Floats = np.empty_like(signs)
    point_indices: Indices = np.arange(len(signs))
    for iteration in range(100 + 20 * feature_count):
        point_moments = cross_moments[problem_indices]
        is_active = signs != 0
        candidate = _solve_active_systems(gram, problem_indices, point_moments - l1 * signs, l2, is_active)
        changes_sign = candidate * signs < 0
        is_blocked = changes_sign.any(axis=1)
        gradient = point_moments - _multiply_by_gram(gram, problem_indices, candidate)
        is_entering = (np.abs(gradient) > l1 + TOLERANCE) & ~is_active
        is_entering[is_blocked] = False
        coef[point_indices] = candidate
        unconverged = np.flatnonzero(is_blocked | is_entering.any(axis=1))
        if not len(unconverged):
            return coef.reshape(initial_coef.shape)
        point_indices = point_indices[unconverged]
        problem_indices = problem_indices[unconverged]
        l1 = l1[unconverged]
        l2 = l2[unconverged]
        current = current[unconverged]
        candidate = candidate[unconverged]
        changes_sign = changes_sign[unconverged]
        signs = signs[unconverged] + np.sign(gradient[unconverged]) * is_entering[unconverged]
        if iteration >= PROJECTED_STEP_COUNT:
            steps = np.divide(current, current - candidate, out=np.ones_like(current), where=changes_sign)
            step = steps.min(axis=1, keepdims=True)
            changes_sign &= steps <= step
            candidate = current + step * (candidate - current)
        signs[changes_sign] = 0
        current = np.maximum(candidate * signs, 0) * signs
    raise ArithmeticError("the elastic net's active-set method did not converge")


def _guess_signs(gram: Floats, cross_moments: Floats, l1: Floats, l2: Floats, initial_coef: Floats) -> Floats:
    """Return (problem, point, feature): the signs after some iterations of ADMM (Boyd and others 2011).

    Those cost a fraction of a linear solve, and find nearly every sign. The step size is the inverse of the
    mean of G's diagonal, so with no iterations this is one coordinate-descent step in each feature.
    """
    problem_count, feature_count = cross_moments.shape
    coef = initial_coef.reshape(problem_count, -1, feature_count)
    identity = np.eye(feature_count)
    step_size = feature_count / np.maximum(gram.trace(0, 1, 2), MIN_L2)[:, None, None]
    threshold = step_size * l1.reshape(problem_count, -1, 1)
    scaled_moments = step_size * cross_moments[:, None]
    state = coef @ (identity - step_size * gram)
    state += scaled_moments
    if iteration_count := min(MAX_ADMM_ITERATIONS, MAX_ADMM_ENTRIES // coef.size):
        inverse = np.linalg.inv(identity + step_size * gram)
        shrinkage = 1 / (1 + step_size * l2.reshape(problem_count, -1, 1))
        # Elementwise operations are faster on arrays of one shape.
        lower, upper, shrinkage, offset = map(
            np.ascontiguousarray,
            np.broadcast_arrays(-threshold, threshold, shrinkage, scaled_moments @ inverse),
        )
        for _ in range(iteration_count):
            coef = (state - np.minimum(np.maximum(state, lower), upper)) * shrinkage
            state += ADMM_RELAXATION * ((2 * coef - state) @ inverse + offset - coef)
    return np.asarray(np.copysign(np.abs(state) > threshold, state))


def _multiply_by_gram(gram: Floats, problem_indices: Indices, coef: Floats) -> Floats:
    """Multiply each row of `coef` by its problem's matrix. `problem_indices` is sorted."""
    product = np.empty_like(coef)
    boundaries = np.searchsorted(problem_indices, np.arange(len(gram) + 1)).tolist()
    for matrix, start, stop in zip(gram, boundaries, boundaries[1:], strict=False):
        if start < stop:
            np.dot(coef[start:stop], matrix, out=product[start:stop])
    return product


def _solve_active_systems(
    gram: Floats, problem_indices: Indices, right_side: Floats, l2: Floats, is_active: NDArray[np.bool_]
) -> Floats:
    """Solve (G + l2 I) b = `right_side` on each row's active features, batching the systems of equal size."""
    feature_count = is_active.shape[1]
    sizes = is_active.sum(axis=1)
    order = np.argsort(sizes, kind="stable")
    rows, columns = np.nonzero(is_active[order])
    rows = order[rows]
    values = right_side[rows, columns]
    gram_offsets = (problem_indices[rows] * feature_count + columns) * feature_count
    diagonal_terms = l2[rows, 0]
    start = 0
    for size, count in enumerate(np.bincount(sizes).tolist()):
        end = start + size * count
        while start < end:
            batch = slice(start, min(end, start + size * (1 + MAX_BLOCK_ENTRIES // size**2)))
            matrices = gram.take(
                gram_offsets[batch].reshape(-1, size, 1) + columns[batch].reshape(-1, 1, size)
            )
            matrices.reshape(-1, size**2)[:, :: size + 1] += diagonal_terms[batch].reshape(-1, size)
            values[batch] = np.linalg.solve(matrices, values[batch].reshape(-1, size, 1)).ravel()
            start = batch.stop
    solution = np.zeros_like(right_side)
    solution[rows, columns] = values
    return solution
