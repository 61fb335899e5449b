"""Times opening and editing a project of 10,000 photos and 50,000 labels.

    python benchmarks/large_project.py FOLDER

Every label has a mask of a few hundred pixels across and three alternatives. The 12 MP photos are hard links to a few
files, so the folder needs little more room than the project.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from studio.formats.mesh import write_mesh
from studio.formats.photo import write_picture
from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.operations import projects, review
from studio.operations.inputs import load_mesh
from studio.pose.result import Fit
from studio.project.masks import PackedMask
from studio.project.project import write_project
from studio.project.records import CameraRecord, Label, MeshRecord, PhotoRecord
from studio.segmentation.prompt import Prompt
from studio.synthesis.sample import toy_engine

CAMERA = Camera.centred(3100, 4000, 3000)
OBJECTS, PICTURES, MASKS = 5, 20, 50


def build(folder: Path, photos: int = 10_000) -> Path:
    """Writes the project and its files, unless an earlier run has. Half the photos are complete."""
    folder, generator = folder.resolve(), np.random.default_rng(0)
    path = folder / f"large-{photos}.studio"
    if path.exists():
        return path
    camera, meshes = CameraRecord(CAMERA, "typed in"), []
    for number in range(OBJECTS):
        file = folder / f"engine-{number}.glb"
        write_mesh(file, toy_engine().scaled(1 + number / 10))
        meshes.append(MeshRecord(file.stem, file, None, load_mesh(file).digest, projects.next_colour(meshes)))
    masks = [PackedMask.pack(blob(generator)) for _ in range(MASKS)]
    records = [camera, *meshes]
    for number in range(photos):
        file = folder / "photos" / f"{number:05d}.jpg"
        file.unlink(missing_ok=True)
        if number < PICTURES:
            write_picture(file, picture(generator))
        else:
            file.hardlink_to(file.with_stem(f"{number % PICTURES:05d}"))
        done = number < photos // 2
        photo = PhotoRecord(file, CAMERA.width, CAMERA.height, camera.id, "complete" if done else "open")
        records.append(photo)
        for mesh in meshes:
            left, top = generator.integers(0, [3300, 2300]).tolist()
            mask = replace(masks[generator.integers(MASKS)], left=left, top=top)
            place = CAMERA.rays(mask.box.centre) * generator.uniform(0.8, 1.2)
            turns = Rotation.random(4, rng=generator).as_matrix()
            fit, *others = (Fit(Pose(turn, place), *generator.random(3).tolist()) for turn in turns)
            records.append(Label(photo.id, mesh.id, Prompt(mask.box), mask, accepted=done).with_fit(fit, tuple(others)))
    write_project(path, records)
    return path


def blob(generator):
    """A ragged mask in a square of 600 pixels."""
    coarse, fine = (cv2.resize(generator.random((side, side)), (600, 600)) for side in (6, 40))
    return np.hypot(*np.mgrid[-1:1:600j, -1:1:600j]) < 0.4 + 0.5 * coarse + 0.05 * fine


def picture(generator):
    """With enough grain to be as large a JPEG file as a phone's."""
    smooth = cv2.resize(generator.integers(0, 240, (30, 40, 3), np.uint8), (CAMERA.width, CAMERA.height))
    return smooth + generator.integers(0, 12, (CAMERA.height, CAMERA.width, 1), np.uint8)


def timed(function, *arguments):
    """The result, and the milliseconds."""
    began = time.perf_counter()
    return function(*arguments), 1000 * (time.perf_counter() - began)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="where the project is written")
    path = build(parser.parse_args().folder)
    project, opening = timed(projects.open_project, path)
    with project:
        document = project.document
        print(f"{len(document.photos)} photos, {len(document.labels)} labels, {path.stat().st_size / 1e6:.0f} MB")
        print(f"open: {opening:.0f} ms")
        print(f"photo summaries: {timed(review.photo_summaries, document)[1]:.0f} ms")
        print(f"viewpoints: {timed(review.viewpoints, document, next(iter(document.meshes)))[1]:.0f} ms")
        queue, sorting = timed(review.review_queue, document)
        print(f"review queue: {sorting:.0f} ms")
        edits = [timed(projects.accept_labels, project, [label])[1] for label in queue[:200]]
        undos = [timed(project.undo)[1] for _ in edits]
        for name, times in (("edit", edits), ("undo", undos)):
            print(f"{name}: median {np.median(times):.1f} ms, 95% within {np.percentile(times, 95):.1f} ms")


if __name__ == "__main__":
    main()
