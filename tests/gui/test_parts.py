import trimesh
from PySide6.QtCore import Qt

from studio.gui.dialogs.parts import PartsDialog
from studio.project.project import read_document


def test_a_part_is_left_out_and_put_back_by_undo(start, tmp_path):
    scene = trimesh.Scene()
    for index, name in enumerate(["body", "<b>door</b>", "wheel"]):
        scene.add_geometry(trimesh.creation.box(bounds=[[index, 0, 0], [index + 0.9, 1, 1]]), node_name=name)
    scene.export(tmp_path / "car.glb")
    driver = start(HF_HUB_OFFLINE=1, HF_HUB_CACHE=tmp_path / "hub")
    loading = driver.workspace.loading
    driver.drop(tmp_path / "car.glb")
    driver.wait(lambda: loading.shape)
    driver.press("Ctrl+Alt+Shift+P")
    dialog = driver.window.findChild(PartsDialog)
    for row in range(3):
        dialog.list.item(row).setCheckState(Qt.CheckState.Unchecked)
    driver.push(dialog.use_button)
    assert dialog.problem.text() == "Keep at least one part."
    for row in (1, 2):
        dialog.list.item(row).setCheckState(Qt.CheckState.Checked)
    driver.push(dialog.use_button)
    driver.wait(lambda: loading.shape and loading.shape.triangles == 24)
    assert read_document(driver.session.project.path).meshes[driver.session.mesh.id].without == ("<b>door</b>",)
    added = []
    driver.workspace.importing.add_mesh(tmp_path / "car.glb", lambda: added.append(driver.session.mesh.without))
    driver.wait(lambda: added)
    assert added == [("<b>door</b>",)]
    driver.press("Ctrl+Z")
    driver.wait(lambda: loading.shape and loading.shape.triangles == 36)
    assert driver.session.mesh.without == ()
