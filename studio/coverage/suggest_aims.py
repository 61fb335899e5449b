"""Fine aiming of chosen cameras, against far more of the floor than the search looks at."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from studio.coverage.aiming import aimed, angles
from studio.coverage.layout import PlacedCamera
from studio.coverage.suggest_candidates import TILTS, lens_table, lines_from
from studio.coverage.suggest_tally import Tally, View, Worth
from studio.geometry.arrays import Floats, Mask
from studio.runtime.progress import Progress

if TYPE_CHECKING:
    from studio.coverage.sightlines import Sightlines

PASSES = 3
NEIGHBOURS = 12
"""How many cameras turn to make up for one that is removed."""
MOST_TURNS = 500
"""In all, with other work counted as turns. It bounds the time that very large layouts take."""
TIE_BREAK = 1e-4
"""Between aims that serve alike, the one wins that has more floor nearer the middle of its picture."""


class Aimer:
    """Turns and removes the cameras that it was given. Those that the tally held before stay as they are."""

    def __init__(self, sightlines: "Sightlines", tally: Tally, progress: Progress) -> None:
        self.sightlines, self.tally, self.progress = sightlines, tally, progress
        self._first, self._turns = len(tally.views), 0
        self._clear: dict[bytes, Mask] = {}

    @property
    def cameras(self) -> list[PlacedCamera]:
        return [view.placed for view in self._own]

    def met(self) -> Floats:
        """For each zone, in voxels."""
        return self.tally.samples.by_zone(self.tally.met())

    def aim(self, cameras: Sequence[PlacedCamera], worth: Worth) -> bool:
        """Takes these in place of its cameras, turns each while that helps, and says whether they reach the goals."""
        self._hold(cameras)
        return self._turn_all(self._own, worth)

    def thin(self, worth: Worth) -> None:
        """Removes cameras for as long as the others, turned to make up for it, do as well or reach the goals."""
        while (cameras := self.cameras) and self._turns < MOST_TURNS:
            self._turns += len(cameras) // 4
            met, value = self.tally.met(), worth.of(self.met())
            self.tally.remove(self._own[int(self.tally.losses(self._own, worth).argmin())])
            lost = met & ~self.tally.met()
            helpers = sorted(self._own, key=lambda view: -np.count_nonzero(self._clear_from(view.placed) & lost))
            if not self._turn_all(helpers[:NEIGHBOURS], worth) and worth.of(self.met()) < value:
                self._hold(cameras)
                return

    @property
    def _own(self) -> list[View]:
        return self.tally.views[self._first :]

    def _hold(self, cameras: Sequence[PlacedCamera]) -> None:
        wanted = list(cameras)
        for view in self._own:
            if view.placed in wanted:
                wanted.remove(view.placed)
            else:
                self.tally.remove(view)
        for placed in wanted:
            self.tally.add(self.tally.view(placed, self._clear_from(placed)))

    def _turn_all(self, views: list[View], worth: Worth) -> bool:
        for turn in range(PASSES):
            before = worth.of(self.met())
            for index, view in enumerate(views):
                if self._turns < MOST_TURNS:
                    self.progress.report("Aiming the cameras", (turn + index / len(views)) / PASSES)
                    views[index] = self._turn(view, worth)
            if worth.of(self.met()) <= before * 1.0005:
                break
        return worth.reached(self.met())

    def _clear_from(self, placed: PlacedCamera) -> Mask:
        position = placed.venue_from_camera.translation
        if (key := position.tobytes()) not in self._clear:
            self._clear[key] = lines_from(self.sightlines, position, self.tally.samples, placed.range or np.inf)[0]
        return self._clear[key]

    def _turn(self, view: View, worth: Worth) -> View:
        tally, value = self.tally, worth.of(self.met())
        self._turns += 2 if tally.has_errors or tally.has_angles else 1
        tally.remove(view)
        turned = tally.view(self._best_aim(view.placed, worth), self._clear_from(view.placed))
        tally.add(turned)
        if worth.of(self.met()) >= value:
            return turned
        tally.remove(turned)
        tally.add(view)
        return view

    def _best_aim(self, placed: PlacedCamera, worth: Worth) -> PlacedCamera:
        """For a camera that is not in the tally."""
        tally, samples, table = self.tally, self.tally.samples, lens_table(placed.camera)
        position, clear, met = placed.venue_from_camera.translation, self._clear_from(placed), tally.met()
        ready = np.flatnonzero(clear & ~met & (tally.count + 1 >= samples.cameras))
        some = np.flatnonzero(clear)
        rows = np.concatenate([ready, some[:: len(some) // 300 + 1]])
        rays, distances = samples.lines(position, rows)
        needed = np.maximum(samples.density[rows] * distances, 1e-3)
        decides = np.arange(len(rows)) < len(ready)
        decides &= tally.pairs[rows] + tally.crossing(rays, rows) > 0
        if tally.has_errors:
            decides &= tally.precise_with(rays, placed.camera.fx / distances, rows)
        stands_for = (decides[:, None] * np.diag(samples.stands_for)[samples.zone[rows]]).astype(np.float32)
        so_far, nudge = samples.by_zone(met), TIE_BREAK * worth.weights.min() / 300
        pan, tilt = np.round(np.degrees(angles(placed.venue_from_camera)[:2]))
        across, down = np.array([(x, y) for x in (0, -1, 1, -2, 2) for y in (0, -1, 1, -2, 2)]).T
        for step in sorted({max(round(table.across / 15), 1), max(round(table.across / 45), 1), 1}, reverse=True):
            pans, tilts = pan + step * across, (tilt + step * down).clip(*TILTS)
            sharp = table.sharpness(pans, tilts, rays) >= needed
            axes = aimed(position, np.radians(pans), np.radians(tilts)).rotation[..., 2]
            centred = (sharp[:, len(ready) :] * (1 + axes @ rays[:, len(ready) :])).sum(1)
            best = int((worth.of(so_far + sharp @ stands_for) + nudge * centred).argmax())
            pan, tilt = pans[best], tilts[best]
        return replace(placed, venue_from_camera=aimed(position, np.radians(pan), np.radians(tilt)))
