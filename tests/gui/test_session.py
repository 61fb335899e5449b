"""The open project, with no window."""

from contextlib import closing
from pathlib import Path

from studio.gui.state.session import Session
from studio.gui.state.settings import Settings
from studio.project.project import Edit
from studio.project.records import PhotoRecord


def test_new_files_go_beside_the_project_or_else_the_users_own_photo(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_HOME", str(tmp_path / "data"))
    with closing(Session(Settings.load(), lambda: None)) as session:
        assert session.folder == Path.home()
        for place, folder in (("data/sample", Path.home()), ("photos", tmp_path / "photos")):
            photo = PhotoRecord(tmp_path / place / "a.jpg", 4, 3)
            session.project.apply(Edit("add", [photo]))
            session.select_photo(photo)
            assert session.folder == folder
        session.save_as(tmp_path / "work.studio")
        assert session.folder == tmp_path
