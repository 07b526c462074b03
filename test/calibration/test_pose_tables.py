from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.pose_tables import read_pose_table
from grasp_core.errors import InputError

HEADER = ["image", "x", "y", "z", "qx", "qy", "qz", "qw"]
ROWS = [["a", "0.1", "-2E-1", "0.3", "0", "0", "0.6", "0.8"], ["b", *"1230001"]]
FIRST = [[0.28, -0.96, 0, 0.1], [0.96, 0.28, 0, -0.2], [0, 0, 1, 0.3], [0, 0, 0, 1]]
CLEAN = "\n".join(",".join(row) for row in (HEADER, *ROWS))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "poses.csv"

    def read(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return read_pose_table(path)

    return read


@given(
    separator=st.sampled_from([",", ", ", ";", "\t", " "]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    title=st.sampled_from([[], ["Poses of März, cell 2"], ['# a "note', ""], ['"# old",1,2,3,4']]),
    order=st.none() | st.permutations(range(8)),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]),
    decimal=st.sampled_from(".,"),
    quoted=st.booleans(),
    upper=st.booleans(),
)
def test_a_table_reads_the_same_however_it_was_saved(
    read, separator, line_end, title, order, encoding, decimal, quoted, upper
):
    rows = [[cell.replace(".", decimal) for cell in row] for row in ROWS]
    if order:
        header = [name.upper() if upper else name for name in HEADER]
        rows = [[row[column] for column in order] for row in (header, *rows)]
    if quoted or decimal in separator:
        rows = [[f'"{cell}"' for cell in row] for row in rows]
    lines = [*title, *map(separator.join, rows), separator * 7]
    table = read(line_end.join(lines), encoding)
    assert table.keys == ["a", "b"]
    np.testing.assert_allclose(table.poses[0], FIRST, atol=1e-12)


def test_a_row_of_units_and_extra_columns_are_passed_over(read):
    text = ",Image,X (m),Y (m),Z (m),q_x,q_y,q_z,q_w,note\n,,m,m,m,-,-,-,-\n0," + ",".join(ROWS[0])
    table = read(text)
    assert table.keys == ["a"]
    np.testing.assert_allclose(table.poses, [FIRST], atol=1e-12)


@pytest.mark.parametrize("separator", ",;\t")
def test_spaces_and_numbers_in_a_name_stay_in_its_cell(read, separator):
    rows = [[*HEADER[:1], "x (m)", *HEADER[2:], "px"], ["view 1 of 2", *ROWS[0][1:], "7"]]
    table = read("\n".join(map(separator.join, rows)))
    assert table.keys == ["view 1 of 2"]
    np.testing.assert_allclose(table.poses, [FIRST], atol=1e-12)


def test_a_tum_trajectory_reads_by_its_commented_header(read):
    table = read(
        "# ground truth\n# timestamp tx ty tz qw qx qy qz\n7.5 0.1 -0.2\t0.3 0.8 0 0 0.6\n"
    )
    assert table.keys == ["7.5"]
    np.testing.assert_allclose(table.poses, [FIRST], atol=1e-12)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "needs the columns"),
        (CLEAN.replace("0.3", "NaN"), "line 2: 'NaN'"),
        (CLEAN.replace("0.3", "1e999"), "line 2: '1e999'"),
        (CLEAN.replace("0.8", "0.9"), "line 2: the quaternion"),
        (CLEAN.replace("0.1", "0,1"), "line 2: expected 8 cells, found 9"),
        (CLEAN[:-4], "line 3: expected 8 cells, found 6"),
        (CLEAN.replace("qw", "yaw"), "qw is nowhere"),
        (CLEAN.replace(",".join(HEADER), "name,a,b,c,q0,q1,q2,q3"), "needs the columns"),
    ],
)
def test_a_faulty_table_names_the_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_utf16_is_refused_with_the_mend(read):
    with pytest.raises(InputError, match="Save it as UTF-8"):
        read(CLEAN, "utf-16")


@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text('",;\t\n #.-e1x', max_size=4))
def test_no_damage_raises_anything_but_an_input_error(read, at, lost, added):
    with suppress(InputError):
        read(CLEAN[:at] + added + CLEAN[at + lost :])
