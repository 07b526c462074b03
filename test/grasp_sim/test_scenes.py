from collections import Counter
from itertools import combinations

import numpy as np
import pytest
import trimesh
from ruamel.yaml import YAML
from table_scenes import block

from grasp_core import Pose
from grasp_core.cell import load_cell
from grasp_core.errors import InputError
from grasp_core.files import config_dir
from grasp_sim import d435
from grasp_sim.objects import draw_items
from grasp_sim.world import World


def neighbours(world, distance):
    return [pair for pair in combinations(world.bodies, 2) if pair[0].within(distance, pair[1])]


def test_household_has_four_families_and_protocol_masses():
    designs = YAML(typ="safe").load(config_dir() / "objects/household.yaml")["objects"]
    assert len(designs) >= 15
    assert {design["family"] for design in designs} == {"cylinders", "metal", "rings", "other"}
    items = [item for scene in range(20) for item in draw_items(load_cell(), scene)]
    assert all(0.02 <= item.mass <= 0.5 for item in items)
    assert len({item.scale for item in items}) > 100


@pytest.mark.parametrize("layout", ["pile", "packed", "scatter"])
def test_a_scene_starts_at_rest_in_the_workspace_and_repeats_by_seed(layout):
    world, again = (World(load_cell(layout=layout, seed=7), 3) for _ in range(2))
    start = np.array([body.center for body in world.bodies])
    assert start.tolist() == [body.center.tolist() for body in again.bodies]
    assert len(start) == 8 and world.cell.workspace.contains(start).all()
    world.wait(1)
    assert np.array([body.center for body in world.bodies]) == pytest.approx(start, abs=0.003)


def test_a_pile_touches_and_overlaps():
    worlds = [World(load_cell(), scene) for scene in range(5)]
    touching = sum(len({body for pair in neighbours(w, 0.001) for body in pair}) for w in worlds)
    assert touching > 0.6 * 40
    assert sum(body.bounds()[0, 2] > 0.003 for world in worlds for body in world.bodies) >= 2


def test_packed_is_upright_and_close_and_scatter_is_apart():
    packed = World(load_cell(layout="packed"), 0, [block(size=(0.04, 0.04, 0.08))] * 8)
    assert all(body.pose.rotation[2, 2] > 0.999 for body in packed.bodies)
    assert min(Counter(body for pair in neighbours(packed, 0.03) for body in pair).values()) >= 1
    assert not neighbours(World(load_cell(layout="scatter"), 0), 0.015)


def test_more_than_the_table_holds_is_refused():
    with pytest.raises(InputError, match="does not hold 30 objects"):
        World(load_cell(layout="packed", n=30), 0, [block(size=(0.1, 0.1, 0.02))] * 30)


def test_the_referee_counts_no_success_without_a_release_and_no_delivery_of_a_lost_object():
    world = World(load_cell(layout="packed"), 0, [block(), block()])
    pushed_in, knocked_out = world.bodies
    pushed_in.place(Pose.from_rpy(world.cell.bin.center))
    knocked_out.place(Pose.from_rpy((0.8, 0, 0.02)))
    world.wait(0.3)
    verdict = world.judge.verdict()
    assert (verdict.success, verdict.delivered, verdict.lost) == (False, ("block",), ("block",))
    knocked_out.place(Pose.from_rpy(world.cell.bin.center))
    world.wait(0.3)
    assert world.judge.verdict().delivered == ()


@pytest.mark.parametrize(("distance", "rms_mm"), [(0.5, 0.94), (1.0, 3.8)])
def test_depth_noise_grows_with_the_square_of_distance(distance, rms_mm):
    depth = np.full((480, 640), distance, np.float32)
    measured = d435.measure_depth(depth, depth < 0, depth < 0, np.random.default_rng(0))
    assert np.std(measured) == pytest.approx(np.hypot(rms_mm, 12**-0.5), rel=0.05)


def test_depth_has_holes_beside_edges_and_on_metal():
    depth = np.full((480, 640), 0.6, np.float32)
    depth[200:280, 300:380] = 0.5
    shiny, polished = np.zeros((2, *depth.shape), bool)
    shiny[:100] = polished[400:] = True
    holes = d435.measure_depth(depth, shiny, polished, np.random.default_rng(0)) == 0
    shadow_px = 615 * 0.05 * (1 / 0.5 - 1 / 0.6)
    assert holes[240, 280:310].sum() == pytest.approx(shadow_px, abs=2)
    assert holes[240, 370:400].sum() <= 2
    assert 0.3 < holes[:100].mean() < 0.5 and not holes[300:400].any()
    assert 0.6 < holes[400:].mean() < 0.75


def test_meshes_shrink_only_to_fit_and_a_concave_one_stays_concave(tmp_path):
    trimesh.creation.box((0.05, 0.04, 0.03)).export(tmp_path / "small.STL", file_type="stl")
    trimesh.creation.box((0.4, 0.04, 0.03)).export(tmp_path / "long.obj")
    trimesh.creation.box((0.15, 0.15, 0.15)).export(tmp_path / "fat.ply")
    trimesh.creation.annulus(0.03, 0.04, 0.02, sections=12).export(tmp_path / "ring.stl")
    items = {item.name: item for item in draw_items(load_cell(objects=str(tmp_path), n=4), 0)}
    scales = [items[name].scale for name in ("small", "long", "fat")]
    assert scales == pytest.approx([1, 0.5, 0.5], abs=0.001)
    assert len(items["ring"].hulls) >= 3
    for_a_cup = draw_items(load_cell(objects=str(tmp_path), n=4, gripper="suction"), 0)
    assert {item.name: item.scale for item in for_a_cup}["fat"] == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("notes.txt", b"", "holds no"),
        ("empty.obj", b"", "empty"),
        ("cut.urdf", b"<robot", "Cannot read"),
        ("big.stl", trimesh.creation.box((50, 40, 30)).export(file_type="stl"), "millimetres"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_mesh_folder_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        draw_items(load_cell(objects=str(tmp_path)), 0)


def test_scanned_urdfs_make_a_pile(data):
    world = World(load_cell(objects=str(data / "objects/pile"), n=4), 0)
    assert all(0.02 <= world.model.body_mass[body.id] <= 0.5 + 1e-9 for body in world.bodies)


def test_eight_tools_always_find_room_apart():
    cell = load_cell(objects="tools", layout="scatter", n=8)
    for scene in (5, 11, 12, 13):  # the first objects placed leave no room for a later one
        world = World(cell, scene)
        assert len({body.item.name for body in world.bodies}) == 8 and not neighbours(world, 0.01)


def test_parcels_keep_to_the_protocols_sizes_and_masses():
    items = [
        item for scene in range(40) for item in draw_items(load_cell(objects="parcels"), scene)
    ]
    edges, masses = np.array([item.solids[0].box for item in items]), [item.mass for item in items]
    assert 0.04 <= edges.min() < 0.045 and 0.245 < edges.max() <= 0.25 and max(masses) == 1.5


def test_a_stack_rests_in_layers_on_its_area_and_some_parcels_lean():
    worlds = [World(load_cell(objects="parcels", layout="stacked"), scene) for scene in range(4)]
    for world in worlds:
        start = np.array([body.center for body in world.bodies])
        assert (np.ptp(start[:, :2], axis=0) < (0.45, 0.55)).all()
        assert (
            2
            <= sum(
                body.bounds()[0, 2] > world.cell.workspace.min[2] + 0.03 for body in world.bodies
            )
            <= 5
        )
        world.wait(1)
        assert np.array([body.center for body in world.bodies]) == pytest.approx(start, abs=0.003)
    level = [np.abs(body.pose.rotation[2]).max() for world in worlds for body in world.bodies]
    assert sum(each < np.cos(np.radians(10)) for each in level) >= 2


def test_eight_large_parcels_still_make_a_stack():
    world = World(load_cell(objects="parcels"), 141)
    assert world.cell.workspace.contains(np.array([body.center for body in world.bodies])).all()


def test_a_stack_needs_its_room():
    with pytest.raises(InputError, match=r"needs a workspace of 0\.4 x 0\.5 m"):
        World(load_cell("sim_ur5", layout="stacked"), 0)
