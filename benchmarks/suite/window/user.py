"""Someone at the window, with a stopwatch."""

from functools import partial

import studio
from suite.driving import rest, wait
from suite.measuring import stopwatch


class User:
    """Has the window's state at hand, and times one thing that is done with it."""

    def __init__(self, window, case, span):
        self.window, self.case, self._span = window, case, span
        self.workspace, self.session = window.workspace, window.workspace.session

    def open(self, page="Annotate"):
        """The case's project, if it has one, once the window has done all that it does unasked."""
        self.workspace.open_project(self.case.project) if self.case.project.exists() else self.workspace.new_project()
        self.window.show_page(page)
        rest(self.window, lambda: page != "Annotate" or self.workspace.loading.picture or not self.session.photo)
        return self.window.page

    def timed(self, act, until=None):
        """By default, until the window tells of success."""
        self.session.tell(None)
        with stopwatch(self._span):
            act()
            wait(self.window, until or (lambda: self.session.notice))
            self.window.refresh()
            wait(self.window, lambda: True)

    def select(self):
        self.open()
        self.session.select_photo(next(each for each in self.session.photos if each.path.name == self.case.photo))
        rest(self.window, lambda: self.workspace.loading.picture)

    def box(self):
        self.workspace.labelling.draw_box(studio.Box(*self.case.box))

    def fitted(self):
        return self.session.label and self.session.label.fit

    def pose(self):
        return [self.session.label.camera_from_object.matrix]

    def footage(self, use, *names):
        page = self.open("Track")
        page.choose_use(use)
        return page.desk, partial(page.open_files, [self.case.folder / name for name in names])

    def shelved(self, *names):
        """With the case's map alone in the library."""
        desk, drop = self.footage("Objects", *names, "carton.map")
        for name in list(desk.objects.shelf.names):
            desk.objects.shelf.remove(name)
        drop()
        rest(self.window, lambda: desk.objects.selected and desk.objects.shelf.settled)
        return desk.objects


def plain(act, prepare=User.open, until=None):
    """For a feature whose result is in the project or in a file."""

    def run(u, c):
        prepare(u)
        u.timed(lambda: act(u, c), until and (lambda: until(u)))

    return run
