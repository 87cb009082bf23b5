import polars as pl
import pytest

from hustings.archive.files import Archive


@pytest.fixture
def certified(shared):
    return pl.read_csv(shared / "reference/results.csv")


@pytest.fixture
def mock_archive(tmp_path, monkeypatch):
    """An empty archive directory, whose files are accepted whatever their hashes."""
    monkeypatch.setenv("HUSTINGS_ARCHIVE", str(tmp_path))
    monkeypatch.setattr(
        Archive, "get_file_status", lambda self, name: "ok" if (tmp_path / name).exists() else "missing"
    )
    return tmp_path
