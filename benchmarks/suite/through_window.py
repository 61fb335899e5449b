"""Each feature in the real window, from the request to the repaint that shows its result."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import studio
from suite.case import NOT_TIMED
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


def _doctor(u, c):
    from PySide6.QtWidgets import QDialog

    def shown():
        return [each.windowTitle() for each in u.window.findChildren(QDialog) if each.isVisible()]

    u.timed(u.window.shared.by_name["doctor"].trigger, shown)
    return shown() == ["This computer"]


def _demo(u, c):
    u.timed(u.workspace.open_sample, u.fitted)
    return u.pose()


def _segment(u, c):
    u.open()
    u.timed(u.box, lambda: u.session.label.mask)
    u.workspace.save_mask(c.out / "mask.png")


def _estimate(u, c):
    u.timed(lambda: (u.workspace.open_project(c.project), u.box()), u.fitted)
    return u.pose()


def _add(u, c):
    u.workspace.new_project()
    u.workspace.save_as(c.out / "new.studio")
    u.timed(
        lambda: u.workspace.open_files([c.folder / "photos"]), lambda: u.session.photo and u.workspace.loading.picture
    )


def _status(u, c):
    u.timed(lambda: u.workspace.open_project(c.project), lambda: u.workspace.loading.picture)
    return sum(each.labels for each in u.session.catalogue.summaries.values())


def _relink(u, c):
    u.workspace.open_project(c.project)
    # The window complains of the missing files, as it should.
    rest(u.window, complaints=False)
    u.timed(lambda: u.workspace.links.search(Path(c.place)), lambda: u.workspace.loading.picture)


def _import(u, c):
    new = c.out / "new.studio"
    u.timed(
        lambda: u.workspace.exchange.import_dataset(c.folder / "bop", new),
        lambda: u.session.project.path == new and u.workspace.loading.picture,
    )


def _evaluate(u, c):
    rows = []
    u.timed(
        lambda: u.workspace.exchange.evaluate(c.folder / "bop", c.folder / "results.csv", rows.extend), lambda: rows
    )
    return float(rows[-1][1]), float(rows[-1][3])


def _train_detector(u, c):
    from studio.runtime.assets import data_folder

    u.open()
    u.timed(lambda: u.workspace.detecting.train(None, c.size))
    shutil.move(next(data_folder().rglob("*.safetensors")), c.out)


def _calibrate(u, bench):
    rest(u.window)
    u.timed(bench.solving.start, lambda: bench.solving.result)
    return bench.solving.result.calibration.focal_px


def _calibrate_board(u, c):
    from studio.calibration.board import parse_board

    bench = u.open("Calibrate").bench
    u.workspace.open_files([c.folder / "photos"])
    rest(u.window, lambda: u.session.photo)
    bench.add_board(parse_board(c.board), u.session.photos)
    return _calibrate(u, bench)


def _calibrate_mesh(u, c):
    bench = u.open("Calibrate").bench
    bench.evidence.add_mesh(u.session.mesh.id)
    bench.evidence.save("draw a box", replace(bench.evidence.target, prompt=studio.Prompt(studio.Box(*c.box))))
    return _calibrate(u, bench)


def _survey(u, c):
    page = u.open("Venue")
    u.timed(lambda: page.asking.open_venue(c.folder / "hall.ply"), lambda: u.window.question.use_button.isEnabled())
    height = u.window.question.fields.extent[2]
    u.window.question.reject()
    return height


def _cover(u, c, metric):
    u.workspace.new_project()
    u.window.show_page("Venue")
    covering = u.window.page.desk.covering

    def show():
        u.workspace.open_project(c.project)
        covering.show(metric=metric)
        u.window.refresh()

    u.timed(show, lambda: covering.current)
    return covering.picture.value


def _coverage(u, c):
    summary = _cover(u, c, "met").summary
    return summary.area, summary.share


def _reach(u, c):
    whole = _cover(u, c, "phone").reach.whole
    return whole.area, whole.share


def _suggest(u, c):
    u.open("Venue").asking.suggest()
    dialog = u.window.question
    dialog.count.setText("4")
    dialog.best.setChecked(True)
    u.timed(dialog.use_button.click, lambda: dialog.errand.job is None)
    count, _, share = dialog.outcome.text().replace("%", "").split()[:3]
    dialog.reject()
    return int(count), float(share) / 100


def _landmark(u, c):
    import numpy as np

    from studio.gui.venue.state.standing import Standing

    landmarking = u.open("Venue").desk.landmarking
    marker = studio.PrintedMarker("5X5_1000", 999, 0.3)
    landmarking.next_marker = Standing(marker.name, None, studio.Pose(np.eye(3), np.zeros(3)), marker=marker)
    u.timed(lambda: landmarking.place_marker(np.array([2.0, 9, 0])), lambda: True)


def _locate(u, c):
    landmarking = u.open("Venue").desk.landmarking
    u.timed(lambda: landmarking.locate(c.folder / "photo.jpg"))
    return [landmarking.located[0].venue_from_camera.translation]


def _serve(u, c):
    from phones import connected

    from studio.gui.state.serving import Offer

    u.open("Venue")
    serving = u.workspace.serving
    u.timed(lambda: serving.start(Offer(port=0), u.session.report), lambda: serving.address)
    with connected() as client:
        return client.get(serving.address.url + "api/venue").json()["name"] == "Museum"


def _markers(u, c):
    desk, drop = u.footage("Markers", "photos", "camera.json")
    desk.markers.choose_dictionary(c.dictionary)
    desk.markers.choose_side(c.side)
    sweep = desk.markers.sweep
    u.timed(drop, lambda: len(sweep.results) == desk.reel.player.count == c.size)
    return [[marker.id for marker in sweep.results[index].markers] for index in range(c.size)]


def _marker_sheet(u, c):
    from studio.gui.track.markers.writing import sheet

    markers = u.footage("Markers")[0].markers
    write = sheet(markers, studio.load_dictionary("5X5_1000"), range(1, c.size + 1), 0.05, "A4")
    u.timed(lambda: write(c.out / "out.pdf"))


def _scan(u, c):
    desk, drop = u.footage("Objects", "carton-scan.mp4", "camera.json")
    drop()
    objects = desk.objects
    rest(u.window, lambda: objects.player.count == c.size and objects.player.picture)
    objects.scanner.box = studio.Box(*c.box)
    u.timed(objects.scanner.start)
    shutil.copy(objects.shelf.path_of(objects.shelf.selected), c.out)


def _map(u, c):
    objects = u.shelved()
    before = objects.selected
    u.timed(lambda: objects.change(partial(studio.sized_by_side, metres=0.24)), lambda: objects.selected is not before)
    shutil.copy(objects.shelf.path_of(objects.shelf.selected), c.out / "carton.map")


def _mesh(u, c):
    from studio.gui.track.objects.writing import mesh

    write = mesh(u.shelved())
    u.timed(lambda: write(c.out / "carton.glb"))


def _track(u, c):
    objects = u.shelved("carton-track.mp4", "camera.json")
    rest(u.window, lambda: objects.player.count == c.size)
    u.timed(objects.track, lambda: objects.run.complete)
    found = objects.run.of(objects.shelf.selected)
    return [found[index].camera_from_object.matrix if index in found else None for index in range(c.size)]


def _plain(act, prepare=User.open, until=None):
    """For a feature whose result is in the project or in a file."""

    def run(u, c):
        prepare(u)
        u.timed(lambda: act(u, c), until and (lambda: until(u)))

    return run


def _pictured(u):
    return u.workspace.loading.picture


CASES = {
    "start": lambda u, c: u.window.isVisible(),
    "doctor": _doctor,
    "demo": _demo,
    "segment": _segment,
    "estimate": _estimate,
    "label": _plain(lambda u, c: u.box(), until=User.fitted),
    "symmetries": _plain(
        lambda u, c: u.workspace.open_project(c.project), lambda u: None, lambda u: u.session.mesh.symmetries
    ),
    # It trains unasked, and only for its full number of steps.
    "train-pose": NOT_TIMED,
    "train-detector": _train_detector,
    "find": _plain(lambda u, c: u.workspace.detecting.find_everywhere()),
    "add": _add,
    "status": _status,
    "accept": _plain(lambda u, c: u.workspace.reviewing.set_status("complete"), User.select, _pictured),
    "remove": _plain(lambda u, c: u.session.remove_photo(), User.select, _pictured),
    "undo": _plain(lambda u, c: u.session.step_history(False), until=_pictured),
    "merge": _plain(lambda u, c: u.workspace.exchange.merge(c.folder / "other.studio", lambda: None)),
    "relink": _relink,
    "import": _import,
    "export": _plain(
        lambda u, c: u.workspace.exchange.export(c.out / "bop", "bop", include_open=False, overwrite=False)
    ),
    "evaluate": _evaluate,
    "propagate": _plain(lambda u, c: u.workspace.proposing.propagate()),
    "follow": _plain(lambda u, c: u.workspace.proposing.follow()),
    "calibrate-board": _calibrate_board,
    "calibrate-mesh": _calibrate_mesh,
    "board": _plain(
        lambda u, c: u.window.page.bench.print_board(studio.Board(9, 6), "A4", c.out / "out.pdf"),
        lambda u: u.open("Calibrate"),
    ),
    "survey": _survey,
    "coverage": _coverage,
    "report": _plain(lambda u, c: u.window.page.desk.write_report(c.out / "out.pdf"), lambda u: u.open("Venue")),
    "suggest": _suggest,
    # Its pairs are clicked one by one.
    "place": NOT_TIMED,
    "landmark": _landmark,
    "reach": _reach,
    "locate": _locate,
    "serve": _serve,
    "markers": _markers,
    "marker-sheet": _marker_sheet,
    "scan": _scan,
    "map": _map,
    "mesh": _mesh,
    "track": _track,
}


@contextmanager
def runner(name: str) -> Iterator:
    opening = {}
    with stopwatch(opening):
        from studio.gui.app import open_window

        window = open_window()
        wait(window, lambda: window.windowHandle().isExposed())
    window.workspace.training.enable(False)

    def run(case, span):
        span.update(opening)
        answer = CASES[name](User(window, case, span), case)
        rest(window)
        return answer

    try:
        yield run
    finally:
        window.close()
