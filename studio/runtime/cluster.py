"""Runs many independent calls on a Dask cluster."""

import os
import queue
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from studio.runtime.capacity import thread_limits
from studio.runtime.errors import StudioError
from studio.runtime.pool import Crashed, next_within_tick

T = TypeVar("T")

CONNECT_SECONDS = 10
_turn = threading.Lock()


def on_cluster(calls: Sequence[Callable[[], T]], address: str) -> Generator[tuple[int, T | Crashed] | None, None, None]:
    """As `in_processes`, on the workers of the scheduler at `address`. While it has none, this waits for some."""
    try:
        import distributed
    except ImportError as error:
        raise StudioError('A cluster needs Dask; run pip install ".[dask]" in the Pose Studio checkout.') from error
    if not address.strip():
        raise StudioError("The scheduler's address is empty. It looks like tcp://HOST:8786.")
    try:
        # A client that was given a malformed address is slow to close.
        distributed.comm.get_address_host(address)
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise StudioError(f"Cannot reach a Dask scheduler at {address}: {str(error).rstrip('.')}.") from error
    with client:
        try:
            suspects = []
            for message in _finishing(client, dict(enumerate(calls))):
                if message and isinstance(message[1], Crashed):
                    suspects.append(message[0])
                else:
                    yield message
            # Dask also blames the calls that were only waiting on a worker when it died, so each is tried by itself.
            for index in suspects:
                yield from _finishing(client, {index: calls[index]})
        except (CancelledError, distributed.comm.CommClosedError, distributed.client.ClosedClientError) as error:
            raise StudioError(f"The scheduler at {address} was lost, or it cancelled the work.") from error


def _finishing(client: Any, calls: dict[int, Callable[[], T]]) -> Generator[tuple[int, T | Crashed] | None, None, None]:
    from distributed import KilledWorker

    finished, pending = queue.SimpleQueue[Any](), {}
    for index, call in calls.items():
        future = client.submit(_in_turn, call, pure=False)
        pending[future] = index
        future.add_done_callback(finished.put)
    while pending:
        if (future := next_within_tick(finished)) is None:
            if client.status != "running":
                raise CancelledError
            yield None
            continue
        try:
            result = future.result()
        except KilledWorker:
            result = Crashed("It stopped every worker that tried it.")
        # Otherwise Dask would compute it again if its worker died later.
        index = pending.pop(future)
        future.release()
        yield index, result


def _in_turn(call: Callable[[], T]) -> T:
    """Loaded models serve one call at a time, so a worker's threads go to the libraries."""
    from distributed import get_worker

    with _turn:
        os.environ.update(thread_limits(get_worker().state.nthreads))
        return call()
