import pytest

from hustings import InputError
from hustings.elections.seats.system import list_system_names, load_system


def test_load_system_has_ten_bundled_systems_that_state_their_simplifications():
    systems = {name: load_system(name) for name in list_system_names()}
    assert {name: system.seats for name, system in systems.items()} == {
        "austria": 183,
        "germany": 630,
        "israel": 120,
        "netherlands": 150,
        "new-zealand": 120,
        "norway": 169,
        "poland": 460,
        "slovakia": 150,
        "spain": 350,
        "uk": 650,
    }
    assert all(system.simplifications for system in systems.values())
    assert load_system("New Zealand") == systems["new-zealand"]


def test_load_system_reads_a_file_saved_on_windows(tmp_path):
    path = tmp_path / "ruritania.toml"
    path.write_bytes(b'\xef\xbb\xbfmethod = "hare"\r\nseats = 40\r\n[party_thresholds]\r\nA = 0\r\n')
    system = load_system(path)
    assert (system.name, system.method, system.party_thresholds) == ("ruritania", "hare", {"A": 0})


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('method = "borda"', "method must be one of .*got 'borda'"),
        ("seats = 5", "method is missing"),
        ('method = "hare"\nseats = -5', "seats must be an integer from 1 to 10,000; got -5"),
        ('method = "hare"\nseats = 10_001', "seats must be .*got 10001"),
        ('method = "hare"\nthreshold = 105', "threshold must be .*got 105"),
        ('method = "hare"\nthreshold = nan', "threshold must be .*got nan"),
        ('method = "hare"\nthreshold = "5%"', "threshold must be .*got '5%'"),
        ('method = "hare"\ntreshold = 5', "unknown field treshold = 5. Did you mean threshold"),
        ('method = "hare"\nfirst_divisor = 1.4', "first_divisor = 1.4 needs method"),
        (
            'method = "dhondt"\nfirst_divisor = 2.5',
            "first_divisor must be under the second divisor, 2; got 2.5",
        ),
        ('method = "hare"\n[party_thresholds]\nA = 1\nB = -1', "party_thresholds must be .*got {'B': -1}"),
        ('method = "hare"\nseats = 9\n[district_seats]\nA = 4', "district_seats add up to 4, but seats = 9"),
        ("method = hare", "not valid TOML.*line 1"),
    ],
)
def test_load_system_names_the_invalid_field_and_value(tmp_path, text, expected):
    path = tmp_path / "system.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=expected):
        load_system(path)


def test_load_system_lists_the_names_for_an_unknown_one():
    with pytest.raises(InputError, match=r"no system named 'finland'.*austria.*two-round"):
        load_system("finland")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('method = "hare"\n[party_thresholds]\nRed = 0\nthreshold = 5', r"threshold = 5 is inside the table"),
        ('method = "hare"\nthreshold = 5%\nseats = 9', "in 'threshold = 5%'"),
        ('method = "hare"\nseats =', "in 'seats ='"),
    ],
)
def test_load_system_quotes_a_misplaced_or_malformed_line(tmp_path, text, expected):
    path = tmp_path / "system.toml"
    path.write_text(text)
    with pytest.raises(InputError, match=expected):
        load_system(path)
