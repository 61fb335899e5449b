"""Each feature as a cold `studio` command: its arguments, and the answer in what `--json` prints."""

import json
import sys
from operator import itemgetter

from suite.case import Case

PHOTO_AND_BOX = "{folder}/photo.jpg --box {box}"
CAMERA = "--camera {folder}/camera.json"
TRAIN = "--steps {size} --out {out} --kind"


def _pose(found):
    return [found["camera_from_object"]]


def _position(matrix):
    return [[row[3] for row in matrix[:3]]]


CASES = {
    "start": ("--help", lambda text: "estimate" in text),
    "doctor": ("doctor", lambda found: any(check["name"] == "OpenGL" for check in found["checks"])),
    "demo": ("demo --out {out}", _pose),
    "inspect": ("inspect {folder}/object.glb", itemgetter("triangles")),
    "estimate": (f"estimate {PHOTO_AND_BOX} {CAMERA} --mesh {{folder}}/object.glb", _pose),
    "label": ("label {project} --photo photo.jpg --object engine --box {box}", None),
    "symmetries": ("symmetries {project} --detect", None),
    "train-pose": (f"train {{folder}}/object.glb {TRAIN} pose", None),
    "train-detector": (f"train {{project}} {TRAIN} detector", None),
    "train-markers": (f"train {TRAIN} markers", None),
    "find": ("find {project}", None),
    "batch": ("batch {folder} --detections {folder}/boxes.json --out {out}/results.csv", None),
    "add": ("add {out}/new.studio {folder}/photos", None),
    "status": ("status {project}", lambda found: sum(found["labels"].values())),
    "accept": ("accept {project} --photo {photo} --min-confidence 0 --complete", None),
    "remove": ("remove {project} --photo {photo}", None),
    "undo": ("undo {project}", None),
    "merge": ("merge {project} {folder}/other.studio", None),
    "relink": ("relink {project} {place}", None),
    "import": ("import {folder}/bop --out {out}/new.studio", None),
    "export": ("export {project} --out {out}/bop", None),
    "evaluate": (
        "evaluate {folder}/bop {folder}/results.csv",
        lambda found: (found["all"]["targets"], found["all"]["ar"]),
    ),
    "propagate": ("propagate {project}", None),
    "follow": ("follow {project} --photo {photo} --object object", None),
    "calibrate-board": ("calibrate {photos} --board {board}", itemgetter("focal_px")),
    "calibrate-mesh": (f"calibrate {PHOTO_AND_BOX} --mesh {{folder}}/engine.glb", itemgetter("focal_px")),
    "board": ("board chessboard:9x6 --out {out}/out.pdf", None),
    "survey": ("survey {folder}/hall.ply", lambda found: found["ceiling"] - found["floor"]),
    "coverage": ("coverage {project}", itemgetter("area", "share")),
    "report": ("coverage {project} --report {out}/out.pdf", None),
    "suggest": (
        "suggest {project} --count 4 --out {out}/cameras.json",
        lambda found: (len(found["cameras"]), found["share"]),
    ),
    "place": (f"place {{folder}}/photo.jpg --pairs {{folder}}/pairs.csv {CAMERA}", lambda found: [found["position"]]),
    "landmark": ("landmark marker {project} 5X5_1000 999 --side 0.3 --at 2,9,0 --on floor", None),
    "reach": ("reach {project}", lambda found: (found["whole"]["area"], found["whole"]["share"])),
    "locate": (
        "locate {project} {folder}/photo.jpg",
        lambda found: _position(next(iter(found["photos"].values()))["venue_from_camera"]),
    ),
    "markers": (
        f"markers {{folder}}/photos --dictionary {{dictionary}} --side {{side}} {CAMERA}",
        lambda found: [[marker["id"] for marker in photo] for photo in found["photos"].values()],
    ),
    "marker-sheet": ("marker-sheet --dictionary 5X5_1000 --ids 1-{size} --side 0.05 --out {out}/out.pdf", None),
    "scan": (f"scan {{folder}}/carton-scan.mp4 {CAMERA} --box {{box}} --out {{out}}/carton.map", None),
    "map": ("map {folder}/carton.map --size 0.24 --out {out}/carton.map", None),
    "mesh": ("mesh {folder}/carton.map --out {out}/carton.glb", None),
    "track": (
        f"track {{folder}}/carton-track.mp4 {CAMERA} --maps {{folder}}/carton.map",
        lambda found: [frame[0]["camera_from_object"] if frame else None for frame in found["frames"]],
    ),
}


def command(name: str, case: Case) -> list[str]:
    fields, words = vars(case) | {"box": ",".join(map(str, getattr(case, "box", ())))}, []
    for word in CASES[name][0].split():
        words += map(str, sorted(case.folder.glob("photos/*"))) if word == "{photos}" else [word.format(**fields)]
    return [sys.executable, "-m", "studio", *words, *["--json"] * (name != "start")]


def answer(name: str, output: str) -> object:
    read = CASES[name][1]
    return read and read(output if name == "start" else json.loads(output))
