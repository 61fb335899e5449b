import base64
import json
import pickle
import struct
import zipfile

import collada
import numpy as np
import pytest
import trimesh
from PIL import Image

from studio.formats.mesh import read_mesh, read_mesh_file, write_mesh
from studio.formats.units import UnitNeeded
from studio.geometry.mesh import Mesh, Part
from studio.runtime.errors import StudioError

TEXTURE = np.arange(48, dtype=np.uint8).reshape(4, 4, 3) * 5
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
MAPPED = TRIANGLE + "vt 0 0\nvt 1 0\nvt 0 1\nusemtl skin\nf 1/1 2/2 3/3\n"
HOUSE = [(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0), (1, 3, 0), (9, 9, 9)]
XYZ = ["float x", "float y", "float z"]
RGB = ["uchar red", "uchar green", "uchar blue"]
CORNERS = "list uchar int vertex_indices"
ENCODINGS = ["ascii", "binary_little_endian", "binary_big_endian"]


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def ply(encoding, vertex, vertices, face, faces, textures=()):
    """Rows hold one value for each property, or a list for a list."""
    header = ["ply", f"format {encoding} 1.0", *(f"comment TextureFile {name}" for name in textures)]
    body = b""
    for name, properties, rows in (("vertex", vertex, vertices), ("face", face, faces)):
        header += [f"element {name} {len(rows)}", *(f"property {each}" for each in properties)]
        for row in rows:
            codes, values = "", []
            for each, value in zip(properties, row, strict=True):
                code = {"float": "f", "uchar": "B", "int": "i"}[each.split()[-2]]
                codes += "B" + code * len(value) if isinstance(value, list) else code
                values += [len(value), *value] if isinstance(value, list) else [value]
            text = " ".join(map(str, values)).encode() + b"\n"
            body += text if encoding == "ascii" else struct.pack("<>"["big" in encoding] + codes, *values)
    return "\n".join([*header, "end_header\n"]).encode() + body


def gltf(material=None, colours=None, node=None, **tree):
    arrays = {"POSITION": np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]]), "TEXCOORD_0": np.float32(np.eye(3, 2))}
    arrays |= {} if colours is None else {"COLOR_0": colours}
    primitive = {"attributes": {name: index for index, name in enumerate(arrays)}}
    tree |= {"asset": {"version": "2.0"}, "buffers": [], "bufferViews": [], "accessors": []}
    for index, array in enumerate(arrays.values()):
        uri = "data:application/octet-stream;base64," + base64.b64encode(array.tobytes()).decode()
        kind = {"f": 5126, "H": 5123}[array.dtype.char]
        tree["buffers"].append({"uri": uri, "byteLength": array.nbytes})
        tree["bufferViews"].append({"buffer": index, "byteLength": array.nbytes})
        tree["accessors"].append(
            {"bufferView": index, "componentType": kind, "count": 3, "type": f"VEC{array.shape[1]}"}
        )
    if material is not None:
        primitive["material"], tree["materials"] = 0, [{"pbrMetallicRoughness": material}]
    nodes = [{"children": [1], **(node or {})}, {"mesh": 0, "translation": [1, 0, 0]}]
    return json.dumps(tree | {"meshes": [{"primitives": [primitive]}], "nodes": nodes, "scenes": [{"nodes": [0]}]})


def exported_box(folder, suffix):
    path = folder / f"größe 箱.{suffix.removesuffix('_ascii').upper()}"
    box = trimesh.creation.box(bounds=[[10, 20, 30], [50, 80, 130]])
    return written(path, box.export(file_type=suffix))


def area(mesh):
    return sum(part.areas.sum() for part in mesh.parts)


@pytest.mark.parametrize("suffix", ["ply", "obj", "stl", "stl_ascii", "off"])
def test_a_file_without_a_unit_asks_for_one(tmp_path, suffix):
    path = exported_box(tmp_path, suffix)
    with pytest.raises(UnitNeeded) as caught:
        read_mesh(path)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.path, error.extent) == (path, (40, 60, 100))
    assert "mm: 4 × 6 × 10 cm" in str(error)
    assert "in: 1.02 × 1.52 × 2.54 m" in str(error)
    mesh = read_mesh(path, "mm")
    assert mesh.bounds == pytest.approx(np.array([[0.01, 0.02, 0.03], [0.05, 0.08, 0.13]]))
    assert (mesh.triangles, mesh.coloured) == (12, False)


@pytest.mark.parametrize(("suffix", "unit", "metres"), [("glb", "m", 1), ("dae", "m", 1), ("3mf", "mm", 0.001)])
def test_a_files_own_unit_serves_unless_overridden(tmp_path, suffix, unit, metres):
    path = exported_box(tmp_path, suffix)
    assert read_mesh_file(path).unit == unit
    assert read_mesh(path).bounds[1, 2] == pytest.approx(130 * metres)
    assert read_mesh(path, "cm").bounds[1, 2] == pytest.approx(1.3)


@pytest.mark.parametrize(("word", "metres"), [("micron", 1e-6), ("inch", 0.0254), ("foot", 0.3048), ("meter", 1)])
def test_3mf_units(tmp_path, word, metres):
    path = tmp_path / "unit.3mf"
    with zipfile.ZipFile(exported_box(tmp_path, "3mf")) as source, zipfile.ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"millimeter", word.encode()))
    assert read_mesh_file(path).metres_per_unit == pytest.approx(metres)


def test_an_unknown_unit_is_refused(tmp_path):
    with pytest.raises(StudioError, match="'yd' is not a unit"):
        read_mesh(exported_box(tmp_path, "stl"), "yd")


@pytest.mark.parametrize("suffix", ["ply", "stl", "stl_ascii", "off", "glb", "dae", "3mf"])
def test_a_cut_off_file_is_refused(tmp_path, suffix):
    path = exported_box(tmp_path, suffix)
    whole = path.read_bytes()
    for length in np.linspace(0, len(whole) - 8, 25).astype(int):
        with pytest.raises(StudioError, match="größe"):
            read_mesh(written(path, whole[:length]), "m")


@pytest.mark.parametrize("suffix", ["ply", "obj", "stl", "off", "glb", "dae", "3mf"])
def test_damage_gives_our_error_or_a_usable_mesh(tmp_path, suffix):
    path, random = exported_box(tmp_path, suffix), np.random.default_rng(0)
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for _ in range(30):
        damaged = whole.copy()
        damaged[random.integers(len(whole), size=3)] = random.integers(256, size=3)
        try:
            mesh = read_mesh(written(path, damaged.tobytes()), "m")
        except StudioError:
            continue
        assert mesh.triangles
        assert np.isfinite(mesh.vertices).all()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", TRIANGLE, "no triangles"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 2 0 0\nf 1 2 3\n", "no triangles"),
        ("a.obj", TRIANGLE + "v nan 0 0\nf 1 2 4\n", "NaN"),
        ("a.obj", TRIANGLE + "f 1 2 3\nf 1 2", "cut off"),
        ("a.ply", ply("ascii", XYZ, HOUSE, [CORNERS], []), "no triangles"),
        ("a.ply", ply("ascii", XYZ, HOUSE, [CORNERS], [[[0, 1, 7]]]), "vertex that is not in the file"),
        ("a.ply", ply("ascii", XYZ, HOUSE, [CORNERS], [[[0, 1, 2]]] * 2)[:-8], "cut off"),
        ("a.ply", ply("ascii", XYZ, HOUSE, [CORNERS], [[[0, 1, 2]]], ["gone.png"]), "gone.png.*missing"),
        ("a.gltf", gltf(images=[{"uri": "gone.png"}]), "gone.png.*missing"),
        ("a.gltf", gltf(images=[{"uri": "data:image/png;base64,AAAA"}]), "texture.*unreadable"),
        ("a.gltf", gltf(extensionsRequired=["KHR_draco_mesh_compression"]), "without compression"),
        ("a.fbx", "x", "ends in one of"),
    ],
    ids=lambda value: value if len(value) < 40 and "\n" not in str(value) else "",
)
def test_messages_name_the_file_and_the_cause(tmp_path, name, content, cause):
    with pytest.raises(StudioError, match=f"{name}.*{cause}"):
        read_mesh(written(tmp_path / name, content), "m")


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ply_with_mixed_polygons_and_face_colours(tmp_path, encoding):
    faces = [([0, 1, 2, 3], 255, 0, 0), ([3, 2, 4], 0, 0, 255)]
    mesh = read_mesh(written(tmp_path / "a.ply", ply(encoding, XYZ, HOUSE, [CORNERS, *RGB], faces)), "m")
    (part,) = mesh.parts
    assert area(mesh) == 5
    assert part.colours[part.faces].tolist() == [[[255, 0, 0]] * 3] * 2 + [[[0, 0, 255]] * 3]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ply_vertex_colours_survive_dropping_unused_vertices(tmp_path, encoding):
    vertices = [(*point, index, 0, 1) for index, point in enumerate(HOUSE)]
    content = ply(encoding, XYZ + RGB, vertices, [CORNERS], [[[4, 2, 3]]])
    (part,) = read_mesh(written(tmp_path / "a.ply", content), "m").parts
    assert len(part.vertices) == 3
    assert part.colours[part.faces[0], 0].tolist() == [4, 2, 3]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_ply_textures_by_vertex_and_by_face(tmp_path, encoding):
    Image.fromarray(TEXTURE).save(tmp_path / "my skin.png")
    Image.fromarray(255 - TEXTURE).save(tmp_path / "other.png")
    vertices = [(*point, point[0] / 4, point[1] / 4) for point in HOUSE]
    by_vertex = ply(encoding, [*XYZ, "float s", "float t"], vertices, [CORNERS], [[[0, 1, 2, 3]]], ["my skin.png"])
    (part,) = read_mesh(written(tmp_path / "a.ply", by_vertex), "m").parts
    assert np.array_equal(part.uv, part.vertices[:, :2] / 4)
    assert np.array_equal(part.texture, TEXTURE)

    faces = [([0, 1, 2], [0, 0, 1, 0, 1, 1], 0), ([0, 2, 3], [0.5, 0.5, 0, 0, 0, 1], 1)]
    face = [CORNERS, "list uchar float texcoord", "int texnumber"]
    by_face = ply(encoding, XYZ, HOUSE, face, faces, ["my skin.png", "other.png"])
    _, second = read_mesh(written(tmp_path / "a.ply", by_face), "m").parts
    assert second.uv[second.faces].ravel().tolist() == faces[1][1]
    assert np.array_equal(second.texture, 255 - TEXTURE)


@pytest.mark.parametrize(
    "name",
    ["maps/my skin.png", r"MAPS\My Skin.PNG", r"C:\Users\ann\maps\my skin.png", "-s 1 1 1 -clamp on maps/my skin.png"],
)
def test_obj_materials_become_parts(tmp_path, name):
    (tmp_path / "maps").mkdir()
    Image.fromarray(TEXTURE).save(tmp_path / "maps" / "my skin.png")
    written(tmp_path / "a b.mtl", f"\ufeffnewmtl skin\n\tKd 0.6 0.6 0.6\n\tmap_Kd {name}\n")
    written(tmp_path / "c.mtl", "newmtl Paint #2\nKd 1 0.2 0\nnewmtl bare\nNs 10\n")
    content = f"mtllib a b.mtl c.mtl\n{MAPPED}usemtl Paint #2\nf 1 2 3\nusemtl bare\nf 3 2 1\n"
    parts = {part.name: part for part in read_mesh(written(tmp_path / "a.obj", content), "m").parts}
    assert np.array_equal(parts["skin"].texture, TEXTURE)
    assert np.array_equal(parts["skin"].uv, parts["skin"].vertices[:, :2])
    assert parts["Paint #2"].colours.tolist() == [[255, 51, 0]] * 3
    assert parts["skin"].colours is parts["bare"].colours is parts["bare"].texture is None


def test_obj_vertex_colours_and_unused_texture_coordinates(tmp_path):
    content = MAPPED.replace(" 0\nv ", " 0 1 0.2 0\nv ").replace("0 1 0\nvt", "0 1 0 1 0.2 0\nvt")
    (part,) = read_mesh(written(tmp_path / "a.obj", content), "m").parts
    assert part.colours.tolist() == [[255, 51, 0]] * 3
    assert part.uv is part.texture is None


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_obj_as_exporters_write_it(tmp_path, end):
    content = f"\ufeff{TRIANGLE}f -3 -2 -1\n# no mtllib\nv\t0 0 5\n  v 2 0 5 # far\nv 2 2 5\nv 0 2 5\nf -4 -3 \\\n-2 -1"
    mesh = read_mesh(written(tmp_path / "a.obj", content.replace("\n", end)), "m")
    assert (mesh.triangles, area(mesh)) == (3, 4.5)


@pytest.mark.parametrize("cut", [0, 60])
def test_an_unreadable_texture_is_named(tmp_path, cut):
    Image.fromarray(TEXTURE).save(tmp_path / "skin.png", compress_level=0)
    written(tmp_path / "skin.png", (tmp_path / "skin.png").read_bytes()[:cut])
    written(tmp_path / "a.mtl", "newmtl skin\nmap_Kd skin.png\n")
    with pytest.raises(StudioError, match=r"a\.obj.*skin\.png.*unreadable"):
        read_mesh(written(tmp_path / "a.obj", "mtllib a.mtl\n" + MAPPED), "m")


@pytest.mark.parametrize(
    "name", ["../skin.png", "%2E%2E/skin.png", "{folder}/skin.png", "file://{folder}/skin.png", "link.png"]
)
def test_nothing_outside_the_meshs_folder_is_read(tmp_path, name):
    Image.fromarray(TEXTURE).save(tmp_path / "skin.png")
    written(tmp_path / "inner" / "a.mtl", f"newmtl skin\nmap_Kd {name.format(folder=tmp_path)}\n")
    if name == "link.png":
        (tmp_path / "inner" / name).symlink_to(tmp_path / "skin.png")
    with pytest.raises(StudioError, match="missing from its folder"):
        read_mesh(written(tmp_path / "inner" / "a.obj", "mtllib a.mtl\n" + MAPPED), "m")


@pytest.mark.parametrize(
    ("material", "colours", "expected"),
    [
        ({"baseColorFactor": [1, 0.2158, 0, 1]}, None, [255, 128, 0]),
        (None, np.float32([[1, 0.2158, 0.001]] * 3), [255, 128, 3]),
        (None, np.uint16([[65535, 14146, 0, 65535]] * 3), [255, 128, 0]),
        ({"baseColorFactor": [0.2158, 1, 1, 1]}, np.float32([[1, 0.2158, 0]] * 3), [128, 128, 0]),
    ],
)
def test_gltf_colours_become_srgb(tmp_path, material, colours, expected):
    (part,) = read_mesh(written(tmp_path / "a.gltf", gltf(material, colours))).parts
    assert part.colours.tolist() == [expected] * 3


def test_gltf_nodes_are_applied_and_a_mirror_keeps_faces_outward(tmp_path):
    mesh = read_mesh(written(tmp_path / "a.gltf", gltf(node={"scale": [-2, 2, 2], "translation": [0, 0, 3]})))
    assert mesh.bounds.tolist() == [[-4, 0, 3], [-2, 2, 3]]
    assert mesh.parts[0].face_normals()[0, 2] > 0
    assert not mesh.coloured


def test_dae_texture_and_unit(tmp_path):
    scene = collada.Collada()
    scene.assetInfo.unitname, scene.assetInfo.unitmeter = "decimetre", 0.1
    image = collada.material.CImage("image", "my%20skin.png")
    surface = collada.material.Surface("surface", image)
    sampler = collada.material.Sampler2D("sampler", surface)
    effect = collada.material.Effect(
        "effect", [surface, sampler], "lambert", diffuse=collada.material.Map(sampler, "uv")
    )
    material = collada.material.Material("material", "material", effect)
    points = collada.source.FloatSource("points", np.eye(3).ravel(), ("X", "Y", "Z"))
    uv = collada.source.FloatSource("uv", np.eye(3, 2).ravel(), ("S", "T"))
    geometry, inputs = collada.geometry.Geometry(scene, "shape", "shape", [points, uv]), collada.source.InputList()
    inputs.addInput(0, "VERTEX", "#points")
    inputs.addInput(0, "TEXCOORD", "#uv")
    geometry.primitives.append(geometry.createTriangleSet(np.arange(3), inputs, "skin"))
    node = collada.scene.GeometryNode(geometry, [collada.scene.MaterialNode("skin", material, [])])
    scene.images, scene.effects, scene.materials, scene.geometries = [image], [effect], [material], [geometry]
    scene.scene = collada.scene.Scene("scene", [collada.scene.Node("node", [node])])
    scene.scenes = [scene.scene]
    with (tmp_path / "a.dae").open("wb") as stream:
        scene.write(stream)
    with pytest.raises(StudioError, match=r"skin\.png.*missing"):
        read_mesh(tmp_path / "a.dae")
    Image.fromarray(TEXTURE).save(tmp_path / "my skin.png")
    file = read_mesh_file(tmp_path / "a.dae")
    assert (file.metres_per_unit, file.unit) == (0.1, "0.1 m")
    assert np.array_equal(file.mesh.parts[0].texture, TEXTURE)


def test_glb_round_trip(tmp_path):
    random = np.random.default_rng(0)
    vertices, faces = random.normal(size=(258, 3)), np.arange(258).reshape(-1, 3)
    colours = (np.arange(258 * 3).reshape(-1, 3) % 256).astype(np.uint8)
    uv = random.integers(-64, 128, (258, 2)) / 64
    mesh = Mesh(
        (
            Part(vertices, faces, name="plain"),
            Part(vertices + 1, faces, colours, name="painted"),
            Part(vertices + 2, faces, None, uv, TEXTURE, name="mapped"),
            Part(vertices + 3, faces, colours, uv, 255 - TEXTURE, name="both"),
        )
    )
    write_mesh(tmp_path / "a.glb", mesh)
    again = read_mesh(tmp_path / "a.glb")
    assert again == mesh
    assert [part.name for part in again.parts] == ["plain", "painted", "mapped", "both"]
    with pytest.raises(StudioError, match=r"\.glb"):
        write_mesh(tmp_path / "a.stl", mesh)
