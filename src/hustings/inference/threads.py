"""Limiting BLAS to one thread, and running independent computations in threads instead.

The matrices here are small: more threads gain little on an idle machine and lose tenfold on a busy one.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import copy_context
from threading import Lock
from typing import TypeVar

from threadpoolctl import ThreadpoolController

MAX_WORKER_COUNT = 4

_Input = TypeVar("_Input")
_Output = TypeVar("_Output")


class _SharedLimit:
    """A reference-counted limit. The setting is process-wide, so the last holder restores it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._holder_count = 0
        self._active_limits = ExitStack()
        # Finding the libraries takes milliseconds, so it is repeated only once scipy has loaded its own.
        self._controllers: dict[bool, ThreadpoolController] = {}

    def acquire(self) -> None:
        with self._lock:
            has_scipy = "scipy" in sys.modules
            is_new = has_scipy not in self._controllers
            if is_new:
                self._controllers[has_scipy] = ThreadpoolController()
            if is_new or not self._holder_count:
                self._active_limits.enter_context(
                    self._controllers[has_scipy].limit(limits=1, user_api="blas")
                )
            self._holder_count += 1

    def release(self) -> None:
        with self._lock:
            self._holder_count -= 1
            if not self._holder_count:
                self._active_limits.close()


_LIMIT = _SharedLimit()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Limit BLAS to one thread, in a `with` block or as a decorator; then restore the setting."""
    _LIMIT.acquire()
    try:
        yield
    finally:
        _LIMIT.release()


def map_in_threads(function: Callable[[_Input], _Output], inputs: Iterable[_Input]) -> list[_Output]:
    """Call `function` on each input, on up to MAX_WORKER_COUNT cores. numpy releases the interpreter lock."""
    with limit_blas_threads(), ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_WORKER_COUNT)) as pool:
        futures = [pool.submit(copy_context().run, function, value) for value in inputs]
        return [future.result() for future in futures]
