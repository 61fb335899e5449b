"""The numbers: confidence, pose, point pairs, alternatives and camera."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QScrollArea, QWidget

from studio.geometry.pose import camera_centre, rotation_angle
from studio.geometry.symmetry import Symmetries
from studio.gui import theme, wording
from studio.gui.remembered import Remembered
from studio.gui.state.moving import pose_values
from studio.gui.state.workspace import Workspace
from studio.gui.views.lists import Entry, EntryList
from studio.gui.views.pair_table import PairTable
from studio.gui.widgets import (
    STRETCH,
    Line,
    Text,
    column,
    header,
    plain_tip,
    push_button,
    restyle,
    row,
    show_values,
    tool_button,
    value_table,
)
from studio.gui.wording import UNKNOWN
from studio.pose.result import TRUSTED

ROWS_SHOWN = 5
FIT = {
    "Dice": "Overlap of the rendered silhouette and the mask, from 0 to 1",
    "Colour MSE": "Mean squared difference between the photo and the render under fitted light",
}
POSE = {
    "Translation": "The mesh's origin in the camera's frame: x right, y down, z forward",
    "Rotation": "From the mesh's frame to the camera's, as a rotation vector: the axis times the angle",
    "Camera at": "The camera's position in the mesh's frame",
    "Distance": "From the camera to the mesh's origin",
}
CAMERA = {
    "Focal length": "fx and fy",
    "Centre": "The principal point. The centre of the top-left pixel is (0, 0).",
    "Distortion": "OpenCV's k1, k2, p1, p2, k3 …, or k1 to k4 of its fisheye model",
}
OBJECT = {
    "Size": "Along the mesh's x, y and z axes",
    "Triangles": "In the mesh's file",
    "Symmetry": "The turns that leave it looking the same. Their axes are violet in the 3D view.",
}


class Inspector(QScrollArea):
    def __init__(self, workspace: Workspace, actions: Mapping[str, QAction]) -> None:
        super().__init__(widgetResizable=True)
        self._workspace, self._shown = workspace, Remembered()
        self.verdict = Text(wrap=True)
        self.source = Text(wrap=True)
        self.values: dict[str, Line] = {}
        self.alternatives = EntryList(self._choose)
        self._no_alternatives = Text("Runners-up are listed here.", "muted")
        self._no_alternatives.setContentsMargins(12, 0, 12, 4)
        buttons = push_button(actions["copy_pose"], "Copy JSON"), push_button(actions["export_pose"], "Export…")
        steps = tool_button(actions["previous_alternative"]), tool_button(actions["next_alternative"])
        self.accept_button = push_button(actions["accept"], "Accept", "primary")
        self.pairs = PairTable(workspace)
        corrections = [tool_button(actions[name]) for name in ("type_pose", "snap", "refine")]
        inset = 12, 0
        content = QWidget()
        content.setLayout(
            column(
                header("Pose", STRETCH, *corrections),
                column(
                    self.verdict, self.accept_button, value_table(FIT | POSE, self.values), row(*buttons), margins=inset
                ),
                header("Point pairs", STRETCH, tool_button(actions["clear_pairs"]), tool_button(actions["pair"])),
                self.pairs,
                header("Alternatives", STRETCH, *steps),
                self.alternatives,
                self._no_alternatives,
                header("Camera", STRETCH, tool_button(actions["set_camera"])),
                column(self.source, value_table(CAMERA, self.values), margins=inset),
                header("Object", STRETCH),
                column(value_table(OBJECT, self.values), margins=inset),
                STRETCH,
                spacing=2,
            )
        )
        self.setWidget(content)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumWidth(270)

    def refresh(self) -> None:
        self._show_verdict()
        self.pairs.refresh()
        values = self._pose_values() | self._setup_values()
        show_values(self.values, values)
        camera = self._workspace.session.camera
        self.source.setText(f"Source: {camera.source}" if camera else "None yet. A box around the object measures it.")
        self.source.set_role("" if camera else "muted")
        self.values["Distortion"].setToolTip(plain_tip(values.get("Distortion", UNKNOWN)))
        if self._shown.changed("alternatives", self._workspace.session.label):
            self._show_alternatives()

    def _show_verdict(self) -> None:
        label, camera = self._workspace.session.label, self._workspace.session.camera
        if self._workspace.labelling.is_working_on(label):
            role, text = "pending", "Working…"
        elif label is None or label.camera_from_object is None:
            role, text = "pending", "No pose yet"
        elif label.confidence is None or self._workspace.labelling.live_pose(label):
            role, text = "pending", "Not scored · R snaps it"
        elif label.confidence < TRUSTED:
            role, text = "doubtful", f"Doubtful · confidence {wording.confidence(label.confidence)}"
        elif camera and camera.calibration and not camera.calibration.well_determined:
            role, text = "doubtful", "Fits · focal length not determined"
        else:
            role, text = "good", f"Good fit · confidence {wording.confidence(label.confidence)}"
        photo, mask = self._workspace.session.photo, label and label.mask
        if photo and mask and role != "pending" and mask.reaches_border(photo.width, photo.height):
            text += "\nCut by the photo's border"
        self.verdict.set_role(role)
        self.verdict.setText(text)
        accepted = bool(label and label.accepted)
        goes_on = label is None and any(not other.accepted for other in self._workspace.session.labels)
        text = "Accepted" if accepted else "Next proposal  (Space)" if goes_on else "Accept  (Space)"
        if self._shown.changed("accept", text):
            self.accept_button.setText(text)
            self.accept_button.setIcon(theme.icon("check-bold", theme.GOOD) if accepted else QIcon())
            restyle(self.accept_button, "role", "" if accepted else "primary")

    def _pose_values(self) -> dict[str, str]:
        label, pose = self._workspace.session.label, self._workspace.pose
        if label is None or pose is None:
            return {}
        fit = self._workspace.labelling.live_step(label) or label.fit
        scored = fit and fit.camera_from_object == pose
        scores = (
            {"Dice": "–" if fit.dice is None else f"{fit.dice:.3f}", "Colour MSE": f"{fit.colour_mse:.4f}"}
            if fit and scored
            else {}
        )
        return scores | {
            "Translation": wording.lengths(pose.translation),
            "Rotation": f"{wording.numbers(pose_values(pose)[3:], 1)}°",
            "Camera at": wording.lengths(camera_centre(pose)),
            "Distance": wording.lengths([float(np.linalg.norm(pose.translation))]),
        }

    def _setup_values(self) -> dict[str, str]:
        values = {}
        if record := self._workspace.session.camera:
            camera = record.camera
            values["Focal length"] = f"{wording.numbers((camera.fx, camera.fy), 1)} px"
            values["Centre"] = f"{wording.numbers((camera.cx, camera.cy), 1)} px"
            terms = wording.numbers(camera.distortion, 3) if any(camera.distortion) else "none"
            values["Distortion"] = f"fisheye, {terms}" if camera.fisheye else terms
        if shape := self._workspace.loading.shape:
            values |= {"Size": wording.lengths(shape.extent, " × "), "Triangles": f"{shape.triangles:,}"}
        if mesh := self._workspace.session.mesh:
            values["Symmetry"] = _summary(mesh.symmetries)
        return values

    def _show_alternatives(self) -> None:
        label = self._workspace.session.label
        candidates, entries = label.candidates if label else [], []
        for fit in candidates:
            turn = rotation_angle(fit.camera_from_object.rotation, candidates[0].camera_from_object.rotation)
            text = f"{wording.confidence(fit.confidence)} · " + (
                "best" if fit is candidates[0] else f"turned {np.degrees(turn):.0f}°"
            )
            icon = theme.badge("circle-medium", theme.WARNING if fit.confidence < TRUSTED else theme.GOOD)
            entries.append(
                Entry(
                    text if fit.dice is None else f"{text} · Dice {fit.dice:.2f}",
                    icon,
                    f"Colour MSE {fit.colour_mse:.4f}",
                )
            )
        current = candidates.index(label.fit) if label and label.fit else -1
        self.alternatives.show_entries(len(entries), entries.__getitem__, current)
        self.alternatives.setFixedHeight(min(len(entries), ROWS_SHOWN) * self.alternatives.sizeHintForRow(0))
        self._no_alternatives.setVisible(not entries)

    def _choose(self, index: int) -> None:
        with self._workspace.session.reporting():
            self._workspace.labelling.choose_candidate(index)


def _summary(symmetries: Symmetries | None) -> str:
    if symmetries is None:
        return "not detected yet"
    axes, turns = len(symmetries.axes), len(symmetries.discrete)
    parts = [f"round about {axes} {'axis' if axes == 1 else 'axes'}"] * bool(axes)
    return ", ".join(parts + [wording.counted(turns, "turn")] * bool(turns)) or "none"
