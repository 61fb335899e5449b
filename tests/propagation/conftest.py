from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
import pytest
import trimesh

from studio.formats.photo import write_picture
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose
from studio.operations import projects
from studio.project.project import Edit
from studio.project.records import Label
from studio.rendering.model import Model, Surfaces
from studio.synthesis.looks import plain_look, shade

CAMERA = Camera(430, 425, 204, 146, 400, 300, (-0.12, 0.03))
PINHOLE = Camera.centred(860, 900, 680)
BOX_SIZE = np.array([0.12, 0.08, 0.06])


def pattern(seed, side, shapes):
    generator = np.random.default_rng(seed)
    picture = np.full((side, side, 3), 130, np.uint8)
    for _ in range(shapes):
        corners = generator.uniform(0, side, 2) + generator.normal(0, 9, (3, 2))
        cv2.fillConvexPoly(picture, corners.astype(np.int32), generator.integers(20, 250, 3).tolist(), cv2.LINE_AA)
    return picture


@dataclass
class Stage:
    """Boxes on a patterned floor, photographed through a distorting lens."""

    camera: Camera = CAMERA

    def __post_init__(self):
        uv = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
        corners = np.pad((uv - 0.5) * 1.6, ((0, 0), (0, 1))) - [0, 0, BOX_SIZE[2] / 2]
        self.floor = Part(corners, np.array([[0, 1, 2], [0, 2, 3]]), uv=uv, texture=pattern(0, 900, 9000))
        box = trimesh.creation.box(BOX_SIZE)
        box.unmerge_vertices()
        vertices, faces = np.array(box.vertices), np.array(box.faces)
        self.plain = Part(vertices, faces, np.full((36, 3), (215, 90, 60), np.uint8))
        uv = 0.5 + vertices @ np.array([[3.5, 0.3], [0.4, 4], [2.5, -3]])
        self.printed = Part(vertices, faces, uv=uv, texture=pattern(1, 200, 500))
        self.bare = Mesh((Part(vertices, faces),))

    def photo(self, camera_from_world, placed):
        """`placed` holds parts with their `world_from_object`."""
        parts = [replace(part, vertices=pose.apply(part.vertices)) for part, pose in placed]
        surfaces, rotation = Surfaces(PINHOLE, 1), camera_from_world.rotation
        Model(Mesh((self.floor, *parts))).draw(surfaces, Pose.stack([camera_from_world]))
        colours = shade(surfaces, plain_look(rotation @ [0.2, -0.5, 0.84], rotation[:, 2]))[0, ..., :3]
        seen = cv2.remap(cv2.GaussianBlur(colours, (0, 0), 1), self._sources, None, cv2.INTER_LINEAR)
        return (seen * 255).round().astype(np.uint8)

    @cached_property
    def _sources(self):
        return PINHOLE.warp_from(self.camera, np.eye(3))

    def project(self, folder, pictures, labels):
        """A project of the pictures and the bare box. `labels` are (photo's index, pose), and are accepted."""
        paths = [folder / f"frame{index}.png" for index in range(len(pictures))]
        for path, pixels in zip(paths, pictures, strict=True):
            write_picture(path, pixels)
        trimesh.creation.box(BOX_SIZE).export(folder / "box.ply")
        with projects.create_project(folder / "scene.studio") as project:
            mesh = projects.add_mesh(project, folder / "box.ply", "m")
            ids = [photo.id for photo in projects.add_photos(project, paths)]
            projects.set_camera(project, ids, self.camera, "given values")
            records = [Label(ids[index], mesh.id, camera_from_object=pose, accepted=True) for index, pose in labels]
            project.apply(Edit("label", put=records))
        return folder / "scene.studio", ids, records

    def pixels_off(self, found, truth):
        """The largest distance between two poses' corners in the photo."""
        first, second = (self.camera.project(pose.apply(self.bare.hull)) for pose in (found, truth))
        return np.linalg.norm(first - second, axis=1).max()


@pytest.fixture(scope="session")
def stage():
    return Stage()
