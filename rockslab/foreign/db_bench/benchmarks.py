"""db_bench's benchmarks as workloads. Its counts are a thread's, and ours are a group's."""

import re
from dataclasses import dataclass

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.describe.keys import Keys, Sequential, Uniform, Unique
from rockslab.describe.operations import (
    Batch,
    Command,
    Delete,
    Get,
    Group,
    Merge,
    Mix,
    MultiGet,
    Put,
    ReadModifyWrite,
    Scan,
)
from rockslab.describe.workload import Workload
from rockslab.foreign.db_bench.flags import Flags, Note

FRESH = ("fillseq", "fillrandom", "filluniquerandom", "fillsync", "fillbatch")
COMMANDS: Json = {
    "flush": "flush",
    "compact": "compact",
    "waitforcompaction": "wait",
    "stats": "levels",
}
NAME = re.compile(r"(\w+)(?:\[((?:[XW]\d{1,3}-?)*)\])?")


@dataclass(frozen=True)
class Step:
    benchmark: str
    workload: Workload
    """Its main group is named after the benchmark."""
    warm_up: bool = False


def listed(flags: Flags) -> list[str]:
    return [name.strip() for name in flags.take("benchmarks", "").split(",") if name.strip()]


def plan(flags: Flags, existing: bool, all_keys: bool) -> list[list[Step]]:
    """The steps on each database. A fill starts a new one. `all_keys` overrides --num's range."""
    maker = _Maker(flags, all_keys)
    databases: list[list[Step]] = []
    for entry in listed(flags):
        match = NAME.fullmatch(entry)
        name = match[1] if match else entry
        groups = maker.groups(name) if match else None
        if not match or groups is None:
            flags.refused.append(f"the benchmark {entry}")
            continue
        if name in FRESH and existing:
            flags.notes.append(
                Note(name, "no effect", "db_bench skips a fill on an existing database")
            )
            continue
        if name in FRESH or not databases:
            databases.append([])
        times = {"X": 1, "W": 0} | {
            k: int(n) for k, n in re.findall(r"([XW])(\d+)", match[2] or "")
        }
        seconds = None if any(group.count for group in groups.values()) else maker.duration
        rest = {"seconds": seconds, "warmup": 0, "drain": False}
        renamed = {f"{label} warm-up": group for label, group in groups.items()}
        warm_up = Step(f"{name} warm-up", Workload(**renamed, **rest), warm_up=True)
        databases[-1] += [warm_up] * times["W"] + [Step(name, Workload(**groups, **rest))] * times[
            "X"
        ]
    return [steps for steps in databases if steps]


class _Maker:
    def __init__(self, flags: Flags, all_keys: bool) -> None:
        self.flags, take = flags, flags.take
        self.num, self.threads = take("num", 1_000_000), take("threads", 1)
        self.duration, self.batch = take("duration", 0), take("batch_size", 1)
        for name in ("num", "threads", "batch_size"):
            if take(name, 1) < 1:
                raise SpecError(f"--{name}={flags.given[name]}: expected 1 or more.")
        reads, writes, deletes = (take(name, -1) for name in ("reads", "writes", "deletes"))
        self.reads, self.writes = (
            reads if reads > 0 else self.num,
            writes if writes > 0 else self.num,
        )
        self.deletes = deletes if deletes > 0 else self.num
        self.both = max(reads, writes) if max(reads, writes) > 0 else self.num
        self.range = None if all_keys else self.num
        self.keys = Uniform(count=self.range)
        self.merge_keys = take("merge_keys", -1)
        self.read_percent, self.nexts = take("readwritepercent", 90), take("seek_nexts", 0)
        self.reverse = take("reverse_iterator", False)
        self.read_rate = take("benchmark_read_rate_limit", 0)
        entry_bytes = take("key_size", 16) + take("value_size", 100)
        self.write_rate = take("benchmark_write_rate_limit", 0) / max(entry_bytes, 1)
        self.writer_rate = self.write_rate or take("writes_per_second", 0)
        why = f"--benchmark_write_rate_limit={round(self.writer_rate * entry_bytes)}, in bytes"
        flags.note("writes_per_second", "translated", why)
        if not take("multiread_batched", False):
            flags.note("multiread_batched", "differs", "we always use the batched MultiGet")

    def groups(self, name: str) -> dict[str, Group] | None:
        if name in ("readwhilewriting", "seekrandomwhilewriting"):
            reader = self._group("readrandom" if name.startswith("read") else "seekrandom")
            assert reader is not None
            return {name: reader, "writer": Put(keys=self.keys, **_paced(self.writer_rate))}
        group = self._group(name)
        return {name: group} if group else None

    def _group(self, name: str) -> Group | None:
        keys, reading = self.keys, self._extent(self.reads, rate=self.read_rate)
        match name:
            case "fillseq" | "fillbatch":
                size = 1000 if name == "fillbatch" else self.batch
                return self._fill(Sequential(count=self.writes), size, timed=False)
            case "filluniquerandom":
                self.flags.note("threads", "no effect", "filluniquerandom has one thread")
                return self._fill(Unique(count=self.num), self.batch, timed=False, threads=1)
            case "fillrandom" | "overwrite":
                return self._fill(keys, self.batch)
            case "fillsync":
                few = Uniform(count=max(self.num // 1000, 1))
                return self._fill(few, self.batch).replace(sync=True)
            case "readrandom" | "readmissing":
                return Get(keys=keys, misses=int(name == "readmissing"), **reading)
            case "multireadrandom":
                extent = self._extent(self.reads, self.batch, self.read_rate)
                return MultiGet(keys=keys, size=self.batch, **extent)
            case "readseq" | "readreverse":
                whole: Json = {
                    "from_end": True,
                    "reverse": name == "readreverse",
                    "length": self.reads,
                }
                return Scan(**whole, threads=self.threads, count=self.threads)
            case "seekrandom":
                return Scan(keys=keys, length=self.nexts + 1, reverse=self.reverse, **reading)
            case "deleterandom":
                return Delete(keys=keys, size=self.batch, **self._extent(self.deletes, self.batch))
            case "updaterandom":
                return ReadModifyWrite(keys=keys, **self._extent(self.both))
            case "mergerandom":
                merged = Uniform(count=self.merge_keys) if self.merge_keys > 0 else keys
                return Merge(keys=merged, **self._extent(self.both))
            case "readrandomwriterandom":
                reads = Get(keys=keys, weight=self.read_percent)
                writes = Put(keys=keys, weight=100 - self.read_percent)
                return Mix(reads=reads, writes=writes, **self._extent(self.both))
        return Command(action=COMMANDS[name]) if name in COMMANDS else None

    def _fill(self, keys: Keys, size: int, timed: bool = True, threads: int = 0) -> Group:
        extent = self._extent(self.writes, size, self.write_rate, timed, threads)
        return Put(keys=keys, **extent) if size == 1 else Batch(keys=keys, size=size, **extent)

    def _extent(
        self, entries: int, size: int = 1, rate: float = 0, timed: bool = True, threads: int = 0
    ) -> Json:
        threads = threads or self.threads
        count = None if timed and self.duration else -(-entries // size) * threads
        return {"threads": threads, "count": count, **_paced(rate / size)}


def _paced(rate: float) -> Json:
    """db_bench's limiter lets a tenth of a second's calls through at a time."""
    return {"rate": rate, "burst": max(round(rate / 10), 1), "spin": False} if rate > 0 else {}
