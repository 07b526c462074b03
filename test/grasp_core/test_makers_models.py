"""The robot and gripper files against the makers' own models and data sheets."""

import numpy as np
import pytest
import trimesh
import urchin
from hypothesis import given
from hypothesis import strategies as st

from grasp_core import Pose
from grasp_core.cell import load_cell
from grasp_core.gripper import load_gripper
from grasp_core.robot import load_robot
from grasp_core.urdf import robot_description

KNUCKLE = "robotiq_85_left_knuckle_joint"
UR5 = load_robot("ur5")


def makers(data, name):
    return urchin.URDF.load(str(data / "robots" / name / f"{name}.urdf"))


def outside(shape, points):
    """How far points, in the shape's frame, are outside it."""
    half = shape.half_extents
    if shape.box:
        return (np.abs(points) - half).max(axis=1)
    radial, axial = np.hypot(points[:, 0], points[:, 1]), np.abs(points[:, 2])
    if shape.cylinder:
        return np.maximum(radial - half[0], axial - half[2])
    return np.hypot(radial, np.maximum(axial - half[2] + half[0], 0)) - half[0]


def protrusion(mesh, placed_shapes):
    points = np.vstack([mesh.vertices, trimesh.sample.sample_surface(mesh, 5000, seed=0)[0]])
    gaps = [outside(shape, pose.inverse().apply(points)) for pose, shape in placed_shapes]
    return np.min(gaps, axis=0).max()


@given(st.lists(st.floats(-3, 3), min_size=6, max_size=6))
def test_ur5_follows_its_dh_table(joints):
    d, a = (0.089159, 0, 0, 0.10915, 0.09465, 0.0823), (0, -0.425, -0.39225, 0, 0, 0)
    alpha = np.array([1, 0, 0, 1, -1, 0]) * np.pi / 2
    expected = Pose.from_rpy(rpy=(0, 0, np.pi))
    for row in zip(joints, d, a, alpha, strict=True):
        expected @= Pose.from_rpy((0, 0, row[1]), (0, 0, row[0]))
        expected @= Pose.from_rpy((row[2], 0, 0), (row[3], 0, 0))
    assert UR5.base_from_links(joints)["tool0"] == pytest.approx(expected.as_matrix(), abs=1e-6)


@pytest.mark.parametrize(
    ("name", "flange_rpy"), [("ur5", (0, 0, 0)), ("ma2010", (np.pi, -np.pi / 2, 0))]
)
def test_every_link_is_within_a_tenth_of_a_millimetre(data, name, flange_rpy):
    robot, model = load_robot(name), makers(data, name)
    for joints in np.random.default_rng(0).uniform(*robot.limits, (50, 6)):
        theirs = model.link_fk(joints, use_names=True)
        theirs["tool0"] = theirs["tool0"] @ Pose.from_rpy(rpy=flange_rpy).as_matrix()
        for link, transform in robot.base_from_links(joints).items():
            assert transform == pytest.approx(theirs.get(link, np.eye(4)), abs=1e-5), link


@pytest.mark.parametrize("name", ["ur5", "ma2010"])
def test_limits_are_the_makers(data, name):
    for ours, theirs in zip(
        load_robot(name).joints, makers(data, name).actuated_joints, strict=True
    ):
        limit = theirs.limit
        assert (*ours.limits, ours.speed) == pytest.approx(
            (limit.lower, limit.upper, limit.velocity), abs=2e-4
        )


@pytest.mark.parametrize("name", ["ur5", "ma2010"])
def test_arm_shapes_enclose_the_meshes(data, name):
    ours = {link.name: link.shapes for link in load_robot(name).links}
    meshes = {
        link.name: link.collision_mesh for link in makers(data, name).links if link.collisions
    }
    assert len(meshes) == 7
    for link, mesh in meshes.items():
        assert protrusion(mesh, [(shape.pose, shape) for shape in ours[link]]) <= 1e-5, link


@pytest.mark.parametrize("angle", [0, 0.3, 0.6, 0.7929])
def test_gripper_shapes_enclose_the_meshes(data, angle):
    gripper = load_gripper("robotiq_2f85")
    shapes = [
        (gripper.base_from_tool @ p, s) for p, s in gripper.shapes_at(gripper.opening_at(angle))
    ]
    for mesh, pose in makers(data, "robotiq_2f85").collision_trimesh_fk({KNUCKLE: angle}).items():
        assert protrusion(mesh.copy().apply_transform(pose), shapes) <= 1e-5


@pytest.mark.parametrize(
    ("angle", "opening_mm", "advance_mm"),
    [(0, 85, 0), (0.2, 66, 6.5), (0.4, 45, 11), (0.6, 23, 13.4), (0.7929, 1, 13.5)],
)
def test_fingertips_advance_as_they_close(angle, opening_mm, advance_mm):
    gripper = load_gripper("robotiq_2f85")
    assert 1000 * gripper.opening_at(angle) == pytest.approx(opening_mm, abs=0.6)
    assert 1000 * gripper.advance(gripper.opening_at(angle)) == pytest.approx(advance_mm, abs=0.1)


@pytest.mark.parametrize("gripper", ["robotiq_2f85", "pneumatic", "suction"])
def test_another_reader_gets_the_same_kinematics_from_robot_description(tmp_path, gripper):
    cell = load_cell(robot="ma2010", gripper=gripper)
    (tmp_path / "robot.urdf").write_text(robot_description(cell))
    joints = np.array([0.3, -0.2, 0.5, 1, -1, 2])
    model = urchin.URDF.load(str(tmp_path / "robot.urdf"))
    theirs = model.link_fk(
        dict(zip(cell.arm_model.joint_names, joints, strict=True)), use_names=True
    )
    tool = theirs[cell.gripper_model.links[0].name] @ cell.gripper_model.base_from_tool.as_matrix()
    assert tool == pytest.approx(cell.base_from_tool(joints), abs=1e-9)
