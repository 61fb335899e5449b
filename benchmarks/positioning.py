"""Locates the camera of each photo of a BOP dataset, with its object as a landmark at the origin of an empty venue.

    python benchmarks/positioning.py DATASET --networks DIR
    python benchmarks/positioning.py DATASET --results CSV

The first sends each file's content through the code that the server runs, once with the true camera and once with
none. The second scores the best pose per photo of a results file. The object is the one that most photos show, unless
--object names another. A photo that is not located counts as not in the right voxel. Voxels off are steps along the
grid's axes, added up. The truth is read only to score.
"""

import argparse
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import studio
from studio.detection.closer import pose_of
from studio.detection.spotting import spot_objects
from studio.formats import bop
from studio.formats.bop_truth import read_model_infos, read_truths
from studio.geometry.voxels import VoxelGrid
from studio.operations.projects import set_symmetries
from studio.operations.venues import set_venue
from studio.project.project import Edit

VOXELS = (0.2, 0.5, 1.0)
ROOM = 5.0
"""How far the venue reaches from the object in every direction, in metres."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--networks", type=Path, help="the folder with the object's detector")
    parser.add_argument("--results", type=Path, help="score this file of 'studio batch', and locate nothing")
    parser.add_argument("--object", type=int, help="the landmark's id")
    parser.add_argument("--every", type=int, default=1, help="use only every nth photo")
    options = parser.parse_args()
    truths = read_truths(options.dataset, "test")
    wanted = options.object or Counter(each.object_id for own in truths.values() for each in own).most_common(1)[0][0]
    places = {
        key: studio.camera_centre(each.camera_from_object)
        for key, own in truths.items()
        for each in own
        if each.object_id == wanted
    }
    images = [image for image in bop.read_test_images(options.dataset) if key_of(image) in places][:: options.every]
    true = np.array([places[key_of(image)] for image in images])
    print(f"Object {wanted} in {len(images)} photos, from {np.linalg.norm(true, axis=1).mean():.2f} m on average")
    if options.results:
        rows = sorted(bop.read_results(options.results), key=lambda row: row.score)
        best = {key_of(row): studio.camera_centre(row.camera_from_object) for row in rows if row.object_id == wanted}
        print_errors(np.array([best.get(key_of(image), [np.nan] * 3) for image in images]), true)
        return
    with tempfile.TemporaryDirectory() as folder:
        locator = locator_for(options.dataset, wanted, options.networks, Path(folder))
    for title, given in (("With the true camera", True), ("With no camera", False)):
        print(f"\n{title}")
        locations = [
            locator.locate(image.path.read_bytes(), camera=image.camera if given else None) for image in images
        ]
        print_locations(locations, true, None if given else [image.camera for image in images])
    print(f"\nDetector and PnP at 640×480: {frames_per_second(locator.scene.sought[0], images):.0f} frames a second")


def key_of(entry):
    return entry.scene_id, entry.image_id


def locator_for(dataset, object_id, networks, folder):
    square = (-ROOM, -ROOM), (ROOM, -ROOM), (ROOM, ROOM), (-ROOM, ROOM)
    floor = studio.Shape("floor", square, -ROOM, -ROOM)
    with studio.create_project(folder / "empty.studio") as project:
        set_venue(
            project, "Empty", studio.Venue("plan", None, floor_level=-ROOM, plan_height=2 * ROOM, shapes=(floor,))
        )
        record = studio.add_landmark(project, bop.mesh_path(dataset, object_id), np.eye(4), unit="mm")
        # The object defines the venue's frame, so its place is exact.
        exact = replace(record.landmark, shift_doubt=0, turn_doubt=0)
        project.apply(Edit("place exactly", put=[replace(record, landmark=exact)]))
        if info := read_model_infos(dataset).get(object_id):
            set_symmetries(project, project.document.meshes[record.mesh_id], info.symmetries)
        return studio.Locator(project.document, networks=networks)


def print_locations(locations, true, cameras):
    positions = [each.position for each in locations]
    found = np.array([at.venue_from_camera.translation if at else [np.nan] * 3 for at in positions])
    print(", ".join(f"{outcome} {count}" for outcome, count in Counter(each.outcome for each in locations).items()))
    print_errors(found, true)
    if located := [index for index, at in enumerate(positions) if at]:
        sigmas = np.array([positions[index].sigma for index in located])
        ratios = np.linalg.norm(found - true, axis=1)[located] / sigmas
        print(
            f"Sigma: median {1000 * np.median(sigmas):.0f} mm. Error / sigma: RMS {np.sqrt(np.mean(ratios**2)):.2f}, "
            f"under 1 in {np.mean(ratios < 1):.0%}, under 2 in {np.mean(ratios < 2):.0%}, at most {ratios.max():.1f}"
        )
        if cameras:
            misses = [abs(positions[index].camera.fx / cameras[index].fx - 1) for index in located]
            doubts = [positions[index].focal_doubt for index in located]
            print(f"Focal length: median error {np.median(misses):.1%}, median doubt {np.median(doubts):.1%}")
    seconds = {stage: [each.seconds[stage] for each in locations] for stage in locations[0].seconds}
    seconds["all"] = np.sum(list(seconds.values()), axis=0)
    print(f"{'Stage':8}  mean ms  median ms  95% ms")
    for stage, values in seconds.items():
        mean, median, high = 1000 * np.array([np.mean(values), *np.quantile(values, [0.5, 0.95])])
        print(f"{stage:8} {mean:8.1f} {median:10.1f} {high:7.1f}")


def print_errors(found, true):
    """Both are (photos, 3); `found` is NaN where there is no position."""
    located = np.isfinite(found).all(1)
    print(f"Found in {located.sum()} of {len(true)} photos: {located.mean():.1%}")
    if not located.any():
        return
    errors = 1000 * np.linalg.norm(found - true, axis=1)[located]
    print(f"Camera error: mean {errors.mean():.1f} mm, median {np.median(errors):.1f} mm, worst {errors.max():.0f} mm")
    print("Voxels off      0      1      2      3   more  not found")
    for size in VOXELS:
        grid = VoxelGrid(size)
        steps = np.abs(grid.index(found[located]) - grid.index(true[located])).sum(1)
        shares = np.append(np.bincount(steps.clip(max=4), minlength=5), (~located).sum()) / len(true)
        print(f"{100 * size:4.0f} cm    " + "".join(f"{share:7.1%}" for share in shares))


def frames_per_second(sought, images):
    """The network on the whole frame, and PnP on its best spot. Decoding is left out."""
    frames = [
        (cv2.resize(studio.load_photo(image.path).pixels, (640, 480)), image.camera.resized(640, 480))
        for image in images
    ]
    began = time.perf_counter()
    for pixels, camera in frames:
        for spot in [each for each in spot_objects(sought.network, pixels) if each.index == sought.index][:1]:
            pose_of(spot, sought.estimator.model.mesh, camera)
    return len(frames) / (time.perf_counter() - began)


if __name__ == "__main__":
    main()
