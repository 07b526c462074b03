"""The wall time and the peak memory of a command and all its children.

Usage: python benchmarks/footprint.py grasp trial --n 8
"""

import sys
import time
from contextlib import suppress

import psutil


def main(command: list[str]) -> None:
    start, process, peak = time.monotonic(), psutil.Popen(command), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    print(f"{time.monotonic() - start:.1f} s, {peak / 1e9:.2f} GB resident at most, summed")


if __name__ == "__main__":
    main(sys.argv[1:])
