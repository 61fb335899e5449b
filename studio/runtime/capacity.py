"""The cores and memory that this process may use, and how a worker keeps to its share."""

import math
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

THREAD_VARIABLES = (
    *("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "OPENCV_FOR_THREADS_NUM"),
)


def usable_cores(root: Path = Path("/")) -> int:
    """Within the CPU affinity, and the quotas of the control groups that `root`'s /proc and /sys describe."""
    process = psutil.Process()
    limits = [len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else psutil.cpu_count() or 1]
    for group in _groups(root, "cpu"):
        for names in (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"]):
            # No limit is written as "max" or -1.
            with suppress(OSError, ValueError):
                quota, period = (int(word) for name in names for word in (group / name).read_text().split())
                limits += [math.ceil(quota / period)] * (quota > 0)
    return min(limits)


def free_memory(root: Path = Path("/")) -> int:
    """In bytes, within the control groups' limits. Cached files count as free."""
    limits = [psutil.virtual_memory().available]
    for group in _groups(root, "memory"):
        for limit, used in (("memory.max", "anon"), ("memory.limit_in_bytes", "total_rss")):
            with suppress(OSError, ValueError, KeyError):
                amounts = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
                limits.append(int((group / limit).read_text()) - int(amounts[used]))
    return min(limits)


def thread_limits(threads: int) -> dict[str, str]:
    """The environment that holds torch, OpenCV, BLAS and llvmpipe to `threads`. Each reads it once, as it starts."""
    # With 0, llvmpipe draws on the caller's thread.
    return dict.fromkeys(THREAD_VARIABLES, str(threads)) | {"LP_NUM_THREADS": str(threads if threads > 1 else 0)}


def _groups(root: Path, controller: str) -> Iterator[Path]:
    """The folders of this process's control groups, of both versions, and of those above, whose limits also hold."""
    with suppress(OSError):
        for line in (root / "proc/self/cgroup").read_text().splitlines():
            _, controllers, name = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                own = Path(name.lstrip("/"))
                yield from (root / "sys/fs/cgroup" / controllers / each for each in (own, *own.parents))
