"""The archive's directory, manifest and cache, and how a loader reads one of its files."""

import csv
import hashlib
import os
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, wraps
from pathlib import Path
from typing import Any, Literal, ParamSpec, TypeVar, cast, get_args

import polars as pl
from platformdirs import user_cache_path

from hustings.errors import InputError
from hustings.formatting import format_list

BUNDLED_DATA_DIRECTORY = Path(__file__).parent / "data"

FileStatus = Literal["ok", "missing", "damaged"]
FileGroup = Literal["president", "congress", "seats", "berman"]
FILE_GROUPS: tuple[FileGroup, ...] = get_args(FileGroup)
_P = ParamSpec("_P")
_T = TypeVar("_T")


@dataclass(frozen=True)
class Source:
    """One public file, pinned to a commit by its URL and to its bytes by their hash."""

    file: str
    group: str
    url: str
    sha256: str
    licence: str
    credit: str


@dataclass(frozen=True, eq=False)
class Archive:
    """A directory of pinned public files, with the tables and fits that were computed from them."""

    directory: Path
    cache: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @cached_property
    def manifest(self) -> dict[str, Source]:
        """Every file of the archive, by name."""
        with (BUNDLED_DATA_DIRECTORY / "manifest.csv").open(encoding="utf-8", newline="") as lines:
            return {row["file"]: Source(**row) for row in csv.DictReader(lines)}

    def get_file_status(self, name: str) -> FileStatus:
        path = self.directory / name
        try:
            with path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        except (FileNotFoundError, NotADirectoryError):
            return "missing"
        except OSError as error:
            raise InputError(
                f"Cannot read {path}: {error.strerror}. "
                "Fix that, or set HUSTINGS_ARCHIVE to another directory."
            ) from error
        return "ok" if digest == self.manifest[name].sha256 else "damaged"

    def get_statuses(self, groups: Sequence[FileGroup] = ("president",)) -> dict[str, FileStatus]:
        """Return the status of each file that `groups` need. `congress` needs `president` too."""
        if unknown := [group for group in groups if group not in FILE_GROUPS]:
            raise InputError(
                f"The archive has no group {unknown[0]!r}. Its groups are {format_list(FILE_GROUPS)}."
            )
        required = {*groups, "president"} if "congress" in groups else set(groups)
        return {
            name: self.get_file_status(name)
            for name, source in self.manifest.items()
            if source.group in required
        }

    def get_verified_path(self, name: str) -> Path:
        """Return the path of a file, or raise InputError unless its bytes are the pinned ones."""
        status = self.get_file_status(name)
        if status == "missing":
            raise InputError(
                f"This needs the archive, and {name} is not in {self.directory}. "
                "Run `hustings archive download`, or set HUSTINGS_ARCHIVE to a directory that holds it. "
                f"The file is in the group {self.manifest[name].group!r}."
            )
        if status == "damaged":
            raise InputError(
                f"{self.directory / name} is damaged: its sha256 is not the pinned one. "
                "Run `hustings archive download` to replace it."
            )
        return self.directory / name


def get_archive() -> Archive:
    """Return the archive in `HUSTINGS_ARCHIVE`, or else the one in the user's cache directory."""
    configured = os.environ.get("HUSTINGS_ARCHIVE")
    if configured:
        return _open_archive(Path(configured).expanduser().absolute())
    return _open_archive(user_cache_path("hustings", appauthor=False))


_open_archive = lru_cache(maxsize=4)(Archive)


def cache_in_archive(load: Callable[_P, _T]) -> Callable[_P, _T]:
    """Memoize `load` in the current archive. Each caller gets its own shallow copy of a frame."""

    @wraps(load)
    def load_cached(*args: _P.args, **kwargs: _P.kwargs) -> _T:
        cache = get_archive().cache
        key = (load, args, tuple(kwargs.items()))
        if key not in cache:
            cache[key] = load(*args, **kwargs)
        value = cache[key]
        return cast(_T, value.clone() if isinstance(value, pl.DataFrame) else value)

    return load_cached


def read_csv(name: str, eol: str = "\n") -> pl.DataFrame:
    """Read an archive file with every column as text, so that each loader states its own types."""
    return pl.read_csv(
        get_archive().get_verified_path(name).read_bytes(),
        infer_schema=False,
        null_values=["", "NA"],
        eol_char=eol,
        truncate_ragged_lines=True,  # polls_2024_final.csv has more cells than headers, all past those we use
    )


def read_numbered_csv(name: str) -> pl.DataFrame:
    """Return `read_csv(name)` with the `file` and `row` of a receipt; the header is row 1."""
    return read_csv(name).with_columns(file=pl.lit(name), row=pl.int_range(2, pl.len() + 2))
