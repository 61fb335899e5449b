"""Asks what the cameras are to achieve, in one zone or in the whole venue."""

from dataclasses import replace

from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from studio.coverage.goals import Goals, Level, Requirement, Zone
from studio.gui.dialogs.form import FormDialog
from studio.gui.venue.dialogs.fields import ABOVE_ZERO, DEGREE, Choice, Corners, Name, Number, phrase, tick_box
from studio.runtime.errors import StudioError

ADVICE = "A spot of floor counts as covered if the point at this height above it meets all of these."


class RequirementFields:
    def __init__(self, form: QFormLayout, requirement: Requirement, levels: tuple[Level, ...]) -> None:
        self.cameras = Number("The number of cameras", requirement.cameras, 1, 100)
        self.density = Number("The pixel density", requirement.density, 0)
        self.level = Choice([*levels, ("Other", None)])
        self.angle = Number("The angle", requirement.angle, ABOVE_ZERO, 90, scale=DEGREE, blank="any")
        self.error = Number("The error", requirement.error, ABOVE_ZERO, scale=0.001, blank="any")
        self.fields = self.cameras, self.density, self.level, self.angle, self.error
        form.addRow("Seen by", phrase(self.cameras, "or more cameras"))
        form.addRow("Each with", phrase(self.density, "px/m or more", self.level))
        form.addRow("Two rays crossing at", phrase(self.angle, "degrees or more"))
        form.addRow("Triangulation error", phrase(self.error, "mm or less"))
        self.level.choose(None)
        self.level.choose(requirement.density)
        self.level.activated.connect(self._take_level)
        self.density.textEdited.connect(lambda: self.level.choose(None))

    def _take_level(self) -> None:
        if self.level.value:
            self.density.put(self.level.value)

    @property
    def value(self) -> Requirement:
        return Requirement(self.cameras.whole, self.density.value, self.angle.optional, self.error.optional)


class ZoneDialog(FormDialog):
    def __init__(self, parent: QWidget, zone: Zone, goals: Goals) -> None:
        super().__init__(parent, "Zone", ADVICE, "Apply")
        self.value: Zone | None = None
        self._taken = {other.name for other in goals.zones} - {zone.name}
        self.name, self.corners = Name(zone.name), Corners(zone.outline)
        self.level_height = Number("The height", zone.height, 0, blank=f"{goals.height:g}")
        self.form.addRow("Name", self.name)
        self.form.addRow("Height", phrase(self.level_height, "m above the floor"))
        self.requirement = RequirementFields(self.form, zone.requirement, goals.levels)
        self.form.addRow("Corners x, y", self.corners)

    def use(self) -> None:
        if self.name.value in self._taken:
            raise StudioError(f"Another zone is called {self.name.value}.")
        self.value = Zone(self.name.value, self.corners.outline(3), self.requirement.value, self.level_height.optional)


class GoalsDialog(FormDialog):
    def __init__(self, parent: QWidget, goals: Goals) -> None:
        super().__init__(parent, "Requirements", f"{ADVICE} A zone has its own.", "Apply")
        self.value: Goals | None = None
        self._goals = goals
        self.level_height = Number("The height", goals.height, 0)
        self.everywhere = tick_box("Cover the floor that lies in no zone", True)
        self.form.addRow("Height", phrase(self.level_height, "m above the floor"))
        self.form.addRow("", self.everywhere)
        self.requirement = RequirementFields(self.form, goals.requirement or Requirement(), goals.levels)
        for field in self.requirement.fields:
            self.everywhere.toggled.connect(field.setEnabled)
        self.everywhere.setChecked(goals.requirement is not None)
        self.levels = [
            (QLineEdit(name, placeholderText="Another level"), Number("A level's density", density, ABOVE_ZERO))
            for name, density in (*goals.levels, ("", None))
        ]
        for index, (name, density) in enumerate(self.levels):
            name.setToolTip("Clear the name to remove the level")
            self.form.addRow("" if index else "Levels", phrase(name, density, "px/m"))
        self.noise = Number("The pixel noise", goals.pixel_noise, ABOVE_ZERO)
        self.form.addRow("Pixel noise", phrase(self.noise, "px, for the triangulation error"))

    def use(self) -> None:
        levels = [Level(name.text().strip(), density.value) for name, density in self.levels if name.text().strip()]
        if not levels or min(len(set(values)) for values in zip(*levels, strict=True)) < len(levels):
            raise StudioError("Give one or more levels, each with a name and a density of its own.")
        if not (self.everywhere.isChecked() or self._goals.zones):
            raise StudioError("There are no zones, so there would be nothing to cover. Draw a zone first.")
        self.value = replace(
            self._goals,
            requirement=self.requirement.value if self.everywhere.isChecked() else None,
            height=self.level_height.value,
            levels=tuple(sorted(levels, key=lambda level: level.density)),
            pixel_noise=self.noise.value,
        )
