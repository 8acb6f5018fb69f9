import pytest
from hypothesis import given
from hypothesis import strategies as st

import rockslab as rl
from rockslab.describe.design import design
from rockslab.describe.setup import Setup

BASE = Setup(
    engine=rl.RocksDB(), dataset=rl.Dataset(keys=10), workload=rl.Workload(r=rl.Get(), seconds=1)
)


@given(arms=st.integers(1, 8), repeats=st.integers(1, 6), seed=st.integers())
def test_every_block_holds_every_arm_once_and_more_repeats_only_add_blocks(arms, repeats, seed):
    vary = {"r.threads": range(1, arms + 1)}
    slots = list(design(BASE, vary, repeats, seed).slots())
    for block in range(repeats):
        in_block = slots[block * arms : (block + 1) * arms]
        assert sorted(slot.arm.number for slot in in_block) == list(range(arms))
        assert len({(slot.block, slot.seed) for slot in in_block}) == 1
    assert len({slot.seed for slot in slots}) == repeats
    assert list(design(BASE, vary, repeats + 2, seed).slots())[: len(slots)] == slots


def test_the_order_differs_between_blocks():
    slots = design(BASE, {"r.threads": range(1, 7)}, 30, 1).slots()
    assert len({slot.arm.number for slot in slots if slot.position == 0}) == 6


def test_levels_may_be_labelled_or_change_several_things():
    vary = {
        "engine": {"plain": rl.RocksDB(), "filtered": rl.RocksDB(bloom_bits=10)},
        "mode": {"usual": {}, "counted": {"seconds": None, "r.count": 5, "engine.sync": True}},
    }
    last = design(BASE, vary, 1, 1).arms[-1]
    assert last.labels == {"engine": "filtered", "mode": "counted"}
    assert last.setup.engine.options() == {"bloom_bits": 10, "sync": True}
    assert last.setup.workload == rl.Workload(r=rl.Get(count=5), seconds=None)


@pytest.mark.parametrize(
    ("vary", "message"),
    [
        ({"engin.sync": [True]}, "Did you mean 'engine'"),
        ({"r.thread": [1]}, "Did you mean 'threads'"),
        ({"r.threads": 4}, r"list of values, such as \[4\]"),
        ({"r.threads": []}, "no values"),
        ({"r.threads": [1, 1]}, "repeats a value"),
        ({"r.threads": [0]}, "threads=0"),
        ({"r.threads": [1], "mode": {"a": {"r.threads": 2}}}, "both set"),
        ({"r.count": range(1, 10**12)}, "the limit is 100,000"),
    ],
)
def test_a_wrong_vary_is_refused(vary, message):
    with pytest.raises(rl.SpecError, match=message):
        design(BASE, vary, 1, 1)
