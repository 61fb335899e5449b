import pytest

from studio.formats.pairs import read_lines, read_pairs, write_pairs
from studio.formats.sheet import write_table
from studio.geometry.pairs import PointPair
from studio.runtime.errors import StudioError

FIT, CHECK = PointPair((512345.6789, 5412345.1234, -2.5), (10.25, 20)), PointPair((1, 2, 3), (4, 5))
PLAIN = "name,x,y,z,u,v,check\nA,512345.6789,5412345.1234,-2.5,10.25,20,\nB,1,2,3,4,5,yes\n"


def saved(folder, text):
    (folder / "points.csv").write_bytes(text.encode())
    return folder / "points.csv"


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.upper().replace("\n", "\r\n"),
        "Survey, north yard\n\n" + PLAIN.replace("\n", "\n,,,\n"),
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t").replace("-", "−"),
        PLAIN.replace("512345.6789", '"512,345.6789"'),
        "# u v  X (m) Y (m) Z (m) check\n 10.25 20   512345.6789 5412345.1234 -2.5\n# a note\n4 5 1 2 3 1\n",
    ],
)
def test_spellings_of_one_table(tmp_path, text):
    assert read_pairs(saved(tmp_path, text)) == ((FIT,), (CHECK,))


def test_units_apply_to_points_and_not_to_pixels(tmp_path):
    assert read_pairs(saved(tmp_path, "x,y,z,u,v\n1000,2000,3000,4,5"), "mm") == ((CHECK,), ())


def test_round_trip(tmp_path):
    write_pairs(tmp_path / "points.csv", [FIT], [CHECK])
    assert read_pairs(tmp_path / "points.csv") == ((FIT,), (CHECK,))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1,2,3,4,5", "no header"),
        ("x,y,z,u,v\n", "no points"),
        ("x,y,z,u,v,X\n", "two columns named x"),
        ("x,y,z,u,v\n1,5,2,3,4,5", "line 2 has 6 values"),
        ("x,y,z,u,v\n\n1,2,,4,5", "line 3 has no value for z"),
        ("x,y,z,u,v\n1,2,nan,4,5", "line 2 has 'nan' for z"),
        ("x;y;z;u;v\n1,234;2;3;4;5", "line 2.*1234 or 1.234"),
        ("x;y;z;u;v\n1,5;2;3;4;5\n1.5;2;3;4;5", "line 3.*decimal mark"),
        ("x [mm],y,z,u,v\n1,2,3,4,5", "x is in mm"),
        (PLAIN + "Total,1,2,3,4,5", "line 4.*sum up"),
        (PLAIN.replace("yes", "maybe"), "line 3 has 'maybe'"),
    ],
)
def test_messages_name_the_line(tmp_path, text, cause):
    with pytest.raises(StudioError, match=rf"points\.csv.*{cause}"):
        read_pairs(saved(tmp_path, text))


def test_lines_are_grouped_by_name(tmp_path):
    text = "line,u,v\n" + "".join(f"{name},{u},{v}\n" for u in range(3) for v, name in enumerate(("kerb", "2")))
    assert read_lines(saved(tmp_path, text)) == [[(u, v) for u in range(3)] for v in range(2)]
    with pytest.raises(StudioError, match="'roof' at line 8"):
        read_lines(saved(tmp_path, text + "roof,1,1"))


def test_a_table_takes_a_file_name_that_is_not_unicode(tmp_path):
    write_table(tmp_path / "a.csv", ["photo", "score"], [["caf\udce9.jpg", None]])
    assert (tmp_path / "a.csv").read_bytes() == b"\xef\xbb\xbfphoto,score\r\ncaf?.jpg,\r\n"
