"""Eight scanned objects on a table in PyBullet, a camera above, and a floating gripper."""

from pathlib import Path
from typing import Self

import numpy as np
import pybullet
from pybullet_utils.bullet_client import BulletClient
from scipy.spatial.transform import Rotation

from grasp_core import Frame, Grasp, Pose
from grasp_sim import d435, meshes
from grasp_sim.items import MAX_LENGTH_M, vary_mass

OBJECTS = 8
SPAN_M = 0.075  # as in the trial protocol
TABLE_M = 0.25  # from the middle to the edge
GRIP_N = 20.0
PAD_M = np.array([0.0075, 0.022, 0.038])
FINGER_M = 0.07  # from the tip to the palm

_CAMERA = Pose.from_rpy((0, 0, 0.6), (np.pi, 0, 0))
_RANGE_M = (0.1, 2.0)
_STEP_S = 1 / 240
_SPEED_M_S = 0.25
_TRAVEL_M = 0.12


class Table:
    def __init__(self, files: list[Path], layout: str, rng: np.random.Generator) -> None:
        self._sim, self._rng = BulletClient(pybullet.DIRECT), rng
        self._sim.setGravity(0, 0, -9.81)
        self._box((1, 1, 0.05), (0, 0, -0.05))
        self._friction = rng.uniform(0.5, 1.0)  # Bullet multiplies the two bodies' own
        self.bodies: list[int] = []
        sides = [(x, y) for x, y in ((1, 0), (-1, 0), (0, 1), (0, -1)) if layout == "pile"]
        walls = [
            self._box((0.05 if x else 0.3, 0.05 if y else 0.3, 0.5), (0.16 * x, 0.16 * y, 0.5))
            for x, y in sides
        ]
        for index in rng.choice(len(files), OBJECTS, replace=len(files) < OBJECTS):
            body = self._load(files[index])
            (self._drop if layout == "pile" else self._stand)(body)
            self.bodies.append(body)
        self._run(1)
        for wall in walls:
            self._sim.removeBody(wall)
        self._settle(2)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._sim.disconnect()

    def capture(self) -> Frame:
        camera, (near, far) = d435.INTRINSICS, _RANGE_M
        fov = np.degrees(2 * np.arctan(camera.height / 2 / camera.fy))
        _, _, rgba, buffer, _ = self._sim.getCameraImage(
            camera.width,
            camera.height,
            self._sim.computeViewMatrix(_CAMERA.position, (0, 0, 0), (0, 1, 0)),
            self._sim.computeProjectionMatrixFOV(fov, camera.width / camera.height, near, far),
            flags=pybullet.ER_NO_SEGMENTATION_MASK,
        )
        shape = camera.height, camera.width
        depth = far * near / (far - (far - near) * np.reshape(buffer, shape).astype(np.float32))
        measured = d435.measure_depth(depth, depth < 0, depth < 0, self._rng) / 1000
        return Frame(
            np.reshape(rgba, (*shape, 4))[..., :3].astype(np.uint8), measured, camera, _CAMERA
        )

    def pick(self, grasp: Grasp) -> int:
        """Takes away what a base-frame grasp lifts, and returns how many objects that is."""
        sim, before = self._sim, {body: self._position(body)[2] for body in self.bodies}
        start = grasp.pose.advanced(-_TRAVEL_M)
        hand, anchor = self._make_hand(start, grasp.opening)
        self._move(anchor, start, grasp.pose.position)
        sim.setJointMotorControlArray(
            hand,
            (0, 1),
            pybullet.VELOCITY_CONTROL,
            targetVelocities=[-0.075] * 2,
            forces=[GRIP_N] * 2,
        )
        self._run(0.7)
        self._move(anchor, grasp.pose, grasp.pose.position + np.array([0, 0, 2 * _TRAVEL_M]))
        self._run(0.3)
        lifted = [
            body for body in self.bodies if self._position(body)[2] > before[body] + _TRAVEL_M
        ]
        for body in (hand, *lifted):
            sim.removeBody(body)
        self.bodies = [body for body in self.bodies if body not in lifted]
        self._settle(0.7)
        return len(lifted)

    def _make_hand(self, pose: Pose, opening: float) -> tuple[int, int]:
        """Its origin is the grasp's. Each finger is a pad with a shank behind it."""
        sim, box, shank = self._sim, pybullet.GEOM_BOX, FINGER_M - PAD_M[2]
        palm = sim.createCollisionShape(
            box,
            halfExtents=(0.06, 0.035, 0.02),
            collisionFramePosition=(0, 0, PAD_M[2] / 2 - FINGER_M - 0.02),
        )
        fingers = [
            sim.createCollisionShapeArray(
                [box, box],
                halfExtents=[PAD_M / 2, (0.008, PAD_M[1] / 2, shank / 2)],
                collisionFramePositions=[
                    (side * PAD_M[0] / 2, 0, 0),
                    (side * 0.01, 0, -FINGER_M / 2),
                ],
            )
            for side in (1, -1)
        ]
        zero, level = [(0, 0, 0)] * 2, [(0, 0, 0, 1)] * 2
        hand = sim.createMultiBody(
            1.0,
            palm,
            -1,
            pose.position,
            pose.quaternion,
            linkMasses=[0.1] * 2,
            linkCollisionShapeIndices=fingers,
            linkVisualShapeIndices=[-1] * 2,
            linkPositions=zero,
            linkOrientations=level,
            linkInertialFramePositions=zero,
            linkInertialFrameOrientations=level,
            linkParentIndices=[0] * 2,
            linkJointTypes=[pybullet.JOINT_PRISMATIC] * 2,
            linkJointAxis=[(1, 0, 0), (-1, 0, 0)],
        )
        for finger in (0, 1):
            sim.resetJointState(hand, finger, opening / 2)
            sim.changeDynamics(
                hand,
                finger,
                lateralFriction=self._friction,
                jointLowerLimit=0,
                jointUpperLimit=0.0425,
            )
            sim.setJointMotorControl2(
                hand, finger, pybullet.POSITION_CONTROL, opening / 2, force=200
            )
        gear = sim.createConstraint(hand, 0, hand, 1, pybullet.JOINT_GEAR, (1, 0, 0), *zero)
        sim.changeConstraint(gear, gearRatio=-1, erp=0.1, maxForce=100)
        return hand, sim.createConstraint(
            hand, -1, -1, -1, pybullet.JOINT_FIXED, *zero, pose.position, level[0], pose.quaternion
        )

    def _move(self, anchor: int, start: Pose, end: np.ndarray) -> None:
        steps = round(np.linalg.norm(end - start.position) / _SPEED_M_S / _STEP_S)
        for position in np.linspace(start.position, end, steps):
            self._sim.changeConstraint(anchor, position, start.quaternion, maxForce=150)
            self._sim.stepSimulation()
        self._run(0.1)

    def _load(self, file: Path) -> int:
        mesh = meshes.load(file)
        scale = min(1.0, MAX_LENGTH_M / mesh.length, SPAN_M / mesh.thickness)
        body = self._sim.loadURDF(str(file), globalScaling=scale)
        mass = vary_mass(mesh.mass * scale**3, self._rng)
        self._sim.changeDynamics(body, -1, mass=mass, lateralFriction=1.0, rollingFriction=1e-4)
        return body

    def _drop(self, body: int) -> None:
        turn = Rotation.from_quat(self._rng.normal(size=4)).as_quat()
        self._sim.resetBasePositionAndOrientation(
            body, (*self._rng.uniform(-0.03, 0.03, 2), 0.25), turn
        )
        self._run(0.4)

    def _stand(self, body: int) -> None:
        self._sim.resetBasePositionAndOrientation(body, (0, 0, 0), (0, 0, 0, 1))
        height = -self._sim.getAABB(body)[0][2]
        for spread in np.linspace(0.01, 0.2, 300):
            turn = Rotation.from_euler("z", self._rng.uniform(0, 2 * np.pi)).as_quat()
            place = (*self._rng.uniform(-spread, spread, 2), height)
            self._sim.resetBasePositionAndOrientation(body, place, turn)
            if not any(self._sim.getClosestPoints(body, other, 0.003) for other in self.bodies):
                return

    def _settle(self, seconds: float) -> None:
        """What leaves the table is lost."""
        self._run(seconds)
        for body in [it for it in self.bodies if np.abs(self._position(it)).max() > TABLE_M]:
            self._sim.removeBody(body)
            self.bodies.remove(body)

    def _box(self, half: tuple[float, ...], position: tuple[float, ...]) -> int:
        shape = self._sim.createCollisionShape(pybullet.GEOM_BOX, halfExtents=half)
        return self._sim.createMultiBody(0, shape, -1, position)

    def _position(self, body: int) -> np.ndarray:
        return np.array(self._sim.getBasePositionAndOrientation(body)[0])

    def _run(self, seconds: float) -> None:
        for _ in range(round(seconds / _STEP_S)):
            self._sim.stepSimulation()
