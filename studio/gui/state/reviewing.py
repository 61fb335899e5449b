"""Going through the photos: accepting labels, finishing photos, and finding the worst."""

from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from studio.geometry.arrays import Floats, Indices
from studio.gui.state.catalogue import Filter
from studio.gui.state.labelling import Labelling
from studio.gui.state.session import Notice, Session
from studio.gui.wording import counted
from studio.operations import projects
from studio.operations.review import review_queue
from studio.pose.result import TRUSTED
from studio.project.records import Label, PhotoStatus
from studio.runtime.errors import StudioError

VIEW_CELLS = 18, 9
"""Round the object's z axis, and along it. Equal steps of z make cells of equal area."""


class Reviewing:
    def __init__(self, session: Session, labelling: Labelling) -> None:
        self._session, self._labelling = session, labelling
        self.panel_shown = False
        self._visited: set[str] = set()

    def show_panel(self, shown: bool) -> None:
        self.panel_shown = shown
        self._session.changed()

    def narrow(self, **changes: Any) -> None:
        """Changes fields of the filter. If that hides the selected photo, the nearest listed one is selected."""
        session, catalogue = self._session, self._session.catalogue
        catalogue.set_filter(replace(catalogue.filter, **changes))
        photo = session.photo
        if photo and catalogue.row_of(photo.id) is None:
            session.select_photo(session.neighbour(1) or session.neighbour(-1) or photo)
        session.changed()

    def show_all(self) -> None:
        self.narrow(**vars(Filter()))

    def accept(self) -> None:
        """Accepts the selected label, if there is one, and selects the photo's next proposed one."""
        if label := self._session.label:
            projects.accept_labels(self._session.project, [label])
        self._select_proposed()

    def withdraw(self) -> None:
        if label := self._session.label:
            projects.accept_labels(self._session.project, [label], accepted=False)

    def set_status(self, status: PhotoStatus) -> None:
        """Completing accepts the photo's labels. Completing and skipping go on to the next listed photo."""
        session = self._session
        if session.photo is None:
            return
        proposed = [label for label in session.labels if not label.accepted and status == "complete"]
        if awaited := [
            each for each in proposed if not each.camera_from_object and self._labelling.is_working_on(each)
        ]:
            raise StudioError(f"Wait for the pose of {self._names(awaited)}, then press Q again.")
        projects.set_photo_status(session.project, [session.photo.id], status)
        doubtful = [label for label in proposed if label.confidence is not None and label.confidence < TRUSTED]
        text = f"Completing {session.photo.path.name} accepted {counted(len(doubtful), 'doubtful pose')}"
        session.tell(Notice(f"{text}: {self._names(doubtful)}.", "undo") if doubtful else None)
        if status != "open" and (following := session.neighbour(1)):
            session.select_photo(following)
            if not session.label or session.label.accepted:
                self._select_proposed()

    def next_worst(self) -> None:
        """Selects the worst proposal that this has not yet led to. After the last it starts again."""
        session = self._session
        queue = review_queue(session.document).ids
        if not queue:
            session.tell(Notice("No proposals are left to review.", good=True))
            return
        if self._visited.issuperset(queue):
            self._visited.clear()
        document, unseen = session.document, (label_id for label_id in queue if label_id not in self._visited)
        worst, *following = (document.labels[label_id] for label_id in islice(unseen, 2))
        self._visited.add(worst.id)
        session.select_label(worst)
        session.expected = document.photos[following[0].photo_id] if following else None
        self.show_panel(True)

    def _names(self, labels: list[Label]) -> str:
        return ", ".join(sorted({self._session.document.meshes[label.mesh_id].name for label in labels}))

    def _select_proposed(self) -> None:
        session = self._session
        objects = session.objects
        place = objects.index((session.mesh, session.label)) if session.mesh else 0
        for mesh, label in objects[place + 1 :] + objects[:place]:
            if label and not label.accepted:
                session.select_object(mesh, label)
                return


def view_places(directions: Floats) -> Floats:
    """Unit vectors (n, 3) on an equal-area map (n, 2): the angle round z in degrees, and z."""
    return np.column_stack([np.degrees(np.arctan2(directions[:, 1], directions[:, 0])), directions[:, 2].clip(-1, 1)])


def view_counts(directions: Floats) -> Indices:
    """How many of the unit vectors (n, 3) fall in each of the `VIEW_CELLS` of that map."""
    around, along = view_places(directions).T
    return np.histogram2d(around, along, VIEW_CELLS, [(-180, 180), (-1, 1)])[0].astype(np.int64)
