"""The Venue workspace."""

import studio
from suite.case import NOT_TIMED
from suite.window.user import plain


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


CASES = {
    "survey": _survey,
    "coverage": _coverage,
    "report": plain(lambda u, c: u.window.page.desk.write_report(c.out / "out.pdf"), lambda u: u.open("Venue")),
    "suggest": _suggest,
    # Its pairs are clicked one by one.
    "place": NOT_TIMED,
    "landmark": _landmark,
    "reach": _reach,
    "locate": _locate,
    "serve": _serve,
}
