"""The features: what grows, the inputs, and what counts as right."""

from collections.abc import Callable
from dataclasses import dataclass

from suite import checks, inputs

GROWTH = 10


@dataclass(frozen=True)
class Feature:
    maker: Callable
    check: Callable
    grows: str = ""
    usual: int = 1
    rehearsal: int | None = None
    """The size of another input, which a warm process gets first. With none, the first case includes the imports."""

    @property
    def sizes(self) -> dict[str, int]:
        return {"usual": self.usual} | ({"large": GROWTH * self.usual} if self.grows else {})


PIXELS = "kilopixels", 1200, 800
REVIEWED = "photos with 5 labels", 400, 6
DATASET = "photos with 3 labels", 20, 2
HALL = "m² of floor", 600, 400
FEATURES = {
    "start": Feature(inputs.nothing, checks.confirmed),
    "doctor": Feature(inputs.nothing, checks.confirmed),
    "demo": Feature(inputs.engine, checks.poses, usual=800),
    "inspect": Feature(inputs.pebble, lambda case, count: count == case.triangles, "triangles", 100_000, 5000),
    "segment": Feature(inputs.engine, checks.mask, *PIXELS),
    "estimate": Feature(inputs.pebble, checks.poses, "triangles of a new mesh", 100_000, 5000),
    "label": Feature(inputs.engine, checks.stored_poses, *PIXELS),
    "symmetries": Feature(inputs.turned, checks.turns_about_z, "triangles", 20_000, 5000),
    "train-pose": Feature(inputs.one_mesh, checks.trained, "steps", 3, 1),
    "train-detector": Feature(inputs.one_mesh, checks.trained, "steps", 2, 1),
    "train-markers": Feature(inputs.nothing, checks.trained, "steps", 1),
    "find": Feature(inputs.engines, checks.stored_poses, "photos", 1, 2),
    "batch": Feature(inputs.engines, checks.results, "photos", 1, 2),
    "add": Feature(inputs.under_way, checks.holds(lambda n: (n, 0, 0), "new.studio"), "photos", *REVIEWED[1:]),
    "status": Feature(inputs.under_way, lambda case, labels: labels == 5 * case.size, *REVIEWED),
    "accept": Feature(inputs.under_way, checks.holds(lambda n: (n, 5 * n, n * 5 // 2 + 10)), *REVIEWED),
    "remove": Feature(inputs.under_way, checks.holds(lambda n: (n - 1, 5 * n - 5, n * 5 // 2 + 5)), *REVIEWED),
    "undo": Feature(inputs.under_way, checks.holds(lambda n: (n, 5 * n, n * 5 // 2)), *REVIEWED),
    "merge": Feature(inputs.under_way, checks.holds(lambda n: (n, 5 * n, 5 * n)), *REVIEWED),
    "relink": Feature(inputs.moved, checks.relinked, *REVIEWED),
    "import": Feature(inputs.labelled, checks.holds(lambda n: (n, 3 * n, 3 * n), "new.studio"), *DATASET),
    "export": Feature(inputs.labelled, checks.exported, *DATASET),
    "evaluate": Feature(inputs.labelled, lambda case, scores: list(scores) == [3 * case.size, 100], *DATASET),
    "propagate": Feature(inputs.walk, checks.stored_poses, "photos", 4, 5),
    "follow": Feature(inputs.walk, checks.stored_poses, "frames", 4, 5),
    "calibrate-board": Feature(inputs.boards, checks.focal, "photos of 2 MP", 1, 2),
    "calibrate-mesh": Feature(inputs.engine, checks.focal, *PIXELS),
    "board": Feature(inputs.nothing, checks.pdf(lambda _: 1), rehearsal=1),
    "survey": Feature(inputs.cloud, lambda _, height: abs(height - 6) < 0.2, "points", 500_000, 200_000),
    "coverage": Feature(inputs.venue, checks.floor, *HALL),
    "report": Feature(inputs.venue, checks.pdf(lambda _: 3), *HALL),
    "suggest": Feature(inputs.venue, checks.suggested, "m² of floor, for 4 cameras", 400),
    "place": Feature(inputs.surveyed, checks.positions, "point pairs", 12, 8),
    "landmark": Feature(inputs.venue, checks.one_more_landmark, *HALL),
    "reach": Feature(inputs.venue, checks.floor, "m² of floor, a marker to 100", *HALL[1:]),
    "locate": Feature(inputs.museum, checks.positions, *PIXELS),
    "serve": Feature(inputs.museum, checks.confirmed, usual=1200),
    "page": Feature(inputs.visitors, checks.confirmed, "phones at once", 2, 1),
    "phones": Feature(inputs.visitors, checks.positions, "phones at once", 2, 1),
    "markers": Feature(inputs.sheets, checks.marker_ids, "photos with 5 markers", 2, 1),
    "marker-sheet": Feature(inputs.nothing, checks.pdf(lambda n: n / 20), "markers", 20, 1),
    "scan": Feature(inputs.walk, checks.scanned, "frames", 4),
    "map": Feature(inputs.mapped, checks.resized_map, "keyframes", 12, 8),
    "mesh": Feature(inputs.mapped, checks.carton_mesh, "keyframes", 12, 8),
    "track": Feature(inputs.slide, checks.turns, "frames", 30, 10),
}
