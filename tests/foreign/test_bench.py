"""`rockslab bench` and `rockslab compare`."""

import json

import pytest
from helpers import rockslab

import rockslab as rl


def bench(*flags):
    done = rockslab("bench", *flags, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_every_benchmark_counts_as_db_bench_does():
    expected = {  # operations and found, for two threads
        "fillrandom": (2000, None),
        "filluniquerandom": (1000, None),
        "fillbatch": (2000, None),
        "fillseq": (2000, None),
        "overwrite": (2000, None),
        "flush": (1, None),
        "readrandom": (600, 600),
        "readmissing": (600, 0),
        "readseq": (600, 600),
        "readreverse": (600, 600),
        "multireadrandom": (600, 600),
        "seekrandom": (600, 600),
        "updaterandom": (600, 600),
        "mergerandom": (600, None),
        "readwhilewriting": (600, 600),
        "seekrandomwhilewriting": (600, 600),
        "compact": (1, None),
        "waitforcompaction": (1, None),
        "stats": (1, None),
        "deleterandom": (2000, None),
    }
    flags = ["--num=1000", "--reads=300", "--threads=2", "--batch_size=4", "--seek_nexts=3"]
    names = ",".join([*expected, "readrandomwriterandom[X2-W1]"])
    *rows, first, second = bench(f"--benchmarks={names}", *flags, "--merge_operator=put")
    assert {row["benchmark"]: (row["operations"], row["found"]) for row in rows} == expected
    assert all(row["ops_per_s"] > 0 and {"p50_ns", "p99_ns"} < row.keys() for row in rows)
    assert sum(level["files"] for level in rows[-2]["levels"].values()) == 1
    assert first["operations"] == second["operations"] == 600
    assert 0 < first["found"] < 200  # 2,000 random deletes leave about 14% of the keys
    assert (
        "unexpected misses" in bench("--benchmarks=fillrandom,readrandom", *flags[:1])[1]["checks"]
    )


def test_only_fillsync_syncs():
    command = rl.db_bench("--benchmarks=fillsync,overwrite --num=2000 --writes=20 --statistics")
    steps = rl.sweep(*command.specs(), repeats=1).steps()
    assert [step.total("rocksdb.wal.synced") for step in steps] == [20, 0]


def test_badger_takes_the_workload_and_refuses_rocksdbs_options():
    rows = bench("--engine", "badger", "--benchmarks=fillseq,readreverse", "--num", "500")
    assert rows[1]["found"] == 500
    assert "--bloom_bits" in rockslab("bench", "--engine=badger", "--bloom_bits=9").stderr


def test_a_whole_command_in_a_file_runs_with_overrides_and_leaves_its_folder_alone(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/thesis.tex").write_text("precious")
    (tmp_path / "wiki.cmd").write_text("./db_bench --benchmarks=fillseq \\\n --num=1000000000")
    (row,) = bench(tmp_path / "wiki.cmd", "--num=100", f"--db={tmp_path / 'mine'}")
    assert row["operations"] == 100
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["precious"]


def test_a_mistyped_database_is_refused_and_none_at_all_is_loaded(tmp_path):
    flags = ["--benchmarks=readrandom", "--use_existing_db", "--num=100"]
    assert "no RocksDB database" in rockslab("bench", *flags, f"--db={tmp_path}/typo").stderr
    assert bench(*flags)[0]["found"] == 100


def test_compare_tells_a_slower_engine_from_the_same_one(tmp_path):
    # The null engine spins for a set time, so that no verdict here rests on the machine's speed.
    workload = rl.Workload(readers=rl.Get(count=200))
    for side, delay_s in {"a": 2e-5, "same": 2e-5, "slow": 2e-3}.items():
        rl.sweep(
            rl.Null(delay_s=delay_s),
            rl.Dataset(keys=9),
            workload,
            repeats=4,
            folder=tmp_path / side,
        )
    flags = ["--metric=p50_ns", "--tolerance=1"]
    assert rockslab("compare", tmp_path / "a", tmp_path / "same", *flags).returncode == 0
    assert rockslab("compare", tmp_path / "slow", tmp_path / "a", *flags).returncode == 0
    done = rockslab("compare", tmp_path / "a", tmp_path / "slow", *flags, "--json")
    assert done.returncode == 1
    assert json.loads(done.stdout)["ratios"][0]["verdict"] == "regression"
    assert rockslab("compare", tmp_path / "a", tmp_path / "none").returncode == 2


def test_compare_names_what_differs_and_gives_no_verdict_on_one_trial(tmp_path):
    for bits in (0, 10):
        bench(
            "--benchmarks=fillseq,readmissing",
            "--num=900",
            f"--bloom_bits={bits}",
            "--results",
            tmp_path / str(bits),
        )
    done = rockslab("compare", tmp_path / "10", tmp_path / "0")
    assert (done.returncode, "--repeats" in done.stderr) == (2, True)
    assert "options.filter_policy: bloomfilter:10" in done.stdout


@pytest.mark.parametrize("engine", [rl.RocksDB(), rl.Badger()], ids=repr)
@pytest.mark.parametrize("letter", "ABCDEF")
def test_ycsb_runs_in_its_proportions(engine, letter):
    runs = rl.sweep(engine, *rl.ycsb(letter, records=2000, count=2000), repeats=1)
    share = runs.rows[0].counts["operations"] / runs.total("operations")
    assert share == pytest.approx({"A": 0.5, "C": 1, "F": 0.5}.get(letter, 0.95), abs=0.04)
    assert runs.total("misses") == 0
    if letter == "E":
        assert runs.total("scan.keys") / runs.total("scan.operations") == pytest.approx(50, abs=4)
