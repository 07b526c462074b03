from pathlib import Path

import numpy as np
import pytest

pytest.importorskip("torch")

import torch
from bar_pictures import bar
from hypothesis import given
from hypothesis import strategies as st

from grasp_core.errors import GraspError
from grasp_core.rectangle import Rectangle
from grasp_learning import export
from grasp_learning.data import Example
from grasp_learning.data.augment import Crop
from grasp_learning.networks import NETWORKS, centernet, deeplab, ppm
from grasp_learning.networks.box_loss import box_loss, complete_iou, skew_iou
from grasp_learning.networks.ghostnet import GhostNet
from grasp_learning.networks.resnet import ResNet
from grasp_learning.training.optimizer import rate_at
from grasp_learning.training.settings import Settings
from grasp_learning.training.starting import choose_design
from grasp_perception.learned.decoding import CenterNetMaps, DeepLabMaps
from grasp_perception.learned.weights import SHIPPED, open_network

PLANAR = ["ppm", "centernet", "roi_boxes", "roi_grasps"]
ABLATIONS = [
    ("ppm", "pooling", "max"),
    ("ppm", "pooling", "average"),
    ("centernet", "attention", "false"),
    ("centernet", "angle", "sigmoid"),
    ("roi_grasps", "backbone", "ghostnet"),
    ("roi_boxes", "rotated", "false"),
    ("roi_boxes", "simam", "false"),
    ("roi_boxes", "asff", "false"),
    ("roi_boxes", "skew_loss", "linear"),
]


def build(network, **settings):
    torch.manual_seed(0)
    examples = [Example(Path("bar.png"), boxes=tuple(bar(30, 34, 0.4).boxes))]
    design = choose_design(Settings(network=network, folders=["."], **settings), examples)
    return NETWORKS[network](design)


def crop_of(*arguments, side=64):
    picture = bar(*arguments, shape=(side, side))
    return Crop(picture.snapshot, picture.grasps, picture.boxes)


def batch(net, side=64):
    crops = [crop_of(30, 34, 0.4, side=side), crop_of(36, 28, 2.0, side=side)]
    return np.stack([crop.snapshot.tensor(net.design.channels) for crop in crops]), crops


def loss_of(net, images, crops):
    return sum(net.train().losses(net(torch.from_numpy(images)), crops).values())


@pytest.mark.parametrize("network", PLANAR)
def test_at_the_papers_size_every_parameter_learns_and_the_heads_go_downhill(network):
    net = build(network, size="paper")
    images, crops = batch(net, 128)
    torch.manual_seed(1)
    (before := loss_of(net, images, crops)).backward()
    assert all(each.grad.isfinite().all() for each in net.parameters())
    heads = [each for name, each in net.named_parameters() if not name.startswith("backbone")]
    torch.nn.utils.clip_grad_norm_(heads, 1)
    torch.optim.SGD(heads, 1e-3).step()
    torch.manual_seed(1)
    with torch.no_grad():
        assert loss_of(net, images, crops) < before


def test_the_papers_backbones_have_their_published_shapes():
    # ResNet-50 has 25,557,032 parameters, of which its classifier has 2,049,000.
    assert sum(each.numel() for each in ResNet(3, "resnet50").parameters()) == 23_508_032
    with torch.no_grad():
        features = GhostNet(3, compact=False)(torch.zeros(1, 3, 416, 416))[1:]
    assert [each.shape[1:] for each in features] == [(40, 52, 52), (112, 26, 26), (160, 13, 13)]


@pytest.mark.parametrize(("network", "option", "value"), ABLATIONS)
def test_an_ablation_changes_the_loss_and_survives_export(network, option, value, tmp_path):
    whole, ablated = build(network), build(network, options={option: value})
    images, crops = batch(whole)
    with torch.no_grad():
        losses = [
            (torch.manual_seed(0), loss_of(net, images, crops))[1] for net in (whole, ablated)
        ]
    assert losses[0] != losses[1]
    export.export(ablated, tmp_path / "net.onnx", images)
    back = export.load(tmp_path / "net.onnx")
    assert np.array_equal(back.as_network().run(images), ablated.as_network().run(images))


@pytest.mark.parametrize("network", PLANAR)
def test_the_shipped_file_loads_back_into_torch(network):
    file = SHIPPED / f"{network}.onnx"
    net = export.load(file)
    images, _ = batch(net, 96)
    assert net.as_network().run(images) == pytest.approx(
        open_network(file).run(images), rel=1e-3, abs=1e-3
    )


def test_a_file_that_differs_from_its_network_is_not_kept(tmp_path):
    class SizeBound(ppm.Ppm):
        def forward(self, image):
            return super().forward(image) * len(image)  # a trace keeps this number

    net = SizeBound(build("ppm").design)
    with pytest.raises(GraspError, match="differs from the network"):
        export.export(net, tmp_path / "ppm.onnx", batch(net)[0])
    assert not list(tmp_path.iterdir())


@given(st.integers(2, 23), st.integers(2, 23))
def test_the_pyramid_pools_as_torch_does(rows, columns):
    features, pyramid = torch.rand(1, 4, rows, columns), ppm.PyramidPooling(4)
    expected = [features]
    for cells, level in zip((1, 2, 3, 6), pyramid.levels, strict=True):
        pooled = level(torch.nn.functional.adaptive_avg_pool2d(features, cells)).relu()
        expected.append(torch.nn.functional.interpolate(pooled, (rows, columns), mode="bilinear"))
    assert torch.allclose(pyramid(features), torch.cat(expected, dim=1), atol=1e-5)


def test_ppm_marks_a_disc_with_a_quarter_of_the_opening_as_radius():
    blank = crop_of(0, 0, 0, side=128).snapshot
    confidence, opening, angle = ppm.targets_of(Crop(blank, [Rectangle(60, 70, 75, 9, 0.52)], ()))
    disc = confidence > 0
    assert disc.mean() * 128**2 == pytest.approx(np.pi * (75 / 4) ** 2, rel=0.03)
    assert set(opening[disc]) == {0.5} and set(angle[disc]) == {4} and not angle[~disc].any()


@given(st.floats(20, 44), st.floats(20, 44), st.floats(0, np.pi))
def test_the_targets_decode_to_their_own_grasp(x, y, angle):
    crop = crop_of(x, y, angle)
    (grasp,), keypoints = crop.grasps, centernet.targets_of(crop)
    keypoints[5] /= np.pi
    for maps in (
        CenterNetMaps(keypoints, (64, 64)),
        DeepLabMaps(deeplab.targets_of(crop), (64, 64)),
    ):
        best = maps.rectangles(1)[0]
        assert (best.x, best.y, best.width) == pytest.approx((x, y, grasp.width), abs=1.6)
        assert best.turn_to(grasp) < 1e-3


@given(st.floats(5, 150), st.floats(5, 150))
def test_the_heat_maps_radius_keeps_a_quarter_of_overlap(width, height):
    radius = centernet.overlap_radius(width, height)
    moved = Rectangle(radius, radius, width, height, 0)
    assert moved.jaccard(Rectangle(0, 0, width, height, 0)) == pytest.approx(0.25)


def test_the_box_loss_is_as_large_as_the_overlap_says_and_turns_the_short_way():
    truths = [Rectangle(0, 0, 40, 10, 0), Rectangle(0, 0, 40, 10, np.radians(-88))]
    boxes = torch.tensor([[20, 0, 40, 10, 0], [0, 0, 40, 10, np.radians(88)]], requires_grad=True)
    loss = box_loss(boxes, truths, skew_iou(boxes, truths), "exponential")
    loss.sum().backward()
    assert loss[0].item() == pytest.approx(np.exp(1 - 1 / 3) - 1, rel=1e-4)
    assert boxes.grad[0, 0] > 0 and boxes.grad[1, 4] < 0
    size = torch.tensor([[2.0, 2.0]])
    assert complete_iou(torch.tensor([[1.0, 0.0]]), size, size) == pytest.approx(1 / 3 - 1 / 13)


def test_the_papers_rate_halves_every_twenty_epochs():
    rates = [rate_at(7 * epoch, 7, ppm.Ppm.recipes["paper"]) for epoch in (0, 19, 20, 99)]
    assert rates == [1e-3, 1e-3, 5e-4, 1e-3 / 16]
