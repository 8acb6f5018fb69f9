"""YCSB's core workloads (Cooper and others, SoCC 2010), for any engine."""

from typing import Any

from rockslab.common.errors import unknown
from rockslab.describe.dataset import Dataset
from rockslab.describe.keys import Append, Latest, Zipfian
from rockslab.describe.operations import Get, Mix, Operation, Put, ReadModifyWrite, Scan
from rockslab.describe.workload import Workload

POPULAR = Zipfian()
INSERTS = Put(keys=Append(), weight=5)
MIXES: dict[str, dict[str, Operation]] = {
    "A": {"read": Get(keys=POPULAR, weight=50), "update": Put(keys=POPULAR, weight=50)},
    "B": {"read": Get(keys=POPULAR, weight=95), "update": Put(keys=POPULAR, weight=5)},
    "C": {"read": Get(keys=POPULAR)},
    "D": {"read": Get(keys=Latest(), weight=95), "insert": INSERTS},
    "E": {"scan": Scan(keys=POPULAR, min_length=1, length=100, weight=95), "insert": INSERTS},
    "F": {
        "read": Get(keys=POPULAR, weight=50),
        "read_modify_write": ReadModifyWrite(keys=POPULAR, weight=50),
    },
}


def ycsb(
    letter: str, records: int = 1_000_000, seconds: float = 10, **clients: Any
) -> tuple[Dataset, Workload]:
    """The dataset and the workload: `rl.sweep(engine, *rl.ycsb("A", threads=4))`.

    A record is one value of 1,000 bytes, read and written whole. Keywords go to its one group.
    """
    if str(letter).upper() not in MIXES:
        raise unknown("YCSB workload", letter, MIXES)
    dataset = Dataset(
        keys=records, key_prefix="user", key_size=23, value_size=1000, compression_ratio=1
    )
    return dataset, Workload(clients=Mix(**MIXES[letter.upper()], **clients), seconds=seconds)
