"""The simulated camera's true view."""

import mujoco
import numpy as np

from grasp_core.errors import InputError
from grasp_core.files import one_line
from grasp_core.pose import Array
from grasp_sim.d435 import INTRINSICS


def add_camera(spec: mujoco.MjSpec) -> None:
    """Puts a MuJoCo camera, which looks along -z with y up, in the optical frame, and a light."""
    fovy = np.degrees(2 * np.arctan(INTRINSICS.height / 2 / INTRINSICS.fy))
    spec.body("camera").add_camera(name="camera", quat=(0, 1, 0, 0), fovy=fovy)
    visual = spec.visual
    visual.global_.offwidth, visual.global_.offheight = INTRINSICS.width, INTRINSICS.height
    visual.quality.offsamples = visual.quality.shadowsize = 0
    visual.quality.numquads = 1
    visual.headlight.ambient, visual.headlight.diffuse = (0.35,) * 3, (0.3,) * 3
    visual.headlight.specular = (0, 0, 0)
    spec.stat.extent, visual.map.znear, visual.map.zfar = 1, 0.02, 20
    spec.worldbody.add_light(
        type=mujoco.mjtLightType.mjLIGHT_DIRECTIONAL,
        dir=(-0.4, 0.3, -1),
        diffuse=(0.45,) * 3,
        castshadow=False,
    )


class Renderer:
    def __init__(self, model: mujoco.MjModel) -> None:
        try:
            self._renderer = mujoco.Renderer(model, INTRINSICS.height, INTRINSICS.width)
        except Exception as error:  # each OpenGL loader has errors of its own
            raise InputError(
                f"Cannot render ({one_line(error)[:200]}). Install Mesa: "
                "sudo apt install libegl1 libgl1 libgl1-mesa-dri"
            ) from None

    def render(self, data: mujoco.MjData) -> tuple[Array, Array, Array]:
        """RGB, depth in metres, and each pixel's geom (-1 for none)."""
        renderer = self._renderer
        renderer.update_scene(data, "camera")
        rgb = renderer.render()
        renderer.enable_depth_rendering()
        depth = renderer.render()
        renderer.enable_segmentation_rendering()
        geoms = renderer.render()[..., 0]
        renderer.disable_segmentation_rendering()
        return rgb, depth, geoms

    def render_from(self, data: mujoco.MjData, camera: mujoco.MjvCamera) -> Array:
        """RGB from any viewpoint."""
        self._renderer.update_scene(data, camera)
        return self._renderer.render()

    def close(self) -> None:
        self._renderer.close()
