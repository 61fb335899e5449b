"""Whether a result is right. Each takes the case and an interface's answer; some read what it wrote in its place."""

import re

import numpy as np
from safetensors import safe_open

import studio
from studio.formats import bop
from studio.formats.mask import read_mask
from studio.geometry.pose import rotation_angle
from studio.synthesis.carton import SIDES
from studio.synthesis.paper import SHAPES

DEGREES, SHARE_OF_DISTANCE = 5, 0.05
MOSTLY = 0.8
"""The share of photos, frames or markers that must be right."""


def confirmed(case, answer):
    return answer is True


def poses(case, matrices):
    """One for each true pose, or None."""
    right = [
        found is not None
        and np.degrees(rotation_angle(np.array(found)[:3, :3], truth[:3, :3])) < DEGREES
        and np.linalg.norm(np.array(found)[:3, 3] - truth[:3, 3]) < SHARE_OF_DISTANCE * np.linalg.norm(truth[:3, 3])
        for found, truth in zip(matrices, np.array(case.truth), strict=True)
    ]
    return np.mean(right) >= MOSTLY


def stored_poses(case, _):
    document = studio.read_document(case.project)
    labels = (document.labels.owned_by(each.id) for each in sorted(document.photos.values(), key=lambda p: p.order))
    return poses(case, [own[0].camera_from_object.matrix if len(own) == 1 else None for own in labels])


def results(case, _):
    return poses(case, [row.camera_from_object.matrix for row in bop.read_results(case.out / "results.csv")])


def turns(case, matrices):
    """A map has a frame of its own, so only the turns since the first pose can be compared."""
    pairs = zip(matrices, np.array(case.truth), strict=True)
    offsets = [truth[:3, :3].T @ np.array(found)[:3, :3] for found, truth in pairs if found is not None]
    return sum(np.degrees(rotation_angle(each, offsets[0])) < DEGREES for each in offsets) >= MOSTLY * len(matrices)


def scanned(case, _):
    (path,) = case.out.rglob("*.map")
    keyframes = studio.load_map(path).keyframes
    truth = type(case)(truth=[case.truth[each.frame] for each in keyframes])
    reached = max(each.frame for each in keyframes) + 1 >= case.size * 0.6
    return reached and turns(truth, [each.camera_from_object.matrix for each in keyframes])


def resized_map(case, _):
    return abs(np.ptp(studio.load_map(case.out / "carton.map").bounds, axis=0).max() - 0.24) < 0.005


def carton_mesh(case, _):
    return np.allclose(np.sort(studio.load_mesh(case.out / "carton.glb").extent), sorted(SIDES), rtol=0.3)


def mask(case, _):
    height, width = studio.load_photo(case.folder / "photo.jpg").pixels.shape[:2]
    found, truth = (read_mask(folder / "mask.png", width, height) for folder in (case.out, case.folder))
    return (found & truth).sum() > 0.85 * (found | truth).sum()


def focal(case, pixels):
    return abs(pixels / case.focal - 1) < 0.05


def positions(case, places):
    return len(places) > 0 and np.linalg.norm(np.subtract(places, case.position), axis=1).max() < 0.1


def marker_ids(case, photos):
    """The sample's three photos come in turn, and each shows the next few ids."""
    count = len(SHAPES)
    right = [found // count == index % 3 for index, ids in enumerate(photos) for found in set(ids)]
    return all(right) and len(right) >= MOSTLY * count * case.size


def trained(case, _):
    """So few steps teach nothing, so this asks only for a whole network that had them all."""
    (path,) = case.out.rglob("*.safetensors")
    with safe_open(path, "pt") as file:
        names = file.keys()
        finite = all(file.get_tensor(name).isfinite().all() for name in names)
        return bool(names) and finite and file.metadata()["steps"] == str(case.size)


def turns_about_z(case, _):
    (mesh,) = studio.read_document(case.project).meshes.values()
    return any(abs(axis.direction[2]) > 0.99 and order is None for axis, order in mesh.symmetries.folds())


def holds(expected, name=None):
    """`expected` gives, for a size, the photos, labels and accepted labels of the project, or of one in `out`."""

    def check(case, _):
        document = studio.read_document(case.out / name if name else case.project)
        labels = document.labels.values()
        return (len(document.photos), len(labels), sum(label.accepted for label in labels)) == expected(case.size)

    return check


def relinked(case, _):
    return sum(photo.path.is_file() for photo in studio.read_document(case.project).photos.values()) == case.size


def exported(case, _):
    scenes = case.out / "bop/test"
    return [len(list(scenes.glob(f"*/{kind}/*"))) for kind in ("rgb", "mask_visib")] == [case.size, 3 * case.size]


def pdf(least_pages):
    """`least_pages` takes the size."""

    def check(case, _):
        content = (case.out / "out.pdf").read_bytes()
        return content.rstrip().endswith(b"%%EOF") and len(re.findall(rb"/Type\s*/Page\b", content)) >= least_pages(
            case.size
        )

    return check


def floor(case, answer):
    """From the floor's area and the share that is served. Furniture takes some floor, and hides some more."""
    area, share = answer
    return 0.8 * case.size < area <= 1.02 * case.size and 0.02 < share < 1


def suggested(case, answer):
    count, share = answer
    return count == 4 and share > 0.4


def one_more_landmark(case, _):
    return len(studio.read_document(case.project).landmarks) == case.size // 100 + 1
