"""How many cores this process may really use."""

import math
import os
from pathlib import Path

QUOTA = Path("/sys/fs/cgroup/cpu.max")


def usable_cores() -> int:
    """Counts the cores that it is allowed on, or fewer if a container limits its share of their time."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    try:
        share, period = map(int, QUOTA.read_text().split())
    except OSError, ValueError:  # there is no limit
        return cores
    return min(cores, math.ceil(share / period))
