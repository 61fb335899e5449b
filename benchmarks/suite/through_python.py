"""Each feature as a call of the Python API. It takes the case, and returns the answer."""

from collections.abc import Iterator
from contextlib import contextmanager

from suite.case import NOT_TIMED
from suite.measuring import stopwatch


def _estimate(studio, c):
    found = studio.estimate(c.folder / "photo.jpg", c.folder / "object.glb", camera=c.folder / "camera.json", box=c.box)
    return [found.camera_from_object.matrix]


def _propose(studio, c, verb):
    with studio.open_project(c.project) as project:
        studio.store_proposals(project, verb(next(iter(project.document.labels))).labels, "propose")


def _evaluate(studio, c):
    scores = studio.evaluate(c.folder / "bop", c.folder / "results.csv").overall
    return scores["targets"], scores["ar"]


def _survey(studio, c):
    found = studio.inspect_venue(c.folder / "hall.ply")
    return found.ceiling - found.floor


def _served(summary):
    return summary.area, summary.share


def _suggest(studio, c):
    found = studio.suggest_cameras(c.project, count=4)
    return len(found.cameras), found.shares[0]


def _place(studio, c):
    from studio.formats.pairs import read_pairs

    pairs = read_pairs(c.folder / "pairs.csv")[0]
    found = studio.place_by_pairs(c.folder / "photo.jpg", pairs, camera=c.folder / "camera.json")
    return [found.placed.venue_from_camera.translation]


def _markers(studio, c):
    found = studio.find_markers_in(c.folder / "photos", c.dictionary, camera=c.folder / "camera.json", side=c.side)
    return [[marker["id"] for marker in photo] for photo in found.photos.values()]


def _track(studio, c):
    found = studio.track_objects(
        c.folder / "carton-track.mp4", c.folder / "carton.map", camera=c.folder / "camera.json"
    )
    return [frame.objects[0].camera_from_object.matrix if frame.objects else None for frame in found.frames]


CASES = {
    "start": lambda s, c: "estimate" in s.__all__,
    "doctor": lambda s, c: any(check.name == "OpenGL" for check in s.doctor().checks),
    "demo": lambda s, c: [s.demo(c.out).estimate.camera_from_object.matrix],
    "inspect": lambda s, c: s.inspect_file(c.folder / "object.glb")["triangles"],
    "segment": lambda s, c: s.save_mask(c.out / "mask.png", s.segment(c.folder / "photo.jpg", box=c.box)),
    "estimate": _estimate,
    "label": lambda s, c: s.label_object(c.project, "photo.jpg", "engine", c.box),
    "symmetries": lambda s, c: s.object_symmetries(c.project, detect=True),
    "train-pose": lambda s, c: s.train(c.folder / "object.glb", out=c.out, steps=c.size),
    "train-detector": lambda s, c: s.train_project(c.project, out=c.out, steps=c.size),
    "train-markers": lambda s, c: s.train_markers(c.out, steps=c.size),
    "find": lambda s, c: s.prelabel(c.project),
    "batch": lambda s, c: s.batch(c.folder, c.out / "results.csv", detections=c.folder / "boxes.json"),
    "add": lambda s, c: s.add_files(c.out / "new.studio", c.folder / "photos"),
    "status": lambda s, c: sum(s.project_status(c.project).labels.values()),
    "accept": lambda s, c: s.accept_proposals(c.project, photo=c.photo, min_confidence=0, complete=True),
    "remove": lambda s, c: s.remove(c.project, photo=c.photo),
    "undo": lambda s, c: s.undo(c.project),
    "merge": lambda s, c: s.merge(c.project, c.folder / "other.studio"),
    "relink": lambda s, c: s.relink(c.project, c.place),
    "import": lambda s, c: s.import_dataset(c.folder / "bop", c.out / "new.studio"),
    "export": lambda s, c: s.export(c.project, c.out / "bop"),
    "evaluate": _evaluate,
    "propagate": lambda s, c: _propose(s, c, lambda _: s.propagate(c.project)),
    "follow": lambda s, c: _propose(s, c, lambda label: s.follow(c.project, label)),
    "calibrate-board": lambda s, c: s.calibrate(sorted(c.folder.glob("photos/*")), board=c.board).focal_px,
    "calibrate-mesh": lambda s, c: (
        s.calibrate(c.folder / "photo.jpg", mesh=c.folder / "engine.glb", box=c.box).focal_px
    ),
    "board": lambda s, c: s.print_board("chessboard:9x6", c.out / "out.pdf"),
    "survey": _survey,
    "coverage": lambda s, c: _served(s.summarise(s.cover_venue(c.project))),
    "report": lambda s, c: s.coverage_report(c.project, None, c.out / "out.pdf"),
    "suggest": _suggest,
    "place": _place,
    "landmark": lambda s, c: s.mount_marker(c.project, s.PrintedMarker("5X5_1000", 999, 0.3), (2, 9, 0), on="floor"),
    "reach": lambda s, c: _served(s.phone_coverage(c.project).summary().whole),
    "locate": lambda s, c: [s.locate(c.project, c.folder / "photo.jpg").position.venue_from_camera.translation],
    "serve": NOT_TIMED,
    "markers": _markers,
    "marker-sheet": lambda s, c: s.print_markers("5X5_1000", range(1, c.size + 1), 0.05, c.out / "out.pdf"),
    "scan": lambda s, c: s.scan_object(
        c.folder / "carton-scan.mp4", camera=c.folder / "camera.json", box=c.box, out=c.out / "carton.map"
    ),
    "map": lambda s, c: s.save_map(c.out / "carton.map", s.sized_by_side(s.load_map(c.folder / "carton.map"), 0.24)),
    "mesh": lambda s, c: s.map_mesh(c.folder / "carton.map", c.out / "carton.glb"),
    "track": _track,
}


@contextmanager
def runner(name: str) -> Iterator:
    def run(case, span):
        with stopwatch(span):
            import studio

            return CASES[name](studio, case)

    yield run
