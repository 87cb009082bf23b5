"""Inverses of positive definite matrices (..., row, row).

They use numpy alone: scipy.linalg is slow to import, and its inverses hold the interpreter lock.
"""

import numpy as np

from hustings.inference.state_space import Floats

_MAX_DIRECT_INVERSE_SIZE = 32


def invert_cholesky_factor(matrix: Floats) -> Floats:
    """Return the lower triangular W for which W `matrix` W' is the identity."""
    return _invert_lower_triangular(np.asarray(np.linalg.cholesky(matrix)))


def invert_positive_definite(matrix: Floats) -> Floats:
    """Invert through the Cholesky factor, which is faster than `np.linalg.inv` and exactly symmetric."""
    whitening = invert_cholesky_factor(matrix)
    return whitening.mT @ whitening


def _invert_lower_triangular(matrix: Floats) -> Floats:
    """Overwrite `matrix` with its inverse, by halves."""
    size = matrix.shape[-1]
    if size <= _MAX_DIRECT_INVERSE_SIZE:
        # The transpose needs no pivoting, so its inverse is exactly triangular.
        matrix[:] = np.linalg.inv(matrix.mT).mT
        return matrix
    half = size // 2
    upper_left = _invert_lower_triangular(matrix[..., :half, :half])
    lower_right = _invert_lower_triangular(matrix[..., half:, half:])
    matrix[..., half:, :half] = -lower_right @ matrix[..., half:, :half] @ upper_left
    return matrix
