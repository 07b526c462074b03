"""The wall time of a command, and the memory of all its processes in each fifth of that time.

Usage: python benchmarks/footprint.py grasp trial --scenes 100
"""

import sys
import time
from contextlib import suppress

import numpy as np
import psutil


def main(command: list[str]) -> None:
    start, process, sizes = time.monotonic(), psutil.Popen(command), []
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            sizes.append(sum(member.memory_info().rss for member in family))
        time.sleep(0.2)
    peaks = ", ".join(f"{part.max(initial=0) / 1e6:.0f}" for part in np.array_split(sizes, 5))
    print(f"{time.monotonic() - start:.1f} s; resident at most, summed: {peaks} MB")


if __name__ == "__main__":
    main(sys.argv[1:])
