"""Planning a pick and showing it, without moving."""

from pathlib import Path

from grasp_core.errors import UnreachableError
from grasp_core.height_map import map_workspace
from grasp_core.image_files import write_picture
from grasp_core.protocols import Sight
from grasp_execution.motion import Motion
from grasp_execution.pick import plan_first_reachable
from grasp_execution.plan_display import PlanDisplay
from grasp_execution.trial import picture_of


def rehearse(motion: Motion, sight: Sight, display: PlanDisplay, folder: Path) -> str:
    """Looks from where the arm is, and says what it would do."""
    frame, detection = sight.look()
    heights = map_workspace(frame, motion.cell.workspace)
    motion.collisions.observe(heights)
    try:
        motion.require_usual_posture(motion.joints())
        plan = plan_first_reachable(detection.grasps, heights, motion)
    except UnreachableError as error:
        return f"There is no pick. {error} Rejected: {detection.reasons() or 'none'}."
    write_picture(folder / "dry_run.jpg", picture_of(plan, detection.grasps, frame, motion.cell))
    return display.show(plan)
