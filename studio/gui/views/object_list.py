"""The selected photo's objects, each with the state of its label."""

from collections.abc import Sequence

from PySide6.QtGui import QAction

from studio.gui import theme, wording
from studio.gui.state.workspace import Workspace
from studio.gui.views.lists import Entry, ListPanel
from studio.pose.result import TRUSTED
from studio.project.records import Label


class ObjectList(ListPanel):
    def __init__(self, workspace: Workspace, actions: Sequence[QAction]) -> None:
        session, empty = workspace.session, "Drop the object's mesh here."
        super().__init__("Objects", empty, actions, lambda row: session.select_object(*session.objects[row]))
        self._session, self._links = session, workspace.links

    def refresh(self) -> None:
        session, links = self._session, self._links
        if not self._shown.changed(
            "objects", session.document, session.photo, session.mesh, session.label, links.found
        ):
            return
        objects, entries = session.objects, []
        for mesh, label in objects:
            copies = [other for owner, other in objects if owner is mesh]
            text = mesh.name if len(copies) == 1 else f"{mesh.name} ({copies.index(label) + 1})"
            phrase, _, colour = label_state(label) if label else ("", "", theme.FAINT)
            if problem := links.problem(mesh):
                phrase, colour = problem, theme.BAD
            icon = theme.badge("cube" if label and label.camera_from_object else "cube-outline", mesh.colour)
            entries.append(Entry(text, icon, str(mesh.path), phrase, colour))
        current = objects.index((session.mesh, session.label)) if session.mesh else -1
        self._show(len(entries), entries.__getitem__, current)


def label_state(label: Label) -> tuple[str, str, str]:
    """A phrase, an icon's name and its colour."""
    if not label.camera_from_object:
        return "No pose", "circle-outline", theme.WARNING
    if label.accepted:
        return "Accepted", "check-circle", theme.GOOD
    if label.confidence is None:
        return "Proposed", "circle-half-full", theme.ACCENT
    if label.confidence < TRUSTED:
        return f"Doubtful {wording.confidence(label.confidence)}", "alert-circle", theme.WARNING
    return f"Proposed {wording.confidence(label.confidence)}", "circle-half-full", theme.ACCENT
