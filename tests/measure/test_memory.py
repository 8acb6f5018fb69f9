import json
import subprocess
import sys

import pytest
from helpers import CAN_MOUNT, once, value, with_mounts

import rockslab as rl
from rockslab.measure.cgroups import own_cgroup
from rockslab.measure.memory_cap import DIRECT_IO, cap_method

DATA = rl.Dataset(keys=64_000, value_size=4000, compression_ratio=1)
DATA_BYTES = 64_000 * 4016
ENGINE = rl.RocksDB(block_cache="1MiB")
TWO_PASSES = rl.Get(keys=rl.Sequential(), count=2 * DATA.keys)

needs_cap = pytest.mark.skipif(cap_method() == DIRECT_IO, reason="no memory cgroup can be made")


def passes_from_device(host):
    return value(once(ENGINE, DATA, host, g=TWO_PASSES), "device_read_bytes") / DATA_BYTES


def test_a_cold_start_reads_the_data_once_and_a_warm_one_never():
    assert passes_from_device(rl.Host(page_cache="cold")) == pytest.approx(1, abs=0.1)
    assert passes_from_device(rl.Host()) < 0.01


@needs_cap
def test_the_cap_holds_the_page_cache_too_and_leaves_no_cgroup():
    assert passes_from_device(rl.Host(memory="64MiB")) > 1.7
    assert not list(own_cgroup("memory").folder.glob("rockslab-*"))


@needs_cap
def test_a_runner_killed_by_its_cap_says_so():
    # The planner cannot know that this option makes each memtable allocate so much.
    hungry = rl.RocksDB(write_buffer_size="1GiB", memtable_prefix_bloom_size_ratio=0.25)
    hungry = hungry.replace(memtable_whole_key_filtering=True)
    with pytest.raises(rl.TrialError, match="memory cap was 64 MiB"):
        once(hungry, host=rl.Host(memory="64MiB"), g=rl.Put(count=1000))


@pytest.mark.skipif(not CAN_MOUNT, reason="needs a mount namespace")
def test_without_cgroups_the_engine_uses_direct_io_and_the_result_says_so():
    script = """
import json, rockslab as rl
data = rl.Dataset(keys=1000, value_size=4000, compression_ratio=1)
reads = rl.Workload(g=rl.Get(keys=rl.Sequential(), count=3000))
runs = rl.sweep(rl.RocksDB(block_cache=0), data, reads, rl.Host(memory="1GiB"), repeats=1)
badger = rl.sweep(rl.Badger(), data, reads, rl.Host(memory="1GiB"), repeats=1)
claim = rl.Claim(statement="", published=1, needs_memory_cap=True)
unmet = claim.unmet(badger.estimate("ops_per_s") / runs.estimate("ops_per_s"))
print(json.dumps([runs.checks().names, runs.estimate("device_read_bytes").value, unmet]))
"""
    command = with_mounts("mount -t tmpfs -o ro none /sys/fs/cgroup", sys.executable, "-c", script)
    checks, read_bytes, unmet = json.loads(subprocess.check_output(command))
    assert "no memory cap" in checks
    assert read_bytes > 3000 * 4000
    assert unmet == ["a memory cap (had direct I/O and the whole page cache)"]


@pytest.mark.parametrize(
    ("cgroup", "mounts", "version", "folder"),
    [
        ("0::/user.slice/a.scope", ["/ /cg - cgroup2 none rw"], 2, "/cg/user.slice/a.scope"),
        (
            "4:memory:/docker/1/job\n0::/",
            ["/ /cg/unified - cgroup2 none rw", "/docker/1 /cg/memory - cgroup none rw,memory"],
            1,
            "/cg/memory/job",
        ),
    ],
)
def test_our_cgroup_is_found_in_either_version(tmp_path, cgroup, mounts, version, folder):
    (tmp_path / "cgroup").write_text(cgroup)
    (tmp_path / "mountinfo").write_text("".join(f"1 2 0:3 {mount}\n" for mount in mounts))
    found = own_cgroup("memory", tmp_path)
    assert (found.version, str(found.folder)) == (version, folder)


@pytest.mark.parametrize(
    ("dataset", "host", "error", "message"),
    [
        (rl.Dataset(keys=10**13), None, rl.ResourceError, "TiB of disk.* is free"),
        (DATA, rl.Host(memory="900TiB"), rl.ResourceError, "900 TiB of memory.* is available"),
        (DATA, rl.Host(memory="64MiB"), rl.SpecError, "more than the memory cap of 64 MiB"),
    ],
)
def test_what_cannot_fit_is_refused_before_anything_is_built(
    dataset, host, error, message, scratch
):
    with pytest.raises(error, match=message):
        once(rl.RocksDB(block_cache="1GiB"), dataset, host, g=rl.Get(count=1))
    assert not scratch.exists()
