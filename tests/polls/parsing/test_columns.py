"""The roles of columns."""

from datetime import date

import pytest

from hustings import InputError, read_polls


def test_find_layout_follows_the_columns_argument():
    text = "Who,Closed,Asked,Lead,Roe,Stars\nAcme,2020-10-04,800,50,45,3\n"
    columns = {
        "pollster": "who",
        "end_date": "Closed",
        "sample_size": "Asked",
        "share": "Lead",
        "ignore": "Stars",
    }
    polls = read_polls(text, columns=columns)
    assert polls.to_frame().select("pollster", "sample_size", *polls.names).rows() == [("Acme", 800, 50, 45)]
    for invalid_columns in ({"colour": "Who"}, columns | {"moe": "Nowhere"}):
        with pytest.raises(InputError, match="columns"):
            read_polls(text, columns=invalid_columns)


def test_find_layout_finds_states_by_their_values():
    polls = read_polls(
        "Race,Date,Lee\nOhio: Lee vs. Roe,2028-09-01,44\nNational: Lee vs. Roe,2028-09-02,49\n"
    )
    assert polls.fields["state"].to_list() == ["OH", "US"]
    polls = read_polls("Taken in,Date,Lee\nOhio,2028-09-01,44\nOhoi,2028-09-02,45\n")
    assert len(polls) == 1 and "unknown state 'Ohoi'" in polls.warnings[0]
    rows = "".join(f"{('CA', 'DE')[day % 2]},2028-09-0{day},4{day}\n" for day in range(1, 7))
    for header in ("Country", "Province"):
        with pytest.raises(InputError, match=f"'{header}' mixes DE, CA"):
            read_polls(f"{header},Date,Lee\n{rows}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pollster,date,Lee\n", "no rows"),
        ("pollster,date\nAcme,2020-10-04\n", "no column of shares"),
        ("date,Lee,Lee\n2020-10-04,45,50\n", "two columns called 'Lee'"),
        ("date,district,Lee\n2020-10-04,1,45\n2020-10-04,2,60\n", "'district' mixes 1, 2"),
    ],
)
def test_find_layout_rejects_an_unusable_table(text, message):
    with pytest.raises(InputError, match=message):
        read_polls(text)


@pytest.mark.parametrize(
    "headers", ["date_debut,date_fin", "data_inizio,data_fine", "fieldwork_from,fieldwork_to", "Alku,Loppu"]
)
@pytest.mark.parametrize("step", [1, -1])
def test_find_layout_tells_the_start_from_the_end(headers, step):
    rows = [headers.split(","), ["2026-06-01", "2026-06-04"]]
    polls = read_polls(
        "".join(f"{','.join(row[::step])},{share}\n" for row, share in zip(rows, ("Lee", 50), strict=True))
    )
    assert polls.fields.select("start_date", "end_date").row(0) == (date(2026, 6, 1), date(2026, 6, 4))


def test_find_layout_detects_a_long_table_by_one_known_header():
    text = "candidato;data;voti\nFaro;14/03/2026;41.2\nPonte;14/03/2026;33.5\n"
    assert read_polls(text).shares.to_dicts() == [{"Faro": 41.2, "Ponte": 33.5}]


def test_find_layout_reads_pollsters_under_url_only_if_they_are_no_links():
    assert read_polls("date,URL,Lee\n2026-01-01,Acme,40\n").fields["pollster"].item() == "Acme"
    assert read_polls("date,URL,Lee\n2026-01-01,https://a.example,40\n").fields["pollster"].item() is None


@pytest.mark.parametrize("header", ["Error", "error"])
@pytest.mark.parametrize(("cells", "expected"), [((3.1, 4), [3.1, 4]), ((0.3, 17), [None, None])])
def test_find_layout_tells_a_margin_from_an_error_against_the_result(header, cells, expected):
    rows = "".join(f"2026-01-0{day},{cell},Acme,48,45\n" for day, cell in enumerate(cells, start=1))
    assert read_polls(f"date,{header},pollster,Lee,Roe\n{rows}").fields["moe"].to_list() == expected
