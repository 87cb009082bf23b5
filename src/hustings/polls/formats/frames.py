"""Polars frames, pandas frames and Parquet files as tables."""

import math
from dataclasses import replace
from io import BytesIO
from typing import Any

import polars as pl

from hustings.errors import InputError
from hustings.polls import limits
from hustings.polls.formats.grid import Table, build_table
from hustings.polls.formats.header_rows import flatten_header
from hustings.polls.text import repeat_value


def is_frame(source: Any) -> bool:
    return isinstance(source, pl.DataFrame | pl.LazyFrame) or (hasattr(source, "iloc") and source.ndim == 2)


def read_parquet(data: bytes, label: str) -> Table:
    try:
        frame = pl.scan_parquet(BytesIO(data))
        limits.check_shape(frame.select(pl.len()).collect().item(), frame.collect_schema().len(), label)
        return read_frame(frame, label)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise InputError(f"{label} is a damaged Parquet file ({str(error)[:100]}). Save it again.") from None


def read_frame(frame: Any, label: str) -> Table:
    """Return a polars or pandas frame as a table. Numbers and dates keep their types."""
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if isinstance(frame, pl.DataFrame):
        columns = frame.get_columns()
        header_lines = [frame.columns]
    else:
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":  # the index holds data
            index_names = [name or "" for name in frame.index.names]
            frame = frame.rename_axis(index_names).reset_index(allow_duplicates=True)
        columns = [_convert_pandas_column(frame.iloc[:, index]) for index in range(frame.shape[1])]
        header_lines = [
            list(map(str, frame.columns.get_level_values(level))) for level in range(frame.columns.nlevels)
        ]
    names = flatten_header(header_lines)
    cells = pl.DataFrame(dict(zip(names, map(_normalize_dtype, columns), strict=True)))
    return replace(build_table(label, cells), has_header=True)


def _convert_pandas_column(column: Any) -> pl.Series:
    if column.dtype.kind in "fiu":
        dtype = "float32" if str(column.dtype).lower() == "float32" else float
        return pl.Series(column.to_numpy(dtype=dtype, na_value=float("nan")))
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return pl.Series([None if is_missing else str(cell) for cell, is_missing in cells], dtype=pl.String)


def _normalize_dtype(column: pl.Series) -> pl.Series:
    """Cast `column` to String, Date, Float64 or an integer type. Any other content becomes null."""
    if column.dtype == pl.Datetime:
        return column.dt.date()
    if column.dtype == pl.Float32:
        return column.cast(pl.String).cast(pl.Float64).fill_nan(None)  # 47.1, not 47.099998
    if column.dtype.is_float() or column.dtype.is_decimal():
        numbers = column.cast(pl.Float64)
        return numbers.fill_nan(None) if math.isnan(numbers.sum()) else numbers
    if column.dtype == pl.Date or column.dtype.is_integer():
        return column
    if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Binary, pl.Duration):
        return repeat_value(None, len(column))
    return column.cast(pl.String)
