import importlib.util

import numpy as np
import pytest

from studio.formats.failures import import_extra
from studio.formats.mesh import read_mesh, read_mesh_file
from studio.runtime.errors import StudioError

MILLIMETRE = "(LENGTH_UNIT() NAMED_UNIT(*) SI_UNIT(.MILLI.,.METRE.))"
INCH = "(CONVERSION_BASED_UNIT('INCH',#31) LENGTH_UNIT() NAMED_UNIT(#32))"
TRIANGLE = f"""ISO-10303-21;
HEADER;
FILE_DESCRIPTION((''),'2;1');
FILE_NAME('','',(''),(''),'','','');
FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));
ENDSEC;
DATA;
#1=APPLICATION_CONTEXT('');
#2=PRODUCT_CONTEXT('',#1,'mechanical');
#3=PRODUCT('plate','plate','',(#2));
#4=PRODUCT_DEFINITION_FORMATION('','',#3);
#5=PRODUCT_DEFINITION_CONTEXT('part definition',#1,'design');
#6=PRODUCT_DEFINITION('','',#4,#5);
#7=PRODUCT_DEFINITION_SHAPE('','',#6);
#8=SHAPE_DEFINITION_REPRESENTATION(#7,#9);
#9=MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#10),#23);
#10=SHELL_BASED_SURFACE_MODEL('',(#11));
#11=OPEN_SHELL('',(#12));
#12=FACE_SURFACE('',(#13),#18,.T.);
#13=FACE_OUTER_BOUND('',#14,.T.);
#14=POLY_LOOP('',(#15,#16,#17));
#15=CARTESIAN_POINT('',(0.,0.,1.));
#16=CARTESIAN_POINT('',(4.,0.,1.));
#17=CARTESIAN_POINT('',(0.,2.,1.));
#18=PLANE('',#19);
#19=AXIS2_PLACEMENT_3D('',#15,#20,#21);
#20=DIRECTION('',(0.,0.,1.));
#21=DIRECTION('',(1.,0.,0.));
#23=(GEOMETRIC_REPRESENTATION_CONTEXT(3) GLOBAL_UNIT_ASSIGNED_CONTEXT((#24,#25,#26)) REPRESENTATION_CONTEXT('',''));
#24=THE_UNIT;
#25=(NAMED_UNIT(*) PLANE_ANGLE_UNIT() SI_UNIT($,.RADIAN.));
#26=(NAMED_UNIT(*) SI_UNIT($,.STERADIAN.) SOLID_ANGLE_UNIT());
#30={MILLIMETRE};
#31=LENGTH_MEASURE_WITH_UNIT(LENGTH_MEASURE(25.4),#30);
#32=DIMENSIONAL_EXPONENTS(1.,0.,0.,0.,0.,0.,0.);
ENDSEC;
END-ISO-10303-21;
"""


@pytest.mark.parametrize(("entity", "unit", "metres"), [(MILLIMETRE, "mm", 0.001), (INCH, "in", 0.0254)])
def test_step_keeps_its_unit_and_axes_or_asks_for_its_extra(tmp_path, capfd, entity, unit, metres):
    path = tmp_path / "plate.STP"
    path.write_text(TRIANGLE.replace("THE_UNIT", entity))
    if importlib.util.find_spec("cascadio") is None:
        with pytest.raises(StudioError, match=r'pip install "\.\[step\]"'):
            read_mesh(path)
        return
    bounds = np.array([[0, 0, 1], [4, 2, 1]])
    assert read_mesh_file(path).unit == unit
    assert read_mesh(path).bounds == pytest.approx(bounds * metres)
    assert read_mesh(path, "cm").bounds == pytest.approx(bounds / 100)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("content", [TRIANGLE[:600], TRIANGLE.replace("#14=", "#14=((")], ids=["cut", "damaged"])
def test_a_bad_step_file_is_refused_and_prints_nothing(tmp_path, capfd, content):
    (tmp_path / "plate.step").write_text(content.replace("THE_UNIT", MILLIMETRE))
    with pytest.raises(StudioError, match=r"plate\.step"):
        read_mesh(tmp_path / "plate.step")
    assert capfd.readouterr().out == ""


def test_a_missing_extra_gives_the_install_command():
    with pytest.raises(StudioError, match=r'pip install "\.\[heic\]"'):
        import_extra("a_library_that_is_not_installed", "heic")


def test_other_files_are_not_opened(tmp_path):
    pytest.importorskip("cascadio")
    whole = TRIANGLE.replace("THE_UNIT", MILLIMETRE)
    (other := tmp_path / "other.stp").write_text(whole)
    reference = (
        f"#40=DOCUMENT_TYPE('');\n#41=DOCUMENT_FILE('{other.as_posix()}','','',#40,'',$);\n"
        "#42=APPLIED_DOCUMENT_REFERENCE(#41,'',(#6));\n#43=DOCUMENT_REPRESENTATION_TYPE('digital',#41);\n#30="
    )
    empty = whole.replace("MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',(#10)", "SHAPE_REPRESENTATION('',(#19)")
    (path := tmp_path / "inner" / "a.stp").parent.mkdir()
    path.write_text(empty.replace("#30=", reference))
    with pytest.raises(StudioError, match=r"a\.stp"):
        read_mesh(path)
    path.write_text(whole.replace("#30=", reference))
    assert "refers to other files" in read_mesh(path).notes[0]
