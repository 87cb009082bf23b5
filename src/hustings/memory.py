"""Settings of glibc's memory allocator. Other platforms keep their defaults."""

import sys

# From glibc's malloc.h.
_M_TRIM_THRESHOLD = -1
_M_MMAP_THRESHOLD = -3
_M_ARENA_MAX = -8

_MAX_HEAP_ARRAY_BYTES = 32 << 20  # the largest threshold that glibc accepts
_MAX_RETAINED_BYTES = 128 << 20


def limit_malloc_arenas() -> None:
    """If the address space is limited, as by `ulimit -v`, do not reserve 64 MB of it for each thread."""
    if sys.platform == "linux":
        import resource

        if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:
            _set_malloc_option(_M_ARENA_MAX, 1)


def retain_freed_memory() -> None:
    """Reuse the memory of temporary arrays, instead of releasing it and faulting in new pages."""
    _set_malloc_option(_M_MMAP_THRESHOLD, _MAX_HEAP_ARRAY_BYTES)
    _set_malloc_option(_M_TRIM_THRESHOLD, _MAX_RETAINED_BYTES)


def _set_malloc_option(option: int, value: int) -> None:
    if sys.platform == "linux":
        import ctypes

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(option, value)
