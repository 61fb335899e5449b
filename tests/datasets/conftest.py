from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image
from scipy.spatial.transform import Rotation

from studio.geometry.camera import Camera
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.operations import projects
from studio.project.project import Edit, Project
from studio.project.records import Label


@dataclass
class Bench:
    """A project with a 100 × 60 × 40 mm brick and three photos, in which a metre at 1 m spans 400 pixels."""

    project: Project
    camera = Camera.centred(400, 160, 120)

    @property
    def folder(self) -> Path:
        return self.project.path.parent

    @property
    def mesh(self):
        return next(iter(self.project.document.meshes.values()))

    def photo(self, index=0):
        return list(self.project.document.photos.values())[index]

    def labels(self, index=0):
        return self.project.document.labels.owned_by(self.photo(index).id)

    @staticmethod
    def pose(x=0.0, z=1.0, turn=(0, 0, 0)):
        return Pose(Rotation.from_rotvec(turn, degrees=True).as_matrix(), np.array([x, 0, z]))

    def draft(self, index=0, x=0.0, z=1.0, turn=(0, 0, 0), **fields):
        return Label(self.photo(index).id, self.mesh.id, **{"camera_from_object": self.pose(x, z, turn), **fields})

    def label(self, *place, **fields):
        return self.put(self.draft(*place, **fields))

    def put(self, record, **fields):
        record = replace(record, **fields)
        self.project.apply(Edit("test", put=[record]))
        return record

    def remove(self, record):
        self.project.apply(Edit("test", remove=[record]))

    def mark(self, index=0, status="complete"):
        projects.set_photo_status(self.project, [self.photo(index).id], status)

    def add_photo(self, name, seed):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        Image.fromarray(np.random.default_rng(seed).integers(0, 255, (120, 160, 3), np.uint8)).save(path)
        (photo,) = projects.add_photos(self.project, [path])
        projects.set_camera(self.project, [photo.id], self.camera, "typed in")

    def write_mesh(self, name="brick.ply", size=(100, 60, 40)):
        trimesh.creation.box(size).export(self.folder / name)
        return self.folder / name


@pytest.fixture
def bench(tmp_path):
    with projects.create_project(tmp_path / "ours" / "bench.studio") as project:
        bench = Bench(project)
        projects.set_symmetries(project, projects.add_mesh(project, bench.write_mesh(), "mm"), Symmetries())
        for index in range(3):
            bench.add_photo(f"photos/{index}.png", index)
        yield bench
