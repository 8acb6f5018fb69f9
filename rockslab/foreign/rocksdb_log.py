"""RocksDB's LOG, as a timeline of flushes, compactions and stalls.

It is read in blocks, and only lines that matter are parsed. Counts and times are exact. Past a
limit, the spans that are kept for drawing are joined across their shortest gaps.
"""

import re
from array import array
from collections import Counter, defaultdict
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd

from rockslab.analyse.spans import SPAN_COLUMNS
from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.foreign.imported import Imported, Reported, imported_trial

BLOCK_BYTES = 8 << 20
MOST_SPANS = 50_000
MOST_RUNNING = 10_000
SAME_MOMENT_S = 0.005

CLOCK = re.compile(rb"(\d{4}/\d\d/\d\d-\d\d:\d\d):(\d\d\.\d{6}) ")
ORIGINAL_CLOCK = re.compile(rb"Original Log Time (\d{4}/\d\d/\d\d-\d\d:\d\d):(\d\d\.\d{6})")
VERSION = re.compile(rb"RocksDB version: ([\d.]+)|Speedb version: (\S+) \(([\d.]+)\)")
JOB = re.compile(rb'"event": +"(flush|compaction)_(started|finished)"')
STALL = re.compile(rb"ing writes because")
NUMBER = re.compile(rb'"(job|output_level|total_output_size|lsm_state)": +\[?(\d+)')
FAMILY = re.compile(rb"\[([^\[\]]*)\] St(all|opp)ing")
CAUSES = {
    b"immutable memtables": "memtables",
    b"level-0": "l0_files",
    b"pending": "pending_compaction",
}


def read_log(path: Path, file: IO[bytes]) -> Imported:
    reader, rest = _Reader(), b""
    while block := file.read(BLOCK_BYTES):
        end = block.rfind(b"\n") + 1
        reader.read(rest + block[:end])
        rest = block[end:][-BLOCK_BYTES:] if end else b""
    reader.read(rest + b"\n")
    return reader.finish(path)


@lru_cache(maxsize=64)
def _minute_s(stamp: bytes) -> float:
    try:
        return datetime.strptime(stamp.decode(), "%Y/%m/%d-%H:%M").replace(tzinfo=UTC).timestamp()
    except ValueError:
        raise SpecError(f"The LOG has a line at {stamp.decode()}, which is no time.") from None


def _time_s(clock: re.Match[bytes]) -> float:
    return _minute_s(clock[1]) + float(clock[2])


class _Lane:
    """Spans of one kind, as start, end, level and bytes."""

    def __init__(self) -> None:
        self.numbers, self.seconds = array("d"), 0.0

    def add(
        self, start_s: float, end_s: float, level: float = np.nan, size: float = np.nan
    ) -> None:
        self.seconds += max(end_s - start_s, 0)
        self.numbers.extend((start_s, max(end_s, start_s), level, size))
        if len(self.numbers) > 4 * MOST_SPANS:
            spans = self.table()
            ends = np.maximum.accumulate(spans[:, 1])
            widest = np.argsort(spans[1:, 0] - ends[:-1])[-MOST_SPANS // 2 :]
            firsts = np.concatenate([[0], np.sort(widest) + 1])
            joined = np.full((len(firsts), 4), np.nan)
            joined[:, 0], joined[:, 1] = spans[firsts, 0], np.maximum.reduceat(spans[:, 1], firsts)
            joined[:, 3] = np.add.reduceat(spans[:, 3], firsts)
            self.numbers = array("d", joined.tobytes())

    def table(self) -> "np.ndarray[tuple[int, ...], np.dtype[np.float64]]":
        spans = np.array(self.numbers).reshape(-1, 4)
        return spans[np.argsort(spans[:, 0], kind="stable")]


class _Reader:
    def __init__(self) -> None:
        self.about: Json = {"kind": "log", "rocksdb_version": None}
        self.counts = Counter[str]()
        self.first_s: float | None = None
        self.last_s = 0.0
        self.lanes = defaultdict[tuple[str, str | None, str | None], _Lane](_Lane)
        self.jobs: dict[tuple[bytes, int], tuple[float, bytes | None]] = {}
        self.stalls: dict[bytes, tuple[float, float, str, str | None]] = {}
        """By column family: since when, when it was last logged, its state and its cause."""
        self.l0_files: dict[bytes | None, int] = {}
        self.gauges: list[tuple[float, int]] = []

    def read(self, block: bytes) -> None:
        if self.first_s is None and (clock := CLOCK.search(block)):
            self.first_s = _time_s(clock)
        if not self.about["rocksdb_version"] and (found := VERSION.search(block, 0, 1 << 16)):
            self.about["rocksdb_version"] = (found[1] or found[3]).decode()
            self.about |= {"speedb_version": found[2].decode(errors="replace")} if found[2] else {}
        self.counts["event_log_lines"] += block.count(b"EVENT_LOG_v1")
        for found in sorted([*JOB.finditer(block), *STALL.finditer(block)], key=re.Match.start):
            start = block.rfind(b"\n", 0, found.start()) + 1
            line = block[start : block.find(b"\n", found.end())]
            if not (clock := ORIGINAL_CLOCK.search(line, 0, 160) or CLOCK.search(line)):
                continue  # the cut end of a line
            if found.re is STALL:
                self._stall(_time_s(clock), line)
            else:
                self._job(_time_s(clock), found, line, block, start)
        for clock in list(CLOCK.finditer(block, max(len(block) - (1 << 16), 0)))[-1:]:
            self.last_s = max(self.last_s, _time_s(clock))

    def _job(
        self, time_s: float, found: re.Match[bytes], line: bytes, block: bytes, at: int
    ) -> None:
        numbers, kind = dict(NUMBER.findall(line)), found[1].decode()
        job = (found[1], int(numbers.get(b"job", 0)))
        self.last_s = max(self.last_s, time_s)
        if found[2] == b"started":
            # Its column family is named only in a line shortly before.
            end = block.rfind(b"] [JOB %d]" % job[1], max(at - 8192, 0), at)
            self.jobs[job] = time_s, block[block.rfind(b"[", 0, end) + 1 : end] if end > 0 else None
            if len(self.jobs) > MOST_RUNNING:
                del self.jobs[next(iter(self.jobs))]
            return
        self.counts[f"{kind}_finished"] += 1
        start_s, family = self.jobs.pop(job, (time_s, None))
        level, size = numbers.get(b"output_level", 0), numbers.get(b"total_output_size", "nan")
        self.lanes[kind, "begin", None].add(start_s, time_s, float(level), float(size))
        if b"lsm_state" in numbers and (family or len(self.l0_files) < 2):
            self.l0_files[family or next(iter(self.l0_files), b"default")] = int(
                numbers[b"lsm_state"]
            )
            self.gauges.append((time_s, max(self.l0_files.values())))
            if len(self.gauges) > 2 * MOST_SPANS:
                pairs = zip(self.gauges[::2], self.gauges[1::2], strict=False)
                self.gauges = [(a[0], max(a[1], b[1])) for a, b in pairs]
        # No line ends a stall. But RocksDB logs it again whenever a job ends and it still holds.
        for stalled, (_, logged_s, _, _) in list(self.stalls.items()):
            if family in (None, stalled) and time_s - logged_s > SAME_MOMENT_S:
                self._end_stall(stalled, time_s)

    def _stall(self, time_s: float, line: bytes) -> None:
        stopped = b"Stopping" in line
        self.counts["stopping_writes" if stopped else "stalling_writes"] += 1
        cause = next((cause for words, cause in CAUSES.items() if words in line), "unknown")
        family = named[1] if (named := FAMILY.search(line)) else b"default"
        state = "stopped" if stopped else "delayed"
        if family in self.stalls and self.stalls[family][2:] != (state, cause):
            self._end_stall(family, time_s)
        self.stalls[family] = (self.stalls.get(family, (time_s,))[0], time_s, state, cause)

    def _end_stall(self, family: bytes, time_s: float) -> None:
        start_s, _, state, cause = self.stalls.pop(family)
        self.lanes["stall", state, cause].add(start_s, time_s)

    def finish(self, path: Path) -> Imported:
        first_s = self.first_s or 0
        for family in list(self.stalls):
            self._end_stall(family, self.last_s)
        for (kind, _), (start_s, _) in self.jobs.items():
            self.lanes[kind.decode(), "begin", None].add(start_s, self.last_s)
        tables = [
            pd.DataFrame(
                lane.table() - [first_s, first_s, 0, 0],
                columns=["start_s", "end_s", "level", "bytes"],
            ).assign(event=event, state=state, cause=cause)
            for (event, state, cause), lane in self.lanes.items()
        ]
        spans = pd.concat(tables) if tables else pd.DataFrame(columns=SPAN_COLUMNS)
        spans = spans[SPAN_COLUMNS].sort_values("start_s", ignore_index=True)
        gauges = pd.DataFrame(
            [(t - first_s, n) for t, n in self.gauges], columns=["time_s", "l0_files"]
        )

        stalls = Counter[str]()
        for (event, _, cause), lane in self.lanes.items():
            for name in ["stall_s", f"stall_{cause}_s"] if event == "stall" else []:
                stalls[name] += lane.seconds  # type: ignore[assignment]
        elapsed_s = max(self.last_s - first_s, 0)
        names = [
            "flush_finished",
            "compaction_finished",
            "stalling_writes",
            "stopping_writes",
            "event_log_lines",
        ]
        about = self.about | {name: self.counts[name] for name in names}
        about |= {"elapsed_s": elapsed_s, "stall_s": 0, **stalls}
        metrics = {name: value for name, value in about.items() if name.endswith("_s")}
        metrics |= {"flushes": about["flush_finished"], "compactions": about["compaction_finished"]}
        trial = imported_trial(
            path,
            "log",
            [Reported("log", metrics)],
            {},
            elapsed_s=elapsed_s,
            gauges=gauges,
            known_spans=spans,
        )
        return Imported.from_trials([trial], about)
