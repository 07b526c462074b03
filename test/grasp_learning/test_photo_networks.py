"""The targets, losses and scores of the pose and parcel networks."""

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit
from simulated_frames import pipes
from table_scenes import CAMERA

from grasp_core import Pose
from grasp_core.errors import InputError
from grasp_core.files import validate
from grasp_core.symmetry import Symmetry
from grasp_core.workpiece import ObjectPose
from grasp_learning import export
from grasp_learning.data import read_folder
from grasp_learning.data.feed import Feed, preload
from grasp_learning.data.photo_crops import Keypoints, PoseCrop
from grasp_learning.data.photo_labels import ParcelLabel, Placed, PoseLabel
from grasp_learning.evaluation import poses
from grasp_learning.evaluation.parcels import corner_error
from grasp_learning.networks import NETWORKS, dope
from grasp_learning.networks.darknet import Darknet
from grasp_learning.networks.parcel_boxes import cluster_anchors
from grasp_learning.networks.parcel_corners import relationship_loss, root_mean_square
from grasp_learning.synthesis.run import choose_scenes
from grasp_learning.synthesis.scenes import Plan
from grasp_learning.training.settings import Settings
from grasp_learning.training.starting import choose_design
from grasp_perception.learned.photo import Photo
from grasp_perception.learned.weights import SHIPPED, open_network
from grasp_perception.poses import beliefs, fitting
from grasp_perception.poses.close_up import Window

PHOTO_NETWORKS = [name for name, kind in NETWORKS.items() if kind.labels in ("poses", "parcels")]
HALF = CAMERA.resized(320, 240)
SQUARE = torch.tensor([[(0.0, 0), (2, 0), (2, 2), (0, 2)]])
angles = st.tuples(*[st.floats(-3, 3)] * 3)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    made = {}
    for labels, objects in (("poses", "pipes"), ("parcels", "parcels")):
        scenes, folder = choose_scenes(Plan((objects,), 7), ()), tmp_path_factory.mktemp(objects)
        scenes.begin(folder, 1)
        scenes.write_scene(0, folder)
        made[labels] = read_folder(folder).examples
    return made


def build(network, examples, **settings):
    torch.manual_seed(0)
    kind = NETWORKS[network]
    asked = Settings(network=network, folders=["."], **settings)
    return kind(choose_design(asked, examples[kind.labels]))


def batch(net, examples):
    own = examples[net.labels][:3]
    return Feed(
        [own], [1], preload(own, net.cropper), net.cropper, net.design.channels, [96], 3, 0
    )[0, 0]


def loss_of(net, images, crops):
    return sum(net.train().losses(net(torch.from_numpy(images)), crops).values())


@pytest.mark.parametrize("network", PHOTO_NETWORKS)
def test_at_its_largest_size_every_parameter_learns_and_the_loss_goes_downhill(network, examples):
    net = build(network, examples, size=max(NETWORKS[network].recipes))
    images, crops = batch(net, examples)
    (before := loss_of(net, images, crops)).backward()
    assert all(each.grad.isfinite().all() for each in net.parameters())
    torch.nn.utils.clip_grad_norm_(net.parameters(), 1)
    torch.optim.SGD(net.parameters(), 1e-3).step()
    with torch.no_grad():
        assert loss_of(net, images, crops) < before


@pytest.mark.parametrize(
    ("network", "option", "value"),
    [
        ("dope", "backbone", "resnet34"),
        ("dope", "backbone", "vgg19"),
        ("dope", "stages", "4"),
        ("dope", "symmetric", "false"),
        ("parcel_boxes", "fusion", "false"),
        ("parcel_refine", "relationship", "false"),
    ],
)
def test_an_ablation_changes_the_loss_and_survives_export(
    network, option, value, examples, tmp_path
):
    whole, ablated = build(network, examples), build(network, examples, options={option: value})
    images, crops = batch(whole, examples)
    with torch.no_grad():
        assert loss_of(whole, images, crops) != loss_of(ablated, images, crops)
    export.export(ablated, tmp_path / "net.onnx", images)
    back = export.load(tmp_path / "net.onnx")
    assert np.array_equal(back.as_network().run(images), ablated.as_network().run(images))


@pytest.mark.parametrize("network", PHOTO_NETWORKS)
def test_the_shipped_file_loads_back_into_torch_and_knows_new_pictures(network, examples):
    net = export.load(file := SHIPPED / f"{network}.onnx")
    images, _ = batch(net, examples)
    expected = open_network(file).run(images)
    assert net.as_network().run(images) == pytest.approx(expected, rel=1e-3, abs=1e-3)
    assert net.score(examples[net.labels]) > 0.5


def test_the_backbones_are_cut_where_the_papers_say():
    def convolutions(module):
        return [it for it in module.modules() if isinstance(it, torch.nn.Conv2d)]

    for name, count in (("vgg19", 10), ("resnet18", 13), ("resnet34", 27)):
        backbone = dope.Features(name, 3, 8).backbone
        assert sum(it.kernel_size != (1, 1) for it in convolutions(backbone)) == count
    plain = Darknet(3, compact=False, fused=False)
    assert len(convolutions(plain)) == 18  # the 19th is the classifier
    assert plain(torch.zeros(1, 3, 96, 96)).shape == (1, 1024, 3, 3)


def crop_of(*placed):
    def pixels(workpiece, pose):
        return HALF.project(pose.apply(workpiece.keypoints))

    objects = [
        Keypoints(
            it.name, pixels(it, pose), np.array([pixels(it, p) for p in it.look_alikes(pose)]), True
        )
        for it, pose in placed
    ]
    return PoseCrop(Photo(np.zeros((240, 320, 4), np.uint8)), objects)


@given(angles, st.floats(-3, 3))
def test_only_the_symmetric_loss_has_the_same_targets_for_poses_that_look_the_same(rpy, roll):
    tube, pose = pipes()["brass_tube"], Pose.from_rpy((0.05, 0.02, 0.6), rpy)
    crops = crop_of((tube, pose)), crop_of((tube, pose @ Pose.from_rpy(rpy=(np.pi, 0, roll))))
    for symmetric in (True, False):
        one, other = (dope.targets_of(crop, [tube.name], symmetric)[0] for crop in crops)
        assert np.allclose(one, other, atol=1e-3) == symmetric


@given(st.floats(-0.9, 0.9), st.floats(-3, 3), st.sampled_from(["z x2", "z2 x2", "z4 x2", "none"]))
def test_the_targets_of_neighbours_decode_to_their_own_poses(pitch, yaw, symmetry):
    bar = pipes()["brass_tube"].model_copy(update={"symmetry": Symmetry(symmetry)})
    rod, pose = pipes()["piston_rod"], Pose.from_rpy((0, 0, 0.45), (0, np.pi / 2 + pitch, yaw))
    placed = [
        (bar, pose @ Pose.from_rpy(rpy=(0, 0, 0.6))),
        (rod, pose @ Pose.from_rpy((0, 0.05, 0))),
    ]
    belief, _, fields, _ = dope.targets_of(crop_of(*placed), [bar.name, rod.name], True)
    logits = logit((belief * (belief > 0.2)).clip(1e-4, 1 - 1e-4))
    found = beliefs.find_instances(np.vstack([logits[:8], fields, logits[8:]]), 0.3)
    assert sorted(instance.kind for instance in found) == [0, 1]
    for instance in found:
        workpiece, true = placed[instance.kind]
        solved = fitting.Keypoints(workpiece, HALF.rays(instance.keypoints), instance.trust).solve()
        assert solved.position == pytest.approx(true.position, abs=0.002)
        assert min(solved.angle_to(each) for each in workpiece.look_alikes(true)) < 0.03


@given(angles, st.floats(-0.3, 0.3), st.floats(0.3, 1.5))
def test_a_close_ups_numbers_give_their_pose_back(rpy, x, z):
    rod, pose = pipes()["piston_rod"], Pose.from_rpy((x * z, 0.1 * z, z), rpy)
    points = (pose @ Pose.from_rpy((0.004, 0, 0.01), (0.1, 0, 0))).apply(rod.keypoints)
    window = Window.around(rod, points / points[:, 2:])
    assert window.pose(rod, window.numbers(rod, pose)).as_matrix() == pytest.approx(
        pose.as_matrix()
    )


def test_add_counts_a_tubes_roll_and_add_s_does_not():
    tube, true = pipes()["brass_tube"], Pose.from_rpy((0, 0, 0.6))
    rolled = true @ Pose.from_rpy(rpy=(0, 0, np.pi))
    assert poses.add(tube, rolled, true) == pytest.approx(2 * 0.013, abs=0.001)
    assert poses.add_s(tube, rolled, true) < 0.0015
    assert poses.add(tube, true.advanced(0.03), true) == pytest.approx(0.03)
    assert poses.area([0, 0.05, 0.2, np.inf]) == pytest.approx(0.375)


def test_one_estimate_answers_for_one_pipe_of_its_own_class():
    tube, rod = pipes().values()
    label = PoseLabel(name=tube.name, position=(0, 0, 0.6), quaternion=(0, 0, 0, 1))
    beside = label.model_copy(update={"position": (0.03, 0, 0.6)})
    found = [ObjectPose(tube, label.pose), ObjectPose(rod, beside.pose)]
    errors, unmatched = poses.match(found, [Placed(tube, label), Placed(tube, beside)])
    assert [error.add_s for error in errors] == [pytest.approx(0, abs=1e-9), np.inf]
    assert unmatched == 1


def test_anchors_cluster_by_overlap_and_not_by_distance():
    """28 is nearer to 10 than to 50, but its square overlaps them by 0.13 and by 0.31."""
    sizes = np.repeat([(10, 10), (28, 28), (50, 50)], (10, 1, 10), axis=0)
    assert cluster_anchors(sizes, 2).tolist() == [[10, 10], [48, 48]]


def test_the_relationship_loss_minds_a_skew_more_than_a_shift_of_the_same_size():
    shifted = SQUARE + torch.tensor([0.2, 0])
    splayed = SQUARE + torch.tensor([(0.2, 0), (-0.2, 0), (0.2, 0), (-0.2, 0)])
    assert root_mean_square(shifted, SQUARE) == pytest.approx(root_mean_square(splayed, SQUARE))
    assert relationship_loss(shifted, SQUARE) == pytest.approx(0.2**0.5, rel=1e-3)
    assert relationship_loss(splayed, SQUARE) > 1.5 * relationship_loss(shifted, SQUARE)
    assert corner_error(shifted[0].numpy()[::-1], SQUARE[0].numpy()) == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"box": (9, 0, 0, 9)}, "no area"),
        ({"normal": (0, 0, 0)}, "length 1"),
        ({"face": [(0, 0), (9, 0), (0, 9), (9, 9)]}, "cross over"),
    ],
)
def test_a_malformed_parcel_label_is_refused(change, cause):
    label = {"box": (0, 0, 9, 9), "face": [(0, 0), (9, 0), (9, 9), (0, 9)]}
    assert validate(ParcelLabel, label, "file").complete == 1
    with pytest.raises(InputError, match=cause):
        validate(ParcelLabel, label | change, "file")


def test_with_other_objects_a_scene_of_parcels_has_one_carton_at_most(tmp_path):
    counts = choose_scenes(Plan(("parcels", "tools"), 106), ()).write_scene(1, tmp_path)
    assert counts["images"] == 10
    assert max(len(example.parcels) for example in read_folder(tmp_path).examples) == 1


def test_a_parcels_label_is_where_the_depth_shows_its_face(examples):
    example = examples["parcels"][0]
    depth = example.images()[1]
    for label in [it for it in example.parcels if it.complete > 0.99]:
        pixels = np.rint(0.6 * np.array(label.face) + 0.4 * np.mean(label.face, axis=0)).astype(int)
        points = example.camera.rays(pixels) * depth[pixels[:, 1], pixels[:, 0], None]
        assert np.ptp(points[points[:, 2] > 0] @ label.normal) < 0.03
        assert (label.box[:2] < pixels).all() and (pixels < label.box[2:]).all()
    assert label.normal[2] < -0.5
