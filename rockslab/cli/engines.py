"""`rockslab engines`."""

from pathlib import Path

from rockslab.common.errors import SpecError
from rockslab.describe.engines import Badger, RocksDB
from rockslab.measure.builds import add_build, builds
from rockslab.measure.engines import engine_facts


def print_engines() -> None:
    named = {"rocksdb": RocksDB(), "badger": Badger()} | {b: RocksDB(build=b) for b in builds()}
    for name, engine in named.items():
        try:
            print(f"{name:<16} {type(engine).__name__} {engine_facts(engine).version}")
        except SpecError as error:
            print(f"{name:<16} {error}")


def add(name: str, version: str | None, path: Path | None) -> None:
    if version and path:
        raise SpecError("Give --version or --path, not both.")
    found = add_build(name, path or version or name.removeprefix("rocksdb-").removeprefix("v"))
    print(f"Added {name}, on RocksDB {found}. Use it as rl.RocksDB(build={name!r}).")
