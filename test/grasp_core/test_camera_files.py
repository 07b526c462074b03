import numpy as np
import pytest

from grasp_core import Intrinsics
from grasp_core.camera_files import read_intrinsics
from grasp_core.errors import InputError

CAMERA = Intrinsics(640, 480, 615.5, 616, 319.5, 239)
ROWS = "615.5 0 319.5\n0 616 239\n0 0 1\n"
TERMS = "Width: 640\nHeight: 480\nFx: 615.5\nfy: 616\ncx: 319.5\ncy: 239\n"


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_intrinsics(folder / name, (640, 480))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.txt", ROWS),
        ("k.TXT", "\ufeff# colour\r\nD435 no 2\r\n\r\n" + ROWS.replace(" ", "\t ")),
        ("k.csv", ROWS.replace(" ", ",")),
        ("k.csv", ROWS.replace(" ", ";").replace(".", ",")),
        ("k.txt", str(CAMERA.matrix)),
        ("k.txt", str(np.array(CAMERA.matrix).tolist())),
        ("k.txt", "[615.5, 0, 319.5;\n 0, 616, 239;\n 0, 0, 1]"),
        ("k.txt", ROWS.replace("\n", "; ") + "# fx, fy"),
        ("k.yaml", TERMS),
        ("k.yaml", TERMS.replace(" ", "\N{NO-BREAK SPACE}")),
        ("k.json", f'{{"width": 640, "height": 480, "K": {CAMERA.matrix.ravel().tolist()}}}'),
    ],
)
def test_intrinsics_read_the_same_however_they_are_saved(tmp_path, name, text):
    assert read(tmp_path, name, text) == CAMERA


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("k.txt", ROWS.replace("615.5", "n/a"), "line 1: 'n/a'"),
        ("k.txt", ROWS[:-6], "6 numbers"),
        ("k.txt", str(CAMERA.matrix.T), "last row"),
        ("k.yaml", TERMS + "k1: 0.1\n", "No key 'k1'"),
        ("k.yaml", "camera_matrix:\n\trows: 3\n", "line 2.*Use spaces"),
    ],
)
def test_faulty_intrinsics_name_the_cause(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, name, text)
