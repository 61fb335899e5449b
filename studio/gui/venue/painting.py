"""Turns a coverage into what the views show. It runs in the worker."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from studio.coverage import colours
from studio.coverage.coverage import Coverage
from studio.coverage.goals import Goals
from studio.coverage.layout import PlacedCamera
from studio.coverage.sightlines import Sightlines
from studio.coverage.space import Cell
from studio.coverage.summary import floor_map, summarise
from studio.geometry.arrays import Floats, Indices, Mask
from studio.gui.venue.display import (
    OCCUPIED,
    PHONE_MEASURES,
    UNKNOWN,
    Address,
    Display,
    Facts,
    PhoneFacts,
    Picture,
    legend_of,
)
from studio.gui.venue.faces import exposed_faces
from studio.gui.venue.jobs import Phones
from studio.gui.venue.scenery import origin_of, storey_of
from studio.operations.reach import beacons_of, focal_doubt
from studio.positioning.reach import PhoneCoverage, ReachSummary
from studio.runtime.progress import Progress

SOLID, NO_CLASS = 254, 255
OVERLAP = 0.01


class Painter:
    """Keeps what does not change between one picture of a space and the next."""

    def __init__(self, sightlines: Sightlines) -> None:
        self._sightlines, self._space = sightlines, sightlines.space
        self._floor = storey_of(self._space).floor
        self._volumes: dict[str, NDArray[np.uint8]] = {}
        self._adopt(Coverage(self._space, (), Goals(), ()))
        self._asked: object = None
        self._camera: int | None = None
        self._phones: PhoneCoverage | None = None
        self._reach: ReachSummary | None = None

    def follow(self, cameras: Sequence[PlacedCamera], goals: Goals, progress: Progress) -> None:
        """Traces only the cameras that have changed, however many there are."""
        before, sights = self._coverage, []
        if (cameras, goals) != (before.cameras, before.goals):
            known = dict(zip(before.cameras, before.sights, strict=True))
            for index, placed in enumerate(cameras):
                if placed not in known:
                    progress.report("Tracing sight lines", index / len(cameras))
                sights.append(known[placed] if placed in known else self._sightlines.of(placed))
            self._adopt(Coverage(self._space, cameras, goals, sights))

    def follow_phones(self, phones: Phones | None, progress: Progress) -> None:
        if (asked := (phones, self._coverage.goals)) != self._asked:
            self._asked = self._phones = self._reach = None
            self._volumes = {name: each for name, each in self._volumes.items() if name not in PHONE_MEASURES}
            if phones:
                beacons = beacons_of(phones.landmarks, progress)
                self._phones = PhoneCoverage(self._sightlines, beacons, asked[1], focal_doubt(phones.exif))
                self._reach = self._phones.summary()
            self._asked = asked

    def picture(self, display: Display) -> Picture:
        if display.camera != self._camera:
            self._camera = display.camera
            self._volumes.pop("camera", None)
        named = [] if display.camera is None else [self._coverage.cameras[display.camera].name]
        space, legend = self._space, legend_of(display.metric, self._coverage.goals, *named)
        palette = np.zeros((NO_CLASS + 1, 4), np.uint8)
        palette[: len(legend)] = [(*colour, 255) for _, colour in legend]
        palette[SOLID:] = (*OCCUPIED, 255), (*UNKNOWN, 255)
        levels, cells = self._sheet(display)
        x, y = np.nonzero(cells == Cell.FREE)
        classes = self._classes(display.metric, np.column_stack([x, y, levels[x, y]]))
        sheet = np.where(cells == Cell.OCCUPIED, SOLID, NO_CLASS)
        sheet[x, y] = classes
        plan = palette.take(sheet.T, axis=0)
        palette[[NO_CLASS, *display.hidden]] = 0
        if display.mode == "volume":
            lowest, block = 0, self._volume(display.metric)[..., : max(self._level(display.cut or 0) + 1, 1)]
            classes = block[block != NO_CLASS]
        else:
            lowest, highest = (int(levels[x, y].min()), int(levels[x, y].max())) if len(x) else (0, 0)
            block = np.full((*levels.shape, highest - lowest + 1), NO_CLASS, np.uint8)
            block[x, y, levels[x, y] - lowest] = classes
        painted = palette.view(np.uint32)[:, 0][block][..., None].view(np.uint8)
        corner = space.origin - origin_of(space) + [0, 0, lowest * space.size]
        return Picture(
            mode=display.mode,
            bounds=space.origin[:2] + np.outer([0, space.size], levels.shape),
            plan=plan,
            levels=levels.astype(np.int32),
            faces=exposed_faces(painted, corner, space.size, OVERLAP),
            shown=painted[..., 3] > 0,
            lowest=lowest,
            legend=legend,
            counts=np.bincount(classes, minlength=len(legend))[: len(legend)].tolist(),
            summary=self._summary,
            idle=self._idle,
            reach=self._reach,
        )

    def facts(self, address: Address) -> Facts | None:
        space, coverage, place = self._space, self._coverage, np.array(address)
        if not space.holds(place):
            return None
        x, y, z = index = place - space.first
        above, zone = float(space.centre(place)[2] - space.floor[x, y]), self._map.zone[x, y]
        judged = self._summary.zones[zone] if zone >= 0 else None
        cell = Cell(space.cells[x, y, z])
        return Facts(
            address,
            cell,
            above if np.isfinite(above) else None,
            judged.name if judged else None,
            bool(coverage.meets(index[None], judged.requirement)[0]) if judged and cell == Cell.FREE else None,
            coverage.measures(index[None]),
            [(coverage.cameras[seen.camera].name, seen) for seen in coverage.seen_by(place)],
            self._phone_facts(space.centre(place)),
        )

    def _phone_facts(self, point: Floats) -> PhoneFacts | None:
        if self._phones is None:
            return None
        reach, beacons = self._phones.at_points(point[None]), enumerate(self._phones.beacons)
        seen = [(n, each.name, float(np.linalg.norm(each.centre - point))) for n, each in beacons if reach.seen[0, n]]
        return PhoneFacts(float(reach.error[0]) if reach.located[0] else None, seen)

    def _adopt(self, coverage: Coverage) -> None:
        self._summary, self._map = summarise(coverage), floor_map(coverage)
        self._coverage, pairs = coverage, zip(coverage.cameras, coverage.sights, strict=True)
        self._idle = frozenset(
            placed.name for placed, sight in pairs if not (sight.unverified or sight.verified.bits.any())
        )
        self._volumes = {}

    def _level(self, height: float) -> int:
        """The z index at this height above the usual floor."""
        return int(np.floor((self._floor + height - self._space.origin[2]) / self._space.size))

    def _sheet(self, display: Display) -> tuple[Indices, NDArray[np.uint8]]:
        """[x, y]: the z index of the layer or the slice, and the cell to show for it."""
        space = self._space
        height = self._coverage.goals.height if display.height is None else display.height
        flat = np.full(space.floor.shape, self._level(height))
        levels, has_floor = flat, np.isfinite(space.floor)
        if display.mode != "slice":
            levels = np.where(has_floor, np.floor((space.floor + height - space.origin[2]) / space.size), flat)
            if display.height is None:
                levels = np.where(self._map.zone >= 0, self._map.level, levels)
        inside = levels.clip(0, space.cells.shape[2] - 1).astype(np.intp)
        cells = np.take_along_axis(space.cells, inside[..., None], 2)[..., 0]
        cells[inside != levels] = Cell.UNKNOWN
        if display.mode != "slice":
            # Air over no floor is not part of a layer. What stands there is shown instead.
            under = space.cells[~has_floor, max(self._level(0) + 1, 0) : max(self._level(height) + 1, 0)]
            cells[~has_floor] = np.where((under == Cell.OCCUPIED).any(1), Cell.OCCUPIED, Cell.UNKNOWN)
        return inside, cells

    def _volume(self, metric: str) -> NDArray[np.uint8]:
        if metric not in self._volumes:
            classes, free = np.full(self._space.cells.shape, NO_CLASS, np.uint8), self._space.free
            classes[free] = self._classes(metric, np.argwhere(free))
            self._volumes[metric] = classes
        return self._volumes[metric]

    def _classes(self, metric: str, indices: Indices) -> NDArray[np.uint8]:
        """The place in the legend of each voxel (n, 3). Where no requirement holds, it has none."""
        coverage, goals = self._coverage, self._coverage.goals
        unverified = len(legend_of(metric, goals)) - 1
        if self._phones and metric in PHONE_MEASURES:
            reach = self._phones.at(indices)
            return np.where(reach.ambiguous, unverified, colours.classes("phone", reach.error, goals)).astype(np.uint8)
        if metric == "camera":
            return self._camera_classes(indices, unverified)
        if metric == "met":
            classes = np.full(len(indices), NO_CLASS, np.uint8)
            zones = self._map.zone[indices[:, 0], indices[:, 1]]
            for number, zone in enumerate(self._summary.zones):
                rows = np.flatnonzero(zones == number)
                classes[rows] = coverage.meets(indices[rows], zone.requirement)
                rows = rows[self._in_doubt(indices[rows], classes[rows], 1)]
                classes[rows[coverage.meets(indices[rows], zone.requirement, unverified=True)]] = unverified
            return classes
        classes = colours.classes(metric, coverage.measure(metric, indices), goals).astype(np.uint8)
        classes[self._in_doubt(indices, classes, 1 if metric in ("cameras", "density") else 2)] = unverified
        return classes

    def _camera_classes(self, indices: Indices, unverified: int) -> NDArray[np.uint8]:
        count = self._coverage.measure("cameras", indices)
        classes = (count > 0).astype(np.uint8)
        if self._camera is not None:
            sight, flat = self._coverage.sights[self._camera], self._space.flat(indices)
            classes = np.where(sight.verified.holds(flat), 2 + (count == 1), classes).astype(np.uint8)
            if sight.unverified:
                classes[sight.unverified.holds(flat)] = unverified
        return classes

    def _in_doubt(self, indices: Indices, classes: NDArray[np.uint8], needed: int) -> Mask:
        """Which of the poorest class would have this many cameras if unverified lines were clear."""
        verified, further = (self._coverage.measure(name, indices) for name in ("cameras", "unverified"))
        return (classes == 0) & (further > 0) & (verified + further >= needed)
