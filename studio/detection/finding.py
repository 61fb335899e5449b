"""From a photo to the poses of all copies of some meshes: spot, look closer, search, and drop what does not fit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from studio.alignment.view import Sighting
from studio.detection.brief import BriefSearch
from studio.detection.closer import Detection, look_closer
from studio.detection.network import DetectorNetwork
from studio.detection.result import Found
from studio.detection.spotting import spot_objects
from studio.geometry.arrays import Mask, Pixels
from studio.geometry.camera import Camera
from studio.geometry.symmetry import Symmetries
from studio.pose.borders import doubted_if_detected_cut
from studio.pose.estimator import Estimator
from studio.pose.result import TRUSTED
from studio.pose.search import FEWEST_PIXELS, Hints, Search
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
    def unique(self) -> bool:
        """Whether there is one copy, which looks different from every side."""
        return self.copies == 1 and self.symmetries == Symmetries()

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
    brief: bool = False
    """A `BriefSearch`, closer looks only while copies are missing, and no further zoom once a `unique` one is found."""


QUICK = Effort(zooms=(1, 2), looks=3, failures=2, templates=8, brief=True)
THOROUGH = Effort(zooms=(1, 2), looks=4, failures=2, templates=48)
SURE = 0.6
PLAUSIBLE = 0.3
"""After the closer look, a lower score is not worth a search."""
HOPEFUL = 0.1
"""A pose with this confidence may be right, and only have a poor mask."""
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

    def wanting(number: int) -> bool:
        return len(_trusted(found, number)) != sought[number].copies and _failures(found, number) < effort.failures

    for zoom in effort.zooms:
        if effort.brief and any(sought[each.index].unique and each.confidence >= HOPEFUL for each in found):
            break
        missing = {
            number: each
            for number, each in enumerate(sought)
            if wanting(number) and (effort.brief or not _trusted(found, number))
        }
        waiting: Iterable[tuple[int, Detection]]
        if effort.brief:
            waiting, count = _looks(pixels, camera, missing, effort.looks, zoom, wanting), effort.looks * len(missing)
        else:
            waiting = detections(pixels, camera, missing, effort.looks, zoom)
            count = len(waiting)
        for place, (number, seen) in enumerate(waiting):
            own, wanted = _trusted(found, number), sought[number]
            taken = [mask for other, mask in tried if other == number] + [
                each.mask for each in found if each.confidence >= TRUSTED
            ]
            if (
                not wanting(number)
                or (own and seen.score < FURTHER_COPY * own[0].score)
                or any(_same(seen.mask, mask) for mask in taken)
            ):
                continue
            tried.append((number, seen.mask))
            mask = seen.mask if redraw is None else redraw(seen.mask)
            share = Share(progress, f"Candidate {place + 1} of {count}", place, max(count, place + 1))
            search = _search(wanted, Sighting(pixels, camera, mask), share, brief=effort.brief)
            fits = search.from_guesses(seen.starts, effort.templates)
            best, *others = (doubted_if_detected_cut(fit, mask, wanted.estimator.model.mesh, camera) for fit in fits)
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
    return sorted(_looks(pixels, camera, sought, looks, zoom, lambda _: True), key=lambda each: -each[1].score)


def _looks(
    pixels: Pixels, camera: Camera, sought: dict[int, Sought], looks: int, zoom: float, wanting: Callable[[int], bool]
) -> Iterator[tuple[int, Detection]]:
    """Likewise in the order of their spots, each looked at only when it is asked for and its mesh is `wanting`."""
    spots = {network: spot_objects(network, pixels, zoom) for network in {each.network for each in sought.values()}}
    chosen = []
    for number, wanted in sought.items():
        own = [spot for spot in spots[wanted.network] if spot.index == wanted.index]
        count = looks + sum(spot.score > SURE for spot in own) * (wanted.copies != 1)
        chosen += [(number, spot) for spot in own[:count]]
    for number, spot in sorted(chosen, key=lambda each: -each[1].score):
        if wanting(number):
            closer = look_closer(sought[number].network, pixels, camera, spot, sought[number].estimator.model.mesh)
            if closer.score >= PLAUSIBLE and np.count_nonzero(closer.mask) >= FEWEST_PIXELS:
                yield number, closer


def _search(wanted: Sought, sighting: Sighting, progress: Progress, *, brief: bool) -> Search:
    estimator, kind = wanted.estimator, BriefSearch if brief else Search
    return kind(estimator.model, lambda: estimator.templates, sighting, Hints(wanted.symmetries), progress, trace=False)


def _trusted(found: Sequence[Found], number: int) -> list[Found]:
    return [each for each in found if each.index == number and each.confidence >= TRUSTED]


def _failures(found: Sequence[Found], number: int) -> int:
    return sum(each.index == number and each.confidence < TRUSTED for each in found)


def _same(mask: Mask, other: Mask) -> bool:
    return bool(np.count_nonzero(mask & other) > SAME_THING * min(np.count_nonzero(mask), np.count_nonzero(other)))
