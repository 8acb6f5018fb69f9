import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rockslab as rl
from rockslab.common.units import format_metric, parse_size
from rockslab.describe.setup import Setup


def setup(dataset, **workload):
    return Setup(engine=rl.Null(), dataset=dataset, workload=rl.Workload(**workload))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: rl.Dataset(keys=10, value_sise=5), "Did you mean 'value_size'"),
        (lambda: rl.Dataset(key=10), "Did you mean 'keys'"),
        (lambda: rl.Dataset(), "Dataset needs keys="),
        (lambda: rl.Dataset(keys=0), "keys=0.*greater than or equal to 1"),
        (lambda: rl.Dataset(keys=1001, key_size=3), "need key_size=4"),
        (lambda: rl.Dataset(keys=10, key_size=7, key_format="binary"), "need key_size=8"),
        (lambda: rl.Dataset(keys=10, shape="round"), "'sorted', 'layered'"),
        (lambda: rl.Dataset(keys=10, writes=5), "needs shape='grown'"),
        (lambda: rl.Dataset(keys=10, value_size="4KB"), "write '4KiB', or 4_000"),
        (lambda: rl.Get(thread=2), "Did you mean 'threads'"),
        (lambda: rl.Get(rate=float("nan")), "rate=nan"),
        (lambda: rl.Get(keys=100), "instance of Keys"),
        (lambda: rl.Get(keys=rl.Append()), "only Put and Batch"),
        (lambda: rl.Mix(), "at least one operation"),
        (lambda: rl.Mix(reads=rl.Get(threads=2)), "threads= belongs to the Mix"),
        (lambda: rl.Workload(r=rl.Get()), "would never end"),
        (lambda: rl.Workload(seconds=1), "at least one thread group"),
        (lambda: rl.Workload(r=rl.Get(), second=1), "Did you mean 'seconds'"),
        (lambda: rl.Workload(r=rl.Get(), seconds=1, before=rl.Put()), "needs a count"),
        (lambda: rl.Workload(host=rl.Get(), seconds=1), "cannot name a group"),
        (lambda: rl.Host(memory="1GiB", page_cache="warm"), "escape the memory cap"),
        (lambda: rl.RocksDB(compression="zstandard"), "Did you mean 'zstd'"),
        (lambda: rl.RocksDB(block_cache="8MB"), "option block_cache.*8MiB"),
        (lambda: rl.RocksDB(comparator=object()), "option comparator"),
        (
            lambda: setup(rl.Dataset(keys=10, key_size=2), r=rl.Put(keys=rl.Append(), count=500)),
            "need key_size=",
        ),
    ],
)
def test_an_impossible_spec_is_refused_with_its_cause(make, message):
    with pytest.raises(rl.SpecError, match=message):
        make()


@given(st.integers(0, 10**6), st.sampled_from("KMGT"), st.sampled_from(["", "iB", "ib"]))
def test_sizes_are_binary_however_they_are_typed(number, prefix, suffix):
    expected = number * 1024 ** ("KMGT".index(prefix) + 1)
    assert parse_size(f"{number}{prefix}{suffix}") == expected
    assert parse_size(f" {number:_} {prefix.lower()}{suffix} ") == expected


@pytest.mark.parametrize(
    ("metric", "number", "text"),
    [
        ("p99_ns", 999.6, "1.00 µs"),
        ("p99_ns", 42, "42 ns"),
        ("ops_per_s", 1_234_567, "1.23 M/s"),
        ("stall_s", 0.0123, "12.3 ms"),
        ("disk_bytes", 3 * 2**29, "1.50 GiB"),
        ("hit_share", 0.632, "63.2%"),
        ("ratio", 45.14, "45.1×"),
        ("p99_ns", float("nan"), "–"),
    ],
)
def test_a_metric_prints_in_its_unit(metric, number, text):
    assert format_metric(metric, number) == text


def test_a_tick_keeps_the_digits_that_tell_it_from_the_next():
    assert [format_metric("ops_per_s", x, exact=True) for x in (15e3, 15_050)] == [
        "15 k/s",
        "15.05 k/s",
    ]


def test_replace_reaches_inside_and_leaves_the_original():
    workload = rl.Workload(clients=rl.Mix(reads=rl.Get(keys=rl.Zipfian())), seconds=1)
    changed = workload.replace({"clients.reads.keys.skew": 1.5, "clients.threads": np.int64(3)})
    assert (changed.clients.reads.keys.skew, changed.clients.threads) == (1.5, 3)
    assert (workload.clients.reads.keys.skew, workload.clients.threads) == (0.99, 1)


def test_a_spec_prints_as_the_code_that_makes_it():
    workload = rl.Workload(readers=rl.Get(threads=4, keys=rl.Hotspot(hot_keys=0.1)), seconds=5)
    assert eval(repr(workload), {name: getattr(rl, name) for name in dir(rl)}) == workload
