"""Writes two meshes and a short video of them, with masks and true poses, to the folder given.

It runs as a script, since moderngl and Qt cannot share a thread.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import trimesh

from studio.formats.camera import write_camera
from studio.formats.mask import write_mask
from studio.formats.mesh import write_mesh
from studio.formats.photo import write_picture
from studio.geometry.arrays import normalised
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh, Part
from studio.geometry.pose import Pose, about_centre, looking_along
from studio.rendering.model import Model, Surfaces
from studio.synthesis.looks import plain_look, shade
from studio.synthesis.sample import toy_engine

CAMERA = Camera.centred(720, 640, 480)
PHOTOS = 4


def main(folder):
    box = trimesh.creation.box([0.09, 0.06, 0.035])
    box.unmerge_vertices()
    brick = Mesh((Part(np.array(box.vertices), np.array(box.faces), np.full((36, 3), (215, 90, 60), np.uint8)),))
    meshes = {"engine": toy_engine(), "brick": brick}
    places = {
        "engine": Pose(np.eye(3), np.array([0.05, 0.05, 0])),
        "brick": Pose(np.eye(3), np.array([-0.1, -0.06, 0])),
    }
    parts = [
        replace(part, vertices=places[name].apply(part.vertices)) for name in meshes for part in meshes[name].parts
    ]
    for name, mesh in meshes.items():
        write_mesh(folder / f"{name}.glb", mesh)
    write_camera(folder / "camera.json", CAMERA)
    surfaces, scene, truth = Surfaces(CAMERA, 1), Model(Mesh(tuple(parts))), {}
    video = cv2.VideoWriter(str(folder / "clip.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 10, (640, 480))
    for index in range(PHOTOS):
        turn = looking_along(normalised(np.array([-0.5 + 0.04 * index, 0.85, -0.68])), (0, 0, -1))
        camera_from_world = about_centre(turn, np.array([0, 0.03, 0.55]), np.zeros(3))
        scene.draw(surfaces, Pose.stack([camera_from_world]))
        colours = shade(surfaces, plain_look(turn @ [0.2, -0.5, 0.84], turn[:, 2]))[0, ..., :3]
        pixels = np.where(surfaces.read_albedo()[0, ..., 3:] > 0.5, colours.clip(0, 1) * 255, 170).astype(np.uint8)
        write_picture(folder / "photos" / f"{index}.png", pixels)
        video.write(pixels[..., ::-1])
        for name, mesh in meshes.items():
            pose = camera_from_world @ places[name]
            Model(mesh).draw(surfaces, Pose.stack([pose]))
            write_mask(folder / "masks" / f"{index}-{name}.png", surfaces.read_albedo()[0, ..., 3] > 0.5)
            truth[f"{index}-{name}"] = pose.matrix.tolist()
    video.release()
    (folder / "truth.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
