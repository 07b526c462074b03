"""What lies on top of a parcel."""

import numpy as np

from grasp_core.frame import Frame
from grasp_core.height_map import thinned_points
from grasp_core.pose import Array, Pose
from grasp_perception.parcels.faces import Face, tolerance_at

_CLOUD_WIDTH_PX = 160
_RIM = 0.011  # of the distance: what is this near to an edge may be a neighbour's blurred side
_AROUND_M = 0.15


class Cloud:
    """All that the camera sees, thinned, in the optical frame."""

    def __init__(self, frame: Frame, up: Array) -> None:
        points, matrix = thinned_points(frame, _CLOUD_WIDTH_PX)
        self._points, self._focal, self.up = (
            points[points[..., 2] > 0].astype(float),
            matrix[0, 0],
            up,
        )

    def area_over(self, face: Face) -> float:
        """Of what is straight above the face. A taller neighbour hides some of it, but is not."""
        rises = (self._points @ face.normal - face.middle @ face.normal) / (face.normal @ self.up)
        above = np.flatnonzero(rises > 2 * face.tolerance)
        points = self._points.take(above, axis=0)
        over = face.inside(points - rises[above, None] * self.up) > _RIM * face.middle[2]
        return self._area(points[over])

    def area_before(self, cup: Pose) -> float:
        """Of what is near a cup's place, and stands out from the plane that it would seal on."""
        x, y, z = cup.inverse().apply(self._points).T
        before = -z > 2 * tolerance_at(cup.position[2])
        return self._area(self._points[before & (np.hypot(x, y) < _AROUND_M)])

    def _area(self, points: Array) -> float:
        return float(((points[:, 2] / self._focal) ** 2).sum())
