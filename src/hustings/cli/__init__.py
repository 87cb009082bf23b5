"""The `hustings` command: parse arguments, call the library, print.

Each command imports the library inside its function, so that `--help` answers at once.
"""

import gc
import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from hustings.cli import archive, average, backtest, explain, forecast, polls, score, seats, train
from hustings.cli.syntax import OptionSyntax
from hustings.cli.terminal import print_warning
from hustings.errors import InputError, use_parameter_syntax
from hustings.memory import retain_freed_memory

SCRIPT_GC_THRESHOLD = 200_000

app = App(
    name="hustings",
    help="Poll averages and election forecasts. Try `hustings forecast 2020`.",
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)
app.command(archive.app)
app.command(forecast.forecast)
app.command(explain.explain)
app.command(backtest.backtest)
app.command(train.train)
app.command(average.average)
app.command(seats.allocate_seats, name="seats")
app.command(score.score)
app.command(polls.polls)


def run_script() -> None:
    """Run the command as a process of its own."""
    # Importing the libraries allocates many long-lived objects, which the cyclic collector would rescan.
    gc.set_threshold(SCRIPT_GC_THRESHOLD)
    retain_freed_memory()
    main()
    gc.freeze()  # nor need they be scanned at exit


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command. Bad input exits with status 2 and a message."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # only one is used: do not start the others
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may be outside the terminal's encoding
    try:
        with use_parameter_syntax(OptionSyntax()):
            app(arguments, exit_on_error=False, print_error=False)
        sys.stdout.flush()
    except UnusedCliTokensError as error:
        unused_tokens = " ".join(error.unused_tokens or ())
        print_warning(
            f"hustings: No option comes before {unused_tokens}. Give each value its own, as in "
            "--polls a.csv --polls b.csv, and quote a value with spaces. --help lists the options."
        )
        sys.exit(2)
    except (InputError, CycloptsError) as error:
        print_warning(f"hustings: {error}")
        sys.exit(2)
    except MemoryError:
        print_warning("hustings: Out of memory. Use a smaller input or fewer --simulations.")
        sys.exit(1)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):  # as under `| head`, which is not an error
            print_warning(f"hustings: {error}")
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
