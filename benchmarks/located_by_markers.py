"""Locates cameras by printed markers in rendered scenes: as landmarks, and to carry a label to other photos."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
from suite.tables import heading

import studio
from studio.formats.mesh import write_mesh
from studio.formats.photo import write_picture
from studio.geometry.cuboid import cuboid
from studio.geometry.pose import Pose, rotation_angle
from studio.markers.dictionaries import standard_dictionary
from studio.operations import projects
from studio.operations.standing import mounted
from studio.operations.venues import set_venue
from studio.project.project import Edit
from studio.project.records import Label
from studio.rendering.model import Model, Surfaces
from studio.synthesis.looks import plain_look, shade
from studio.synthesis.markers import photograph_markers
from studio.synthesis.paper import SHAPES

FAMILY = standard_dictionary("5X5_100")
ON_WALL, ON_TABLE = 0.2, 0.06
PLACES = (6, 9, 1.5), (7, 9, 1.3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["landmarks", "propagation"])
    parser.add_argument("--bent", action="store_true", help="markers of every shape but flat")
    parser.add_argument("--count", type=int, default=20, help="of places to stand, or of scenes")
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        task = landmarks if options.task == "landmarks" else propagation
        task(Path(folder), SHAPES[1:] if options.bent else SHAPES[:1], options.count)


def landmarks(folder, shapes, count) -> None:
    """From 0.7 to 3 m away, and up to 55° to the side. The wall is left out, so that the room settles no twin."""
    floor = studio.Shape("floor", ((0, 0), (13, 0), (13, 13), (0, 13)), 0, 3)
    with projects.create_project(folder / "hall.studio") as project:
        set_venue(project, "Hall", studio.Venue("plan", None, shapes=(floor,)))
        for key, place in enumerate(PLACES):
            studio.add_landmark(project, studio.PrintedMarker(FAMILY.name, key, ON_WALL), mounted(place, "wall"))
    locator = studio.Locator(folder / "hall.studio")
    print(heading("Markers", "Camera", "Located", "Median error", "Median sigma", "Largest error in sigmas"))
    for shown in (1, 2):
        generator, rows = np.random.default_rng(shown), {"given": [], "unknown": []}
        poses, middle = Pose.stack([mounted(each, "wall") for each in PLACES[:shown]]), np.mean(PLACES[:shown], 0)
        for _ in range(count):
            turn, distance = generator.uniform(-0.96, 0.96), generator.uniform(0.7 * shown, 3)
            eye = middle + np.array([distance * np.sin(turn), -distance * np.cos(turn), generator.normal(0, 0.2)])
            visitor = studio.aimed_at(eye, middle + generator.normal(0, 0.05 * distance, 3))
            camera = studio.Camera.centred(780 * np.exp(generator.normal(0, 0.15)), 960, 720)
            patterns, kinds = [FAMILY.pattern(key) for key in range(shown)], generator.choice(shapes, shown)
            photo = photograph_markers(patterns, kinds, visitor.inverse() @ poses, ON_WALL, camera, generator)
            for name, given in (("given", camera), ("unknown", None)):
                if found := locator.locate(photo, camera=given).position:
                    rows[name].append((np.linalg.norm(found.venue_from_camera.translation - eye), found.sigma))
        for name, own in rows.items():
            errors, sigmas = np.array(own or [(np.nan, np.nan)]).T
            figures = f"{np.median(errors):.3f} m | {np.median(sigmas):.3f} m | {(errors / sigmas).max():.1f}"
            print(f"| {shown} | {name} | {len(own)} of {count} | {figures} |")


def propagation(folder, shapes, count) -> None:
    print(heading("Photos", "Proposed", "Median error", "Largest error"))
    for photos in (2, 6):
        errors = []
        for seed in range(count):
            path, truth = table_scene(folder / f"{photos}-{seed}", shapes, photos, seed)
            try:
                labels = studio.propagate(path, markers=FAMILY, side=ON_TABLE).labels
            except studio.StudioError:
                continue
            for label in labels:
                found, true = label.camera_from_object, truth[label.photo_id]
                shift = np.linalg.norm(found.translation - true.translation)
                errors.append((np.degrees(rotation_angle(found.rotation, true.rotation)), 1000 * shift))
        figures = ("{:.2f}°, {:.1f} mm".format(*of(errors or [[np.nan] * 2], axis=0)) for of in (np.median, np.max))
        print(f"| {photos} | {len(errors)} of {count * (photos - 1)} | {' | '.join(figures)} |")


def table_scene(folder, shapes, photos, seed):
    """A box among five markers on a plain table, labelled in the first photo. One marker moves before the fourth."""
    folder.mkdir()
    generator, camera, box = (
        np.random.default_rng(seed),
        studio.Camera.centred(900, 960, 720),
        cuboid((0.1, 0.07, 0.05)),
    )
    write_mesh(folder / "box.glb", box)
    turns = np.arange(5) * 2 * np.pi / 5 + generator.normal(0, 0.15, 5)
    places = np.column_stack([0.17 * np.cos(turns), 0.17 * np.sin(turns), np.zeros(5)]) + box.centre - [0, 0, 0.025]
    rolls, kinds, model, truth = generator.uniform(0, 7, 5), generator.choice(shapes, 5), Model(box), {}
    for index in range(photos):
        places[0, 1] += 0.03 * (index == 3)
        turn, out = index + generator.normal(0, 0.3), generator.uniform(0.2, 0.45)
        eye = studio.aimed_at(
            box.centre + np.array([out * np.cos(turn), out * np.sin(turn), 0.55]), box.centre
        ).inverse()
        model.draw(surfaces := Surfaces(camera.resized(1920, 1440), 1), Pose.stack([eye]))
        drawn = shade(surfaces, plain_look(eye.rotation @ [0.2, -0.5, 0.84], eye.rotation[:, 2]))[0]
        table = drawn[..., :3] * drawn[..., 3:] * np.float32([250, 110, 70]) + 150 * (1 - drawn[..., 3:])
        table = cv2.resize(table.astype(np.uint8), (960, 720), interpolation=cv2.INTER_AREA)
        laid = Pose.stack([mounted(place, "floor", roll) for place, roll in zip(places, rolls, strict=True)])
        # The same seed bends the paper the same way in every photo.
        patterns, same = [FAMILY.pattern(key) for key in range(5)], np.random.default_rng(seed)
        write_picture(
            folder / f"{index}.png", photograph_markers(patterns, kinds, eye @ laid, ON_TABLE, camera, same, table)
        )
        truth[folder / f"{index}.png"] = eye
    with projects.create_project(folder / "table.studio") as project:
        mesh = projects.add_mesh(project, folder / "box.glb")
        poses = dict(zip((each.id for each in projects.add_photos(project, list(truth))), truth.values(), strict=True))
        projects.set_camera(project, list(poses), camera, "given values")
        first = next(iter(poses))
        project.apply(Edit("label", put=[Label(first, mesh.id, camera_from_object=poses[first], accepted=True)]))
    return folder / "table.studio", poses


if __name__ == "__main__":
    main()
