"""rockslab.rocksdb against the faster of python-rocksdb and rocksdict."""

from pathlib import Path

from benchmarks.timing import report
from experiments.bindings.compare import compare, over_the_faster_peer

CASES = {
    f"{size} B, {place}": {"entries": entries, "value_bytes": size, "place": place}
    for size, entries in {100: 200_000, 4096: 20_000}.items()
    for place in ("memtable", "disk")
}
TARGETS = {"get many": 3, "put many": 3, "scan": 2}


def run(folder: Path) -> None:
    versions, rates = compare(CASES, blocks=3)
    report("RocksDB versions", versions)
    for (case, call), ratio in over_the_faster_peer(rates).items():
        target = TARGETS.get(call.partition(",")[0], 1)
        ours = f"{rates[case, call, 'rockslab']:value}, {ratio}"
        report(f"{case}: {call}", ours, f"{target}× or more", ratio.value >= target)
