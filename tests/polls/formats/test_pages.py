"""Saved pages and pasted tables in Wikipedia's and RealClearPolitics's layouts, with invented polls."""

# ruff: noqa: E501  (a row of a table stays on one line)

from datetime import date

import pytest

from hustings import InputError, read_polls
from tests.polls.formats.helpers import CASES, get_shares_by_date

US_HEAD = """<tr><th>Poll source</th><th>Date(s)<br>administered</th>
<th>Sample<br>size<sup class="reference"><a href="#n">[b]</a></sup></th><th>Margin<br>of error</th>
<th>{}</th><th>{}</th><th>Other /<br>Undecided</th></tr>"""
LEE = "Ann Lee<br><small>Democratic</small>"
ROE = "Bo Roe<br><small>Republican</small>"
STATE_PAGE = f"""<!DOCTYPE html><html><head><title>2028 presidential election in Ohio - Wikipedia</title></head>
<body><h1>2028 United States presidential election in Ohio</h1>
<table class="infobox"><tr><th>Nominee</th><td>Ann Lee</td><td>Bo Roe</td></tr>
<tr><th>Percentage</th><td>48.1%</td><td>50.2%</td></tr></table>
<h2>Republican primary<span class="mw-editsection">[edit]</span></h2><h3>Polling</h3>
<table>{US_HEAD.format("Bo Roe", "Di Fay")}
<tr><td>Acme</td><td>January 14–16, 2028</td><td>400 (LV)</td><td>± 4.9%</td><td>60%</td><td>30%</td><td>10%</td></tr></table>
<h2>General election</h2><h3>Polling</h3>
<table><tr><th>Source of poll<br>aggregation</th><th>Dates<br>administered</th><th>Dates<br>updated</th>
<th>{LEE}</th><th>{ROE}</th><th>Margin</th></tr>
<tr><td>PollMixer</td><td>through October 30, 2028</td><td>October 31, 2028</td><td>46.0%</td><td>47.0%</td><td>Roe +1.0%</td></tr></table>
<table class="wikitable"><tbody>{US_HEAD.format(LEE, ROE)}
<tr><td rowspan="3">Acme<sup class="reference">[25]</sup></td><td rowspan="3">September 28 – October 2, 2028</td>
<td>1,034 (RV)</td><td rowspan="3">± 4.1%</td><td>44%</td><td><b>47%</b></td><td>9%</td></tr>
<tr><td rowspan="2">834 (LV)</td><td>46%</td><td>48%</td><td>6%<sup class="reference">[c]</sup></td></tr>
<tr><td>48%</td><td>52%</td><td>–</td></tr>
<tr><td></td><td>September 10, 2028</td><td colspan="5">Debate held between Lee and Roe, watched by 60 million</td></tr>
<tr><td>Bolt Group (R)</td><td><span style="display: none">000002028-09-03</span>September 1–3, 2028</td><td>– (LV)</td><td>–</td><td>43%</td><td>50%</td><td>7%</td></tr>
</tbody></table>
<table>{US_HEAD.format("Cy Poe<br>Democratic", ROE)}
<tr><td>Acme</td><td>March 4–6, 2028</td><td>700 (RV)</td><td>± 3.7%</td><td>41%</td><td>49%</td><td>10%</td></tr></table>
</body></html>"""

UK_HEAD = """<tr><th rowspan=2>Dates<br>conducted</th><th rowspan=2>Pollster</th><th rowspan=2>Client</th>
<th rowspan=2>Area</th><th rowspan=2>Sample<br>size</th><th>Con</th><th>Lab</th><th>Lib Dems</th>
<th rowspan=2>Others</th><th rowspan=2>Lead</th></tr><tr><th style="background:blue"></th><th></th><th></th></tr>"""
UK_PAGE = f"""<html><body><h1>Opinion polling for the 2029 United Kingdom general election</h1>
<h2>National poll results</h2><h3>2027</h3><table>{UK_HEAD}
<tr><td>20–22 Jun</td><td>Acme</td><td>The Daily</td><td>GB</td><td>2,040</td><td>24%</td><td>38%</td><td>12%</td>
<td><div>9%<div class="mw-collapsible-content">SDP on 1%</div></div></td><td>14</td></tr>
<tr><td>6 May</td><td colspan=99>2027 local elections</td></tr>
<tr><td>29 Dec – 3 Jan</td><td>Bolt</td><td>N/A</td><td>UK</td><td>1,500</td><td>26%</td><td>36%</td><td>11%</td><td>8%</td><td>10</td></tr>
</table><h3>2026</h3><table>{UK_HEAD}
<tr><td>1–3 Nov</td><td>Acme</td><td>The Daily</td><td>GB</td><td>2,011</td><td>30%</td><td>30%</td><td>–</td><td>9%</td><td>Tie</td></tr>
<tr><td>4 Jul 2024</td><td colspan=2>2024 general election</td><td>UK</td><td>28,800,000</td><td>23.0%</td><td>33.0%</td><td>12.0%</td><td>4%</td><td>10</td></tr>
</table><h2>Sub-national poll results</h2><h3>Scotland</h3><table>{UK_HEAD}
<tr><td>2–4 Jun 2027</td><td>Crux</td><td>The Scot</td><td>GB</td><td>1,000</td><td>10%</td><td>20%</td><td>8%</td><td>50%</td><td>10</td></tr>
</table></body></html>"""


def test_read_page_separates_primaries_averages_and_matchups():
    with pytest.raises(InputError, match=r"Ann Lee v Bo Roe \(4\), Bo Roe v Cy Poe \(1\).*names="):
        read_polls(STATE_PAGE)
    polls = read_polls(STATE_PAGE, names=["Lee", "Roe"])
    assert polls.to_frame().drop("office", "cycle").rows() == [
        ("Bolt Group", "OH", date(2028, 9, 1), date(2028, 9, 3), None, None, "lv", None, "rep", 43, 50),
        ("Acme", "OH", date(2028, 9, 28), date(2028, 10, 2), None, 834, "lv", 4.1, None, 47, 50),
    ]
    assert polls.parties == {"Lee": "dem", "Roe": "rep"}
    assert polls.summary().startswith("2 polls from 8 rows: 2 used, 2 merged, 4 dropped.")
    assert read_polls(STATE_PAGE, sheet="Republican primary").shares.row(0) == (60, 30, 10)


def test_read_page_takes_years_and_regions_from_headings():
    polls = read_polls(UK_PAGE)
    assert polls.candidates == ("Con", "Lab", "Lib Dems")
    assert polls.fields.select("start_date", "end_date", "sample_size").rows() == [
        (date(2026, 11, 1), date(2026, 11, 3), 2011),
        (date(2026, 12, 29), date(2027, 1, 3), 1500),
        (date(2027, 6, 20), date(2027, 6, 22), 2040),
    ]
    assert polls.shares.row(-1) == (24, 38, 12, 9)
    assert polls.results.rows() == [(date(2024, 7, 4), "US", 23, 33, 12, 4)]
    assert "Scotland" in polls.warnings[0]
    assert read_polls(UK_PAGE, sheet="scotland").shares.rows() == [(10, 20, 8, 50)]


def test_read_page_names_logos_and_ignores_joint_shares():
    logo = '<th><a href="#" title="{}"><img src="x.png"></a></th>'.format
    polls = read_polls(f"""<table><tr><th rowspan=2>Polling firm/Commissioner</th><th rowspan=2>Fieldwork date</th>
        <th rowspan=2>Sample size</th><th rowspan=2>Turnout</th>{logo("Sol (political party)")}{logo("Mar")}{logo("Rio")}
        <th rowspan=2>Lead</th></tr><tr><th></th><th></th><th></th></tr>
        <tr><td>Acme/El Diario</td><td>3–7 Mar 2025</td><td>1,000</td><td>66.1</td>
        <td>33.1<br><span>137/140</span></td><td>28.0<br>110</td><td>?<br>12</td><td>5.1</td></tr>
        <tr><td>Bolt</td><td>1 Mar 2025</td><td>?</td><td>?</td><td>34.0</td><td colspan=2>40.0</td><td>6.0</td></tr></table>""")
    assert polls.shares.to_dict(as_series=False) == {"Sol": [34, 33.1], "Mar": [None, 28]}


def test_read_page_flattens_grouped_headers():
    polls = read_polls("""<table><tr><th rowspan=2>Institut</th><th rowspan=2>Datum</th><th colspan=2>Regierung</th>
        <th>Opposition</th><th rowspan=2>Sonst.</th></tr><tr><th>Blau</th><th>Rot</th><th>Gelb</th></tr>
        <tr><td>Acme</td><td>03.02.2025</td><td>30,5 %</td><td>16 %</td><td>21 %</td><td>7 %</td></tr>
        <tr><td>Bolt</td><td>04.02.2025</td><td>31,5 %</td><td>15 %</td><td>20 %</td><td>7 %</td></tr>
        <tr><th>Institut</th><th>Datum</th><th>Blau</th><th>Rot</th><th>Gelb</th><th>Sonst.</th></tr></table>""")
    assert polls.shares.row(0, named=True) == {"Blau": 30.5, "Rot": 16, "Gelb": 21, "Sonst.": 7}
    assert polls.fields["end_date"].to_list() == [date(2025, 2, 3), date(2025, 2, 4)]


def test_read_page_repeats_row_spans_for_each_scenario():
    page = """<table><tr><th rowspan=3>Sondeur</th><th rowspan=3>Dates</th><th rowspan=3>Échantillon</th>
        <th><a title="Fichier:Portrait.jpg"><img alt=""></a></th><th><img></th><th><img></th><th><img></th></tr>
        <tr><th>Aubry<br>(PA)</th><th>Brun<br>(PB)</th><th>Cros<br>(PB)</th><th>Dufy<br>(PD)</th></tr><tr><td></td></tr>
        <tr><td rowspan=2>Acme</td><td rowspan=2>28 février-2 mars 2026</td><td rowspan=2>1 503</td>
        <td>33 %</td><td>25 %</td><td>—</td><td>12,5 %</td></tr><tr><td>35 %</td><td>—</td><td>19 %</td><td>13 %</td></tr></table>"""
    assert read_polls(page).line_ups.height == 2
    polls = read_polls(page, names=["Aubry", "Cros", "Dufy"])
    assert polls.shares.rows() == [(35, 19, 13)]
    assert polls.fields.select("start_date", "sample_size").row(0) == (date(2026, 2, 28), 1503)


def test_read_page_takes_states_from_headings():
    table = "<h2>{}</h2><table><tr><th>Poll</th><th>Date</th><th>Lee (D)</th><th>Roe (R)</th><th>Spread</th></tr>{}</table>"
    row = '<tr><td><a>Acme Univ.</a><a class="mobile_pollster_name">Acme</a></td><td>10/1 - 10/4</td><td>{}</td><td>45</td><td>Tie</td></tr>'
    page = table.format("Iowa: Roe vs. Lee", row.format(44)) + table.format(
        "Maine's 2nd congressional district", row.format(41)
    )
    polls = read_polls(page, year=2028)
    assert polls.to_frame().select("pollster", "state", "end_date", "Lee").rows() == [
        ("Acme Univ.", "IA", date(2028, 10, 4), 44), ("Acme Univ.", "ME-2", date(2028, 10, 4), 41),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("name", "poll_count", "end_date", "expected"),
    [
        ("unclosed_tags.html", 400, "2026-10-30", (48, 44)),
        ("form_in_table.html", 2, "2026-10-29", (41, 50)),
        ("header_without_tr.html", 3, "2026-03-20", (47.6, 42.4)),
        ("other_table_blocks_page.html", 3, "2026-02-07", (54, 34)),
    ],
)
def test_read_page_reads_every_row_of_irregular_html(name, poll_count, end_date, expected):
    polls = read_polls(CASES / name)
    assert len(polls) == poll_count
    assert get_shares_by_date(polls)[end_date] == expected


HEADER_ROW = "<tr><th>Pollster<th>End date<th>Lee<th>Roe"


@pytest.mark.parametrize(
    "markup",
    [f'<img src="data:image/png;base64,{"A" * 11_000_000}">', "<div>" * 3000, "<!-- </table> -->", "<b><i>"],
    ids=["inline image", "deep nesting", "comment", "unclosed formatting"],
)
def test_read_page_continues_after_unusual_markup(markup):
    page = f"<html>{markup}<table>{HEADER_ROW}<tr><td>Acme{markup}<td>2026-10-30<td>48<td>44<tr><td>Bolt<td>2026-10-31<td>41<td>50"
    assert read_polls(page).shares.rows() == [(48, 44), (41, 50)]


def test_read_page_rejects_nesting_past_the_limit():
    with pytest.raises(InputError, match="nested elements is past the limit"):
        read_polls("<div>" * 100_000 + f"<table>{HEADER_ROW}")


def test_read_page_ends_row_spans_with_their_row_group():
    page = f"""<table><thead>{HEADER_ROW.replace("<th>", "<th rowspan=2>")}<tbody>
        <tr><td rowspan=0>Acme<td>2026-10-20<td>48<td>44<tr><td>2026-10-31<td>41<td>50</table>"""
    assert read_polls(page).to_frame().select("pollster", "Lee").rows() == [("Acme", 48), ("Acme", 41)]


def test_read_page_finds_a_table_inside_a_layout_table():
    page = f"<table><tr><td>Menu<td><h2>Ohio</h2><table>{HEADER_ROW}<tr><td>Acme<td>2026-10-20<td>48<td>44</table></table>"
    assert read_polls(page).to_frame().select("state", "Lee").rows() == [("OH", 48)]


def test_read_page_keeps_a_heading_after_an_unclosed_table():
    table = f"<table>{HEADER_ROW}<tr><td>Acme<td>2026-10-20<td>{{}}<td>44</td></tr>"
    page = f"Saved page\n<html><h2>Ohio</h2>{table.format(48)}<h2>Iowa</h2>{table.format(41)}"
    assert sorted(read_polls(page).to_frame().select("state", "Lee").rows()) == [("IA", 41), ("OH", 48)]


@pytest.mark.parametrize("cell", ["<span hidden>9</span>48", "<table><tr><td>48</table>", "4<b>8</b>"])
def test_read_page_reads_the_visible_text_of_a_cell(cell):
    assert read_polls(f"<table>{HEADER_ROW}<tr><td>Acme<td>2026-10-20<td>{cell}<td>44").shares.rows() == [
        (48, 44)
    ]
