"""Every error that the stack raises on purpose. Each message is one line that names the cause."""

from collections.abc import Iterable


class GraspError(Exception):
    """A run that failed."""

    exit_code = 1


class InputError(GraspError, ValueError):
    """A file, name or value that the user has to mend."""

    exit_code = 2


class UnknownNameError(InputError):
    def __init__(self, kind: str, name: str, choices: Iterable[str]) -> None:
        super().__init__(f"No {kind} {name!r}. Choose from: {', '.join(sorted(choices))}.")

    def __reduce__(self) -> tuple[type, tuple[str]]:
        # Worker processes send their errors back pickled, which would call __init__ wrongly.
        return InputError, (str(self),)


class UnreachableError(GraspError):
    """The planner found no way. Nothing has moved."""


class UnsafeTrajectoryError(GraspError):
    """The safety gate refused a trajectory. No driver has seen it."""


class FaultError(GraspError):
    """A device or link failed, or the run was interrupted. The arm has been told to stop."""


class ArmBlockedError(FaultError):
    """The arm left its trajectory, most likely because it ran into something."""
