"""What each network's output means. Training builds its targets by the same numbers."""

import numpy as np
from scipy.special import softmax

from grasp_core.pose import Array
from grasp_core.rectangle import Rectangle
from grasp_perception.learned.maps import MAX_OPENING_PX, Maps, usual_height
from grasp_perception.learned.snapshot import Snapshot
from grasp_perception.learned.weights import Network

ANGLE_CLASSES = 18  # besides class 0, "no grasp"
SIZE_UNIT_PX = 32.0  # of centernet's widths and heights

_MAX_BOXES = 200


class PpmMaps(Maps):
    """Confidence, opening, and the logits of the angle classes."""

    smoothing_px = 2.0

    def at(self, rows: Array, columns: Array) -> tuple[Array, ...]:
        chances = softmax(self.output[3:, rows, columns], axis=0)
        before, after = np.roll(chances, 1, axis=0), np.roll(chances, -1, axis=0)
        around = before + chances + after
        best = (around + chances).argmax(axis=0), np.arange(len(rows))
        angle = (best[0] + (after - before)[best] / around[best]) * np.pi / ANGLE_CLASSES
        width = self.output[1, rows, columns] * MAX_OPENING_PX
        score = self.confidence[rows, columns] * np.sqrt(around[best])
        return columns, rows, width, usual_height(width), angle % np.pi, score.clip(0, 1)


class CenterNetMaps(Maps):
    """Heat, the centre's offset, width, height, and the angle: as a share of half a turn, or as
    the cosine and sine of twice it."""

    stride = 4

    def at(self, rows: Array, columns: Array) -> tuple[Array, ...]:
        score, right, down, width, height, *turn = self.output[:, rows, columns]
        angle = turn[0] * np.pi if len(turn) == 1 else np.arctan2(turn[1], turn[0]) / 2
        sizes = (np.maximum(size * SIZE_UNIT_PX, 1) for size in (width, height))
        x, y = (columns + right) * self.stride, (rows + down) * self.stride
        return x, y, *sizes, angle % np.pi, score


class DeepLabMaps(Maps):
    """Quality, the sine and cosine of twice the angle, and the opening."""

    smoothing_px = 2.0

    def at(self, rows: Array, columns: Array) -> tuple[Array, ...]:
        _, sine, cosine, opening = self.output[:, rows, columns]
        width = np.clip(opening * MAX_OPENING_PX, 1, MAX_OPENING_PX)
        score = self.confidence[rows, columns].clip(0, 1)
        angle = np.arctan2(sine, cosine) / 2 % np.pi
        return columns, rows, width, usual_height(width), angle, score


_MAPS: dict[str, type[Maps]] = {
    "ppm": PpmMaps,
    "centernet": CenterNetMaps,
    "roi_grasps": DeepLabMaps,
}


def maps_of(network: Network, snapshot: Snapshot) -> Maps:
    return _MAPS[network.design.network](network(snapshot), snapshot.shape)


def decode_boxes(output: Array, classes: tuple[str, ...], min_score: float) -> list[Rectangle]:
    """Overlapping, from rows of x, y, width, height, angle, and the logits of the objectness and
    of each class."""
    rows = output[np.argsort(-output[:, 5])[:_MAX_BOXES]]
    chances = (1 + np.tanh(rows[:, 5:] / 2)) / 2
    scores, kinds = chances[:, 0] * chances[:, 1:].max(axis=1), chances[:, 1:].argmax(axis=1)
    return [
        Rectangle(x, y, width, height, angle, score, classes[kind]).long_edge_first()
        for (x, y, width, height, angle), score, kind in zip(
            rows[:, :5].tolist(), scores.tolist(), kinds.tolist(), strict=True
        )
        if score >= min_score
    ]
