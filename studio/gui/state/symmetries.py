"""Finding each mesh's symmetries unasked."""

from dataclasses import replace
from functools import partial

from studio.geometry.symmetry import Symmetries
from studio.gui import project_jobs
from studio.gui.state.links import Links
from studio.gui.state.session import Session
from studio.gui.state.tasks import Tasks
from studio.project.records import MeshRecord


class SymmetrySearch:
    def __init__(self, session: Session, tasks: Tasks, links: Links) -> None:
        self._session, self._tasks, self._links = session, tasks, links
        self._found: dict[str, Symmetries] = {}

    def update(self) -> None:
        for mesh in self._session.meshes:
            if mesh.symmetries is not None or self._links.problem(mesh):
                continue
            if mesh.digest in self._found:
                with self._session.reporting():
                    self._session.project.fill_in(replace(mesh, symmetries=self._found.pop(mesh.digest)))
            else:
                self._offer(mesh)

    def _offer(self, mesh: MeshRecord) -> None:
        find, keep = partial(project_jobs.find_symmetries, mesh), partial(self._found.__setitem__, mesh.digest)
        self._tasks.offer_chore(("symmetries", mesh.id, mesh.digest), find, keep)
