"""Finds this process's own control groups, in version 1 or 2, and reads their limits."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cgroup:
    version: int
    mount: Path
    folder: Path

    def read_upward(self, name: str) -> Iterator[str]:
        """That file of this group and of each ancestor that has it."""
        for folder in [self.folder, *self.folder.parents]:
            if folder.is_relative_to(self.mount) and (folder / name).exists():
                yield (folder / name).read_text().strip()


def own_cgroup(controller: str, proc: Path = Path("/proc/self")) -> Cgroup | None:
    """The group that governs `controller` for us: version 1 if it is bound there, else 2."""
    paths: dict[str, Path] = {}
    for line in (proc / "cgroup").read_text().splitlines():
        _, controllers, name = line.split(":", 2)
        paths |= dict.fromkeys(controllers.split(","), Path(name))
    version, path = (1, paths[controller]) if controller in paths else (2, paths.get("", Path()))

    for line in (proc / "mountinfo").read_text().splitlines():
        fields = line.split()
        root, mount, kind, options = fields[3], Path(fields[4]), fields[-3], fields[-1].split(",")
        matches = kind == "cgroup" and controller in options if version == 1 else kind == "cgroup2"
        if matches and path.is_relative_to(root):
            return Cgroup(version, mount, mount / path.relative_to(root))
    return None


def memory_limit_bytes() -> float:
    group = own_cgroup("memory")
    if group is None:
        return math.inf
    limits = group.read_upward("memory.limit_in_bytes" if group.version == 1 else "memory.max")
    return min((int(limit) for limit in limits if limit != "max"), default=math.inf)


def cpu_quota() -> float:
    """In cores."""
    group = own_cgroup("cpu")
    if group is None:
        return math.inf
    if group.version == 1:
        files = [group.read_upward(f"cpu.cfs_{name}_us") for name in ["quota", "period"]]
        pairs = [list(pair) for pair in zip(*files, strict=True)]
    else:
        pairs = [text.split() for text in group.read_upward("cpu.max")]
    return min((int(q) / int(period) for q, period in pairs if q.isdigit()), default=math.inf)
