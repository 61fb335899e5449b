"""The Annotate workspace, and what belongs to the whole window."""

import shutil
from pathlib import Path

from suite.case import NOT_TIMED
from suite.driving import rest
from suite.window.user import User, plain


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


def _complete(u, c):
    u.workspace.reviewing.set_status("complete")
    # The window rightly warns that some of the generated poses are doubtful.
    u.session.tell(None)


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


def _pictured(u):
    return u.workspace.loading.picture


CASES = {
    "start": lambda u, c: u.window.isVisible(),
    "doctor": _doctor,
    "demo": _demo,
    "segment": _segment,
    "estimate": _estimate,
    "label": plain(lambda u, c: u.box(), until=User.fitted),
    "symmetries": plain(
        lambda u, c: u.workspace.open_project(c.project), lambda u: None, lambda u: u.session.mesh.symmetries
    ),
    # It trains unasked, and only for its full number of steps.
    "train-pose": NOT_TIMED,
    "train-detector": _train_detector,
    "find": plain(lambda u, c: u.workspace.detecting.find_everywhere()),
    "add": _add,
    "status": _status,
    "accept": plain(_complete, User.select, _pictured),
    "remove": plain(lambda u, c: u.session.remove_photo(), User.select, _pictured),
    "undo": plain(lambda u, c: u.session.step_history(False), until=_pictured),
    "merge": plain(lambda u, c: u.workspace.exchange.merge(c.folder / "other.studio", lambda: None)),
    "relink": _relink,
    "import": _import,
    "export": plain(
        lambda u, c: u.workspace.exchange.export(c.out / "bop", "bop", include_open=False, overwrite=False)
    ),
    "evaluate": _evaluate,
    "propagate": plain(lambda u, c: u.workspace.proposing.propagate()),
    "follow": plain(lambda u, c: u.workspace.proposing.follow()),
}
