"""Refines a BOP dataset's starts.csv with the studio, the finite-difference baseline and cv2.rapid, side by side.

    pip install --no-deps --target CONTRIB opencv-contrib-python-headless
    PYTHONPATH=CONTRIB python benchmarks/refinement.py DATASET --out DIR

The masks come from the segmenter and the boxes in detections.json, and are not timed. Nor is the preparation of
a mesh. Each method's poses go to a results file in DIR, to be scored afterwards; no ground truth is read here.
"""

import argparse
import time
from functools import partial
from pathlib import Path

import numpy as np
import rapid
from finite_differences import FiniteDifferences

import studio
from studio.formats import bop
from studio.operations.batch_photo import model_mesh
from studio.operations.loaded import estimator_for

METHODS = ["studio", "differences", *rapid.TRACKERS]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1, help="use only every nth start")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    options = parser.parse_args()
    images = {(image.scene_id, image.image_id): image for image in bop.read_test_images(options.dataset)}
    boxes = {
        (d.scene_id, d.image_id, d.object_id): d.box for d in bop.read_detections(options.dataset / "detections.json")
    }
    baseline, renders = FiniteDifferences(), []

    def ours(mesh, pixels, camera, mask, start):
        return studio.estimate(pixels, mesh, camera=camera, mask=mask, start=start).camera_from_object

    def by_differences(mesh, *given):
        found, count = baseline.refine(estimator_for(mesh).model, *given)
        renders.append(count)
        return found

    methods = {"studio": ours, "differences": by_differences}
    methods |= {name: partial(rapid.refine, name) for name in rapid.TRACKERS}
    targets = {}
    for start in bop.read_results(options.dataset / "starts.csv")[:: options.every]:
        key = start.scene_id, start.image_id, start.object_id
        mesh, image = model_mesh(bop.mesh_path(options.dataset, start.object_id)), images[key[:2]]
        pixels = studio.load_photo(image.path).pixels
        targets[key] = mesh, pixels, image.camera, studio.segment(pixels, box=boxes[key]), start.camera_from_object
    for given in {given[0]: given for given in targets.values()}.values():
        studio.warm_up(given[0])
        rapid.triangles(given[0])
    for name in options.methods:
        rows = []
        for key, given in targets.items():
            began = time.perf_counter()
            rows.append(bop.Result(*key, 1, methods[name](*given), time.perf_counter() - began))
        bop.write_results(options.out / f"{name}.csv", rows)
        print(f"{name:12} {np.mean([row.seconds for row in rows]):.4f} s a pose, in {options.out / name}.csv")
    if renders:
        print(f"Finite differences made {np.mean(renders):.0f} renders a pose")


if __name__ == "__main__":
    main()
