"""Options under which an engine stops writes for good end the trial, and say why."""

import pytest
from helpers import SMALL, once, value

import rockslab as rl

EMPTY = rl.Dataset(keys=1_000_000, shape="empty")
ROCKSDB = rl.RocksDB(
    write_buffer_size="64KiB",
    level0_file_num_compaction_trigger=-1,  # never
    level0_slowdown_writes_trigger=2,
    level0_stop_writes_trigger=2,
)
BADGER = rl.Badger(
    mem_table_size="128KiB",
    value_threshold=1000,
    num_compactors=0,
    num_level_zero_tables=1,
    num_level_zero_tables_stall=2,
)
TWO_FILES = [rl.Put(count=10), rl.Command(action="flush")] * 2


@pytest.mark.parametrize(
    ("engine", "workload", "remedy"),
    [
        (ROCKSDB, {"g": rl.Put(), "seconds": 60}, "level0_stop_writes_trigger"),
        (BADGER, {"g": rl.Batch(size=10, count=10**6)}, "num_level_zero_tables_stall"),
    ],
    ids=["in the warm-up", "in the timed part"],
)
def test_writers_do_not_wait_for_ever(engine, workload, remedy, scratch):
    with pytest.raises(rl.TrialError, match=f"has stopped writes.*{remedy}"):
        once(engine, EMPTY, **workload)
    assert not list(scratch.glob("work/*"))


def test_readers_go_on_while_writes_are_stopped():
    runs = once(ROCKSDB, SMALL, before=TWO_FILES, g=rl.Get(rate=100), seconds=2.5, warmup=0)
    assert value(runs, "stall_share") > 0.99
    assert value(runs, "hit_share") == 1
    assert "stuck" not in runs[0].rows("gauges")


def test_a_compaction_on_demand_does_not_wait_for_the_stall_to_end():
    runs = once(ROCKSDB, EMPTY, before=TWO_FILES, g=rl.Command(action="compact"))
    assert runs[0].summary["gauges"]["start"]["l0_files"] == 2
    assert runs[0].summary["gauges"]["end"]["l0_files"] == 0
