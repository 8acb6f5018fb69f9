"""A database's account of itself, as tables and as a picture."""

import json
import math
from typing import TYPE_CHECKING, Any

import pandas as pd

from rockslab.analyse.spans import spans_of
from rockslab.common.units import format_bytes

if TYPE_CHECKING:
    from rockslab.rocksdb._native import DB, ColumnFamilyHandle

FILE_COLUMNS = {
    "level": "level",
    "name": "name",
    "size": "bytes",
    "entries": "entries",
    "smallestkey": "first_key",
    "largestkey": "last_key",
}


def files(db: "DB", family: "ColumnFamilyHandle | None") -> pd.DataFrame:
    name = family.name if family else b"default"
    rows = [row for row in db.get_live_files_metadata() if row["column_family"] == name]
    table = pd.DataFrame(rows, columns=list(FILE_COLUMNS)).rename(columns=FILE_COLUMNS)
    return table.assign(name=[file.lstrip("/") for file in table["name"]])


def events(lines: list[str]) -> pd.DataFrame:
    spans = spans_of(map(json.loads, lines)).replace(math.inf, math.nan)
    return spans.astype({"level": "Int64", "bytes": "Int64"})


def statistics(text: str) -> pd.DataFrame:
    table = pd.DataFrame.from_dict(json.loads(text), orient="index")
    return table.reindex(columns=["count", "mean", "p50", "p99", "max"])


def picture(db: "DB") -> Any:
    """For IPython: the tree of each column family."""
    from rockslab import plot
    from rockslab.present.figures import inline
    from rockslab.present.tree import tree_rows

    families = db._column_families()[:8]
    tables = [files(db, family) for family in families]
    height = 0.9 + 0.3 * max(tree_rows(table) for table in tables)
    axes = plot.panels(rows=len(families), height=height, wide=True)
    for family, table, ax in zip(families, tables, axes, strict=True):
        in_memory = int(db.get_property(b"rocksdb.num-entries-active-mem-table", family) or 0)
        title = (
            f"{family.name.decode(errors='backslashreplace')}: {in_memory:,} entries in the "
            f"memtable, {format_bytes(table['bytes'].sum())} in files"
        )
        plot.tree(table, title=title, ax=ax)
    return inline(axes)
