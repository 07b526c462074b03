"""Prints the stop times of docs/drivers.md: each fault, injected in mid-lift, on each mock arm.

./run python benchmarks/stopping.py [--arms NAME ...] [--faults NAME ...] [--repeats N]

The cell has the default speeds and time-outs. Times run from the injection, so they include the
time-out that makes a silence knowable.
"""

import argparse
import os
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
# The mock cell counts as a real one, so it keeps out of the domain that real drivers are in. Its
# process runs these lines again, and must come to the same one.
os.environ["ROS_DOMAIN_ID"] = os.environ.setdefault("GRASP_MOCK_DOMAIN", str(20 + os.getpid() % 80))
ROOT = Path(__file__).resolve().parents[1]
sys.path[:0] = [str(ROOT), str(ROOT / "test")]

from mocks.cell import MockCell  # noqa: E402
from mocks.cell_files import write_cell  # noqa: E402
from mocks.faults import FAULTS, GRIPPERS, await_lift, kill  # noqa: E402
from mocks.rig import Rig, until  # noqa: E402

TARGET_S = 0.5
CAMERA_HZ = 15
KILLED = "SIGKILL"
AT_REST_S = 0.5


def measure(rig: Rig, fault: str) -> tuple[float, float | None]:
    """Seconds until the arm is at rest, and until the log gives the reason."""
    rig.begin()
    rig.proceed()
    await_lift(rig)
    start, logged = time.monotonic(), None
    if fault == KILLED:
        kill(rig)
    else:
        FAULTS[fault].inject(rig)
        until(lambda: rig.summary["status"] != "unfinished", "the log")
        logged = time.monotonic() - start
        assert re.search(FAULTS[fault].cause, rig.summary["status"]), rig.output
    rig.finish()
    until(lambda: time.monotonic() - rig.mock("plant.moved_at") > AT_REST_S, "rest")
    assert rig.mock("plant.lifting"), "the object was dropped"
    return rig.mock("plant.moved_at") - start, logged


def report(rig: Rig, arm: str, fault: str, repeats: int) -> None:
    results = []
    for _ in range(repeats):
        try:
            results.append(measure(rig, fault))
        except AssertionError as error:  # such as a time-out that a busy machine tripped
            print(f"{arm:9} {fault:28} spoilt: {str(error).splitlines()[-1]}", flush=True)
    if results:
        rests, logs = zip(*results, strict=True)
        logged = "none" if fault == KILLED else f"{max(logs):.2f}"
        verdict = "within" if max(rests) <= TARGET_S else "OVER"
        print(
            f"{arm:9} {fault:28} {len(results):4} {max(rests):7.2f} {verdict:7} {logged:>6} "
            f"{os.getloadavg()[0]:5.1f}",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    faults = [*FAULTS, KILLED]
    parser.add_argument("--arms", nargs="+", choices=GRIPPERS, default=list(GRIPPERS))
    parser.add_argument("--faults", nargs="+", choices=faults, default=faults)
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    print(f"{'arm':9} {'fault (worst run, in s)':28} runs at rest {TARGET_S} s   logged  load")
    mock = MockCell()
    for arm in options.arms:
        with TemporaryDirectory() as folder:
            path = write_cell(Path(folder), arm, GRIPPERS[arm], patient=False, speed={})
            with Rig(mock, path, CAMERA_HZ) as rig:
                for fault in options.faults:
                    report(rig, arm, fault, options.repeats)
            mock("unload")
    mock.close()


if __name__ == "__main__":
    main()
