from contextvars import ContextVar

import numpy  # noqa: F401 (loads BLAS)
from threadpoolctl import threadpool_info, threadpool_limits

from hustings.inference.threads import limit_blas_threads, map_in_threads


def get_thread_counts():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_limit_blas_threads_restores_setting_after_interleaved_holders():
    """Two threads can enter and leave in the same order, which nested blocks never do."""
    with threadpool_limits(2, user_api="blas"):
        first = limit_blas_threads()
        second = limit_blas_threads()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert get_thread_counts() == {1}
        second.__exit__(None, None, None)
        assert get_thread_counts() == {2}


def test_map_in_threads_keeps_order_and_context():
    variable = ContextVar("variable", default=0)
    variable.set(10)
    assert map_in_threads(lambda value: value + variable.get(), range(20)) == list(range(10, 30))
