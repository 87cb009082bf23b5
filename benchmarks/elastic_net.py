"""The alpha-by-lambda search on three designs, beside scikit-learn and glmnet, on one thread.

If BERMAN_DESIGNS names a directory with the post's berman_design_{state,fundamentals,polls}.csv, those are
used; otherwise they are simulated, with the same shapes. An error is the largest relative difference from our
surface, for lambda above 0. glmnet is timed only if Rscript is on the PATH.
"""

import os
import shutil
import subprocess
import tempfile
import tracemalloc
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import enet_path

from benchmarks.measure import time_call, time_import
from benchmarks.tables import MAX_GROWTH, format_with_limit, print_table
from hustings.inference.elastic_net import ALPHAS, LAMBDAS, tune_elastic_net
from hustings.inference.state_space import Floats
from hustings.inference.threads import limit_blas_threads

SHAPES = {"state": (56, 42), "fundamentals": (1, 7), "polls": (1, 31)}
MAX_RELATIVE_ERROR = 1e-4


def load_design(name: str, directory: str | None):
    if directory:
        table = pl.read_csv(Path(directory, f"berman_design_{name}.csv"), infer_schema_length=None)
        table = table.filter(pl.col("year") < 2024).fill_null(0)
        X = table.drop("year", "state", "y", strict=False).to_numpy()
        return X, table["y"].to_numpy(), table["year"].to_numpy()
    rng = np.random.default_rng(0)
    contest_count, feature_count = SHAPES[name]
    X = 5 * rng.normal(size=(18 * contest_count, 1)) + rng.normal(
        size=(18 * contest_count, feature_count)
    ).cumsum(axis=1)
    return X, X[:, :5].mean(axis=1) + 5 * rng.normal(size=len(X)), np.arange(len(X)) // contest_count


def compute_sklearn_surface(X, y, years, tolerance):
    """`enet_path` on each fold's Gram matrix. It is slow at alpha 0 and lambda 0, so those are skipped."""
    surface = np.zeros((len(ALPHAS), len(LAMBDAS)))
    for year in np.unique(years):
        is_held_out = years == year
        mean = X[~is_held_out].mean(axis=0)
        sd = X[~is_held_out].std(axis=0)
        y_mean = y[~is_held_out].mean()
        Z = (X - mean) / np.where(sd > 0, sd, 1)
        train = np.asfortranarray(Z[~is_held_out])
        response = y[~is_held_out] - y_mean
        options = {
            "precompute": train.T @ train,
            "Xy": train.T @ response,
            "tol": tolerance,
            "max_iter": 10**5,
        }
        for row, alpha in enumerate(ALPHAS[1:], 1):
            strength = alpha + (1 - alpha) / response.std()
            path = enet_path(
                train, response, l1_ratio=alpha / strength, alphas=LAMBDAS[1:] * strength, **options
            )
            surface[row, :0:-1] += ((y_mean + Z[is_held_out] @ path[1] - y[is_held_out, None]) ** 2).mean(
                axis=0
            )
    return surface / len(np.unique(years))


def time_sklearn(data, expected_surface):
    """Time it at the loosest tolerance that matches our surface."""
    for tolerance in 10.0 ** -np.arange(3, 13):
        seconds, surface = time_call(partial(compute_sklearn_surface, *data, tolerance), 1)
        if (error := np.abs(surface / expected_surface - 1)[1:, 1:].max()) < MAX_RELATIVE_ERROR:
            break
    return seconds, error


def time_glmnet(data, expected_surface):
    """Time it at its default tolerance, which is quicker and less accurate than expected_surface."""
    X, y, years = data
    with tempfile.TemporaryDirectory() as directory:
        np.savetxt(file := Path(directory, "design.csv"), np.column_stack([years, y, X]), delimiter=",")
        command = ["Rscript", Path(__file__).with_suffix(".R"), file]
        output = subprocess.run(command, capture_output=True, check=True, encoding="utf-8").stdout
    seconds, *surface = map(float, output.split())
    return seconds, np.abs(np.reshape(surface, expected_surface.shape) / expected_surface - 1)[:, 1:].max()


def time_search(data) -> tuple[float, float, Floats]:
    """Return the CPU seconds, the peak of the allocated megabytes and the surface."""
    seconds, fit = time_call(partial(tune_elastic_net, *data))
    tracemalloc.start()
    tune_elastic_net(*data)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return seconds, megabytes, fit.cv_mse


@limit_blas_threads()
def main(directory: Path) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    peers = {"scikit-learn": time_sklearn} | ({"glmnet": time_glmnet} if shutil.which("Rscript") else {})
    rows = []
    for name in SHAPES:
        data = load_design(name, os.environ.get("BERMAN_DESIGNS"))
        seconds, megabytes, surface = time_search(data)
        row = [
            name,
            "{:,} by {}".format(*data[0].shape),
            f"{seconds:.3f}",
            f"{seconds / time_import().cpu:.2f}",
            f"{megabytes:.0f}",
        ]
        for time_peer in peers.values():
            peer_seconds, error = time_peer(data, surface)
            row += [f"{peer_seconds / seconds:.1f}", f"{error:.0e}"]
        rows.append(row)
    peer_headers = [f"{peer}, {measure}" for peer in peers for measure in ("times as long", "error")]
    print_table(
        "The elastic net's search",
        ["Design", "Rows by columns", "CPU s", "Imports", "Allocated MB", *peer_headers],
        rows,
    )

    X, y, years = load_design("state", None)
    noise = np.random.default_rng(1).normal(size=(10 * len(y), X.shape[1]))
    usual = time_search((X, y, years))
    tenfold = time_search((np.tile(X, (10, 1)) + noise, np.tile(y, 10), np.tile(years, 10)))
    growth = [format_with_limit(tenfold[index] / usual[index], MAX_GROWTH) for index in (0, 1)]
    print_table("The elastic net on ten times the rows", ["Growth of time", "Growth of memory"], [growth])
