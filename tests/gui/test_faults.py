import logging
import sys
import tempfile
import threading

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from studio.gui.dialogs.reports import ReportDialog
from studio.gui.faults import catch_errors
from studio.runtime.faults import log_path


def test_the_window_starts_without_a_data_folder(start, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    user = start(STUDIO_HOME=tmp_path / "file" / "home")
    user.wait(lambda: "only temporary" in user.message, 10)
    user.session.save_as(tmp_path / "kept.studio")
    assert (tmp_path / "kept.studio").is_file() and not user.session.notice


def test_unexpected_errors_are_shown_once_with_a_log_to_copy(start, monkeypatch):
    user, redraws = start(), []
    for owner, name in ((sys, "excepthook"), (threading, "excepthook"), (logging.getLogger("vispy"), "handlers")):
        monkeypatch.setattr(owner, name, [] if name == "handlers" else getattr(owner, name))
    catch_errors(user.window)

    def broken_redraw():
        redraws.append(None)
        raise LookupError("in a redraw")

    QTimer.singleShot(0, lambda: 1 / 0)
    user.wait(lambda: "ZeroDivisionError" in user.message, 10)
    threading.Thread(target=lambda: {}["in a thread"]).start()
    user.wait(lambda: "in a thread" in user.message, 10)
    with monkeypatch.context() as patch:
        patch.setattr(user.window.page, "refresh", broken_redraw)
        user.session.changed()
        user.wait(lambda: "in a redraw" in user.message, 10)
        for _ in range(10):
            user.pump()
        assert len(redraws) < 5
    for _ in range(2):
        user.window.shared.by_name["error_log"].trigger()
    (dialog,) = user.window.findChildren(ReportDialog)
    user.push(dialog.copy)
    for log in (QApplication.clipboard().text(), log_path().read_text()):
        assert log.count("Traceback") == 3 and "in broken_redraw" in log
    dialog.close()
