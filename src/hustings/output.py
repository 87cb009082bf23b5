"""Writing results: the same bytes each time, text kept as text, and no file left half written."""

import os
import shutil
import signal
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from io import BytesIO
from pathlib import Path
from uuid import uuid4

import polars as pl

from hustings.errors import InputError, format_parameter

FORMULA_PREFIX_PATTERN = r"'*[=+\-@\t\r]"
"""Text that a spreadsheet would run. A CSV gets an apostrophe before it, which the poll reader removes."""
STALE_STAGING_SECONDS = 3600
"""No write takes this long, so an older staging directory was left by a process that was killed."""

_STAGING_PREFIX = ".hustings-"


def encode_json(document: object) -> bytes:
    import msgspec

    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def encode_csv(table: pl.DataFrame) -> bytes:
    pattern = f"^({FORMULA_PREFIX_PATTERN})"
    replacement = "'${1}"
    escaped = table.with_columns(pl.col(pl.String).str.replace(pattern, replacement))
    escaped.columns = pl.Series(table.columns).str.replace(pattern, replacement).to_list()
    return escaped.write_csv().encode()


def encode_parquet(table: pl.DataFrame) -> bytes:
    buffer = BytesIO()
    table.write_parquet(buffer, compression="lz4")
    return buffer.getvalue()


def write_file(path: Path, content: bytes, inputs: Iterable[Path] = ()) -> Path:
    """Write one file as `write_files` does, for a `save` whose parameter is `path`."""
    return write_files(path.parent, {path.name: content}, inputs, parameter_name="path")[0]


def write_files(
    output_directory: Path,
    contents: Mapping[str, bytes],
    inputs: Iterable[Path] = (),
    *,
    parameter_name: str = "folder",
) -> list[Path]:
    """Write every file of `contents` or none: all are staged, and only then renamed over earlier ones."""
    parameter = format_parameter(parameter_name)
    targets = [output_directory / name for name in contents]
    existing_inputs = [path for path in inputs if path.exists()]
    try:
        for target in targets:
            if target.is_dir():
                raise InputError(f"{parameter}: {target} is a directory. Choose another path.")
            if target.exists() and any(target.samefile(path) for path in existing_inputs):
                raise InputError(f"{parameter} would overwrite the input {target}. Choose another path.")
        output_directory.mkdir(parents=True, exist_ok=True)
        _remove_stale_staging_directories(output_directory)
        with _defer_sigterm(), _create_staging_directory(output_directory) as staging_directory:
            for index, content in enumerate(contents.values()):
                with (staging_directory / str(index)).open("wb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
            for target in targets:
                target.parent.mkdir(exist_ok=True)
            for index, target in enumerate(targets):
                (staging_directory / str(index)).replace(target)
    except OSError as error:
        raise InputError(f"{parameter}: cannot write to {output_directory}: {error.strerror}.") from error
    return targets


@contextmanager
def _create_staging_directory(output_directory: Path) -> Iterator[Path]:
    # Not tempfile's: on Windows, files made in its private directories stay private when they are moved.
    staging_directory = output_directory / f"{_STAGING_PREFIX}{uuid4().hex}"
    staging_directory.mkdir()
    try:
        yield staging_directory
    finally:
        shutil.rmtree(staging_directory, ignore_errors=True)


def _remove_stale_staging_directories(output_directory: Path) -> None:
    for path in output_directory.glob(_STAGING_PREFIX + "[0-9a-f]" * 32):
        with suppress(OSError):  # its owner may remove it first
            if time.time() - path.stat().st_mtime > STALE_STAGING_SECONDS:
                shutil.rmtree(path)


@contextmanager
def _defer_sigterm() -> Iterator[None]:
    """Deliver SIGTERM, whose default action skips `finally` clauses, only when the block has ended."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    if not is_main_thread or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    received_signals: list[int] = []
    signal.signal(signal.SIGTERM, lambda number, _: received_signals.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        if received_signals:
            signal.raise_signal(signal.SIGTERM)
