"""The shipped weights, on simulated scenes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from simulated_frames import captured, pipes, placing, with_depth

from grasp_core import Frame, Pose
from grasp_core.errors import InputError
from grasp_core.grasp import lift
from grasp_perception import load_detector
from grasp_sim.objects import load_designs

LYING = (0, np.pi / 2, 0.4)


@pytest.fixture(scope="module")
def scattered():
    return captured(objects="pipes", layout="scatter", n=4)


def misses(frame, objects, truth):
    """For each true pipe, the nearest estimate's error in position, and in its axis' direction."""
    errors = []
    for item, true in truth:
        poses = [
            frame.base_from_camera @ it.pose for it in objects if it.workpiece.name == item.name
        ]
        pose = min(poses, key=lambda pose: np.linalg.norm(pose.position - true.position))
        along = pose.rotation[:, 2] @ true.rotation[:, 2]
        along = abs(along) if item.name == "brass_tube" else along
        errors.append((np.linalg.norm(pose.position - true.position), np.arccos(min(along, 1))))
    return np.max(errors, axis=0)


@pytest.mark.parametrize("size", [(640, 480), (424, 318), (1280, 960)])
def test_every_pipe_is_located_and_taken_across_its_axis_near_its_centre_of_mass(scattered, size):
    cell, frame, truth = scattered
    rgb = cv2.resize(frame.rgb, size)
    depth = cv2.resize(frame.depth, size, interpolation=cv2.INTER_NEAREST_EXACT)
    frame = Frame(rgb, depth, frame.intrinsics.resized(*size), frame.base_from_camera)
    found = load_detector("dope", workspace=cell.workspace).detect(frame)
    assert len(found.objects) == 4
    assert (misses(frame, found.objects, truth) < (0.003, np.radians(3))).all()

    best = lift(found.grasps[0], frame.base_from_camera)
    item, pose = min(truth, key=lambda it: np.linalg.norm(it[1].position - best.pose.position))
    assert best.label == item.name and abs(best.pose.rotation[:, 0] @ pose.rotation[:, 2]) < 0.06
    center = pose.apply(pipes()[item.name].center)
    assert np.linalg.norm((best.pose.position - center)[:2]) < 0.006
    assert best.width == pytest.approx(pipes()[item.name].size[0], abs=0.007)


def test_pipes_that_give_no_depth_at_all_are_rested_on_the_table(scattered):
    cell, frame, truth = scattered
    depth = frame.depth.copy()
    for item, pose in truth:
        points = (frame.base_from_camera.inverse() @ pose).apply(pipes()[item.name].points)
        outline = cv2.convexHull(np.rint(frame.intrinsics.project(points)).astype(np.int32))
        cv2.fillConvexPoly(depth, outline, 0)
    found = load_detector("dope", workspace=cell.workspace).detect(with_depth(frame, depth))
    assert found.grasps and (misses(frame, found.objects, truth) < (0.007, np.radians(8))).all()


def test_a_picture_of_pipes_on_the_table_is_no_pipe(scattered):
    cell, frame, _ = scattered
    _, bare, _ = captured(items=[])
    found = load_detector("dope", workspace=cell.workspace).detect(with_depth(frame, bare.depth))
    assert not found.grasps and not found.objects


@pytest.mark.parametrize("scale", [0.8, 1.25])
def test_a_tube_of_another_size_is_not_taken_for_the_known_one(scale):
    tube = load_designs("pipes", 1)[0].item
    other = replace(tube, scale=scale, skin=replace(tube.skin, vertices=tube.skin.vertices * scale))
    lying = placing(Pose.from_rpy((0, 0, 0.014 * scale), LYING))
    cell, frame, _ = captured(items=[other], arrange=lying)
    assert not load_detector("dope", workspace=cell.workspace).detect(frame).objects


def test_an_upright_tube_is_taken_from_above_and_not_thought_buried():
    upright = placing(Pose.from_rpy((0.1, 0.13, 0.065)))
    cell, frame, [(_, true)] = captured(items=[load_designs("pipes", 1)[0].item], arrange=upright)
    best = load_detector("dope", workspace=cell.workspace).detect(frame).grasps[0]
    position = lift(best, frame.base_from_camera).pose.position
    assert best.score > 0.3 and position[:2] == pytest.approx(true.position[:2], abs=0.008)


def test_of_two_crossed_tubes_the_upper_one_comes_first():
    tube = load_designs("pipes", 1)[0].item
    poses = Pose.from_rpy((0, 0, 0.014), LYING), Pose.from_rpy((0, 0, 0.042), (0, np.pi / 2, 1.9))
    cell, frame, truth = captured(items=[tube] * 2, arrange=placing(*poses))
    best = load_detector("dope", workspace=cell.workspace).detect(frame).grasps[0]
    assert (
        abs(lift(best, frame.base_from_camera).pose.rotation[:, 0] @ truth[1][1].rotation[:, 2])
        < 0.1
    )


@pytest.mark.parametrize("scene", range(3))
def test_other_objects_give_no_grasp(scene):
    cell, frame, _ = captured(scene, objects="household", layout="scatter")
    found = load_detector("dope", workspace=cell.workspace).detect(frame)
    assert not found.grasps and found.rejected == {"no workpiece in sight": 1}


def test_a_target_or_a_mask_leaves_the_other_pipes(scattered):
    cell, frame, _ = scattered
    found = load_detector("dope", workspace=cell.workspace, target="Piston_Rod").detect(frame)
    assert {grasp.label for grasp in found.grasps} == {"piston_rod"}
    tube = next(it for it in found.objects if it.workpiece.name == "brass_tube")
    middle = np.rint(frame.intrinsics.project(tube.pose.position)[0]).astype(int).tolist()
    mask = cv2.circle(np.zeros(frame.depth.shape, np.uint8), middle, 20, 1, -1)
    masked = load_detector("dope", workspace=cell.workspace).detect(frame, mask).grasps
    assert masked and {grasp.label for grasp in masked} == {"brass_tube"}
    with pytest.raises(InputError, match="Choose from: brass_tube, piston_rod"):
        load_detector("dope", target="hammer")
