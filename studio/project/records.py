"""The things that a project holds. They refer to one another by id."""

import itertools
import re
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Literal

from studio.calibration.board import Board
from studio.calibration.result import Calibration
from studio.coverage.goals import Goals
from studio.coverage.layout import Layout
from studio.coverage.venue import Venue
from studio.formats.mesh_source import MeshSource
from studio.geometry.camera import Camera
from studio.geometry.pairs import PointPair
from studio.geometry.pose import Pose
from studio.geometry.symmetry import Symmetries
from studio.pose.result import Fit
from studio.positioning.landmarks import Landmark
from studio.positioning.printed import PrintedMarker
from studio.positioning.scanned import ScannedObject
from studio.project.masks import PackedMask
from studio.segmentation.prompt import Prompt

PhotoStatus = Literal["open", "complete", "skipped"]
_SERIALS = itertools.count()


def new_id() -> str:
    """Random, so that copies of a project never clash; the time comes first, so that ids sort by age."""
    # The serial number orders ids within one tick of the clock, which on Windows lasts 16 ms.
    return f"{time.time_ns() // 1000:013x}{next(_SERIALS) % 16**6:06x}{secrets.token_hex(6)}"


@dataclass(frozen=True)
class Record:
    table: ClassVar[str]
    """The field of the document that holds records of this type."""
    noun: ClassVar[str]
    """What a message calls one."""
    parents: ClassVar[Mapping[str, str]] = {}
    """Each field with the id of a record that takes this one along when it is removed, and that record's table."""
    uses: ClassVar[Mapping[str, str]] = {}
    """Likewise, of a record that must stay for as long as this one refers to it."""
    mentions: ClassVar[tuple[str, ...]] = ()
    """The fields with a tuple of ids whose records may be gone."""
    id: str = field(default_factory=new_id, kw_only=True)

    @property
    def owner(self) -> str | None:
        """The id under which `Table.owned_by` finds this record."""
        return None

    def links(self, fields: Mapping[str, str]) -> list[tuple[str, str]]:
        """The table and the id of each record that its `parents` or its `uses` lead to."""
        return [(table, key) for name, table in fields.items() if (key := getattr(self, name))]


@dataclass(frozen=True)
class MeshRecord(Record):
    table = "meshes"
    noun = "object"
    name: str
    path: Path
    unit: str | None
    """The unit that the user gave, or None if the file states its own."""
    digest: str
    """`Mesh.digest` when the mesh was added."""
    colour: str
    """Marks the object on screen, as #rrggbb."""
    symmetries: Symmetries | None = None
    """None until they have been detected, imported or typed in."""
    object_id: int | None = None
    """The id in the BOP dataset that the mesh came from."""
    without: tuple[str, ...] = ()
    """The names of the file's parts that are left out."""

    @property
    def source(self) -> MeshSource:
        """What to load, as `path` alone is the whole file."""
        return MeshSource(self.path, self.without)


@dataclass(frozen=True)
class CameraRecord(Record):
    table = "cameras"
    noun = "camera"
    mentions = ("calibrated_on",)
    camera: Camera
    source: str
    """A phrase that says where the values came from."""
    calibration: Calibration | None = None
    """How the camera was measured, if that was done here."""
    calibrated_on: tuple[str, ...] = ()
    """The id of each of the calibration's photos. They may have been removed since."""
    marks_digest: str = ""
    """Of the targets and lines that it was calibrated from. Empty if the project held none of them."""
    lens_choice: str = "auto"
    """The lens model that was asked for."""


@dataclass(frozen=True)
class PhotoRecord(Record):
    table = "photos"
    noun = "photo"
    uses: ClassVar[Mapping[str, str]] = {"camera_id": "cameras"}
    path: Path
    width: int
    """Of the upright photo, as is `height`."""
    height: int
    camera_id: str | None = None
    status: PhotoStatus = "open"
    """Complete means that every copy of every object in the photo has an accepted label."""
    scene_id: int | None = None
    """The id in the BOP dataset that the photo came from, as is `image_id`."""
    image_id: int | None = None

    @property
    def order(self) -> str:
        """Sorts by path, with 9.jpg before 10.jpg."""
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(self.path).casefold())


@dataclass(frozen=True)
class TargetRecord(Record):
    """A known thing in a photo, to calibrate from. The fields are those of `operations.targets.Target`."""

    table = "targets"
    noun = "calibration target"
    parents: ClassVar[Mapping[str, str]] = {"photo_id": "photos", "mesh_id": "meshes"}
    photo_id: str
    board: Board | None = None
    mesh_id: str | None = None
    sides: tuple[float, float, float] | None = None
    prompt: Prompt = field(default_factory=Prompt)
    pairs: tuple[PointPair, ...] = ()
    checks: tuple[PointPair, ...] = ()
    world_from_object: Pose | None = None

    @property
    def owner(self) -> str:
        return self.photo_id


@dataclass(frozen=True)
class LineRecord(Record):
    """Clicks along an edge in a photo that is straight in the world."""

    table = "lines"
    noun = "straight edge"
    parents: ClassVar[Mapping[str, str]] = {"photo_id": "photos"}
    photo_id: str
    pixels: tuple[tuple[float, float], ...]

    @property
    def owner(self) -> str:
        return self.photo_id


@dataclass(frozen=True)
class VenueRecord(Record):
    """A project has one at most."""

    table = "venues"
    noun = "venue"
    name: str
    venue: Venue
    goals: Goals = field(default_factory=Goals)


@dataclass(frozen=True)
class LayoutRecord(Record):
    table = "layouts"
    noun = "layout"
    parents: ClassVar = {"venue_id": "venues"}
    venue_id: str
    layout: Layout

    @property
    def owner(self) -> str:
        return self.venue_id


Thing = MeshRecord | PrintedMarker | ScannedObject
"""What a landmark can be. Each has a `name`."""


@dataclass(frozen=True)
class LandmarkRecord(Record):
    """Exactly one of `mesh_id`, `marker` and `scanned` says what it is. `Document.thing_of` gives that."""

    table = "landmarks"
    noun = "landmark"
    parents: ClassVar = {"venue_id": "venues", "mesh_id": "meshes"}
    venue_id: str
    mesh_id: str | None
    landmark: Landmark
    marker: PrintedMarker | None = None
    scanned: ScannedObject | None = None

    @property
    def owner(self) -> str:
        return self.venue_id


@dataclass(frozen=True)
class Label(Record):
    """One copy of an object in one photo. The scores are those of `Fit`."""

    table = "labels"
    noun = "label"
    parents: ClassVar[Mapping[str, str]] = {"photo_id": "photos", "mesh_id": "meshes"}
    photo_id: str
    mesh_id: str
    prompt: Prompt = field(default_factory=Prompt)
    mask: PackedMask | None = None
    camera_from_object: Pose | None = None
    confidence: float | None = None
    dice: float | None = None
    colour_mse: float | None = None
    alternatives: tuple[Fit, ...] = ()
    pairs: tuple[PointPair, ...] = ()
    accepted: bool = False
    """Otherwise it is proposed."""
    by_hand: bool = False
    """Whether the user marked or moved it. Nothing automatic replaces a label that is accepted or made by hand."""

    @property
    def owner(self) -> str:
        return self.photo_id

    @property
    def protected(self) -> bool:
        return self.accepted or self.by_hand

    @property
    def fit(self) -> Fit | None:
        if self.camera_from_object is None or self.confidence is None or self.colour_mse is None:
            return None
        return Fit(self.camera_from_object, self.confidence, self.dice, self.colour_mse)

    @property
    def candidates(self) -> list[Fit]:
        """The pose and its alternatives, best first, in an order that does not depend on which is chosen."""
        fits = [self.fit, *self.alternatives] if self.fit else []
        return sorted(fits, key=lambda fit: (-fit.confidence, -(fit.dice or 0), fit.colour_mse))

    def with_fit(self, fit: Fit, alternatives: tuple[Fit, ...]) -> "Label":
        return replace(
            self,
            camera_from_object=fit.camera_from_object,
            confidence=fit.confidence,
            dice=fit.dice,
            colour_mse=fit.colour_mse,
            alternatives=alternatives,
        )

    def in_doubt(self) -> "Label":
        """After its camera or mesh has changed: proposed, with its pose but not the scores, which no longer hold."""
        return replace(self.with_pose(self.camera_from_object), accepted=False)

    def without_pose(self) -> "Label":
        return replace(self.with_pose(None), accepted=False)

    def with_pose(self, pose: Pose | None) -> "Label":
        """With a pose that has not been compared with the photo, and so has no scores."""
        return replace(self, camera_from_object=pose, confidence=None, dice=None, colour_mse=None, alternatives=())
