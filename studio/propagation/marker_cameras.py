"""Where the photos of a static scene were taken from, by printed markers that lie in it in an unknown layout."""

from collections.abc import Mapping, Sequence

from studio.markers.candidates import candidates_of, repeated_ids
from studio.markers.dictionaries import Dictionary
from studio.markers.finding import read_markers
from studio.pose.result import TRUSTED
from studio.propagation.cameras import Scene
from studio.propagation.marker_chain import Chain, View
from studio.propagation.shots import Shot, listed, small_copy
from studio.runtime.errors import StudioError
from studio.runtime.progress import Progress

LARGEST_SIDE = 2000
ADVICE = "Each photo should show three or more markers that other photos show too, large and well apart."


def locate_cameras(
    shots: Sequence[Shot], dictionary: Dictionary, side: float, notes: list[str], progress: Progress
) -> list[Scene]:
    """The groups of photos that the markers join, in metres. Each is settled against the earliest of its `shots`."""
    views, repeated = dict[Shot, View](), set[int]()
    for index, shot in enumerate(shots):
        progress.report("Reading the markers", index / len(shots))
        pixels, camera = small_copy(shot.read(), shot.camera, LARGEST_SIDE)
        markers = [each for each in read_markers(pixels, dictionary, camera, side) if each.confidence >= TRUSTED]
        repeated |= repeated_ids(markers)
        views[shot] = {each.id: candidates_of(each) for each in markers if each.pose}
    if not any(views.values()):
        raise StudioError(f"No photo shows a marker of {dictionary.name}. Check the dictionary.")
    if repeated:
        notes.append(f"Left out {_markers(repeated)}: there is more than one copy.")
    views = {shot: {key: each for key, each in view.items() if key not in repeated} for shot, view in views.items()}
    if not (scenes := scenes_of(views, notes, progress)):
        raise StudioError(" ".join([f"The markers do not settle the cameras of {listed(shots)}.", ADVICE, *notes]))
    return scenes


def scenes_of(views: Mapping[Shot, View], notes: list[str], progress: Progress) -> list[Scene]:
    """Largest first. No photo is in two."""
    scenes, left = [], {shot: view for shot, view in views.items() if view}
    while len(left) > 1:
        chain = _grown(left, frozenset(), progress)
        if moved := chain.moved:
            # A photo may have been placed by one of them alone, before others showed that it had moved.
            chain = _grown(left, moved, progress)
            notes.append(f"The photos disagree on {_markers(moved)}: moved, or hard to read. The others were used.")
        if len(cameras := chain.adjusted()) > 1:
            scenes.append(Scene(cameras, {}, metric=True))
        left = {shot: view for shot, view in left.items() if shot not in cameras}
    return sorted(scenes, key=lambda scene: -len(scene.camera_from_world))


def _grown(views: Mapping[Shot, View], moved: frozenset[int], progress: Progress) -> Chain:
    """From the first shot, each time with the one that shares most markers. One that fails is tried again later."""
    first, *waiting = views
    chain, failed, joined = Chain(views, first, moved), list[Shot](), False
    while waiting:
        progress.report("Recovering the cameras", len(chain.camera_from_world) / len(views))
        waiting.remove(shot := max(waiting, key=chain.shared))
        if chain.join(shot):
            joined = bool(failed)
        else:
            failed.append(shot)
        if joined and not waiting:
            waiting, failed, joined = failed, [], False
    return chain


def _markers(ids: set[int] | frozenset[int]) -> str:
    return f"marker{'s' * (len(ids) > 1)} {', '.join(map(str, sorted(ids)))}"
