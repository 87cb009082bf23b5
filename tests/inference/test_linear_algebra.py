import numpy as np
import pytest

from hustings.inference.linear_algebra import invert_cholesky_factor, invert_positive_definite


@pytest.mark.parametrize("size", [1, 32, 33, 150])
def test_inverses_match_general_inverse(size):
    root = np.random.default_rng(size).normal(size=(2, size, size))
    matrix = root @ root.mT + np.eye(size)
    np.testing.assert_allclose(invert_positive_definite(matrix[0]), np.linalg.inv(matrix[0]), atol=1e-12)
    whitening = invert_cholesky_factor(matrix)
    np.testing.assert_allclose(whitening, np.linalg.inv(np.linalg.cholesky(matrix)), atol=1e-12)
    assert not np.triu(whitening, 1).any()
