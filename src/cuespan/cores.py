"""How many cores this process may keep busy, which can be far fewer than the machine has."""

import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

_allowed: list[int] = []


@contextmanager
def using_cores(cores: int) -> Iterator[None]:
    """Within the block, ``usable_cores`` gives this share of them."""
    _allowed.append(cores)
    try:
        yield
    finally:
        _allowed.pop()


def usable_cores(root: Path = Path("/")) -> int:
    """The least of the affinity mask, a container's CPU quota and a Slurm allocation."""
    if _allowed:
        return _allowed[-1]
    affinity = getattr(os, "sched_getaffinity", None)
    limits = [len(affinity(0)) if affinity else os.cpu_count() or 1, *_cgroup_quotas(root)]
    slurm = os.environ.get("SLURM_CPUS_PER_TASK") or os.environ.get("SLURM_CPUS_ON_NODE", "")
    if slurm.isdecimal():
        limits.append(int(slurm))
    return max(1, min(limits))


def _cgroup_quotas(root: Path) -> Iterator[int]:
    """The quotas of this process's control group and of those above it, in either version."""
    groups = [line.split(":", 2) for line in _read(root / "proc/self/cgroup").splitlines()]
    own = [group[-1] for group in groups if len(group) == 3 and _limits_cpu(group[1])]
    for name in own or ["/"]:
        group = PurePosixPath(name.lstrip("/"))
        for level in (group, *group.parents):
            new, old = root / "sys/fs/cgroup" / level, root / "sys/fs/cgroup/cpu" / level
            values = _read(new / "cpu.max").split() or [
                _read(old / f"cpu.cfs_{part}_us").strip() for part in ("quota", "period")
            ]
            if len(values) == 2 and all(value.isdecimal() and int(value) for value in values):
                yield math.ceil(int(values[0]) / int(values[1]))


def _limits_cpu(controllers: str) -> bool:
    return not controllers or "cpu" in controllers.split(",")


def _read(path: Path) -> str:
    try:
        return path.read_text(encoding="ascii", errors="replace")
    except OSError:
        return ""
