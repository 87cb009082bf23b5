import numpy as np
import pytest

from hustings.training.fundamentals.lean_terms import build_lean_terms


def test_build_lean_terms_lags_margins_and_bounds_elasticity(load_data):
    data = load_data(2024)
    actual = build_lean_terms(data)
    # In 2020 Pennsylvania voted 3,458,229 to 3,377,674, and the national two-party margin was 4.54.
    assert actual.terms["lag_1"][-1, data.contests.get_index("PA")] == pytest.approx(1.18 - 4.54, abs=0.03)
    assert np.abs(actual.elasticity - 1).max() < 1
    assert actual.elasticity[-1].std() > 0


def test_build_lean_terms_lags_leans_and_hides_result_to_predict(load_synthetic_data):
    data = load_synthetic_data(2008)
    actual = build_lean_terms(data)
    index = data.contests.get_index("PA")
    for term, year in (("lag_1", 2004), ("lag_2", 2000)):
        shares = dict(data.results.filter(year=year).select("state", "share").rows())
        assert actual.terms[term][-1, index] == pytest.approx(2 * (shares["PA"] - shares["US"]))
    assert np.isnan(actual.lean[-1]).all()
