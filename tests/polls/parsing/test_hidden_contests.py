"""Columns of unknown meaning that separate contests."""

import numpy as np
import pytest

from hustings import InputError, read_polls


def make_table(header, values, shares):
    rows = (
        f"Acme,2026-03-{2 * index + 1:02},{value},{share}\n"
        for index, (value, share) in enumerate(zip(values, shares, strict=True))
    )
    return f"pollster,date,{header},Red,Blue\n{''.join(rows)}"


TWO_CONTESTS = ["38,21", "20,31", "37,22", "38,22", "21,30", "37,21"]


@pytest.mark.parametrize(("header", "values"), [("Body", "FSFFSF"), ("Parliament_ID", "030030")])
def test_find_contest_column_asks_which_contest_to_keep(header, values):
    text = make_table(header, values, TWO_CONTESTS)
    with pytest.raises(InputError, match=rf"where=\{{'{header}': '{values[0]}'\}}"):
        read_polls(text)
    assert read_polls(text, where={header: values[0]}).shares["Red"].to_list() == [38, 37, 38, 37]
    assert len(read_polls(text, columns={"ignore": header})) == 6


@pytest.mark.parametrize(
    ("values", "shares"),
    [("FSFFSF", ["38,21", "35,24", "37,22", "38,22", "34,25", "37,21"]), ("FFFSSS", TWO_CONTESTS)],
    ids=["a mode effect", "jumps that the column does not explain"],
)
def test_find_contest_column_accepts_one_contest(values, shares):
    assert len(read_polls(make_table("Body", values, shares))) == 6


CLOSE_CONTESTS = ["48,45", "44,48", "49,45", "48,44", "45,49", "49,46"]


def test_find_contest_column_detects_opposite_leaders_in_close_races():
    text = make_table("Body", "FSFFSF", CLOSE_CONTESTS)
    with pytest.raises(InputError, match="column 'Body' mixes"):
        read_polls(text)
    assert read_polls(text, where={"Body": "S"}).shares["Red"].to_list() == [44, 45]


def test_find_contest_column_rarely_mistakes_sampling_error_for_two_contests():
    rng = np.random.default_rng(0)
    refusal_count = 0
    for _ in range(40):
        shares = [f"{47 + error:.0f},{47 - error:.0f}" for error in rng.normal(0, 1.6, 15)]
        try:
            read_polls(make_table("Body", rng.choice(["F", "S"], 15), shares))
        except InputError:
            refusal_count += 1
    assert refusal_count <= 2


@pytest.mark.parametrize("pollsters", ["ABCDEF", "      "], ids=["different pollsters", "no pollster"])
def test_find_contest_column_compares_polls_across_pollsters(pollsters):
    text = make_table("Body", "FSFFSF", TWO_CONTESTS).replace("Acme", "{}").format(*pollsters)
    with pytest.raises(InputError, match="column 'Body' mixes"):
        read_polls(text)


def test_find_contest_column_checks_a_table_of_many_names():
    names = "".join(f",Name {index}" for index in range(120))
    text = make_table("Body", "FSFFSF", [shares + ",0.1" * 120 for shares in TWO_CONTESTS])
    with pytest.raises(InputError, match="column 'Body' mixes"):
        read_polls(text.replace("Blue", f"Blue{names}"))


@pytest.mark.parametrize(("header", "values"), [("Race", ["Mayor", "Council"]), ("Ward", ["North", "South"])])
def test_read_polls_refuses_concurrent_values_in_a_column_of_contests(header, values):
    text = make_table(header, values * 2, ["45,40"] * 4)
    with pytest.raises(InputError, match=f"column '{header}' mixes"):
        read_polls(text)
    assert len(read_polls(text, where={header: values[1]})) == 2


def make_sections(title, second_days):
    first, second = (
        "".join(f"{firm},2026-03-{day:02},{shares}\n" for day in days for firm in "ABC")
        for days, shares in (([1, 9], "45,35"), (second_days, "25,55"))
    )
    return f"pollster,date,Red,Blue\n{first}{title},,,\n{second}"


def test_check_hidden_contests_refuses_concurrent_sections():
    with pytest.raises(InputError, match="below the title row 'Highlands' differ"):
        read_polls(make_sections("Highlands", [5, 13]))


def test_check_hidden_contests_accepts_a_jump_after_an_event():
    assert len(read_polls(make_sections("The leader resigns", [15, 20]))) == 12
