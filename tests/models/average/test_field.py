"""Which names are in the field, and that those outside it do not dilute the rest."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import hustings
from hustings.models.average.field import FieldHistory
from tests.factories import make_polls, to_date
from tests.models.average.fitting import fit_polls, get_latest, get_trend, make_rows, to_day

TWO_WAY = {"Ames": 50, "Boyd": 44}
THREE_WAY = {"Ames": 44, "Boyd": 39, "Cole": 11}


@pytest.mark.parametrize("index", [0, 3, 6])
def test_find_fields_lists_name_offered_once_as_occasional(index):
    rows = [{"Ames": 27, "Boyd": 24, "Cole": 14}] * 6
    rows.insert(index, {"Ames": 15, "Boyd": 14, "Cole": 8, "Dunn": 33})
    fit = fit_polls(make_rows(*rows))
    assert get_latest(fit) == pytest.approx({"Ames": 27, "Boyd": 24, "Cole": 14}, abs=0.8)
    occasional = fit.summarize_occasional()
    assert occasional.select("name", "polls").rows() == [("Dunn", 1)]
    assert occasional["mean"].item() == pytest.approx(33, abs=0.5)


def test_find_fields_includes_required_name():
    polls = make_rows(*[TWO_WAY] * 5, THREE_WAY, TWO_WAY)
    assert fit_polls(polls).occasional == ("Cole",)
    assert get_latest(fit_polls(polls, required_names=["Cole"])) == pytest.approx(THREE_WAY, abs=0.7)


@pytest.mark.parametrize(("share", "expected_day"), [(11, 52), (9, 56)])
def test_find_fields_dates_entry_from_first_poll(share, expected_day):
    fit = fit_polls(make_rows(*[TWO_WAY] * 12, *[THREE_WAY | {"Cole": share}] * 6))
    assert fit.series["Cole"].trend.days[0] == to_day(48)
    assert fit.series["Cole"].as_it_stood().days[0] == to_day(expected_day)
    assert get_trend(fit)[[40, 50]] == pytest.approx([50, 44], abs=0.7)


@pytest.mark.parametrize("straggler_count", [0, 1])
def test_find_fields_ranks_large_newcomer_from_second_poll(straggler_count):
    entered = {"Ames": 22, "Boyd": 28, "Cole": 42}
    rows = [*[TWO_WAY] * 12, entered, *[TWO_WAY] * straggler_count, entered]
    assert fit_polls(make_rows(*rows[:-1])).occasional == ("Cole",)
    latest = get_latest(fit_polls(make_rows(*rows)))
    assert max(latest, key=latest.get) == "Cole"
    assert latest["Cole"] == pytest.approx(42, abs=2)


def test_find_fields_removes_newcomer_that_later_polls_omit():
    entered = {"Ames": 22, "Boyd": 28, "Cole": 42}
    fit = fit_polls(make_rows(*[TWO_WAY] * 12, entered, entered, *[TWO_WAY] * 3))
    assert get_latest(fit) == pytest.approx(TWO_WAY, abs=1.5)
    assert fit.occasional == ("Cole",)


def test_find_fields_needs_second_pollster_for_newcomer():
    polls = make_rows(*[TWO_WAY] * 12, THREE_WAY, THREE_WAY)
    polls = polls.with_columns(polls["pollster"].clone().scatter([12, 13], "Alder"))
    assert fit_polls(polls).occasional == ("Cole",)


def test_find_fields_replaces_nominee_with_newcomer_from_second_poll():
    rows = [*[{"Ames": 25, "Boyd": 36, "Dunn": 30}] * 12, *[{"Cole": 40, "Boyd": 28, "Dunn": 23}] * 2]
    assert get_latest(fit_polls(make_rows(*rows))) == pytest.approx(rows[-1], abs=1)


def test_find_fields_removes_withdrawn_name_without_dilution():
    fit = fit_polls(make_rows(*[THREE_WAY] * 12, *[TWO_WAY] * 4))
    assert get_latest(fit) == pytest.approx(TWO_WAY, abs=0.5)
    assert fit.series["Cole"].trend.days[-1] == to_day(44)
    assert fit.occasional == ()


def test_find_fields_never_holds_both_a_nominee_and_the_replacement():
    frame = make_rows(*[{"Ames": 42, "Boyd": 48}] * 12, *[{"Cole": 48, "Boyd": 46}] * 10)
    polls = hustings.read_polls(frame.drop("Ames", "Cole"))  # the reader would ask for one matchup
    fit = fit_polls(replace(polls, shares=frame.select("Ames", "Boyd", "Cole")))
    assert fit.history.fields.is_member.sum(axis=1).tolist() == [2, 2]
    assert get_latest(fit) == pytest.approx({"Boyd": 46, "Cole": 48}, abs=0.7)
    assert get_trend(fit, "Boyd") == pytest.approx(47, abs=2)


def test_bridge_replacements_holds_estimate_until_entry():
    members = np.array([[True, True, False], [True, False, False], [True, False, True]])
    for entry_day, expected in ((20, [9, 9, 20]), (40, [9, 15, 20])):
        days = np.array([0, 10, entry_day])
        fields = FieldHistory(
            is_member=members, known_day=days, first_day=days, is_occasional=np.zeros(3, bool)
        )
        assert fields.bridge_replacements(np.array([9, 15, 20])).tolist() == expected


def test_find_fields_chooses_between_alliance_and_parts():
    apart = {"Ames": 40, "Boyd": 30, "Cole": 12, "Dunn": 8}
    allied = {"Ames": 40, "Boyd": 30, "Union": 20}
    fit = fit_polls(make_rows(*[apart, apart, allied] * 6))
    assert get_latest(fit) == pytest.approx(apart, abs=0.5)
    assert fit.occasional == ("Union",)


def test_find_fields_is_not_decided_by_one_frequent_pollster():
    row = pl.int_range(pl.len())
    polls = make_polls({name: np.full(200, share) for name, share in THREE_WAY.items()}, 200).with_columns(
        pl.when(row % 10 == 0).then("Cole"),
        pollster=pl.when(row % 10 == 0).then("pollster").otherwise(pl.lit("Daily")),
    )
    assert get_latest(fit_polls(polls)) == pytest.approx(THREE_WAY, abs=1.5)


def test_find_fields_excludes_non_vote_reported_outside_the_base():
    fit = fit_polls(make_rows(*[{"Ames": 55, "Boyd": 40, "Other": 5, "Would not vote": 12}] * 4))
    assert get_latest(fit) == pytest.approx({"Ames": 55, "Boyd": 40, "Other": 5})
    assert fit.summarize_occasional().select("name", "mean").rows() == [("Would not vote", 12)]


def test_find_fields_dates_changes_without_later_polls():
    polls = make_rows(TWO_WAY, THREE_WAY, THREE_WAY).with_columns(
        end_date=pl.Series([to_date(20), to_date(10), to_date(0)]),
        published=pl.Series([to_date(20), to_date(21), to_date(30)]),
    )
    expected = fit_polls(polls, as_of=21).history.fields.first_day
    assert fit_polls(polls).history.fields.first_day.tolist() == expected.tolist() == [to_day(20), to_day(21)]


def test_find_fields_separates_rival_nominees_that_one_old_poll_offered_together():
    with_boyd = {"Ames": 40, "Boyd": 25, "Dunn": 30}
    with_cole = {"Ames": 40, "Cole": 25, "Dunn": 30}
    joint_poll = {"Ames": 38, "Boyd": 16, "Cole": 13, "Dunn": 28}
    latest = get_latest(fit_polls(make_rows(joint_poll, *[with_boyd, with_cole] * 12)))
    assert len(latest) == 3
    assert (latest["Ames"], latest["Dunn"]) == pytest.approx((40, 30), abs=0.5)


def test_find_fields_leaves_newcomer_of_a_second_line_up_occasional():
    polls = make_rows(*[TWO_WAY] * 12)
    hypothetical = polls.tail(2).with_columns(Ames=32, Boyd=27, Cole=35)
    result = hustings.average(pl.concat([polls, hypothetical], how="diagonal_relaxed"))
    assert dict(result.latest["name", "mean"].rows()) == pytest.approx(TWO_WAY, abs=0.7)
    assert result.occasional["name"].to_list() == ["Cole"]
