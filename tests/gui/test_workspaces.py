"""What holds in every workspace."""

import subprocess
import sys

import pytest

from studio.gui.page import PAGES
from studio.gui.widgets import push_button


@pytest.fixture(scope="module")
def user(start):
    return start()


@pytest.mark.parametrize(
    ("keys", "own"),
    [
        ("Ctrl+1", "estimate"),
        ("Ctrl+2", "calibrate"),
        ("Ctrl+3", "suggest"),
        ("Ctrl+4 F3", "track_objects"),
        ("Ctrl+4 F4", "read_markers"),
    ],
)
def test_every_action_has_a_menu_entry_a_tooltip_and_its_own_key(user, keys, own):
    for key in keys.split():
        user.press(key)
    actions = user.window.page.menus.actions
    live = {action for menu in user.window.menuBar().actions() for action in menu.menu().actions()}
    used = [key.toString() for action in actions.values() for key in action.shortcuts()]
    assert own in actions and all(each in live and each.shortcuts() and each.toolTip() for each in actions.values())
    assert all(used) and len(set(used)) == len(used)


def test_a_button_made_for_a_disabled_action_is_disabled(user):
    assert not push_button(user.window.shared.by_name["stop_task"]).isEnabled()


def test_no_workspace_loads_a_heavy_library():
    modules = ", ".join(["studio.gui.app", *(page.partition(":")[0] for page in PAGES.values())])
    heavy = {"torch", "transformers", "trimesh", "moderngl", "embreex", "pycolmap"}
    script = f"import sys, {modules}; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_without_opengl_the_window_opens_and_says_so(tmp_path, monkeypatch):
    monkeypatch.setenv("STUDIO_HOME", str(tmp_path))
    monkeypatch.setenv("QT_XCB_GL_INTEGRATION", "none")
    script = (
        "from studio.gui.app import open_window; from studio.gui.widgets import Text; window = open_window();"
        "print(*(ascii(label.text()) for label in window.findChildren(Text) if label.isVisible())); window.close()"
    )
    assert "OpenGL could not be started" in subprocess.check_output([sys.executable, "-c", script], text=True)
