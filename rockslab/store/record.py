"""One trial on disk: a JSON summary, and a Parquet timeline beside it."""

import io
import zlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pandas as pd
from pyarrow.parquet import ParquetFile

from rockslab.common.errors import StoreError
from rockslab.common.files import Json, write_atomically
from rockslab.store.seal import read_sealed, sealed

FORMAT = 1
REQUIRED = {"sweep", "block", "arm", "labels", "spec", "operations", "groups", "timeline_bytes"}


class DamagedRecordError(StoreError):
    def __init__(self, path: Path, why: object) -> None:
        super().__init__(
            f"The trial record {path} is damaged ({why}). Run its sweep again to replace it."
        )


@dataclass(frozen=True)
class Record:
    path: Path
    summary: Json

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """Read on first use: most questions need only the summary."""
        return read_timeline(self.path.with_suffix(".parquet"), self.checked_timeline_bytes())

    def checked_timeline_bytes(self) -> bytes:
        content = self.path.with_suffix(".parquet").read_bytes()
        if self.summary.get("timeline_crc32") not in (None, zlib.crc32(content)):
            raise DamagedRecordError(self.path, "its timeline has changed")
        return content


def read_timeline(path: Path, content: bytes) -> pd.DataFrame:
    try:
        # Most timelines are too small to repay pandas' dataset reader or a pool of threads.
        file = ParquetFile(io.BytesIO(content), page_checksum_verification=True)
        return pd.DataFrame(file.read(use_threads=False).to_pandas(use_threads=False))
    except (OSError, ValueError) as error:
        raise StoreError(
            f"The timeline {path} is damaged ({error}). Delete that record and run its sweep again."
        ) from None


def timeline_bytes(rows: pd.DataFrame) -> bytes:
    return rows.to_parquet(compression="zstd", index=False, write_page_checksum=True)


def write_record(path: Path, summary: Json, timeline: list[Json]) -> Record:
    """The summary goes last, so a record whose summary exists is whole."""
    table = timeline_bytes(pd.DataFrame(timeline, columns=None if timeline else ["type", "time_s"]))
    summary = {"format": FORMAT, **summary}
    summary |= {"timeline_bytes": len(table), "timeline_crc32": zlib.crc32(table)}
    write_atomically(path.with_suffix(".parquet"), table)
    write_atomically(path, sealed(summary))
    return Record(path, summary)


def check_summary(path: Path, summary: Json) -> Json:
    if summary["format"] > FORMAT:
        raise StoreError(
            f"{path} has result format {summary['format']}, and this rockslab reads up to "
            f"{FORMAT}. Upgrade rockslab."
        )
    if missing := REQUIRED - summary.keys():
        raise DamagedRecordError(path, f"it lacks {min(missing)!r}")
    return summary


def read_record(path: Path) -> Record:
    try:
        summary = check_summary(path, read_sealed(path))
        if path.with_suffix(".parquet").stat().st_size != summary["timeline_bytes"]:
            raise DamagedRecordError(path, "its timeline has the wrong size")
    except (FileNotFoundError, ValueError, KeyError, TypeError) as error:
        raise DamagedRecordError(path, error) from None
    return Record(path, summary)
