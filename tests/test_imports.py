"""What importing the package costs and exposes. `lint-imports` checks the order of the packages."""

import subprocess
import sys

import hustings


def test_help_imports_no_numerical_library():
    probe = "import sys; from hustings.cli import main; main(['forecast', '--help']); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, check=True).stdout.split()
    assert b"--as-of" in loaded
    assert not {b"numpy", b"polars", b"scipy"} & set(loaded)


def test_public_names_resolve():
    assert all(getattr(hustings, name).__name__ == name for name in hustings.__all__)


def test_presidential_forecast_does_not_import_scipy():
    probe = "import sys, hustings; hustings.forecast(2020, as_of='2019-06-01').to_html(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", probe], capture_output=True, check=True).stdout.split()
    assert b"polars" in loaded
    assert b"scipy" not in loaded
