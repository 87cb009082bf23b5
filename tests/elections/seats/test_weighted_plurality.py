import numpy as np
import pytest

from hustings.elections.seats.weighted_plurality import NO_CONTEST, PARTIES, WeightedPluralityRule

DEM_CAUCUSES = ["dem", "ind", "dem", "dem", "dem", "dem"]
REP_CAUCUSES = ["rep", "rep", "rep", "ind", "rep", "rep"]
FIXED_SEATS = (3, 3, 0)


def count_seats(dem_wins, seats):
    totals = dict(zip(PARTIES, FIXED_SEATS, strict=True))
    for index, is_dem_win in enumerate(dem_wins):
        totals[(DEM_CAUCUSES if is_dem_win else REP_CAUCUSES)[index]] += seats[index]
    return list(totals.values())


@pytest.mark.parametrize("seats", [[1] * 6, [1, 2, 1, 2, 1, 1], [2, 1, 5, 1, 3, 4]])
@pytest.mark.parametrize("tie_winner", [-1, 0, 1])
def test_rule_matches_contest_by_contest_count(seats, tie_winner):
    rule = WeightedPluralityRule.from_seats(
        np.array(seats), dem_caucuses=DEM_CAUCUSES, rep_caucuses=REP_CAUCUSES, fixed_seats=FIXED_SEATS
    )
    votes = np.random.default_rng(0).normal(50, 3, (300, 6)).astype(np.float32)
    assert rule.allocate(votes).tolist() == [count_seats(row > 50, seats) for row in votes]

    def find_winner(dem_wins):
        dem, rep, _ = count_seats(dem_wins, seats)
        return np.sign(dem - rep) or tie_winner

    def find_tipping_point(row, winner):
        dem_wins = np.full(6, winner < 0)
        for index in np.argsort(-winner * row) if winner else ():
            dem_wins[index] = winner > 0
            if find_winner(dem_wins) == winner:
                return index
        return NO_CONTEST

    winners = np.array([find_winner(row > 50) for row in votes])
    expected = list(map(find_tipping_point, votes, winners))
    assert rule.find_tipping_points(votes.T - 50, winners, tie_winner).tolist() == expected
