"""Parts, colours and polygons that a plain reading loses, and the limits on what a mesh file may ask for."""

import io
import json
import struct
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from studio.formats.mesh import read_mesh, write_mesh
from studio.formats.obj_bulk import read_bulk
from studio.formats.ply_writer import write_ply
from studio.geometry.mesh import Mesh, Part
from studio.operations.adding import add_files
from studio.operations.files import checked_mesh
from studio.operations.inputs import load_mesh
from studio.operations.mesh_facts import describe_mesh
from studio.project.project import read_document
from studio.runtime.errors import StudioError

TEXTURE = np.arange(48, dtype=np.uint8).reshape(4, 4, 3) * 5
MAPPED = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nusemtl skin\nf 1/1 2/2 3/3\n"
TRIANGLE = Part(np.eye(3), np.array([[0, 1, 2]]), uv=np.eye(3, 2), texture=TEXTURE)
OBJECT = """<object id="1" {}><mesh>
<vertices><vertex x="0" y="0" z="0"/><vertex x="9" y="0" z="0"/><vertex x="0" y="9" z="0"/></vertices>
<triangles><triangle v1="0" v2="1" v3="2"/><triangle v1="2" v2="1" v3="0" {}/></triangles></mesh></object>"""


def read(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_mesh(folder / name, "m")


def three_mf(resources, item=1, start=""):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        model = f'{start}<model><resources>{resources}</resources><build><item objectid="{item}"/></build></model>'
        archive.writestr("3D/3dmodel.model", model)
    return stream.getvalue()


def changed_glb(folder, change):
    write_mesh(folder / "plain.glb", Mesh((TRIANGLE,)))
    data = (folder / "plain.glb").read_bytes()
    end = 20 + struct.unpack_from("<I", data, 12)[0]
    change(tree := json.loads(data[20:end]))
    text = json.dumps(tree).encode()
    return data[:8] + struct.pack("<II", 20 + len(text) + len(data) - end, len(text)) + b"JSON" + text + data[end:]


def car(folder, suffix):
    scene = trimesh.Scene()
    for name, low in (("body", 1), ("door", 3)):
        scene.add_geometry(trimesh.creation.box(bounds=[[low] * 3, [low + 1] * 3]), geom_name=name, node_name=name)
    scene.export(folder / f"car.{suffix}")
    return folder / f"car.{suffix}"


@pytest.mark.parametrize("suffix", ["glb", "obj", "3mf"])
def test_a_part_is_left_out_and_the_origin_stays(tmp_path, suffix):
    path = car(tmp_path, suffix)
    mesh = load_mesh(path, "m", without=["door"])
    assert mesh.bounds.tolist() == [[1] * 3, [2] * 3]
    assert sorted(mesh.names) == sorted(describe_mesh(path)["parts"]) == ["body", "door"]
    assert mesh.digest != load_mesh(path, "m").digest
    with pytest.raises(StudioError, match=r"no part named 'lid'.*'door'"):
        load_mesh(path, "m", without="lid")
    with pytest.raises(StudioError, match="all of its parts"):
        load_mesh(path, "m", without=mesh.names)


def test_a_project_keeps_what_is_left_out(tmp_path):
    add_files(tmp_path / "a.studio", car(tmp_path, "glb"), without=["door"])
    (record,) = read_document(tmp_path / "a.studio").meshes.values()
    assert checked_mesh(record).triangles == 12
    for without, triangles in ((None, 12), ([], 24)):
        add_files(tmp_path / "a.studio", record.path, without=without)
        (record,) = read_document(tmp_path / "a.studio").meshes.values()
        assert checked_mesh(record).triangles == triangles


def test_a_missing_material_file_and_an_unlikely_unit_are_said(tmp_path, caplog):
    (tmp_path / "a.obj").write_text(MAPPED)
    assert load_mesh(tmp_path / "a.obj", "mm").triangles == 1
    assert "'a.mtl' is missing" in caplog.text
    assert "read in mm, it is 0.001 m long" in caplog.text
    facts = describe_mesh(tmp_path / "a.obj")
    assert (facts["unit"], facts["bounds"][1], len(facts["notes"])) == (None, [1, 1, 0], 1)


@pytest.mark.parametrize(("right", "wrong", "cause"), [("f 1/1", "f 0/1", "from 1"), ("v 1 ", "v 1,5 ", "commas")])
def test_an_obj_with_foreign_numbers_is_refused(tmp_path, right, wrong, cause):
    with pytest.raises(StudioError, match=cause):
        read(tmp_path, "a.obj", MAPPED.replace(right, wrong))


def test_off_and_3mf_colours_leave_the_digest_alone(tmp_path):
    plain = read(tmp_path, "a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n")
    assert plain.digest == "bd04ce2578379f0af6930e10b38f499f9de8e79d0fe6809788e77f2d024d717b"
    for text in ("OFF 3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 1 .2 0\n", "COFF\n3 1 0\n0 0 0@1 0 0@0 1 0@3 0 1 2"):
        mesh = read(tmp_path, "a.off", text.replace("@", " 255 51 0 255\n"))
        assert mesh.parts[0].colours.tolist() == [[255, 51, 0]] * 3
        assert mesh.digest == plain.digest
        assert mesh != plain
    palettes = (
        '<basematerials id="7"><base displaycolor="#FF0000"/></basematerials>'
        '<colorgroup id="8"><color color="#00FF00FF"/><color color="#0000FF"/></colorgroup>'
    )
    mesh = read(tmp_path, "a.3mf", three_mf(palettes + OBJECT.format('pid="7" pindex="0"', 'pid="8" p1="0" p3="1"')))
    assert mesh.parts[0].colours.argmax(1).tolist() == [0, 0, 0, 1, 1, 2]
    assert mesh.digest == "4a234fc02ee1da95eab95e20075723e42e2a4ee412feca6fb0f519c0067b75c1"


@pytest.mark.parametrize("suffix", ["obj", "ply", "off"])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_concave_polygon_keeps_its_outline_and_its_digest(tmp_path, suffix, direction):
    points = [f"{x} 5 {z}\n" for x, z in [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)][::direction]]
    header = "ply\nformat ascii 1.0\nelement vertex 8\n" + "".join(f"property float {axis}\n" for axis in "xyz")
    header += "element face 1\nproperty list uchar int vertex_indices\nend_header\n"
    text = (header if suffix == "ply" else "OFF\n8 1 0\n") + "".join(points) + "8 0 1 2 3 4 5 6 7\n"
    mesh = read(tmp_path, f"a.{suffix}", "v " + "v ".join(points) + "f 1 2 3 4 5 6 7 8" if suffix == "obj" else text)
    (part,) = mesh.parts
    assert part.areas.sum() == 7
    assert part.face_normals()[:, 1].sum() == -14 * direction
    assert mesh.digest == Mesh((replace(part, faces=np.array([[0, n, n + 1] for n in range(1, 7)])),)).digest


@pytest.mark.parametrize("kind", ["polylist", "polygons"])
def test_a_concave_polygon_in_a_dae(tmp_path, kind):
    corners = "".join(f"0 {index} " for index in range(8))
    mesh = read(tmp_path, "a.dae", f"""<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema">
        <library_geometries><geometry id="u"><mesh><source id="p">
        <float_array id="a" count="24">0 0 0 3 0 0 3 3 0 2 3 0 2 1 0 1 1 0 1 3 0 0 3 0</float_array>
        <technique_common><accessor source="#a" count="8" stride="3">
        <param name="X"/><param name="Y"/><param name="Z"/></accessor></technique_common></source>
        <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
        <{kind} count="1"><input semantic="VERTEX" source="#v" offset="1"/>
        {"<vcount>8</vcount>" * (kind == "polylist")}<p>{corners}</p></{kind}></mesh></geometry></library_geometries>
        <library_visual_scenes><visual_scene id="s"><node><instance_geometry url="#u"/></node></visual_scene>
        </library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>""")  # fmt: skip
    assert mesh.parts[0].areas.sum() == 7
    assert mesh.digest == mesh.basis.digest and mesh.basis.parts[0].areas.sum() > 7


@pytest.mark.parametrize("corner", ["{0}", "{0}/{1}", "{0}//{2}", "{0}/{1}/{2}"])
@pytest.mark.parametrize("columns", [3, 6])
def test_an_obj_reads_alike_in_bulk_and_line_by_line(tmp_path, corner, columns):
    generator, lines = np.random.default_rng(0), ["mtllib a.mtl"]
    Image.fromarray(TEXTURE).save(tmp_path / "skin.png")
    skin = "map_Kd -s 2 3 skin.png" if "{1}" in corner else "Kd 0 1 0"
    (tmp_path / "a.mtl").write_text(f"newmtl skin\n{skin}\nnewmtl red\nKd 1 0 0\n")
    for number, material in enumerate(["", "usemtl skin", "usemtl red", "usemtl unknown", "usemtl skin"], 1):
        for keyword, width in [("v", columns), ("vt", 2), ("vn", 3)] * 9:
            lines.append(" ".join([keyword, *map(str, generator.random(width))]))
        lines += [f"o Tür {number}", material, "# faces"]
        for face in generator.integers(9 * number, size=(5, 3, 3)) + 1:
            lines.append("f " + " ".join(corner.format(*each) for each in face))
    regular, indented = "\r\n".join(lines).encode(), "\n ".join(lines).encode()
    assert read_bulk(regular) and not read_bulk(indented)
    (tmp_path / "a.obj").write_bytes(regular)
    (tmp_path / "b.obj").write_bytes(indented)
    for without in ([], ["Tür 2"]):
        quick, slow = (read_mesh(tmp_path / name, "m", without) for name in ("a.obj", "b.obj"))
        assert (quick, quick.names) == (slow, slow.names)


def test_texture_transforms_are_applied_and_leave_the_digest_alone(tmp_path):
    def turn(tree):
        transform = {"offset": [0.5, 0], "scale": [2, 3], "rotation": np.pi / 2}
        tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] = {
            "KHR_texture_transform": transform
        }

    mesh = read(tmp_path, "a.glb", changed_glb(tmp_path, turn))
    assert mesh.parts[0].uv == pytest.approx(np.array([[3.5, 3], [0.5, 1], [3.5, 1]]))
    assert mesh.digest == read_mesh(tmp_path / "plain.glb").digest
    Image.fromarray(TEXTURE).save(tmp_path / "skin.png")
    (tmp_path / "a.mtl").write_text("newmtl skin\nmap_Kd -s 2 3 1 -o -0.5 0 0 skin.png\n")
    mesh = read(tmp_path, "a.obj", MAPPED)
    assert mesh.parts[0].uv.tolist() == [[-0.5, 0], [1.5, 0], [-0.5, 3]]
    assert (tmp_path / "skin.png").resolve() in mesh.files


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("suffix", ["ply", "glb"])
def test_writing_then_reading_gives_the_same_mesh(tmp_path, seed, suffix):
    random, shift = np.random.default_rng(seed), 5e6 * (seed // 3)
    part = Part(random.integers(-999, 999, (30, 3)) / 1024 + shift, random.permutation(60).reshape(-1, 3) % 30)
    colours, uv = random.integers(256, size=(30, 3), dtype=np.uint8), random.integers(64, size=(30, 2)) / 64
    mesh = Mesh((replace(part, **[{}, {"colours": colours}, {"uv": uv, "texture": TEXTURE}][seed % 3]),))
    path = tmp_path / f"a.{suffix}"
    write_ply(path, mesh, "m", state_unit=True) if suffix == "ply" else write_mesh(path, mesh)
    assert read_mesh(path) == mesh
    assert np.array_equal(read_mesh(path).vertices, mesh.vertices)


def test_what_a_file_declares_is_refused_before_it_is_made(tmp_path):
    def copies(tree):
        tree["nodes"] = [{"mesh": 0}, *({"children": [index] * 10} for index in range(12))]
        tree["scenes"] = [{"nodes": [12]}]

    nested = "".join(f'<object id="{n + 1}">' + f'<component objectid="{n}"/>' * 10 + "</object>" for n in range(1, 13))
    nodes = "".join(f'<node id="n{n + 1}">' + f'<instance_node url="#n{n}"/>' * 10 + "</node>" for n in range(12))
    entity = '<!DOCTYPE model [<!ENTITY other SYSTEM "../other.txt">]>'
    for name, content, cause in [
        ("a.ply", "ply\nformat ascii 1.0\nelement vertex 3\nelement face 40000000\nend_header\n", "limit"),
        ("a.off", "OFF\n3 40000000 0\n", "limit"),
        ("a.glb", changed_glb(tmp_path, copies), "limit"),
        ("a.glb", changed_glb(tmp_path, lambda tree: tree["accessors"].append({"count": 10**10})), "limit"),
        ("a.glb", changed_glb(tmp_path, lambda tree: tree["nodes"][0].update(children=[0])), "contains itself"),
        ("a.3mf", three_mf(OBJECT.format("", "") + nested, 13), "limit"),
        ("a.3mf", three_mf(" " * 51_000_000), "unpacks"),
        ("a.3mf", three_mf("&other;", start=entity), "entities"),
        ("a.dae", f"<COLLADA><visual_scene>{nodes}</visual_scene></COLLADA>", "limit"),
        ("a.dae", f"{entity}<COLLADA>&other;</COLLADA>", "entities"),
    ]:
        with pytest.raises(StudioError, match=f"{name}.*{cause}"):
            read(tmp_path, name, content)


def test_a_linked_folder_leads_nowhere_outside(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    Image.fromarray(TEXTURE).save(tmp_path / "skin.png")
    (inner / "maps").symlink_to(tmp_path)
    (inner / "a.mtl").write_text("newmtl skin\nmap_Kd maps/skin.png\n")
    with pytest.raises(StudioError, match="missing from its folder"):
        read(inner, "a.obj", MAPPED)
