"""Our results of a benchmark, counted and printed in db_bench's terms."""

import math

from rockslab.analyse.estimate import Estimate
from rockslab.analyse.histogram import Histogram
from rockslab.analyse.runs import Runs
from rockslab.common.files import Json
from rockslab.common.units import format_bytes, format_metric


def result_row(benchmark: str, runs: Runs) -> Json:
    """As in db_bench, each key of a batch or a whole scan is an operation, and a seek is one."""
    main = runs.where(group=benchmark)
    spec = main.rows[0].group_spec
    by_key = spec["kind"] != "command" and (spec["kind"] != "scan" or spec["from_end"])
    counted = "keys" if by_key else "operations"
    blocks = {("", block): part for (block,), part in main.split("block").items()}
    rates = {b: part.total(counted) / part.rows[0].elapsed_s for b, part in blocks.items()}
    rate = Estimate.of("ops_per_s", rates)
    latencies = Histogram.merge(measured.histogram("service") for measured in main.rows)
    looks_up = main.total("hits") + main.total("misses") > 0
    found = round(main.total(counted if spec.get("from_end") else "hits") / len(blocks))
    row = {
        "benchmark": benchmark,
        "ops_per_s": rate.value,
        "low": rate.low,
        "high": rate.high,
        "operations": round(main.total(counted) / len(blocks)),
        "found": found if looks_up else None,
        "elapsed_s": sum(part.rows[0].elapsed_s for part in blocks.values()) / len(blocks),
        "p50_ns": latencies.percentile(50),
        "p99_ns": latencies.percentile(99),
        "checks": runs.checks().names,
    }
    if "writer" in runs.levels("group"):
        row["writer_ops_per_s"] = runs.estimate("writer.ops_per_s").value
    if spec["kind"] == "command":
        row["levels"] = runs[0].summary["at_end"]["levels"]
    return {name: None if isinstance(v, float) and math.isnan(v) else v for name, v in row.items()}


def result_line(row: Json) -> str:
    def shown(name: str, unit: str | None = None) -> str:
        return format_metric(unit or name, row[name])

    if "levels" in row:
        levels = [
            f"L{n}: {s['files']} files, {format_bytes(s['bytes'])}"
            for n, s in row["levels"].items()
        ]
        tree = "; ".join(levels) or "no table files"
        return f"{row['benchmark']:<22} {shown('elapsed_s'):>9}  {tree}"
    parts = [f"{row['operations']:,} operations in {shown('elapsed_s')}"]
    parts += [f"{name[:3]} {shown(name)}" for name in ("p50_ns", "p99_ns") if row[name]]
    parts += [f"{row['found']:,} found"] if row["found"] is not None else []
    parts += [f"writer {shown('writer_ops_per_s')}"] if "writer_ops_per_s" in row else []
    interval = f" [{shown('low', 'ops_per_s')}, {shown('high', 'ops_per_s')}]" if row["low"] else ""
    return f"{row['benchmark']:<22} {shown('ops_per_s'):>9}{interval}  {', '.join(parts)}"
