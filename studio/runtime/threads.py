"""Keeping the cores for the work."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module

from threadpoolctl import ThreadpoolController


@contextmanager
def serial_algebra() -> Iterator[None]:
    """NumPy's and SciPy's BLAS on one thread, as a block or a decorator.

    Our matrices are small, and after each product the idle threads spin on cores that rendering and networks need.
    """
    with _pools().limit(limits=1, user_api="blas"):
        yield


@cache
def _pools() -> ThreadpoolController:
    # It finds only the libraries that are loaded.
    import_module("scipy.linalg")
    return ThreadpoolController()
