"""Label a cube in one frame, carry it to the others, and count the frames where it is on target.

    python benchmarks/propagation.py SEQUENCES static --box 192,238,152,130 --sheet desk.jpg
    python benchmarks/propagation.py SEQUENCES moving --box 362,205,168,155 --sheet handheld.jpg

SEQUENCES holds ViSP's `visp_desk_cube` and `visp_cube_handheld`. The first label is `studio.estimate` on the box.

Neither sequence has a true pose of the cube per frame, so a second method judges, which shares only the renderer with
the first: SIFT matches between the frame and renders of the textured mesh, and OpenCV's PnP. A proposal is on target
if no corner is farther from the judge's than 10% of the cube's diameter in the picture. The texture tells the cube's
sides apart, so no symmetry is forgiven.

SIFT fails on frames that motion has blurred. There a weaker check stands in: the proposal's render is slid over the
whole frame, and must correlate best within 3% of the diameter of where it was proposed, by 0.6 or more. Both counts are
printed, with how often the weaker check lets a spoiled pose through. All this is a model's judgement, not ground truth.
"""

import argparse
import itertools
import json
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import trimesh

import studio
from studio.formats.photo import write_picture
from studio.geometry.arrays import normalised
from studio.geometry.pose import about_centre, looking_along, sphere_points
from studio.operations import projects
from studio.operations.propagate import follow, propagate
from studio.operations.videos import extract_frames
from studio.rendering.model import Model, Surfaces
from studio.segmentation.prompt import Prompt

ON_TARGET = 0.1
FEWEST_INLIERS = 12
PEAK_WITHIN, LEAST_CORRELATION = 0.03, 0.6
TILE, COLUMNS, EVEN, WORST = 190, 8, 24, 16


class Judge:
    """The pose of a textured mesh in one frame, with no start and no other frame."""

    def __init__(self, mesh, camera):
        self.camera, self.sift = camera, cv2.SIFT_create(contrastThreshold=0.02)
        self.model = model = Model(mesh)
        view = studio.Camera.centred(600, 256, 256)
        surfaces, points, descriptors = Surfaces(view, 1), [], []
        for direction in sphere_points(40):
            pose = about_centre(looking_along(direction), np.array([0, 0, 5 * mesh.radius]), mesh.centre)
            model.draw(surfaces, studio.Pose.stack([pose]))
            depth, colours = surfaces.read_geometry()[0, ..., 3], surfaces.read_albedo()[0, ..., :3]
            inside = cv2.erode((depth > 0).astype(np.uint8), np.ones((7, 7)))
            pixels, found = self.features(cv2.GaussianBlur((colours * 255).astype(np.uint8), (0, 0), 0.8), inside)
            columns, rows = pixels.round().astype(int).T
            points.append(pose.inverse().apply(view.rays(pixels) * depth[rows, columns, None]))
            descriptors.append(found)
        self.points, self.descriptors = np.concatenate(points), np.concatenate(descriptors)

    def features(self, pixels, mask=None):
        keypoints, descriptors = self.sift.detectAndCompute(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), mask)
        return np.array([each.pt for each in keypoints]), np.sqrt(descriptors / descriptors.sum(1, keepdims=True))

    def pose(self, pixels):
        places, descriptors = self.features(pixels)
        likeness = descriptors @ self.descriptors.T
        alike = likeness.max(1) > 0.93
        points, places = self.points[likeness.argmax(1)[alike]], places[alike]
        if len(points) < FEWEST_INLIERS:
            return None
        given = self.camera.matrix, np.array(self.camera.distortion)
        solved, turn, shift, inliers = cv2.solvePnPRansac(
            points, places, *given, iterationsCount=3000, reprojectionError=2.5, flags=cv2.SOLVEPNP_AP3P
        )
        if not solved or len(inliers) < FEWEST_INLIERS:
            return None
        kept = points[inliers.ravel()], places[inliers.ravel()]
        turn, shift = cv2.solvePnPRefineLM(*kept, *given, *cv2.solvePnP(*kept, *given, flags=cv2.SOLVEPNP_SQPNP)[1:])
        return studio.Pose(cv2.Rodrigues(turn)[0], shift.ravel())

    def correlates(self, pixels, pose):
        if pose is None:
            return False
        surfaces = Surfaces(self.camera, 1)
        self.model.draw(surfaces, studio.Pose.stack([pose]))
        render = surfaces.read_albedo()[0]
        left, top, width, height = cv2.boundingRect((render[..., 3] > 0).astype(np.uint8))
        crop = render[top : top + height, left : left + width]
        template, mask = cv2.GaussianBlur(crop[..., :3], (0, 0), 1.5), crop[..., 3].copy()
        scores = cv2.matchTemplate(pixels / np.float32(255), template, cv2.TM_CCOEFF_NORMED, mask=mask)
        _, best, _, (x, y) = cv2.minMaxLoc(np.nan_to_num(scores, posinf=0))
        return best >= LEAST_CORRELATION and np.hypot(x - left, y - top) < PEAK_WITHIN * np.hypot(width, height)


def spoiled(mesh, pose, generator):
    """Turned by 15° about a random axis through the centre, which moves a corner by about 10% of the diameter."""
    turn = cv2.Rodrigues(np.radians(15) * normalised(generator.normal(size=3)))[0]
    return pose and about_centre(turn @ pose.rotation, pose.apply(mesh.centre), mesh.centre)


def corners(mesh, camera, pose):
    return camera.project(pose.apply(np.array(list(itertools.product(*mesh.bounds.T)))))


def error(mesh, camera, pose, reference):
    """The largest distance between corners, as a share of the diameter in the picture."""
    if pose is None or reference is None:
        return np.inf
    own, other = corners(mesh, camera, pose), corners(mesh, camera, reference)
    return np.linalg.norm(own - other, axis=1).max() / np.linalg.norm(other - other[:, None], axis=2).max()


def tile(path, mesh, camera, poses, caption):
    """The proposal in magenta, over the judge's pose in green."""
    picture, drawn = studio.load_photo(path).pixels.copy(), np.array([[0, 0], [camera.width, camera.height]])
    edges = [(start, start | bit) for start in range(8) for bit in (1, 2, 4) if not start & bit]
    for pose, colour in zip(poses[::-1], ((0, 255, 0), (255, 0, 255)), strict=True):
        if pose is not None:
            drawn = corners(mesh, camera, pose)
            cv2.polylines(picture, list((drawn[edges] * 16).astype(np.int32)), False, colour, 1, cv2.LINE_AA, 4)
    side = int(1.25 * np.ptp(drawn, axis=0).max())
    crop = cv2.getRectSubPix(picture, (side, side), tuple(drawn.mean(0)))
    caption = caption.replace("inf%", "unsolved")
    return cv2.putText(
        cv2.resize(crop, (TILE, TILE), interpolation=cv2.INTER_AREA), caption, (3, 14), 0, 0.5, (255, 255, 0), 2
    )


def propose(scratch, frames, mesh_path, first, moving):
    """The label of each frame but the first."""
    with projects.create_project(scratch / "benchmark.studio") as project:
        mesh, photos = projects.add_mesh(project, mesh_path, "m"), projects.add_photos(project, frames)
        projects.set_camera(project, [photo.id for photo in photos], first.camera, "sequence.json")
        label = projects.store_estimate(project, photos[0].id, mesh.id, Prompt(), first)
        projects.accept_labels(project, [label])
    wall, cpu = time.perf_counter(), time.process_time()
    found = follow(scratch / "benchmark.studio", label.id) if moving else propagate(scratch / "benchmark.studio")
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(f"Proposed in {len(found.labels)} of {len(frames) - 1} frames", *found.notes, sep="\n")
    print(f"{(len(frames) - 1) / wall:.1f} fps with reading ({wall:.1f} s), and {cpu:.1f} s of CPU time")
    labels = {label.photo_id: label for label in found.labels}
    return [labels.get(photo.id) for photo in photos[1:]]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sequences", type=Path)
    parser.add_argument("kind", choices=["static", "moving"])
    parser.add_argument("--box", required=True, help="X,Y,W,H around the cube in the first frame")
    parser.add_argument("--bare", action="store_true", help="propagate a mesh with no colour")
    parser.add_argument("--judge-every", type=int, default=1, metavar="N")
    parser.add_argument("--sheet", type=Path, help="write overlays: evenly spread, then the worst")
    arguments = parser.parse_args()
    moving = arguments.kind == "moving"
    folder = arguments.sequences / ("visp_cube_handheld" if moving else "visp_desk_cube")
    sequence = json.loads((folder / "sequence.json").read_text())
    mesh_path = arguments.sequences / "visp_cube_handheld/model/cube.obj"
    mesh = studio.load_mesh(mesh_path, "m")

    with tempfile.TemporaryDirectory() as name:
        scratch, started = Path(name), time.process_time()
        if moving:
            frames = extract_frames(folder / sequence["video"], scratch / "frames")
            print(f"Extracting the frames took {time.process_time() - started:.1f} s of CPU time")
        else:
            frames = sorted((folder / "images").iterdir())
        box = [float(part) for part in arguments.box.split(",")]
        first = studio.estimate(frames[0], mesh, camera=np.array(sequence["K"]), box=box)
        if arguments.bare:
            trimesh.creation.box(bounds=mesh.bounds).export(mesh_path := scratch / "bare.ply")
        labels, camera = propose(scratch, frames, mesh_path, first, moving), first.camera
        poses = [label and label.camera_from_object for label in labels]

        judge, judged = Judge(mesh, camera), range(0, len(poses), arguments.judge_every)
        verdicts = {index: judge.pose(studio.load_photo(frames[index + 1]).pixels) for index in judged}
        errors = {index: error(mesh, camera, poses[index], verdicts[index]) for index in judged}
        values = np.array(list(errors.values()))
        unsolved = [(studio.load_photo(frames[i + 1]).pixels, poses[i]) for i in judged if verdicts[i] is None]
        generator = np.random.default_rng(0)
        hits, passed = np.sum(values < ON_TARGET), sum(judge.correlates(*each) for each in unsolved)
        fooled = sum(judge.correlates(pixels, spoiled(mesh, pose, generator)) for pixels, pose in unsolved)
        print(f"On target, in a model's judgement: {(hits + passed) / len(judged):.1%} of {len(judged)} frames")
        median = np.median(values[np.isfinite(values)])
        print(f"  by SIFT and PnP: {hits} of {len(judged) - len(unsolved)}; median error {median:.1%} of the diameter")
        print(f"  by correlation: {passed} of the other {len(unsolved)}; {fooled} would pass if turned by 15°")
        if not moving:
            cube = (
                studio.Pose.from_matrix(sequence["frames"][0]["world_to_camera"]).inverse() @ first.camera_from_object
            )
            grid = [studio.Pose.from_matrix(frame["world_to_camera"]) @ cube for frame in sequence["frames"][1:]]
            for title, others in (("Proposals", poses), ("The judge's poses", verdicts)):
                offs = [error(mesh, camera, others[index], grid[index]) for index in judged if others[index]]
                print(f"{title} within 10% of the first label as the published grid poses move it: ", end="")
                print(f"{np.sum(np.less(offs, ON_TARGET))} of {len(offs)}")
        if arguments.sheet:
            shown = [judged[int(place)] for place in np.linspace(0, len(judged) - 1, EVEN)]
            shown += (sorted(judged, key=errors.get, reverse=True) * WORST)[:WORST]
            tiles = [
                tile(frames[each + 1], mesh, camera, (poses[each], verdicts[each]), f"{each + 1}: {errors[each]:.0%}")
                for each in shown
            ]
            rows = [np.hstack(tiles[start : start + COLUMNS]) for start in range(0, len(tiles), COLUMNS)]
            write_picture(arguments.sheet, np.vstack(rows))


if __name__ == "__main__":
    main()
