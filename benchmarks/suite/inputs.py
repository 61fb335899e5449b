"""Seeded inputs. A maker fills a folder for a size, and returns the facts that the interfaces and the checks need."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import cv2
import large_inputs
import large_project
import numpy as np
from scipy.spatial.transform import Rotation
from voxelising import write_scan

import studio
from studio.formats import bop
from studio.formats.camera import read_any_camera, write_camera
from studio.formats.mask import read_mask, write_mask
from studio.formats.mesh import write_mesh
from studio.formats.pairs import write_pairs
from studio.formats.photo import read_photo, write_phone_photo, write_picture
from studio.formats.ply_writer import write_ply
from studio.formats.video import read_frames
from studio.geometry.arrays import normalised
from studio.geometry.cuboid import cuboid
from studio.geometry.pose import about_centre, looking_along
from studio.operations import projects, sample, venues
from studio.project.project import Edit, write_project
from studio.project.records import Label
from studio.synthesis import carton
from studio.synthesis.boards import photograph_board
from studio.synthesis.furniture import vase
from studio.synthesis.sample import photograph, toy_engine
from studio.synthesis.venues import hall, hall_cameras

PROJECT = "project.studio"
DEGREES_PER_FRAME = 5


def made(root: Path, maker, size: int) -> tuple[Path, dict]:
    """The folder and the facts, from an earlier run if that finished them."""
    folder = root / f"{maker.__name__}-{size}"
    if not (facts := folder / "facts.json").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        facts.write_text(json.dumps(maker(folder, size) or {}, default=np.ndarray.tolist))
    return folder, json.loads(facts.read_text())


def nothing(folder, size):
    pass


def pebble(folder, triangles):
    pixels, box = large_inputs.pebble_photo()
    write_picture(folder / "photo.jpg", _grainy(pixels, triangles))
    write_mesh(folder / "object.glb", mesh := large_inputs.pebble(triangles))
    _project(folder, folder / "object.glb", [folder / "photo.jpg"], large_inputs.SMALL)
    return {"box": box, "truth": [large_inputs.TRUTH.matrix], "triangles": mesh.triangles}


def one_mesh(folder, size):
    write_mesh(folder / "object.glb", large_inputs.pebble(20_000))
    _project(folder, folder / "object.glb", [], None)


def turned(folder, triangles):
    shape = vase((0, 0, 0), 0.3, (200, 120, 80), round((triangles / 2) ** 0.5))
    write_mesh(folder / "object.glb", studio.Mesh((shape,)))
    _project(folder, folder / "object.glb", [], None)


def engine(folder, kilopixels):
    """The sample, enlarged."""
    scene = studio.make_sample(folder)
    small = read_any_camera(scene.camera)
    photo, zoom = _enlarged(scene.photo, kilopixels)
    camera = small.resized(*photo.shape[1::-1])
    mask = read_mask(scene.mask, small.width, small.height).astype(np.uint8)
    write_mask(scene.mask, cv2.resize(mask, photo.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT) > 0)
    write_picture(folder / "photo.jpg", photo)
    _project(folder, scene.mesh, [folder / "photo.jpg"], camera)
    return {"box": np.multiply(scene.box, zoom), "truth": [scene.camera_from_object.matrix], "focal": camera.fx}


def write_dataset(folder, count):
    """Renders of the sample engine as a BOP dataset, with `boxes.json`. Returns the last scene; all have its pose."""
    mesh, photos, cameras, boxes = toy_engine(), folder / "test/000001", {}, []
    write_ply(bop.mesh_path(folder, 1), mesh, "mm")
    for number in range(count):
        scene = photograph(mesh, np.random.default_rng([count, number]))
        write_picture(photos / f"rgb/{number:06d}.png", scene.pixels)
        cameras[number] = {"cam_K": scene.camera.matrix.ravel().tolist()}
        box = np.add(studio.Box.around(scene.mask), number % 5).tolist()
        boxes.append({"scene_id": 1, "image_id": number, "category_id": 1, "bbox": box})
    (photos / "scene_camera.json").write_text(json.dumps(cameras))
    (folder / "boxes.json").write_text(json.dumps(boxes))
    return scene


def engines(folder, photos):
    scene = write_dataset(folder, photos)
    _project(folder, studio.make_sample(folder).mesh, sorted(folder.glob("test/*/rgb/*.png")), scene.camera)
    return {"truth": [scene.camera_from_object.matrix] * photos}


def labelled(folder, photos):
    """Three engines in each photo, as a finished project, as a BOP dataset, and as results that are all right."""
    scene, generator = studio.make_sample(folder), np.random.default_rng(0)
    files = _links([scene.photo], folder / "photos", photos)
    places = np.tile([[-0.22, 0, 0.8], [0, 0, 0.8], [0.22, 0, 0.8]], (photos, 1))
    poses = studio.Pose(Rotation.random(len(places), rng=generator).as_matrix(), places)
    labels = [(index // 3, poses[index]) for index in range(len(places))]
    _project(folder, scene.mesh, files, read_any_camera(scene.camera), labels)
    with projects.open_project(folder / PROJECT) as project:
        projects.set_photo_status(project, list(project.document.photos), "complete")
    studio.export(folder / PROJECT, folder / "bop")
    images, (object_id,) = bop.list_photos(folder / "bop"), bop.object_ids(folder / "bop")
    rows = (bop.Result(images[at].scene_id, images[at].image_id, object_id, 1, pose, 0) for at, pose in labels)
    bop.write_results(folder / "results.csv", rows)


def under_way(folder, photos):
    """A half-reviewed project whose latest step completed a photo, and a copy in which all is accepted."""
    large_project.build(folder, photos).rename(folder / PROJECT)
    shutil.copy(folder / PROJECT, folder / "other.studio")
    studio.accept_proposals(folder / "other.studio", min_confidence=0)
    studio.accept_proposals(folder / PROJECT, photo=f"{photos // 2:05d}.jpg", min_confidence=0, complete=True)
    return {"photo": f"{photos - 1:05d}.jpg"}


def moved(folder, photos):
    """A project whose photos are no longer where it says."""
    source = made(folder.parent, under_way, photos)[0]
    document = studio.read_document(source / PROJECT)
    lost = [replace(photo, path=folder / "photos" / photo.path.name) for photo in document.photos.values()]
    kept = (document.cameras, document.meshes, document.labels)
    write_project(folder / PROJECT, [*lost, *(record for table in kept for record in table.values())])
    return {"place": str(source)}


def boards(folder, photos):
    board, camera = studio.Board(9, 6, 0.025), studio.Camera.centred(1400, 1600, 1200)
    generator = np.random.default_rng(photos)
    for index, heading in enumerate(generator.uniform(0, 2 * np.pi, photos)):
        turn = looking_along(normalised(np.array([0.7 * np.cos(heading), 0.7 * np.sin(heading), 1])))
        pose = about_centre(turn, generator.normal([0, 0, 0.5], 0.02), board.corners.mean(0))
        write_picture(folder / f"photos/{index:05d}.jpg", photograph_board(board, camera, pose, generator))
    return {"board": str(board), "focal": camera.fx}


def surveyed(folder, pairs):
    generator, (camera, pose) = np.random.default_rng(0), hall_cameras()[3]
    pixels = generator.uniform(20, [camera.width - 20, camera.height - 20], (pairs, 2))
    points = pose.apply(camera.directions(pixels) * generator.uniform(5, 30, (pairs, 1)))
    pixels += generator.normal(0, 0.5, pixels.shape)
    write_pairs(folder / "pairs.csv", list(map(studio.PointPair, map(tuple, points), map(tuple, pixels))))
    write_picture(folder / "photo.jpg", np.full((camera.height, camera.width, 3), 128, np.uint8))
    write_camera(folder / "camera.json", camera)
    return {"position": pose.translation}


def sheets(folder, photos):
    own = studio.make_marker_sample(folder)
    _links(own.photos, folder / "photos", photos)
    return {"dictionary": own.dictionary, "side": own.side}


def walk(folder, frames):
    """A walk round the carton: as a video, and as a project of photos with a plain box labelled in the first."""
    film = studio.make_scan_sample(folder, frames=(frames, 2), turn=np.radians(DEGREES_PER_FRAME * frames))
    photos = studio.extract_frames(film.scan, folder / "photos")
    write_mesh(folder / "object.glb", cuboid(carton.SIDES))
    _project(folder, folder / "object.glb", photos, carton.CAMERA, [(0, film.scan_poses[0])])
    return {"box": film.box, "truth": film.scan_poses.matrix, "photo": photos[0].name}


def whole_map(folder, frames):
    """The carton from all round. Its true outline stands in for the segmenter."""
    film = studio.make_scan_sample(folder, frames=(frames, 2))
    pictures = list(read_frames(film.scan))

    def outline(pixels, box):
        return carton.silhouette(film.scan_poses[[np.array_equal(pixels, each) for each in pictures].index(True)])

    scan = studio.scan_object(film.scan, camera=film.camera, box=film.box, outliner=outline)
    studio.save_map(folder / "carton.map", studio.sized_by_side(studio.squared(scan.map), film.length))


def mapped(folder, keyframes):
    """The whole map, with its keyframes thinned or repeated."""
    whole = studio.load_map(made(folder.parent, whole_map, 24)[0] / "carton.map")
    chosen = (whole.keyframes[index * len(whole.keyframes) // keyframes] for index in range(keyframes))
    studio.save_map(folder / "carton.map", replace(whole, keyframes=tuple(chosen)))


def slide(folder, frames):
    shutil.copy(made(folder.parent, whole_map, 24)[0] / "carton.map", folder)
    return {"truth": studio.make_scan_sample(folder, frames=(2, frames)).track_poses.matrix}


def venue(folder, area):
    """A furnished hall with 20 cameras, and a marker on the floor for every 100 m²."""
    length, width = (area * 5 / 3) ** 0.5, (area * 3 / 5) ** 0.5
    write_ply(folder / "hall.ply", hall(length, width), "m")
    cameras = enumerate(hall_cameras(20, length, width), 1)
    with projects.create_project(folder / PROJECT) as project:
        venues.set_venue(project, "Hall", studio.Venue("mesh", folder / "hall.ply", "m"))
        layout = studio.Layout("Walls", tuple(studio.PlacedCamera(f"Camera {at}", *pair) for at, pair in cameras))
        venues.store_layout(project, layout)
    for index, place in enumerate(np.random.default_rng(0).uniform(1, [length - 5, width - 1], (area // 100, 2))):
        studio.mount_marker(folder / PROJECT, studio.PrintedMarker("5X5_1000", index, 0.3), (*place, 0), on="floor")


def cloud(folder, points):
    write_scan(folder / "hall.ply", points)


def museum(folder, kilopixels):
    """The demo's project, with its visitor's photo enlarged."""
    demo = studio.demo(folder)
    demo.project.rename(folder / PROJECT)
    write_phone_photo(folder / "photo.jpg", _enlarged(demo.visitor, kilopixels)[0], round(sample.VISITOR_LENS_MM))
    return {"position": demo.venue_from_visitor.translation}


def visitors(folder, phones):
    source, facts = made(folder.parent, museum, 1200)
    with projects.open_project(source / PROJECT) as project:
        projects.save_copy(project, folder / PROJECT)
    pixels = read_photo(source / "photo.jpg").pixels
    for index in range(phones):
        write_phone_photo(
            folder / f"photos/{index}.jpg", _grainy(pixels, [phones, index]), round(sample.VISITOR_LENS_MM)
        )
    return facts


def _project(folder, mesh, photos, camera, labels=()):
    """Writes the camera's file too. `labels` are accepted, each as a photo's index and a pose."""
    with projects.create_project(folder / PROJECT) as project:
        record, ids = projects.add_mesh(project, mesh), [each.id for each in projects.add_photos(project, photos)]
        if camera:
            write_camera(folder / "camera.json", camera)
            projects.set_camera(project, ids, camera, "given values")
        if labels:
            records = [Label(ids[at], record.id, camera_from_object=pose, accepted=True) for at, pose in labels]
            project.apply(Edit("label", put=records))


def _links(sources, folder, count):
    folder.mkdir()
    links = [folder / f"{index:05d}{sources[0].suffix}" for index in range(count)]
    for index, link in enumerate(links):
        link.hardlink_to(sources[index % len(sources)])
    return links


def _enlarged(path, kilopixels):
    """The pixels, and the zoom."""
    small = read_photo(path).pixels
    height, width = small.shape[:2]
    # Sides in whole multiples of 4 and 3 keep the pixels square.
    unit = round((kilopixels * 1000 / 12) ** 0.5)
    assert width * 3 == height * 4
    return _grainy(cv2.resize(small, (4 * unit, 3 * unit), interpolation=cv2.INTER_CUBIC), kilopixels), 4 * unit / width


def _grainy(pixels, seed):
    """The segmenter would know a copy of an earlier photo, and skip most of its work."""
    return cv2.add(pixels, np.random.default_rng(seed).integers(6, size=pixels.shape, dtype=np.uint8))
