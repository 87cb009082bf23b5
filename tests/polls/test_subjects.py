"""Tables of one page that stand under different headings."""

import pytest

from hustings import InputError, read_polls

PARTIES = "Red,Blue,Green,Gold"


def make_table(names, shares, days, month=10):
    lines = [f"Pollster,Date,{names}", *(f"Acme,2026-{month:02}-{day:02},{shares}" for day in days)]
    rows = ("<tr><td>" + line.replace(",", "<td>") for line in lines)
    return f"<table>{''.join(rows)}</table>\n"


NATIONAL = "<h2>Polling</h2>" + make_table(PARTIES, "40,30,20,10", [5, 10, 15, 20])


@pytest.mark.parametrize("heading", ["<h2>{}</h2>", "<p><b>{}</b></p>\n", "<dl><dt>{}</dt></dl>"])
@pytest.mark.parametrize("names", [PARTIES, "Left,Right,Green,Centre", "North,South,East,West"])
def test_exclude_other_subjects_leaves_out_a_lesser_table(heading, names):
    page = NATIONAL + heading.format("Highlands") + make_table(names, "15,55,20,10", [6, 16, 26])
    polls = read_polls(page)
    assert polls.shares.rows() == [(40, 30, 20, 10)] * 4
    assert "under another heading, 'Highlands'" in polls.summary()
    assert read_polls(page, sheet="Highlands").shares.rows() == [(15, 55, 20, 10)] * 3


@pytest.mark.parametrize("heading", ["<h2>Campaign trail</h2>", "<h3>Campaign trail</h3>"])
@pytest.mark.parametrize(("days", "month"), [([1, 2, 3], 11), (range(21, 30), 9)], ids=["later", "larger"])
def test_exclude_other_subjects_asks_which_table_is_the_main_one(heading, days, month):
    page = NATIONAL + heading + make_table(PARTIES, "30,40,20,10", days, month)
    with pytest.raises(InputError, match="sheet='Polling' or sheet='Campaign trail'"):
        read_polls(page)
    assert read_polls(page, sheet="Polling").shares["Red"].to_list() == [40] * 4
    assert read_polls(page, sheet="Campaign trail").shares["Red"].to_list() == [30] * len(days)
    for sheets in (["Polling", "Campaign trail"], [1, 2], ["Polling", 2]):
        assert len(read_polls(page, sheet=sheets)) == 4 + len(days)


@pytest.mark.parametrize("line", ["<p><b>with Gold</b></p>", "<p>Shares <b>exclude</b> refusals.</p>"])
def test_exclude_other_subjects_keeps_a_table_under_a_line_up_or_a_sentence(line):
    assert len(read_polls(NATIONAL + line + make_table(PARTIES, "41,29,20,10", [25]))) == 5
