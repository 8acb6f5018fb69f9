"""`rockslab import` and `rockslab compare`."""

import json
import sys
from pathlib import Path

from rockslab.common.errors import RockslabError, SpecError
from rockslab.foreign.compare import compare
from rockslab.foreign.db_bench.command import DbBench
from rockslab.foreign.reader import import_file


def print_import(file: Path, unit: str | None, as_json: bool) -> None:
    found = import_file(file, unit)
    print(json.dumps(found.plain(), indent=1, allow_nan=False) if as_json else repr(found))
    if isinstance(found, DbBench) and (found.needs_a_shell or found.unknown):
        raise SpecError("\n".join(found.refusals))  # it could not be read whole


def print_comparison(a: Path, b: Path, tolerance: float, metric: str | None, as_json: bool) -> int:
    try:
        comparison = compare(a, b, tolerance, metric)
    except (RockslabError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        return 2
    print(json.dumps(comparison.plain(), indent=1) if as_json else repr(comparison))
    if comparison.having("regression"):
        return 1
    if any(where.startswith("A:") for where in comparison.unmatched):
        print("B lacks some of what A has.", file=sys.stderr)
        return 2
    if comparison.having("too few trials"):
        print(
            "One trial has no interval. Measure each side with --repeats 3 or more.",
            file=sys.stderr,
        )
        return 2
    return 0
