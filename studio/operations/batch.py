"""Poses for a whole BOP dataset."""

import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from studio.formats import bop
from studio.operations.batch_journal import add_to_journal, journal_path, read_journal
from studio.operations.batch_photo import Outcome, Task, load_segmenter, photo_poses
from studio.operations.batch_plan import Plan, plan_batch
from studio.operations.inputs import PathLike
from studio.runtime.capacity import free_memory, usable_cores
from studio.runtime.cluster import on_cluster
from studio.runtime.errors import StudioError
from studio.runtime.files import check_writable
from studio.runtime.pool import Crashed, in_processes
from studio.runtime.progress import SILENT, Progress, Share

WORKER_BYTES = 1_200_000_000
PHOTOS_PER_WORKER = 8
"""With fewer, a worker takes longer to load the models and prepare the meshes than it saves."""


@dataclass(frozen=True)
class BatchReport:
    results: list[bop.Result]
    """By scene and image, and then in the order of the boxes or starts."""
    failures: list[str]
    """One message for each target, or whole photo, that got no pose."""
    untrained: list[int]
    """The objects that a given folder of networks has none for."""
    photos: int
    resumed: int
    """Those of the photos that an interrupted run had finished."""
    workers: int | None
    """Worker processes: 0 if the caller's did the work, and None on a cluster."""
    seconds: float
    """The wall time of this run."""

    @property
    def photos_per_second(self) -> float:
        return (self.photos - self.resumed) / self.seconds


def batch(
    dataset: PathLike,
    out: PathLike,
    *,
    detections: PathLike | None = None,
    starts: PathLike | None = None,
    networks: PathLike | None = None,
    weights: PathLike | None = None,
    refine: bool = True,
    segmenter: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
) -> BatchReport:
    """Write BOP results for the boxes in `detections`, or refine the poses in `starts`.

    With both, each start takes its mask from the nearest box of its object; with starts alone, from a box around
    itself. With neither, the trained detector finds the objects, and only `segmenter` redraws its masks.
    Ground truth and masks in the dataset are never read.

    The photos are shared among `workers` processes (0 for this one alone; by default, as many as pay), or sent to the
    Dask cluster at `scheduler`. After an interruption, the same call goes on where it stopped.
    """
    began = time.perf_counter()
    if workers is not None and scheduler is not None:
        raise StudioError("A cluster has its own workers, so give a number of workers or a scheduler, not both.")
    if workers is not None and workers < 0:
        raise StudioError(f"The number of workers cannot be {workers}.")
    check_writable(Path(out), detections, starts)
    check_writable(journal_path(Path(out)), detections, starts)
    if Path(out).exists() and Path(out).suffix.lower() != ".csv":
        raise StudioError(f"{out} exists and is not a CSV file. Choose another name for the results.")
    plan = plan_batch(
        Path(dataset), detections, starts, networks, weights, refine=refine, segmenter=segmenter, progress=progress
    )
    return run_plan(plan, Path(out), photo_poses, workers=workers, scheduler=scheduler, progress=progress, began=began)


def run_plan(
    plan: Plan,
    out: Path,
    work: Callable[..., Outcome],
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = SILENT,
    began: float | None = None,
) -> BatchReport:
    """Has `work`, which is like `photo_poses`, do the tasks that the journal lacks. `began` is a `perf_counter`."""
    began, journal, count = began or time.perf_counter(), journal_path(out), len(plan.tasks)
    done = read_journal(journal, plan.tasks)
    names, resumed = [name for name in plan.tasks if name not in done], len(done)
    tasks = [plan.tasks[name] for name in names]
    calls = [partial(work, task) for task in tasks]
    if scheduler is not None:
        stream = on_cluster(calls, scheduler)
    # If a photo crashed the last run, it must not get the chance again.
    elif workers := min(
        default_workers(len(tasks), apart=journal.exists()) if workers is None else workers, len(tasks)
    ):
        stream = in_processes(calls, workers, partial(load_segmenter, tasks[0].options))
    else:
        stream = _here(tasks, work, progress, resumed)
    add_to_journal(journal, {})
    try:
        with closing(stream):
            for message in stream:
                if message:
                    name, outcome = names[message[0]], message[1]
                    if isinstance(outcome, Crashed):
                        outcome = Outcome(failures=(f"{plan.tasks[name].path}: {outcome.reason}",))
                    done[name] = outcome
                    # A photo that failed as a whole may have met a passing fault, so a later run tries it again.
                    if outcome.results or not outcome.failures:
                        add_to_journal(journal, {name: outcome})
                progress.report(f"{len(done)} of {count} photos done", len(done) / max(count, 1))
    finally:
        with suppress(OSError):
            if not journal.stat().st_size:
                journal.unlink()
    outcomes = [done[name] for name in plan.tasks]
    results = [result for outcome in outcomes for result in outcome.results]
    failures = [failure for outcome in outcomes for failure in outcome.failures]
    if not results and outcomes and all(outcome.failures for outcome in outcomes):
        raise StudioError(f"No photo gave a pose. The first failure: {failures[0]}")
    bop.write_results(out, results)
    journal.unlink(missing_ok=True)
    return BatchReport(results, failures, plan.untrained, count, resumed, workers, time.perf_counter() - began)


def default_workers(photos: int, *, apart: bool = False) -> int:
    """0 if the photos are too few to start processes for, unless they must be kept `apart` from this one."""
    if photos < 2 * PHOTOS_PER_WORKER:
        return int(apart)
    if (count := min(usable_cores(), free_memory() // WORKER_BYTES, photos // PHOTOS_PER_WORKER)) < 2:
        return 1
    from studio.learning.devices import best_device

    return count if best_device().type == "cpu" else 1


def _here(
    tasks: Sequence[Task], work: Callable[..., Outcome], progress: Progress, resumed: int
) -> Generator[tuple[int, Outcome | Crashed] | None, None, None]:
    count = resumed + len(tasks)
    for index, task in enumerate(tasks):
        yield index, work(task, Share(progress, f"Photo {resumed + index + 1} of {count}", resumed + index, count))
