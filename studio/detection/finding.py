"""From a photo to the poses of all copies of some meshes: spot, look closer, search, and drop what does not fit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from studio.alignment.view import Sighting
from studio.detection.closer import Detection, look_closer
from studio.detection.network import DetectorNetwork
from studio.detection.result import Found
from studio.detection.spotting import spot_objects
from studio.geometry.arrays import Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.symmetry import Symmetries
from studio.pose.estimator import Estimator
from studio.pose.result import TRUSTED
from studio.pose.search import FEWEST_PIXELS, Hints
from studio.runtime.progress import Progress, Share

SAME_THING = 0.6
"""Two masks that share more than this of the smaller one are of one thing."""


@dataclass(frozen=True)
class Sought:
    """One mesh to be found."""

    estimator: Estimator
    symmetries: Symmetries
    network: DetectorNetwork
    copies: int | None = None
    """How many there can be at most, if that is known."""

    @property
    def index(self) -> int:
        return self.network.digests.index(self.estimator.model.mesh.digest)


@dataclass(frozen=True)
class Effort:
    zooms: tuple[float, ...]
    """A further one is tried for the meshes that are not yet found."""
    looks: int
    """Closer looks for each mesh, besides one for each spot that is `SURE`."""
    failures: int
    """How many doubtful poses of a mesh end its search."""
    templates: int | None
    """Starts from templates, beside the detector's own. None leaves its poses unrefined."""


QUICK = Effort(zooms=(1, 2), looks=3, failures=2, templates=16)
THOROUGH = Effort(zooms=(1, 2), looks=4, failures=2, templates=48)
SURE = 0.6
PLAUSIBLE = 0.3
"""After the closer look, a lower score is not worth a search."""
FURTHER_COPY = 0.8
"""Once a copy is found, another must score this share of what that one did."""


def find(
    pixels: Pixels,
    camera: Camera,
    sought: Sequence[Sought],
    effort: Effort,
    progress: Progress,
    redraw: Callable[[Mask], Mask] | None = None,
) -> list[Found]:
    """Surest first; doubtful poses too. `redraw` gives a better mask for the detector's own."""
    found: list[Found] = []
    tried: list[tuple[int, Mask]] = []
    for zoom in effort.zooms:
        missing = [
            number
            for number in range(len(sought))
            if not _trusted(found, number) and _failures(found, number) < effort.failures
        ]
        waiting = detections(pixels, camera, {number: sought[number] for number in missing}, effort.looks, zoom)
        for place, (number, seen) in enumerate(waiting):
            own, wanted = _trusted(found, number), sought[number]
            taken = [mask for other, mask in tried if other == number] + [
                each.mask for each in found if each.confidence >= TRUSTED
            ]
            enough = len(own) == wanted.copies or _failures(found, number) >= effort.failures
            if (
                enough
                or (own and seen.score < FURTHER_COPY * own[0].score)
                or any(_same(seen.mask, mask) for mask in taken)
            ):
                continue
            tried.append((number, seen.mask))
            mask = seen.mask if redraw is None else redraw(seen.mask)
            share = Share(progress, f"Candidate {place + 1} of {len(waiting)}", place, len(waiting))
            search = wanted.estimator.search(Sighting(pixels, camera, mask), share, Hints(wanted.symmetries))
            best, *others = search.from_guesses(seen.starts, effort.templates)
            found.append(Found(**vars(best), index=number, score=seen.score, mask=mask, alternatives=tuple(others)))
    found.sort(key=lambda each: -each.rank)
    return [
        each
        for place, each in enumerate(found)
        if not any(better.confidence >= TRUSTED and _same(each.mask, better.mask) for better in found[:place])
    ]


def detections(
    pixels: Pixels, camera: Camera, sought: dict[int, Sought], looks: int, zoom: float = 1.0
) -> list[tuple[int, Detection]]:
    """The plausible ones after a closer look, best first, each with the key of its mesh."""
    spots = {network: spot_objects(network, pixels, zoom) for network in {each.network for each in sought.values()}}
    seen = []
    for number, wanted in sought.items():
        own = [spot for spot in spots[wanted.network] if spot.index == wanted.index]
        for spot in own[: looks + sum(spot.score > SURE for spot in own) * (wanted.copies != 1)]:
            closer = look_closer(wanted.network, pixels, camera, spot, wanted.estimator.model.mesh)
            if closer.score >= PLAUSIBLE and np.count_nonzero(closer.mask) >= FEWEST_PIXELS:
                seen.append((number, closer))
    return sorted(seen, key=lambda each: -each[1].score)


def _trusted(found: Sequence[Found], number: int) -> list[Found]:
    return [each for each in found if each.index == number and each.confidence >= TRUSTED]


def _failures(found: Sequence[Found], number: int) -> int:
    return sum(each.index == number and each.confidence < TRUSTED for each in found)


def _same(mask: Mask, other: Mask) -> bool:
    return np.count_nonzero(mask & other) > SAME_THING * min(np.count_nonzero(mask), np.count_nonzero(other))
