"""Training pictures of markers. Their patterns are random, so no dictionary is favoured."""

from typing import NamedTuple

import cv2
import numpy as np

from studio.geometry.arrays import Floats, Mask
from studio.geometry.bending import sheet_grid
from studio.geometry.pose import Pose
from studio.markers.networks import SIDES, STRIDE, TILE, TILE_SPAN, USUAL_SIDE
from studio.markers.orientations import rolled
from studio.markers.warps import HALF, NODES, as_pairs, cell_middles, similarities
from studio.synthesis.clutter import random_background
from studio.synthesis.exposure import GAMMA, cover, exposed
from studio.synthesis.markers import Sheets, lit_sheets, random_orientations
from studio.synthesis.paper import SHAPES, random_papers

CELLS = 6, 7, 8, 9
"""Along the black square: 4 to 7 bits and the border."""
SHAPE_SHARES = 0.12, 0.18, 0.2, 0.22, 0.28
STEEPEST = np.radians(66)
SCENE, PER_SCENE = 160, 6


class CloseUps(NamedTuple):
    pictures: Floats
    """(n, TILE, TILE)"""
    grids: Floats
    """(n, NODES, NODES, 2), in sides from the middle of the picture."""
    middles: Floats
    """(n, cells + 2, cells + 2, 2): of the cells, likewise."""
    white: Mask
    """(n, cells + 2, cells + 2)"""
    rotations: Floats
    """(n, 3, 3), into a camera that is turned straight at the marker and rolled like the picture."""
    shown: Mask
    """(n,): whether there is a sheet."""
    fitting: Mask
    """(n,): whether it bears a marker of so many cells."""


class Sampler:
    """Draws batches before `count` backgrounds."""

    def __init__(self, count: int, generator: np.random.Generator) -> None:
        greys = (cv2.cvtColor(random_background(generator), cv2.COLOR_RGB2GRAY) for _ in range(count))
        self._backgrounds = [(grey / np.float32(255)) ** GAMMA for grey in greys]

    def close_ups(self, count: int, cells: int, strangers: float, generator: np.random.Generator) -> CloseUps:
        """Markers as a detector frames them. The share `strangers` are of another size or family, or are missing."""
        kinds = np.where(generator.random(count) < strangers, generator.choice([1, 2, 3], count), 0)
        others = [each for each in CELLS if each != cells]
        patterns = [
            _foreign(generator) if kind == 2 else _pattern(generator.choice(others) if kind else cells, generator)
            for kind in kinds
        ]
        sheets = _sheets(patterns, generator)
        grids = _in_plane(sheets.points_in_camera(sheet_grid(NODES, HALF))).reshape(count, NODES, NODES)
        middles, tops = similarities(as_pairs(grids), HALF)
        slips = generator.normal(0, 1, (count, 4)) * generator.uniform(0.15, 1.6, (count, 1))
        middles = middles + tops * 0.055 * (slips[:, :2] @ [1, 1j])
        tops = tops * np.exp(slips[:, 2:] @ [0.08, 0.16j])

        def framed(points: Floats) -> Floats:
            return as_pairs((_in_plane(points) - middles[:, None]) / tops[:, None])

        places = np.column_stack([np.arange(count) * TILE + (TILE - 1) / 2, np.full(count, (TILE - 1) / 2)])
        windows = np.column_stack([places, np.where(kinds == 3, 1e-3, TILE / 2)])
        drawn = lit_sheets(
            sheets,
            lambda points: framed(points) * TILE / TILE_SPAN + places[:, None],
            (count * TILE, TILE),
            generator,
            nodes=17,
            windows=windows,
            crowded=0.25,
        )
        pictures = []
        for tile in np.split(drawn, count, axis=1):
            scene = self._before_clutter(tile, generator)
            if generator.random() < 0.2:
                cover(scene, np.full(2, TILE / 2), TILE / TILE_SPAN / 2, generator)
            pictures.append(exposed(scene, 0.35 + (10 / cells) * generator.random() ** 3, generator))
        white = [
            np.pad(own if len(own) == cells else np.zeros((cells,) * 2, bool), 1, constant_values=1) for own in patterns
        ]
        return CloseUps(
            np.stack(pictures),
            as_pairs((grids - middles[:, None, None]) / tops[:, None, None]),
            framed(sheets.points_in_camera(cell_middles(cells))).reshape(count, cells + 2, cells + 2, 2),
            np.stack(white),
            rolled(-np.angle(tops)) @ sheets.camera_from_marker.rotation,
            kinds != 3,
            kinds == 0,
        )

    def scenes(self, count: int, generator: np.random.Generator) -> tuple[Floats, Floats, Floats]:
        """Pictures (n, SCENE, SCENE), each cell's heat (n, rows, columns), and what it should say (..., 5)."""
        total = count * PER_SCENE
        foreign = generator.random(total) < 0.4
        patterns = [_foreign(generator) if each else _pattern(generator.choice(CELLS), generator) for each in foreign]
        sheets, owners = _sheets(patterns, generator), np.arange(total) // PER_SCENE
        grids = as_pairs(_in_plane(sheets.points_in_camera(sheet_grid(NODES, HALF)))).reshape(total, NODES, NODES, 2)
        middles, tops = similarities(grids, HALF)
        sides, places = np.concatenate([_spread_out(generator) for _ in range(count)], axis=1)
        sides, scales = sides.real, sides.real / np.abs(tops)

        def project(points: Floats) -> Floats:
            return as_pairs(
                (_in_plane(points) - middles[:, None]) * scales[:, None] + (places + SCENE * owners)[:, None]
            )

        windows = np.column_stack([owners * SCENE, 0 * owners, 0 * owners + 0.5]) + (SCENE - 1) / 2
        drawn = lit_sheets(sheets, project, (count * SCENE, SCENE), generator, nodes=13, windows=windows, crowded=0.2)
        scenes = [self._before_clutter(tile, generator) for tile in np.split(drawn, count, axis=1)]
        ramp = np.arange(SCENE // STRIDE) * STRIDE
        cells = ramp + 1j * ramp[:, None]
        heat, answers = np.zeros((count, *cells.shape)), np.zeros((count, *cells.shape, 5))
        for index in np.flatnonzero(~foreign & (places.real >= 0)):
            owner, way = owners[index], (places[index] - cells) / STRIDE
            if generator.random() < 0.12:
                cover(scenes[owner], as_pairs(places[index]), sides[index] / 2, generator)
            own = np.exp(-0.5 * np.abs(way / (0.35 + sides[index] / 70)) ** 2)
            own /= own.max()
            roll, mine = 4 * np.angle(tops[index]), own > heat[owner]
            facts = np.broadcast_to([np.log(sides[index] / USUAL_SIDE), np.cos(roll), np.sin(roll)], (*way.shape, 3))
            heat[owner][mine], answers[owner][mine] = own[mine], np.dstack([as_pairs(way), facts])[mine]
        return np.stack([exposed(each, generator.uniform(0.3, 0.8), generator) for each in scenes]), heat, answers

    def _before_clutter(self, drawn: Floats, generator: np.random.Generator) -> Floats:
        background, side = self._backgrounds[generator.integers(len(self._backgrounds))], len(drawn)
        reach = int(generator.integers(side // 2, min(3 * side, len(background))))
        top, left = generator.integers(0, len(background) - reach, 2)
        part = cv2.resize(background[top : top + reach, left : left + reach], (side, side))
        return np.rot90(part, int(generator.integers(4))) * (1 - drawn[..., 1]) + drawn[..., 0]


def _sheets(patterns: list[Mask], generator: np.random.Generator) -> Sheets:
    count = len(patterns)
    margins = np.where(
        generator.random(count) < 0.5, generator.uniform(0.5, 1.4, count), generator.uniform(1, 3, count)
    )
    distances = np.exp(generator.uniform(np.log(2.5), np.log(25), count))
    poses = Pose(random_orientations(count, STEEPEST, generator), np.outer(distances, [0, 0, 1]))
    return Sheets(
        patterns, margins, random_papers(list(generator.choice(SHAPES, count, p=SHAPE_SHARES)), generator), poses
    )


def _in_plane(points: Floats) -> Floats:
    return (points[..., 0] + 1j * points[..., 1]) / points[..., 2]


def _pattern(cells: int, generator: np.random.Generator) -> Mask:
    return np.pad(generator.random((cells - 2, cells - 2)) < generator.uniform(0.35, 0.65), 1)


def _foreign(generator: np.random.Generator) -> Mask:
    """A black square that is no marker of ours: solid, hollow, or with a wide border."""
    inner = int(generator.choice([3, 4, 5, 6, 6, 7]))
    border = int(generator.integers(max(2, inner // 2), 4))
    white = generator.choice([0, 1, generator.uniform(0.5, 0.95)], p=(0.12, 0.08, 0.8))
    return np.pad(generator.random((inner, inner)) < white, border)


def _spread_out(generator: np.random.Generator) -> Floats:
    """(2, PER_SCENE): sides, and places as x + iy. A sheet for which there is no room lies far outside."""
    sides = np.sort(np.exp(generator.uniform(np.log(SIDES[0]), np.log(SIDES[1]), PER_SCENE)))[::-1]
    places = np.full(PER_SCENE, -1e3 + 0j)
    for index, side in enumerate(sides):
        tries = generator.uniform(0.3 * side, SCENE - 0.3 * side, (8, 2)) @ [1, 1j]
        free = (np.abs(tries[:, None] - places) > 0.85 * (side + sides)).all(1)
        places[index] = tries[free][0] if free.any() else places[index]
    return np.stack([sides, places])
