"""Refines a BOP dataset's starts.csv with the studio and with the finite-difference baseline, from the same masks.

    python benchmarks/refinement.py DATASET --out DIR

The masks come from the segmenter and the boxes in detections.json, and are not timed. Each method's poses go to a
results file in DIR, to be scored afterwards; no ground truth is read here.
"""

import argparse
import time
from pathlib import Path

import numpy as np
from finite_differences import FiniteDifferences

import studio
from studio.formats import bop
from studio.operations.loaded import estimator_for


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--every", type=int, default=1, help="use only every nth start")
    options = parser.parse_args()
    images = {(image.scene_id, image.image_id): image for image in bop.read_test_images(options.dataset)}
    boxes = {
        (d.scene_id, d.image_id, d.object_id): d.box for d in bop.read_detections(options.dataset / "detections.json")
    }
    baseline, results, renders = FiniteDifferences(), {"studio": [], "baseline": []}, []
    for start in bop.read_results(options.dataset / "starts.csv")[:: options.every]:
        key, pose = (start.scene_id, start.image_id, start.object_id), start.camera_from_object
        image = images[key[:2]]
        mesh = studio.load_mesh(bop.mesh_path(options.dataset, start.object_id), "mm")
        pixels = studio.load_photo(image.path).pixels
        mask = studio.segment(pixels, box=boxes[key])
        studio.warm_up(mesh)

        began = time.perf_counter()
        found = studio.estimate(pixels, mesh, camera=image.camera, mask=mask, start=pose).camera_from_object
        results["studio"].append(bop.Result(*key, 1, found, time.perf_counter() - began))
        began = time.perf_counter()
        found, count = baseline.refine(estimator_for(mesh).model, pixels, image.camera, mask, pose)
        results["baseline"].append(bop.Result(*key, 1, found, time.perf_counter() - began))
        renders.append(count)

    seconds = {name: np.mean([result.seconds for result in rows]) for name, rows in results.items()}
    for name, rows in results.items():
        bop.write_results(options.out / f"{name}.csv", rows)
        print(f"{name:9} {seconds[name]:.3f} s a pose, in {options.out / name}.csv")
    print(
        f"{seconds['baseline'] / seconds['studio']:.1f} times faster; baseline: {np.mean(renders):.0f} renders a pose"
    )


if __name__ == "__main__":
    main()
