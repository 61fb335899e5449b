"""Imports a BOP dataset, exports it again, and compares the two.

    python benchmarks/round_trip.py DATASET

Reads both datasets' JSON directly. Published rotations are first replaced by the nearest true rotation.
"""

import argparse
import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image
from scipy.spatial.transform import Rotation

from studio.operations.exporting import export
from studio.operations.importing import import_dataset


def entries(dataset, name):
    """By scene, image and place in the image's list."""
    return {
        (path.parent.name, int(image), place): entry
        for path in dataset.glob(f"test/*/{name}")
        for image, listed in json.loads(path.read_text()).items()
        for place, entry in enumerate(listed)
    }


def columns(published, exported, name):
    before, after = entries(published, name), entries(exported, name)
    assert before.keys() == after.keys(), f"the two {name} list different instances"
    return lambda field: (np.array([side[key][field] for key in before], float) for side in (before, after))


def rotations(flat):
    left, _, right = np.linalg.svd(flat.reshape(-1, 3, 3))
    return Rotation.from_matrix(left @ right)


def compared(published, exported):
    """Intersection over union, and the shift of the centroid in x and y."""
    before, after = (np.array(Image.open(path).convert("L")) > 127 for path in (published, exported))
    if not (before.any() and after.any()):
        return np.full(3, np.nan)
    return (before & after).sum() / (before | after).sum(), *(np.argwhere(after).mean(0) - np.argwhere(before).mean(0))[
        ::-1
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    dataset = parser.parse_args().dataset
    with TemporaryDirectory() as scratch:
        out, began = Path(scratch, "out"), time.perf_counter()
        report = export(import_dataset(dataset, Path(scratch, "imported.studio")), out)
        print(f"{report.photos} photos and {report.labels} labels in {time.perf_counter() - began:.1f} s")
        truth = columns(dataset, out, "scene_gt.json")
        info = columns(dataset, out, "scene_gt_info.json") if entries(dataset, "scene_gt_info.json") else None
        masks = [compared(path, out / path.relative_to(dataset)) for path in dataset.glob("test/*/mask_visib/*.png")]

    assert np.array_equal(*truth("obj_id")), "object ids differ"
    before, after = map(rotations, truth("cam_R_m2c"))
    degrees = np.degrees((before * after.inv()).magnitude()).max()
    millimetres = np.linalg.norm(np.subtract(*truth("cam_t_m2c")), axis=1).max()
    print(f"poses: at most {millimetres:.1e} mm and {degrees:.1e} degrees apart")
    if masks:
        overlap, x, y = np.nanmedian(masks, axis=0)
        print(f"mask_visib: median IoU {overlap:.4f}, and shift of the centroid ({x:+.3f}, {y:+.3f}) px")
    if info is None:
        return
    for field in ("px_count_all", "px_count_visib"):
        before, after = info(field)
        change = 100 * (after[before > 0] / before[before > 0] - 1)
        print(f"{field}: {np.median(np.abs(change)):.2f}% apart at the median; median change {np.median(change):+.2f}%")
    before, after = info("bbox_obj")
    shifts = (after - before)[(before[:, 2] >= 0) & (after[:, 2] >= 0)]
    print(f"bbox_obj: mean change of x, y, width and height {shifts.mean(0).round(2).tolist()} px")


if __name__ == "__main__":
    main()
