"""A run's records in two files, for publishing: all summaries, and all timelines."""

import gzip
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd

from rockslab.common.errors import StoreError
from rockslab.common.files import Json, write_atomically
from rockslab.store.record import Record, check_summary, read_timeline, timeline_bytes

SUMMARIES, TIMELINES = "packed.json.gz", "packed.parquet"


@dataclass(frozen=True)
class _Timelines:
    path: Path
    crc32: int | None

    @cached_property
    def table(self) -> pd.DataFrame:
        content = self.path.read_bytes() if self.path.exists() else b""
        if not content or self.crc32 not in (None, zlib.crc32(content)):
            raise StoreError(f"{self.path} is damaged: it is missing, or has changed.")
        return read_timeline(self.path, content)


@dataclass(frozen=True)
class PackedRecord(Record):
    number: int
    timelines: _Timelines

    @cached_property
    def timeline(self) -> pd.DataFrame:
        table = self.timelines.table
        return table[table["trial"] == self.number].drop(columns="trial").reset_index(drop=True)


def write_packed(
    folder: Path, summaries: Sequence[Json], timelines: Sequence[pd.DataFrame]
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    table = pd.concat([timeline.assign(trial=number) for number, timeline in enumerate(timelines)])
    write_atomically(folder / TIMELINES, content := timeline_bytes(table))
    checksum = {"packed_crc32": zlib.crc32(content)}
    summaries = [summary | checksum for summary in summaries]
    write_atomically(folder / SUMMARIES, gzip.compress(json.dumps(summaries).encode(), mtime=0))


def read_packed(folder: Path) -> list[Record]:
    path = folder / SUMMARIES
    try:
        summaries = json.loads(gzip.decompress(path.read_bytes()))
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise StoreError(f"{path} is damaged ({error}).") from None
    timelines = _Timelines(folder / TIMELINES, summaries[0].get("packed_crc32"))
    return [
        PackedRecord(path, check_summary(path, s), n, timelines) for n, s in enumerate(summaries)
    ]
