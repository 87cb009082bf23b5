"""The posterior mode of a few parameters under independent normal priors."""

from collections.abc import Callable

import numpy as np

from hustings.inference.state_space import Floats

LOG_SCALE_PRIOR_SD = 0.7
"""Of the log of every sd: it is within a factor of 2 of its prior median with probability 2/3."""

# Steps are in prior sds.
FINITE_DIFFERENCE_STEP = 1e-4
STEP_TOLERANCE = 1e-5
"""Tight enough for all machines to agree on the stored digits."""

MAX_ITERATION_COUNT = 200


def find_posterior_mode(
    compute_log_likelihood: Callable[[Floats], float], prior_means: Floats, prior_sds: Floats
) -> Floats:
    """Maximize the posterior density by the BFGS method, from the prior means.

    The central differences that give the gradient also give the Hessian's diagonal. Starting from that takes
    about half the evaluations of `scipy.optimize.minimize`, whose import alone costs more than the fit.
    """

    def compute_loss(z_scores: Floats) -> float:
        return float(z_scores @ z_scores / 2 - compute_log_likelihood(prior_means + prior_sds * z_scores))

    def differentiate(z_scores: Floats, loss: float) -> tuple[Floats, Floats]:
        offsets = FINITE_DIFFERENCE_STEP * np.eye(len(z_scores))
        above = np.array([compute_loss(z_scores + offset) for offset in offsets])
        below = np.array([compute_loss(z_scores - offset) for offset in offsets])
        slope = (above - below) / (2 * FINITE_DIFFERENCE_STEP)
        return slope, (above + below - 2 * loss) / FINITE_DIFFERENCE_STEP**2

    z_scores = np.zeros(len(prior_means))
    loss = compute_loss(z_scores)
    gradient, curvature = differentiate(z_scores, loss)
    hessian = np.diag(np.maximum(curvature, 1))  # the prior's curvature is 1
    for _ in range(MAX_ITERATION_COUNT):
        step = -np.linalg.solve(hessian, gradient)
        step /= max(1, np.abs(step).max())
        while np.abs(step).max() > STEP_TOLERANCE and not (new_loss := compute_loss(z_scores + step)) < loss:
            step /= 2
        z_scores += step
        if np.abs(step).max() <= STEP_TOLERANCE:
            return np.asarray(prior_means + prior_sds * z_scores)
        loss = new_loss
        gradient_change = differentiate(z_scores, loss)[0] - gradient
        gradient += gradient_change
        if gradient_change @ step > 0:  # otherwise the update would not be positive definite
            expected_change = hessian @ step
            hessian += np.outer(gradient_change, gradient_change) / (gradient_change @ step)
            hessian -= np.outer(expected_change, expected_change) / (expected_change @ step)
    raise ArithmeticError(f"The BFGS method did not converge in {MAX_ITERATION_COUNT} iterations.")
