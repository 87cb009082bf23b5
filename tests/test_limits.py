"""The limits of docs/limits.md. `python -m benchmarks limits` times them and runs the largest inputs."""

import re
import subprocess
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import hustings
from benchmarks import inputs
from hustings import InputError

DOCUMENTED_LIMITS = [
    ("polls.limits", "FILE_BYTES ROWS COLUMNS CELLS TABLES MARKUP_BYTES MARKUP_NODES HTML_DEPTH"),
    ("polls.limits", "POLLS POLLSTERS"),
    ("polls.parsing.answers", "ANSWERS"),
    ("polls.limits", "CANDIDATES SAMPLE_SIZE SPAN_YEARS"),
    ("forecasts.average.request", "SPAN_YEARS YEARS_AHEAD NAME_DAYS"),
    ("forecasts.average.projection", "SIMULATED_SHARES"),
    ("forecasts.average.result", "DRAWN_VALUES"),
    ("assumptions", "SIMULATION_COUNT"),
    ("forecasts.builders.congress", "CONGRESS_POLLS POLL_CONTEST_PRODUCT CONGRESS_SIMULATIONS"),
    ("forecasts.races.races_file", "ROW_COUNT NAME_LENGTH"),
    ("model_files", "FILE_BYTES"),
    ("elections.seats.limits", "SEATS DISTRICTS PARTIES CANDIDACIES VOTES SYSTEM_FILE_BYTES COALITIONS"),
    ("elections.seats.limits", "SIMULATED_SEATS SIMULATED_VOTES"),
    ("forecasts.page_options", "TEXT_LENGTH CSS_BYTES"),
    ("report.chart", "WIDTH"),
]
"""Each module's MAX_ constants, in the order of the table's rows."""

CAPPED_SCRIPT = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
import hustings
print(hustings.forecast(2028, office="all", as_of="2027-02-01", simulations=100_000).to_dict()["simulations"])
"""


def test_limits_table_matches_constants():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    actual = [int(text.replace(",", "")) for text in re.findall(r"\| ([\d,]+) \|$", page, re.M)]
    assert actual == [
        resolve_name(f"hustings.{module}:MAX_{name}")
        for module, names in DOCUMENTED_LIMITS
        for name in names.split()
    ]


@pytest.mark.parametrize(
    ("shape", "expected"),
    [((2, 5, 5001), "10,002 seats"), ((4000, 26, 1), "104,000 rows")],
)
def test_seats_refuses_oversized_votes_file(run_cli, tmp_path, shape, expected):
    actual = run_cli("seats", inputs.write_votes(tmp_path, *shape), "--method", "dhondt")
    assert actual.exit_code == 2
    assert f"{expected} is past the limit" in actual.err


def test_allocate_seats_reports_size_of_oversized_system_file(tmp_path):
    path = tmp_path / "system.toml"
    path.write_text('method = "dhondt"\nseats = 3\n'.ljust(250_000, "#"))
    assert hustings.allocate_seats({"Red": 2, "Blue": 1}, system=path).parties["seats"].to_list() == [2, 1]
    path.write_text('name = "'.ljust(300_000, "x"))
    with pytest.raises(InputError, match="300,000 bytes is past the limit"):
        hustings.allocate_seats({"Red": 2, "Blue": 1}, system=path)


@pytest.mark.parametrize(("simulations", "district_count"), [(1000, 3126), (200_000, 626)])
def test_average_refuses_oversized_baseline_before_reading_polls(tmp_path, simulations, district_count):
    """Fewer simulations do not help, because the run is repeated with the default number."""
    baseline = inputs.write_votes(tmp_path, district_count, 4, 1)
    options = {"method": "dhondt", "baseline": baseline, "simulations": simulations}
    with pytest.raises(InputError, match=f"{4 * district_count:,} candidacies times"):
        hustings.average(tmp_path / "absent.csv", election_day=inputs.ELECTION_DAY, **options)


def test_average_refuses_too_many_contending_parties(tmp_path):
    options = {
        "method": "dhondt",
        "baseline": inputs.write_votes(tmp_path, 2, 501, 5000),
        "simulations": 1000,
    }
    with pytest.raises(InputError, match="501 contending parties times 40,000"):
        hustings.average(
            inputs.write_party_polls(tmp_path, 4, 10), election_day=inputs.ELECTION_DAY, **options
        )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"simulations": 100_002}, "100,002 simulations is past the limit"),
        ({"races": "race,dem,rep\n" + "PA-7,Ames,Boyd\n" * 5001}, "5,001 rows"),
    ],
    ids=["simulations", "races"],
)
def test_forecast_refuses_oversized_congress_input(options, expected):
    with pytest.raises(InputError, match=expected):
        hustings.forecast(2028, office="house", as_of="2027-02-01", **options)


@pytest.mark.parametrize("name", ["MAX_CONGRESS_POLLS", "MAX_POLL_CONTEST_PRODUCT"])
def test_forecast_refuses_too_many_race_polls(tmp_path, monkeypatch, name):
    monkeypatch.setattr(f"hustings.forecasts.builders.congress.{name}", 10)
    with pytest.raises(InputError, match="is past the limit of 10"):
        hustings.forecast(
            2028, office="house", polls=inputs.write_race_polls(tmp_path, 20, 5), as_of="2028-11-07"
        )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces RLIMIT_AS")
def test_forecast_of_all_offices_fits_two_gigabytes_at_simulation_limit(monkeypatch):
    monkeypatch.setenv("POLARS_MAX_THREADS", "2")
    assert subprocess.check_output([sys.executable, "-c", CAPPED_SCRIPT], text=True) == "100000\n"
