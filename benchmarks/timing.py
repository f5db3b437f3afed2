"""What a whole process costs."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

VARSLEUTH = (sys.executable, "-m", "varsleuth")


class Cost(NamedTuple):
    """What a process took."""

    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} s wall, {self.cpu:.2f} s CPU, {self.megabytes:.0f} MB"


def measure(*command, out: Path | str = os.devnull) -> Cost:
    """Run a command to its end."""
    start = time.perf_counter()
    with Path(out).open("wb") as file:
        process = subprocess.Popen(list(map(str, command)), stdout=file, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"This failed: {command}")
    return Cost(
        time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024
    )
