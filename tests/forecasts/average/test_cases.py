"""Small files that once gave a wrong average."""

from pathlib import Path

import numpy as np
import pytest

import hustings
from tests.factories import make_polls

CASES = Path(__file__).parents[2] / "fixtures/cases"


def get_means(table):
    return dict(table["name", "mean"].rows())


def test_average_lists_a_name_asked_once_apart(run_cli):
    result = hustings.average(CASES / "hypothetical_name.csv")
    assert result.latest["name"].to_list() == ["Vale", "Orr", "Pike", "Quill"]
    assert result.latest["mean"].sum() < 85
    assert [entry["name"] for entry in result.to_dict()["occasional"]] == ["Sayles"]
    assert "another name: Sayles" in run_cli("average", CASES / "hypothetical_name.csv").out


def test_average_takes_the_lead_from_polls_that_offer_both_names():
    lead = hustings.average(CASES / "changing_field.csv").to_dict()["lead"]
    assert (lead["first"], lead["second"]) == ("Vale", "Orr")
    assert 2 < lead["mean"] < 6


def test_average_does_not_project_an_answer_that_one_pollster_tried():
    result = hustings.average(CASES / "one_off_answer.csv", election_day="2026-04-05")
    assert get_means(result.election_day) == pytest.approx({"Vale": 52.6, "Orr": 46.3}, abs=1.5)


def test_average_compares_polls_with_and_without_the_undecided():
    means = get_means(hustings.average(CASES / "with_and_without_undecided.csv").latest)
    assert sum(means.values()) == pytest.approx(100, abs=0.5)
    assert 100 * means["Reds"] / (means["Reds"] + means["Blues"]) == pytest.approx(55, abs=0.3)


def test_average_gives_the_same_estimates_whichever_names_are_shown():
    full, chosen = (
        hustings.average(CASES / "unlisted_parties.csv", election_day="2026-10-15", names=names)
        for names in ([], ["Reds", "Blues"])
    )
    assert chosen.latest.equals(full.latest.head(2))
    assert chosen.election_day.drop("p_first").equals(full.election_day.drop("p_first").head(2))
    assert chosen.election_day["p_first"][0] == pytest.approx(full.election_day["p_first"][0], abs=0.002)
    assert full.election_day["mean"].sum() == pytest.approx(96, abs=0.7)


def test_average_allows_for_house_effects_when_no_pollster_is_named():
    lee = hustings.average(CASES / "no_pollster.csv").latest.row(0, named=True)
    assert lee["upper_95"] - lee["lower_95"] > 4
    is_covered = []
    rng = np.random.default_rng(0)
    for seed in range(60):
        house_effects = rng.normal(0, 2, 1 + seed % 5)
        polls = make_polls({"Lee": [50] * 30, "Roe": [44] * 30}, 30, seed=seed, house_effects=house_effects)
        lee = hustings.average(polls.drop("pollster")).latest.filter(name="Lee").row(0, named=True)
        is_covered.append(lee["lower_95"] <= 50 <= lee["upper_95"])
    assert np.mean(is_covered) >= 0.9


def test_average_projects_only_answers_that_are_votes():
    result = hustings.average(CASES / "non_answer_as_candidate.csv", election_day="2026-10-04")
    assert get_means(result.election_day) == pytest.approx({"Moura": 54, "Teles": 46}, abs=1)


def test_average_ranks_a_name_that_resembles_other():
    leader = hustings.average(CASES / "name_like_other.csv", election_day="2026-11-03").election_day[0]
    assert leader["name"].item() == "André Costa"
    assert leader["p_first"].item() > 0.95


def test_average_keeps_parties_apart_that_one_poll_joins():
    means = get_means(
        hustings.average(CASES / "one_joint_list_row.csv", election_day="2023-07-23").election_day
    )
    assert sorted(means) == ["Blues", "Greens", "Pinks", "Reds"]
    assert [means["Blues"], means["Reds"]] == pytest.approx([33.5, 28], abs=1)


def test_average_rejects_an_anchor_given_as_a_fraction():
    with pytest.raises(hustings.InputError, match=r"looks like a fraction.*such as 50"):
        hustings.average(CASES / "fractions.csv", anchors={"2026-10-10": {"Lee": 0.5, "Roe": 0.44}})
    polls = make_polls({"Lee": [50] * 9, "Roe": [44] * 9, "Kay": [2] * 9}, 9)
    assert hustings.average(polls, actual={"Kay": 0.5}).actual == {"Kay": 0.5}
