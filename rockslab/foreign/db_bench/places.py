"""What a command's folders mean here. None of them is ever destroyed or changed."""

from pathlib import Path
from typing import Literal

from rockslab.common.errors import SpecError
from rockslab.common.files import nearest_existing
from rockslab.describe.dataset import Dataset, ExistingDataset
from rockslab.describe.host import Host
from rockslab.describe.workload import Workload
from rockslab.foreign.db_bench.flags import Flags, Note
from rockslab.foreign.existing import existing
from rockslab.measure.machine import filesystem


def folder(flags: Flags, environment: dict[str, str]) -> Path | None:
    named = flags.take("db", "") if "db" in flags.given else environment.get("TEST_TMPDIR")
    return Path(named).expanduser().absolute() if named else None


def dataset(flags: Flags) -> Dataset:
    key_size = flags.take("key_size", 16)
    made = Dataset(
        keys=flags.take("num", 1_000_000),
        key_size=key_size,
        key_format="binary" if key_size >= 8 else "decimal",
        value_size=flags.take("value_size", 100),
        compression_ratio=flags.take("compression_ratio", 0.5),
        shape="empty",
    )
    if not flags.take("use_existing_db", False):
        return made

    source = folder(flags, {})
    if source is None or (source.is_dir() and not any(source.iterdir())):
        why = f"there is no database to start from, so all {made.keys:,} keys are loaded first"
        flags.notes.append(Note("--use_existing_db", "differs", why))
        return made.replace(shape="sorted")
    if not (source / "CURRENT").exists():
        raise SpecError(
            f"--use_existing_db: there is no RocksDB database at {source}. Name one with --db, "
            "or give --db= with no folder to have one loaded."
        )
    found = existing(source)
    if found.numbered and found.key_size == key_size and not flags.take("use_existing_keys", False):
        return found.replace(made.arguments(), shape="existing", sampled=False)
    why = f"its keys are not db_bench's, so {found.keys:,} of its own are used"
    if not flags.take("use_existing_keys", False):
        flags.notes.append(Note("--db", "differs", why))
    sized = {"value_size": made.value_size} if "value_size" in flags.given else {}
    return found.replace(sized, compression_ratio=made.compression_ratio)


def within(workload: Workload, dataset: Dataset) -> Workload:
    """On a sample of a database's own keys, no range of key numbers applies."""
    if not (isinstance(dataset, ExistingDataset) and dataset.sampled):
        return workload
    paths = [
        f"{name}.{label}" if group.kind == "mix" else name
        for name, group in workload.groups.items()
        for label, operation in group.operations.items()
        if operation.keys.count
    ]
    return workload.replace({f"{path}.keys.count": None for path in paths})


def host(flags: Flags, environment: dict[str, str]) -> Host:
    data, wal = folder(flags, environment), flags.take("wal_dir", "")
    place = medium(data) if data else "disk"
    if place == "ram":
        flags.notes.append(Note("the database's folder", "translated", "Host(data='ram')"))
    if not wal:
        return Host(data=place)
    wal_place = medium(Path(wal).absolute())
    if wal_place == place == "disk" and device(Path(wal)) != device(data or Path.home()):
        raise SpecError("--wal_dir: rockslab can put the WAL in RAM, but not on a second disk.")
    flags.note("wal_dir", "translated", f"Host(wal={wal_place!r})")
    return Host(data=place, wal=wal_place)


def medium(path: Path) -> Literal["disk", "ram"]:
    return "ram" if filesystem(path) in ("tmpfs", "ramfs") else "disk"


def device(path: Path) -> int:
    return nearest_existing(path).stat().st_dev
