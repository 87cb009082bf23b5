import hustings
from tests.models.average.fitting import make_rows


def test_average_command_prints_labels_and_keeps_names_in_tables(run_cli, tmp_path):
    path = tmp_path / "polls.csv"
    make_rows(*[{"approval": 40, "disapproval": 52, "no_opinion": 8}] * 4).write_csv(path)
    output = run_cli("average", path).out
    assert "Net (Approve less Disapprove): -12.0" in output
    assert "No opinion" in output
    assert hustings.average(path).names == ("disapproval", "approval", "no_opinion")


def test_average_notes_large_unranked_candidate_without_election_day():
    rows = [*[{"Ames": 45, "Boyd": 40}] * 8, {"Ames": 22, "Boyd": 28, "Cole": 42}]
    (note,) = hustings.average(make_rows(*rows)).notes
    assert note.startswith("Cole has 42%")
    assert hustings.average(make_rows(*rows, rows[0])).notes == ()
