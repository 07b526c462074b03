import re
from contextlib import suppress
from dataclasses import replace

import cv2
import matplotlib
import numpy as np
import pytest
from hand_eye_scenes import CAMERA, CHARUCO, FACING, motion, render
from hypothesis import given
from hypothesis import strategies as st

from calibration.board_images import board_image, printable_pdf
from calibration.boards import Board, parse_board
from calibration.detection import board_seen_instead, detect_board
from calibration.views import locate_board
from grasp_core import Pose
from grasp_core.errors import InputError

EVEN = Board(6, 6, 0.03, 0.02, "DICT_5X5_100")
CHESSBOARD = Board(9, 7, 0.025)
PLACED = motion((0.02, -0.01, 0.5), (0.3, -0.2, 0.1)) @ FACING


def test_a_spec_is_read_in_any_letter_case():
    expected = Board(5, 7, 0.036195, 0.018256, "DICT_6X6_250", legacy=True)
    assert parse_board(" ChArUco: 5X7:0.036195:.018256:dict_6x6_250:Legacy") == expected


@given(st.integers(4, 20), st.integers(4, 20), st.integers(2, 500), st.booleans())
def test_a_board_survives_its_own_spec(columns, rows, millimetres, markers):
    board = Board(columns, rows, millimetres / 1000)
    if markers:
        board = replace(board, marker=board.square / 2, dictionary="DICT_4X4_250")
    assert parse_board(str(board)) == board


@given(st.from_regex(r"(charuco|chessboard):\d+x\d+(:[-\d.e]{1,5}){1,2}(:\w*)?", fullmatch=True))
def test_no_spec_raises_anything_but_an_input_error(spec):
    with suppress(InputError):
        parse_board(spec)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("circles:4x11:0.02", "Cannot read"),
        ("chessboard:10x7:25", "in metres"),
        ("chessboard:2x7:0.025", "squares a side"),
        ("charuco:5x7:0.018:0.036:DICT_6X6_250", "square comes first"),
        ("charuco:5x7:0.036:0.018:DICT_9X9_1", "Choose from"),
        ("charuco:12x12:0.02:0.015:DICT_4X4_50", "needs 72 markers"),
    ],
)
def test_a_wrong_spec_names_the_cause(spec, cause):
    with pytest.raises(InputError, match=cause):
        parse_board(spec)


def test_the_image_has_its_metric_size_and_the_frame_at_its_centre():
    image = board_image(CHARUCO, pixels_per_square=100, margin=0.5)
    assert (image.width, image.height) == pytest.approx((8 * 0.035, 6 * 0.035))
    corners = detect_board(image.pixels, CHARUCO)
    from_centre = (corners.pixels - (399.5, 299.5)) * (1, -1) * image.width / 800
    assert len(corners.ids) == 24
    np.testing.assert_allclose(CHARUCO.points[corners.ids, :2], from_centre, atol=2e-5)


@pytest.mark.parametrize("legacy", [False, True])
def test_either_layout_as_opencv_draws_it_is_found(legacy):
    markers = cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_5X5_100)
    theirs = cv2.aruco.CharucoBoard((6, 6), 90, 60, markers)
    theirs.setLegacyPattern(legacy)
    image = np.pad(theirs.generateImage((540, 540)), 45, constant_values=255)
    corners = detect_board(image, EVEN)
    assert len(corners.ids) == 25
    expected = theirs.getChessboardCorners()[corners.ids, :2] + 44.5
    np.testing.assert_allclose(corners.pixels, expected, atol=0.05)
    np.testing.assert_array_equal(board_image(replace(EVEN, legacy=legacy), 90).pixels, image)


@pytest.mark.parametrize("board", [CHARUCO, CHESSBOARD, Board(8, 7, 0.025), Board(7, 7, 0.025)])
@pytest.mark.parametrize("spin", [0, 1.6, 3.1])
def test_a_rendered_board_is_located_up_to_its_symmetries(board, spin):
    truth = PLACED @ Pose.from_rpy(rpy=(0, 0, spin))
    found = locate_board(detect_board(render(board, truth), board), board, CAMERA)
    assert np.linalg.norm(found.position - truth.position) < 0.001
    assert min(truth.angle_to(found @ Pose.from_matrix(way)) for way in board.symmetries) < 0.005


@pytest.mark.parametrize(
    ("shown", "asked"),
    [
        (CHARUCO, replace(CHARUCO, dictionary="DICT_6X6_250")),
        (CHARUCO, replace(CHARUCO, columns=5, rows=7)),
        (CHESSBOARD, Board(8, 6, 0.025)),
    ],
)
def test_another_board_is_not_taken_for_this_one_and_is_named(shown, asked):
    image = render(shown, PLACED)
    assert detect_board(image, asked) is None
    named = board_seen_instead([image], asked)
    assert (named.columns, named.rows) == (shown.columns, shown.rows)
    assert named.dictionary[:8] == shown.dictionary[:8]


def test_the_page_holds_the_board_at_true_scale(monkeypatch):
    monkeypatch.setitem(matplotlib.rcParams, "pdf.compression", 0)
    pdf = printable_pdf(Board(5, 7, 0.036195, 0.018256, "DICT_6X6_250"))
    page = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+) \]", pdf).groups()
    drawn = re.search(rb"(\S+)\s+0\s+0\s+(\S+)\s+\S+\s+\S+\s+cm\s+/I1 Do", pdf).groups()
    millimetres = np.abs([*map(float, page + drawn)]) * 25.4 / 72
    np.testing.assert_allclose(millimetres, (210, 297, 5 * 36.195, 7 * 36.195), atol=0.1)
