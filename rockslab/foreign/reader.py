"""Tells which kind of file this is, by its content, and reads it."""

import gzip
import io
import json
import re
import zlib
from pathlib import Path
from typing import IO, TypeAlias

from rockslab.common.errors import SpecError, unknown
from rockslab.foreign import db_bench_output, hdr, rocksdb_log, wrk
from rockslab.foreign.db_bench.command import DbBench, db_bench
from rockslab.foreign.imported import Imported
from rockslab.foreign.options_file import OptionsFile, read_options_file

Brought: TypeAlias = Imported | DbBench | OptionsFile

HEAD_BYTES = 4 << 20
MOST_TEXT_BYTES = 256 << 20
UNITS = ("ns", "us", "ms", "s")
KINDS = (
    "db_bench's output or command, wrk2's output, .hgrm, .hlog, or a RocksDB LOG or OPTIONS file"
)

LOG_LINE = re.compile(r"\d{4}/\d\d/\d\d-\d\d:\d\d:\d\d\.\d{6} +[0-9a-f]+ +(?!\.\.\. thread)")
RESULT = re.compile(rf"\d\s+micros/op|{db_bench_output.VERSION.pattern}|\.\.\. finished \d+ ops")


def import_file(path: str | Path, unit: str | None = None) -> Brought:
    """Results come as `Runs`, a db_bench command as `db_bench()` gives it, and so do OPTIONS.

    `unit` is that of an HdrHistogram file's values, which most such files do not state.
    """
    path = Path(path).expanduser()
    if unit not in (None, *UNITS):
        raise unknown("unit", unit, UNITS)
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            found = _read(path, file, unit)  # type: ignore[arg-type]
        json.dumps(found.plain(), allow_nan=False)  # too many digits read as infinity
        return found
    except (OSError, EOFError, zlib.error) as error:
        raise SpecError(
            f"Cannot read {path}: {getattr(error, 'strerror', None) or error}."
        ) from None
    except SpecError as error:
        raise SpecError(f"{path.name}: {error}") from None
    except (ValueError, OverflowError) as error:
        raise SpecError(
            f"{path.name}: A number in it is malformed or too large ({error})."
        ) from None


def _read(path: Path, file: IO[bytes], unit: str | None) -> Brought:
    head = file.read(HEAD_BYTES).decode("utf-8-sig", errors="replace")
    file.seek(0)
    if head.count("\0") > len(head) / 4:
        raise SpecError("This is binary data, or text in UTF-16. Save text as UTF-8.")
    lines = io.TextIOWrapper(file, "utf-8-sig", errors="replace")
    if RESULT.search(head):
        return db_bench_output.read_db_bench_output(path, lines)
    if LOG_LINE.search(head):
        if "\n" not in head and "\r" in head:
            raise SpecError("Its lines end in a carriage return alone. Save it with line feeds.")
        return rocksdb_log.read_log(path, file)
    if re.search(r"HIST[\w+/]{8}|Histogram log format", head):
        return hdr.read_hlog(path, lines, unit)
    if re.search(
        r"^\s*\[\s*(DBOptions|CFOptions|TableOptions)", head.replace("\r", "\n"), re.MULTILINE
    ):
        return read_options_file(path)

    text = lines.read(MOST_TEXT_BYTES + 1).replace("\N{NO-BREAK SPACE}", " ")
    if len(text) > MOST_TEXT_BYTES:
        raise SpecError(f"It is not {KINDS}, as far as its start shows.")
    if "Requests/sec:" in text or wrk.START.search(text):
        return wrk.read_wrk(path, text)
    if re.search(r"Percentile\W+TotalCount", text) or hdr.ROW.search(head):
        return hdr.read_hgrm(path, text, unit)
    if "db_bench" in text and len(text) < 1 << 20:
        return db_bench(text)
    raise SpecError(f"It is of no known kind: not {KINDS}.")
