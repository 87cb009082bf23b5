"""Reading several tables, and the limits."""

import polars as pl
import pytest

from hustings import InputError, read_polls
from hustings.polls import (
    read_questions,
)
from tests.polls.helpers import make_csv, make_html_table


def test_read_polls_uses_titles_between_pasted_tables():
    def read_pasted(*titles):
        header = "Poll\tDate\tLee\tRoe\nAcme\tOctober"
        return read_polls(
            "".join(f"{title}\n{header} {day}, 2028\t44%\t47%\n" for day, title in enumerate(titles, 1))
        )

    assert read_pasted("Iowa", "Ohio\nLee vs. Roe", "With Roe ahead").fields["state"].to_list() == [
        "IA",
        "OH",
        "OH",
    ]
    with pytest.raises(InputError, match="second table of the same candidates, under 'Scotland'"):
        read_pasted("National polls", "Scotland")


@pytest.mark.parametrize("label", ["<h3>18–24</h3>", "<h3>65+</h3>", "<p><b>Among women</b></p>"])
def test_read_polls_leaves_out_a_subgroup_table(tmp_path, label):
    head = "<table><tr><th>Pollster</th><th>Dates</th><th>Lee</th><th>Roe</th></tr>"
    row = "<tr><td>{}</td><td>1–3 Jun 2024</td><td>{}%</td><td>40%</td></tr></table>"
    page = tmp_path / "polls.html"
    text = f"<html><h2>Polls</h2>{head}{row.format('Acme', 45)}{label}{head}{row.format('Cirrus', 20)}</html>"
    page.write_text(text, encoding="utf-8")
    polls = read_polls(page)
    assert polls.shares["Lee"].to_list() == [45]
    assert "Left out the polls under" in polls.warnings[0]


def test_read_polls_takes_rounds_from_headings():
    header = "Pollster|Date|Lee|Roe"
    page = make_html_table(header, "Acme|1 Oct 2026|34|22", above="<h2>First round</h2>")
    page += make_html_table(header, "Acme|1 Oct 2026|48|52", above="<h2>Second round</h2>")
    assert (read_polls(page).shares.rows(), read_polls(page, round=2).shares.rows()) == (
        [(34, 22)],
        [(48, 52)],
    )


def test_read_questions_rejects_an_unknown_keyword():
    with pytest.raises(TypeError, match="'lable'"):
        read_questions(make_csv("Lee", "40"), lable={})


def test_read_polls_names_the_file_of_each_error(tmp_path):
    paths = [tmp_path / f"{'long' * 25}-{name}.csv" for name in ("one", "two")]
    for path, share in zip(paths, (150, 160), strict=True):
        path.write_text(f"date,Lee\n2028-10-01,{share}%\n2028-10-02,\n2028-10-03,-\n2028-10-32,40\n", "utf-8")
    with pytest.raises(InputError) as raised:
        read_polls(paths, columns={"share": "Lee"})
    assert f"{paths[1]}, row 2: Lee has a share of 160%" in str(raised.value)


def test_read_polls_enforces_limits_above_real_use():
    row = pl.int_range(40_000)
    frame = pl.select(
        pollster=pl.format("Firm {}", row % 1000), date=(row * 33 // 40 - 12_000).cast(pl.Date), yes=50.0
    )
    assert len(read_polls(frame)) == 40_000
    with pytest.raises(InputError, match="pollsters is past the limit"):
        read_polls(frame.with_columns(pollster=pl.format("Firm {}", row)))
    with pytest.raises(InputError, match="candidates is past the limit"):
        read_polls(frame[:2].with_columns(pl.lit(0.1).alias(f"Party{index}") for index in range(400)))


def test_read_polls_refuses_standard_input_twice():
    with pytest.raises(InputError, match="only once"):
        read_polls(["-", "-"])
