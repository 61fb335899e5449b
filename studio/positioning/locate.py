"""From a photo to a place in the venue."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from studio.calibration.flat import has_twin
from studio.coverage.goals import Zone
from studio.coverage.sightlines import Sightlines
from studio.coverage.zones import within
from studio.detection.finding import HOPEFUL, QUICK, Sought, find
from studio.detection.result import Found
from studio.geometry.arrays import Floats, Pixels
from studio.geometry.camera import Camera
from studio.geometry.mesh import Mesh
from studio.geometry.pose import about_centre
from studio.pose.search import SYMMETRY_STEPS
from studio.positioning.choosing import readings
from studio.positioning.focal import Belief, memory_of, remembered
from studio.positioning.joining import Fix, Match, joined
from studio.positioning.landmarks import Landmark
from studio.positioning.maps import MapFinder
from studio.positioning.markers import markers_seen
from studio.positioning.printed import PrintedMarker
from studio.positioning.result import Location, Position, SeenLandmark
from studio.positioning.room import free_places, in_sight
from studio.positioning.scanned import SoughtMap
from studio.positioning.seeing import SAME_LENS, Seen, measured
from studio.runtime.progress import SILENT, Progress

NOTHING = "No landmark is in view. Point the camera at one."
UNCLEAR = "That may be {}, but it is not clear enough. Move closer, hold still and keep all of it in view."
ALIKE = "{} looks the same from more than one place. Step back until another landmark is in view too."
FLAT = "{} is flat, and from here its tilt is not clear. Move closer, or look at it more from the side."
MIRRORED = "From here the tilt of {} is not clear. Move closer, or get another landmark into view too."
TWICE = "{} is in view more than once, so it tells nothing. Try another landmark, and please tell the staff."
DISAGREE = "{} do not stand as the plan says: one may have been moved. Please tell the staff."
NOWHERE = "By {} you would be in a wall or outside the plan, so it may have been moved. Try another landmark."


@dataclass(frozen=True, eq=False)
class Scene:
    """A venue that is ready for photos."""

    sightlines: Sightlines
    zones: tuple[Zone, ...]
    landmarks: tuple[Landmark, ...]
    sought: tuple[Sought | PrintedMarker | SoughtMap, ...]
    """The meshes come first."""
    things: tuple[int, ...]
    """Of each landmark, its place in `sought`."""

    @property
    def objects(self) -> list[Sought]:
        return [each for each in self.sought if isinstance(each, Sought)]

    @property
    def markers(self) -> dict[int, PrintedMarker]:
        """By their places in `sought`."""
        return {place: each for place, each in enumerate(self.sought) if isinstance(each, PrintedMarker)}

    @cached_property
    def map_finder(self) -> MapFinder | None:
        maps = {place: each.map for place, each in enumerate(self.sought) if isinstance(each, SoughtMap)}
        return MapFinder(maps) if maps else None

    def patterns_seen(self, pixels: Pixels, camera: Camera, belief: Belief) -> tuple[list[Seen], list[str]]:
        """The markers and maps, and a message for each that shows but tells nothing."""
        marked, repeated = markers_seen(pixels, camera, self.markers)
        mapped, alike = self.map_finder.seen(pixels, camera, belief) if self.map_finder else ([], [])
        problems = [TWICE.format(self.name_of(thing)) for thing in repeated]
        return marked + mapped, problems + [ALIKE.format(self.name_of(thing)) for thing in alike]

    def mesh_of(self, thing: int) -> Mesh:
        sought = self.sought[thing]
        return sought.estimator.model.mesh if isinstance(sought, Sought) else sought.mesh

    def name_of(self, thing: int) -> str:
        """Of the first landmark that is this thing."""
        return self.landmarks[self.things.index(thing)].name

    def warm_up(self, progress: Progress) -> None:
        """Does once what would otherwise make the first photo slow."""
        blank, camera = np.zeros((480, 640, 3), np.uint8), Camera.centred(520, 640, 480)
        mask = np.pad(np.ones((200, 200), bool), ((140, 140), (220, 220)))
        for index, each in enumerate(self.objects):
            each.estimator.warm_up(progress)
            mesh = each.estimator.model.mesh
            pose = about_centre(np.eye(3), np.array([0, 0, 4 * mesh.radius]), mesh.centre)
            found = Found(pose, 1, None, 0, index, 1, mask)
            measured(blank, camera, Belief.before(camera, None), self.objects, [found])
        if self.objects:
            find(blank, camera, self.objects, QUICK, progress)
        # Specks give the maps' search some features to work on.
        specks = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8).repeat(8, 0).repeat(8, 1)
        self.patterns_seen(specks, camera, Belief.before(camera, None))


def locate_in(scene: Scene, pixels: Pixels, camera: Camera, belief: Belief, memory: str | None = None) -> Location:
    """`camera` has the size of `pixels`. Unless the belief has no doubt, that is all that is taken from it."""
    earlier = None if memory is None else remembered(memory, camera)
    if belief.source != "estimated":
        earlier = None
    start = belief.times(earlier) if earlier else belief
    if belief.doubt:
        camera = Camera.centred(float(np.exp(start.mean)), camera.width, camera.height)
    times = [time.perf_counter()]
    found = find(pixels, camera, scene.objects, QUICK, SILENT) if scene.objects else []
    times.append(time.perf_counter())
    camera, seen = measured(pixels, camera, belief, scene.objects, found)
    marked, problems = scene.patterns_seen(pixels, camera, belief)
    times.append(time.perf_counter())
    if seen or marked:
        location = placed(scene, seen + marked, camera, belief, earlier)
        if marked and location.position and abs(np.log(location.position.camera.fx / camera.fx)) > SAME_LENS:
            # Their bends and twins were judged through a lens that proved wrong.
            camera = location.position.camera
            marked = scene.patterns_seen(pixels, camera, belief)[0] or marked
            location = placed(scene, seen + marked, camera, belief, earlier)
    elif problems:
        location = Location("ambiguous", problems[0])
    else:
        likely = [each.index for each in found if each.confidence >= HOPEFUL]
        location = Location("no_landmark", UNCLEAR.format(scene.name_of(likely[0])) if likely else NOTHING)
    times.append(time.perf_counter())
    seconds = dict(zip(("find", "measure", "place"), np.diff(times).tolist(), strict=True))
    return replace(location, seconds=seconds, memory=location.memory if location.position else memory)


def placed(scene: Scene, seen: Sequence[Seen], camera: Camera, belief: Belief, earlier: Belief | None) -> Location:
    """From at least one measured thing. `earlier` is what the phone's other frames said."""
    # A ball has no turn to compare with the others'.
    seen = [each for each in seen if len(scene.sought[each.thing].symmetries.axes) < 2] or seen[:1]
    options = [_options(scene, each) for each in seen]
    names = _names([own[0].landmark for own in options])
    fixes = readings(options, partial(_possible, scene, camera, belief))
    if fixes is None:
        return Location("ambiguous", ALIKE.format(names))
    if not fixes:
        return Location("ambiguous", NOWHERE.format(names))
    if len(fixes) > 1:
        fixes = [fix for fix in fixes if fix.loose or _unhidden(scene, fix)] or fixes
    if len(fixes) > 1 or fixes[0].loose:
        if len({tuple(match.index for match in fix.matches) for fix in fixes}) == 1 and _mirrored(fixes):
            return Location("ambiguous", MIRRORED.format(_names([match.landmark for match in fixes[0].matches])))
        alike = len({tuple(match.seen for match in fix.matches) for fix in fixes}) == 1
        return Location("ambiguous", (ALIKE if alike else DISAGREE).format(names))
    (first, *others), fix = fixes[0].matches, fixes[0]
    unchecked = not others and isinstance(scene.sought[first.seen.thing], Sought)
    if unchecked and has_twin(first.seen.view, camera, first.seen.camera_from_object):
        return Location("ambiguous", FLAT.format(first.landmark.name))
    fix, memory = _with_focal(fix, earlier) if belief.doubt else (fix, None)
    position = _position(scene, fix, fix.bundle.camera if belief.doubt else camera)
    near = _names([match.landmark for match in fix.matches])
    where = f"near {near}, in the zone {position.zone}" if position.zone else f"near {near}"
    return Location("located", f"You are {where}.", position, memory=memory)


def _options(scene: Scene, seen: Seen) -> list[Match]:
    symmetries = scene.sought[seen.thing].symmetries
    twins, flips = symmetries.transforms(SYMMETRY_STEPS), len(symmetries.discrete) + 1
    return [
        Match(each, index, landmark, twins[twin], symmetries.axes, twin * flips // len(twins))
        for index, landmark in enumerate(scene.landmarks)
        if scene.things[index] == seen.thing
        for each in filter(None, (seen, seen.twin))
        for twin in range(len(twins))
    ]


def _mirrored(fixes: Sequence[Fix]) -> bool:
    return any(match.seen.twin for fix in fixes for match in fix.matches)


def _possible(scene: Scene, camera: Camera, belief: Belief, matches: Sequence[Match]) -> Fix | None:
    fix = joined(matches, camera, belief)
    return fix if fix and (fix.loose or len(_eyes(scene, fix))) else None


def _eyes(scene: Scene, fix: Fix) -> Floats:
    return free_places(scene.sightlines.space, fix.venue_from_camera.translation, fix.covariance)


def _unhidden(scene: Scene, fix: Fix) -> bool:
    eyes, meshes = _eyes(scene, fix), (scene.mesh_of(match.seen.thing) for match in fix.matches)
    return all(
        in_sight(scene.sightlines, eyes, match.landmark.venue_from_object.apply(mesh.centre), mesh.radius)
        for match, mesh in zip(fix.matches, meshes, strict=True)
    )


def _with_focal(fix: Fix, earlier: Belief | None) -> tuple[Fix, str | None]:
    """The fix without a prior that the photo contradicts, and with what earlier frames said; and the new memory."""
    frame = fix.focal.without(fix.prior)
    if frame.contradicts(fix.prior):
        fix = fix.under(Belief.of_any_lens(fix.bundle.camera))
        frame = fix.focal.without(fix.prior)
    if earlier is None or frame.contradicts(earlier):
        return fix, memory_of(frame, fix.bundle.camera)
    both = earlier.joined(frame)
    if both.doubt < 0.999 * frame.doubt:
        # The fit counts the frame itself, so its prior is the rest.
        fix = fix.under(both.times(fix.prior).without(frame))
    return fix, memory_of(both, fix.bundle.camera)


def _position(scene: Scene, fix: Fix, camera: Camera) -> Position:
    place = fix.venue_from_camera.translation
    x, y, z = scene.sightlines.space.address(place).tolist()
    return Position(
        fix.venue_from_camera,
        float(np.sqrt(np.trace(fix.covariance))),
        tuple(map(tuple, fix.covariance.tolist())),
        (x, y, z),
        zone_at(scene.zones, place),
        camera,
        fix.focal.source,
        fix.focal.doubt,
        tuple(
            SeenLandmark(match.index, fix.camera_from_object(number), match.seen.confidence)
            for number, match in enumerate(fix.matches)
        ),
    )


def zone_at(zones: Sequence[Zone], place: Floats) -> str | None:
    """The name of the smallest zone that holds the place (3,)."""
    inside = [zone for zone in zones if within(zone.outline, place[:1], place[1:2]).all()]
    return min(inside, key=lambda zone: float(np.ptp(zone.outline, axis=0).prod())).name if inside else None


def _names(landmarks: Sequence[Landmark]) -> str:
    return " and ".join(dict.fromkeys(landmark.name for landmark in landmarks))
