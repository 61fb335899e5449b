"""The JSON file that edits a venue and sets its goals. docs/venues.md describes it. Angles are in degrees."""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from studio.coverage.goals import Goals, Level, Mount, Requirement, Zone
from studio.coverage.venue import Shape
from studio.formats.failures import cause_of, check_size, reading
from studio.runtime.errors import StudioError

MOST_BYTES = 20_000_000
Number = Annotated[float, Field(allow_inf_nan=False, gt=-1e9, lt=1e9)]
Positive = Annotated[Number, Field(gt=0)]
Name = Annotated[str, Field(min_length=1)]
Spot = tuple[Number, Number]


class _Entry(BaseModel, extra="forbid", strict=True):
    def given(self, *names: str) -> dict[str, Any]:
        """Those of these fields that the file has."""
        return {name: getattr(self, name) for name in names if name in self.model_fields_set}


class RequirementEntry(_Entry):
    cameras: Annotated[int, Field(ge=1, le=100)] = 1
    density: Annotated[Number, Field(ge=0)] = 25
    level: Name | None = None
    angle: Annotated[Number, Field(gt=0, le=90)] | None = None
    error: Positive | None = None

    def over(self, base: Requirement, levels: tuple[Level, ...]) -> Requirement:
        values = self.given("cameras", "density", "angle", "error")
        if self.angle:
            values["angle"] = math.radians(self.angle)
        if self.level:
            densities = {level.name.casefold(): level.density for level in levels}
            if "density" in values:
                raise StudioError("A requirement takes a density or a level, not both.")
            if self.level.casefold() not in densities:
                raise StudioError(f"'{self.level}' is not a level. Use {', '.join(each.name for each in levels)}.")
            values["density"] = densities[self.level.casefold()]
        return replace(base, **values)


class ShapeEntry(_Entry):
    kind: Literal["wall", "obstacle", "erase", "floor"]
    outline: Annotated[tuple[Spot, ...], Field(min_length=2)]
    bottom: Number
    top: Number
    thickness: Positive = 0.15
    name: str = ""

    @model_validator(mode="after")
    def _solid(self) -> Self:
        if self.kind != "wall" and len(self.outline) < 3:
            raise ValueError("an outline around an area needs three corners or more")
        if self.top < self.bottom or (self.top == self.bottom and self.kind != "floor"):
            raise ValueError("top must be above bottom")
        return self

    @property
    def shape(self) -> Shape:
        return Shape(**dict(self))


class ZoneEntry(_Entry):
    name: Name
    outline: Annotated[tuple[Spot, ...], Field(min_length=3)]
    requirement: RequirementEntry = RequirementEntry()
    height: Annotated[Number, Field(ge=0)] | None = None


class MountEntry(_Entry):
    name: Name
    outline: Annotated[tuple[Spot, ...], Field(min_length=1)]
    z: Number
    closed: bool = False


class RulerEntry(_Entry):
    """Two spots on the drawing, in its own units, and how far apart they really are."""

    start: Spot
    end: Spot
    metres: Positive

    @model_validator(mode="after")
    def _long(self) -> Self:
        if self.start == self.end:
            raise ValueError("start and end must differ")
        return self


class PlanEntry(_Entry):
    page: Annotated[int, Field(ge=1)] = 1
    scale: Positive | None = None
    ruler: RulerEntry | None = None
    height: Positive = 3.0
    wall_layers: tuple[str, ...] = ()

    @property
    def venue_fields(self) -> dict[str, Any]:
        values = {f"plan_{name}": value for name, value in self.given("scale", "height").items()}
        if self.ruler and self.scale:
            raise StudioError("A plan takes a scale or a ruler, not both.")
        if self.ruler:
            values["plan_scale"] = self.ruler.metres / math.dist(self.ruler.start, self.ruler.end)
        return values | ({"plan_page": self.page - 1} if self.given("page") else {})


class Settings(_Entry):
    """What the file leaves out stays as it is."""

    unit: Literal["mm", "cm", "m", "in", "ft", "us-ft"] | None = None
    up: Literal["x", "y", "z", "-x", "-y", "-z"] | None = None
    voxel: Positive | None = None
    crop: tuple[tuple[Number, Number, Number], tuple[Number, Number, Number]] | None = None
    floor_level: Number | None = None
    plan: PlanEntry = PlanEntry()
    shapes: tuple[ShapeEntry, ...] = ()
    zones: tuple[ZoneEntry, ...] = ()
    mounts: tuple[MountEntry, ...] = ()
    levels: Annotated[dict[Name, Positive], Field(min_length=1)] = Field(default_factory=dict)
    requirement: RequirementEntry | None = None
    height: Annotated[Number, Field(ge=0)] = 1.5
    pixel_noise: Positive = 1.0

    @model_validator(mode="after")
    def _sound(self) -> Self:
        if self.crop and any(low >= high for low, high in zip(*self.crop, strict=True)):
            raise ValueError("crop takes the lowest corner, then the highest")
        if len({zone.name for zone in self.zones}) < len(self.zones):
            raise ValueError("two zones have the same name")
        if self.given("requirement", "zones") == {"requirement": None, "zones": ()}:
            raise ValueError("with no requirement and no zones there is nothing to cover")
        return self

    @property
    def venue_fields(self) -> dict[str, Any]:
        shapes = {"shapes": tuple(entry.shape for entry in self.shapes)} if self.given("shapes") else {}
        chosen = {"unit": self.unit, "up": self.up, "voxel_size": self.voxel}
        given = {name: value for name, value in chosen.items() if value} | self.given("crop", "floor_level")
        return given | self.plan.venue_fields | shapes

    def goals(self, base: Goals) -> Goals:
        values = self.given("height", "pixel_noise", "requirement")
        levels = tuple(sorted(map(Level._make, self.levels.items()), key=lambda level: level.density)) or base.levels
        if self.requirement:
            values["requirement"] = self.requirement.over(base.requirement or Requirement(), levels)
        if self.given("zones"):
            values["zones"] = tuple(
                Zone(zone.name, zone.outline, zone.requirement.over(Requirement(), levels), zone.height)
                for zone in self.zones
            )
        if self.given("mounts"):
            values["mounts"] = tuple(Mount(**dict(mount)) for mount in self.mounts)
        return replace(base, levels=levels, **values)


def read_settings(path: Path) -> Settings:
    with reading(path):
        check_size(path, MOST_BYTES)
        return Settings.model_validate_json(path.read_text(encoding="utf-8-sig"))


def settings_of(values: Mapping[str, Any]) -> Settings:
    """From what such a file would hold."""
    try:
        return Settings.model_validate_json(json.dumps(values, default=lambda array: array.tolist()))
    except ValidationError as error:
        raise StudioError(f"{cause_of(error)}.") from error
