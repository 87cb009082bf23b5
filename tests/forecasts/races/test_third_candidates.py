import pytest

from hustings.forecasts.races import select_race_polls
from tests.forecasts.races.builders import make_answers, make_question, make_race, make_races, to_date

NOMINEES = {"dem": "Ames", "rep": "Boyd", "nominated": True}
TWO_WAY = {"Ames dem": 50, "Boyd rep": 44}
THREE_WAY = {"Ames dem": 40, "Boyd rep": 35, "Cole ind": 20}


def select_polls(*questions, **race_values):
    return select_race_polls(
        make_answers(*questions), make_races(make_race(**race_values)), as_of=to_date(200)
    )


def test_find_third_candidates_weights_polls_by_half_life():
    later = {"Ames dem": 34, "Boyd rep": 33, "Cole ind": 29}
    polls = select_polls(make_question(100, THREE_WAY), make_question(121, later), **NOMINEES)
    assert polls.third_candidates.rows() == [("senate", "OH", "Cole", pytest.approx(26), pytest.approx(36))]


@pytest.mark.parametrize(
    ("questions", "expected_names"),
    [
        ([(100, THREE_WAY), (100, TWO_WAY)], ["Cole"]),  # one poll that asks both line-ups
        ([(100, THREE_WAY), (130, TWO_WAY)], []),  # withdrawn
        ([(100, {"Ames dem": 45, "Boyd rep": 40, "Cole ind": 10})], []),
    ],
)
def test_find_third_candidates_keeps_only_strong_current_candidates(questions, expected_names):
    polls = select_polls(*(make_question(*question) for question in questions), **NOMINEES)
    assert polls.third_candidates["candidate"].to_list() == expected_names


def test_select_race_polls_follows_minor_party_candidate_who_is_ahead_of_a_major_party():
    polls = select_polls(make_question(100, {"Ames dem": 30, "Boyd rep": 20, "Cole other": 45}))
    assert polls.races.select("dem", "rep", "rep_caucus").rows() == [("Ames", "Cole", "ind")]
    assert polls.polls.select("dem", "rep").rows() == [(30, 45)]
    assert polls.third_candidates["candidate"].to_list() == ["Boyd"]
