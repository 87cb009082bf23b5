"""Time every feature through the command and the library, at its usual size and at ten times that.

It prints Markdown tables. docs/speed.md has the method, and the environment variables of the optional peers.
"""

import argparse
import os
import platform
import sys
import tempfile
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from benchmarks.measure import IMPORT_STATEMENT, time_command, time_import

DEFAULT_PARTS = (
    "forecasts",
    "congress",
    "averages",
    "seats",
    "scoring",
    "reading",
    "training",
    "backtest",
    "elastic_net",
)
PARTS = (*DEFAULT_PARTS, "limits")


def describe_run() -> str:
    libraries = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "polars"))
    return (
        f"This run had {os.cpu_count()} cores, Python {platform.python_version()}, {libraries}.\n"
        f'`python -c "{IMPORT_STATEMENT}"` took {time_import()}.\n'
        f"`hustings --help` took {time_command('--help')}."
    )


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument(
        "parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; by default all but limits"
    )
    names = parser.parse_args().parts or DEFAULT_PARTS
    if unknown_names := [name for name in names if name not in PARTS]:
        parser.error(f"{unknown_names[0]!r} is not one of {', '.join(PARTS)}")
    print(describe_run(), flush=True)
    for name in names:
        start = time.perf_counter()
        with tempfile.TemporaryDirectory() as directory:
            import_module(f"benchmarks.{name}").main(Path(directory))
        print(f"{name} took {time.perf_counter() - start:.0f} s.", file=sys.stderr)


main()
