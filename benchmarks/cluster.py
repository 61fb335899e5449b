"""One small batch three ways: in this process, in worker processes, and on a local Dask cluster that loses a worker.

usage: python benchmarks/cluster.py [--photos N]

The photos are renders of the sample engine, and one more that is no photo. It exits with 1 unless all three agree.
"""

import argparse
import logging
from pathlib import Path

import numpy as np
import psutil
from distributed import LocalCluster
from suite.inputs import write_dataset

import studio
from studio.runtime.files import temporary_folder


class Killer(studio.Progress):
    """Kills a busy worker once a photo is done."""

    def __init__(self, cluster):
        self.cluster, self.killed = cluster, False

    def report(self, stage, fraction=None):
        busy = [worker.name for worker in list(self.cluster.scheduler.workers.values()) if worker.processing]
        if fraction and busy and not self.killed:
            psutil.Process(self.cluster.workers[busy[0]].pid).kill()
            self.killed = True


def make_dataset(root, count):
    write_dataset(root, count + 1)
    (root / f"test/000001/rgb/{count:06d}.png").write_text("no photo")


def run(root: Path, name, **options):
    report = studio.batch(root, root / "out.csv", detections=root / "boxes.json", **options)
    times = " ".join(f"{row.seconds:.1f}" for row in report.results)
    print(f"{name}: {len(report.results)} poses, {len(report.failures)} failed, {report.seconds:.0f} s; each {times} s")
    rows = [[row.image_id, row.score, *row.camera_from_object.matrix.flat] for row in report.results]
    return np.array(rows), report.failures


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, default=4)
    with temporary_folder() as root:
        make_dataset(root, parser.parse_args().photos)
        first, *others = [run(root, "This process", workers=0), run(root, "Two workers", workers=2)]
        quiet = {"dashboard_address": None, "silence_logs": logging.CRITICAL}
        local = {"host": "127.0.0.1", "scheduler_kwargs": {"dashboard": False, "dashboard_address": "127.0.0.1:0"}}
        with LocalCluster(n_workers=2, threads_per_worker=1, **local, **quiet) as cluster:
            killer = Killer(cluster)
            others.append(run(root, "Cluster", scheduler=cluster.scheduler_address, progress=killer))
    gaps = [np.abs(rows - first[0]).max() if rows.shape == first[0].shape else np.inf for rows, _ in others]
    print(
        f"A worker was killed: {killer.killed}. Largest difference: {gaps[0]:g} in workers, {gaps[1]:g} on the cluster"
    )
    raise SystemExit(int(any(gaps) or not killer.killed or any(failures != first[1] for _, failures in others)))


if __name__ == "__main__":
    main()
