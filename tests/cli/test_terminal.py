from hustings.cli.terminal import print_table


def test_print_table_keeps_words_and_figures_whole_in_narrow_terminal(monkeypatch, capsys):
    monkeypatch.setenv("COLUMNS", "30")
    print_table(
        ["Seats", "80% range", "95% range"], [["BEZPARTYJNI SAMORZĄDOWCY", "110 to 237", "33 to 286"]]
    )
    output = capsys.readouterr().out
    assert all(text in output for text in ("BEZPARTYJNI", "SAMORZĄDOWCY", "110 to 237", "33 to 286"))
