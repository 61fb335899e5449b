import struct
from pathlib import Path

import imagecodecs
import laspy
import numpy as np
import pyproj
import pytest

from studio.formats.cloud import Cloud, is_cloud, read_cloud, write_cloud
from studio.formats.cloud_chunks import CHUNK
from studio.formats.units import metres_per
from studio.runtime.errors import Cancelled, StudioError
from studio.runtime.progress import Progress

GENERATOR = np.random.default_rng(0)
NEAR = GENERATOR.uniform(-40, 40, (300, 3)).round(4)
SURVEY = NEAR + np.array([665_187, 5_648_349, 240])
COLOURS = GENERATOR.integers(0, 256, (300, 3), np.uint8)


def places(cloud: Cloud) -> np.ndarray:
    return cloud.points + cloud.offset


def assert_holds(path: Path, points: np.ndarray, colours: np.ndarray | None = COLOURS) -> Cloud:
    cloud = read_cloud(path)
    assert cloud.points.dtype == np.float32
    np.testing.assert_allclose(places(cloud), points, rtol=0, atol=2e-5)
    np.testing.assert_array_equal(cloud.colours, colours)
    return cloud


def lines(form: str, points: np.ndarray = SURVEY) -> str:
    return "".join(form.format(*point, *colour) for point, colour in zip(points, COLOURS, strict=True))


def ply(path: Path) -> None:
    write_cloud(path, SURVEY, COLOURS)


def text_ply(path: Path) -> None:
    names = [*(f"double {axis}" for axis in "xyz"), "uchar red", "uchar green", "uchar blue"]
    header = "ply\nformat ascii 1.0\nelement vertex 300\n" + "".join(f"property {name}\n" for name in names)
    path.write_text(header + "end_header\n" + lines("{} {} {} {} {} {}\n"))


def pcd(path: Path) -> None:
    packed = COLOURS.astype("<u4") @ np.array([1 << 16, 1 << 8, 1], "<u4")
    rows = np.rec.fromarrays([*SURVEY.T, packed])
    if path.stem == "ascii":
        body = "".join(f"{x} {y} {z} {rgb.view('<f4'):.9g}\n" for x, y, z, rgb in zip(*SURVEY.T, packed, strict=True))
        data = body.encode()
    elif path.stem == "binary":
        data = rows.tobytes()
    else:
        data = bytes(imagecodecs.lzf_encode(SURVEY.T.tobytes() + packed.tobytes()))
        data = struct.pack("<II", len(data), rows.nbytes) + data
    header = f"VERSION .7\nFIELDS x y z rgb\nSIZE 8 8 8 4\nTYPE F F F F\nWIDTH 100\nHEIGHT 3\nDATA {path.stem}\n"
    path.write_bytes(header.encode() + data)


def las(path: Path, system: str | None = None) -> None:
    header = laspy.LasHeader(point_format=7)
    header.offsets, header.scales = SURVEY.min(0).round(), np.full(3, 1e-4)
    if system:
        header.add_crs(pyproj.CRS(system))
    data = laspy.LasData(header)
    data.x, data.y, data.z = SURVEY.T
    data.red, data.green, data.blue = COLOURS.T.astype(np.uint16) * 257
    data.write(path)


def pts(path: Path) -> None:
    rows = lines("{} {} {} 17 {} {} {}\n").splitlines(keepends=True)
    path.write_text("".join(["100\n", *rows[:100], "200\n", *rows[100:]]))


WRITERS = {
    "a.ply": ply,
    "text.ply": text_ply,
    "a.las": las,
    "a.LAZ": las,
    "a.pts": pts,
    **dict.fromkeys(("ascii.pcd", "binary.pcd", "binary_compressed.pcd"), pcd),
}


@pytest.mark.parametrize("name", WRITERS)
def test_survey_coordinates_and_colours_survive_and_half_a_file_is_refused(tmp_path: Path, name: str) -> None:
    WRITERS[name](path := tmp_path / name)
    assert is_cloud(path)
    assert_holds(path, SURVEY)
    data = path.read_bytes()
    path.write_bytes(data[: data.index(b"\n", len(data) // 2) + 1])
    with pytest.raises(StudioError, match=f"{name}.*cut off"):
        read_cloud(path)


@pytest.mark.parametrize(
    "text",
    [
        lines("{} {} {} {} {} {}\n"),
        lines("{}\t{}\t{}\t{}\t{}\t{}\t255\r\n"),
        lines("{}, {}, {}, {}, {}, {}\n"),
        lines("{};{};{};{};{};{};;\n").replace(".", ","),
        lines("{} {} {} {} {} {}\n").replace(".", ","),
        "\ufeff//X,Y,Z,R,G,B\n300\n" + lines("{},{},{},{},{},{}\n"),
        "Hall 3\n\nName,Northing,Easting,Elevation,Red,Green,Blue\n" + lines("p,{1},{0},{2},{3},{4},{5}\n,,,,\n"),
        "x,y,z,r,g,b\n" + lines('"{:,}","{:,}",{},{},{},{}\n'),
        "# from a scanner\n" + lines("{} {} {} {} {} {}\nnan nan nan 0 0 0\n") + "# end",
    ],
    ids=range(9),
)
def test_text_is_read_as_people_save_it(tmp_path: Path, text: str) -> None:
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert_holds(tmp_path / "a.txt", SURVEY)


def test_normals_are_not_colours_and_a_heading_gives_the_unit(tmp_path: Path) -> None:
    (path := tmp_path / "a.xyz").write_text(lines("{} {} {} 0 0 1\n", NEAR))
    assert assert_holds(path, NEAR, None).unit is None
    path.write_text("x (mm),y (mm),z (mm)\n" + lines("{},{},{}\n", NEAR))
    assert assert_holds(path, NEAR, None).unit == "mm"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (lines("{} {} {}\n") + "1.5 2.5", "line 301 has 2 values"),
        (lines("{} {} {}\n") * 5 + "1.5 2.5 oops\n", "line 1501 has 'oops'"),
        ("".join(f"{n},7.5,8.5,9.5\n" for n in range(9)), "seems to number the points"),
        ("1,234;2,345;3,456\n", "may be 1234 or 1.234"),
        ("no points here\n", "no lines that start with three numbers"),
        ("nan nan nan\n", "no points"),
        ("900000000\n1 2 3\n", "limit"),
    ],
    ids=range(7),
)
def test_doubtful_text_is_refused(tmp_path: Path, text: str, cause: str) -> None:
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(StudioError, match=cause):
        read_cloud(tmp_path / "a.csv")


def test_leading_zeros_and_gaps_do_not_cost_precision(tmp_path: Path) -> None:
    points = np.vstack([np.zeros((CHUNK + 400, 3)), [[np.nan, 0, 0]], SURVEY])
    write_cloud(tmp_path / "a.ply", points)
    assert_holds(tmp_path / "a.ply", np.delete(points, CHUNK + 400, 0), None)


def test_a_ply_is_judged_by_its_header(tmp_path: Path) -> None:
    ply(path := tmp_path / "a.ply")
    path.write_bytes(path.read_bytes().replace(b"vertex 300", b"vertex 300000000"))
    with pytest.raises(StudioError, match="300,000,000 points"):
        read_cloud(path)
    path.write_bytes(path.read_bytes().replace(b"end_header", b"element face 1\nend_header"))
    assert not is_cloud(path)


def test_reading_can_be_cancelled(tmp_path: Path) -> None:
    class Stopping(Progress):
        def report(self, stage: str, fraction: float | None = None) -> None:
            raise Cancelled

    ply(tmp_path / "a.ply")
    with pytest.raises(Cancelled):
        read_cloud(tmp_path / "a.ply", Stopping())


def test_las_takes_its_unit_from_its_coordinate_system(tmp_path: Path) -> None:
    las(path := tmp_path / "a.las", "EPSG:32632")
    assert read_cloud(path).unit == "m"
    las(path, "EPSG:2263")
    assert metres_per(assert_holds(path, SURVEY).unit) == 1200 / 3937
    las(path, "EPSG:32632+6360")
    assert assert_holds(path, SURVEY * [1, 1, 1200 / 3937]).unit == "m"
    las(path, "EPSG:4326")
    with pytest.raises(StudioError, match="Project them"):
        read_cloud(path)


def test_e57_scans_are_moved_by_their_poses(tmp_path: Path) -> None:
    pye57 = pytest.importorskip("pye57")
    shift, quarter_turn = np.array([665_187.0, 5_648_349, 240]), np.array([1, 0, 0, 1]) / np.sqrt(2)
    data = {f"cartesian{axis}": column.copy() for axis, column in zip("XYZ", NEAR.T, strict=True)}
    data["cartesianInvalidState"] = (np.arange(300) < 10).astype(np.int8) * 2
    with pye57.E57(str(path := tmp_path / "a.e57"), "w") as file:
        file.write_scan_raw(data, translation=shift)
        file.write_scan_raw(data, rotation=quarter_turn, translation=shift)
    turned = NEAR[:, [1, 0, 2]] * [-1, 1, 1]
    assert assert_holds(path, np.vstack([NEAR[10:], turned[10:]]) + shift, None).unit == "m"
    path.write_bytes(path.read_bytes()[:3000])
    with pytest.raises(StudioError, match="cut off"):
        read_cloud(path)
