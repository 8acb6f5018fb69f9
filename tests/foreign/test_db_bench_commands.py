"""Pasted command lines, and what they mean."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rockslab as rl

PLAIN = "./db_bench --benchmarks=fillrandom --num=2048 --write_buffer_size=1048576 --sync=true"


@pytest.mark.parametrize(
    "pasted",
    [
        "--benchmarks=fillrandom --num=2048 --write_buffer_size=1048576 --sync",
        "$ time db_bench -benchmarks fillrandom -num 2048 -write_buffer_size=0x100000 -sync=1",
        "me@box:~/rocksdb$ sudo ./db_bench --benchmarks='fillrandom' \\  \r\n  --num=2048 \\\r\n"
        "> --write_buffer_size=$((1 << 20)) > out.txt 2>&1 --sync=yes &",
        "# ./db_bench --benchmarks=fillrandom --num=2048 --write_buffer_size=1048576 --sync=1",
        "```sh\n# it's a load\nn=2; kib=$((n * 512))\nexport BIN=build\n"
        "F='--sync --benchmarks=fillrandom'\n"
        'cd $BIN && $BIN/db_bench $F --num="${rows:-2048}" '
        "--write_buffer_size=$((kib*kib)) | tee log\n```",
        "`db_bench —benchmarks=“fillrandom”\xa0–num=2048 --write_buffer_size=1048576 --sync=1`",
        "db_bench --num=1 --nosync --benchmarks=fillrandom\n   --num=2048 --sync\n"
        " --write-buffer-size=1048576",
    ],
)
def test_a_command_as_people_paste_it(pasted):
    assert [spec.plain() for spec in rl.db_bench(pasted).specs()] == [
        spec.plain() for spec in rl.db_bench(PLAIN).specs()
    ]


@pytest.mark.parametrize(
    ("more", "named"),
    [
        ("--threads=$(touch pwned)", r"shell.*\$\(touch pwned\)"),
        ("--threads=`touch pwned`", "shell.*touch pwned"),
        ("--threads=$T", r"shell.*\$T"),
        ("$MORE_FLAGS", r"shell.*\$MORE_FLAGS"),
        ("--threads=$((9**9**9))", "shell"),
        ("--use_remote_flush=0 --nmu=3", "fork.*--use_remote_flush, --nmu"),
        ("--num_column_families=8", "lacks.*--num_column_families=8"),
        ("--benchmarks=fillseq,mixgraph", "lacks.*mixgraph"),
        ("--num=1e6", "--num=1e6: expected a whole number"),
        ("--num=1,000", "expected a whole number"),
        ("--num = 5", "not a flag"),
        ("--block_size=big", "block_size"),
        ("--benchmarks=mergerandom", None),
        ("--db='unclosed", "never closed"),
        (f"; {PLAIN}", "found 2"),
    ],
)
def test_what_we_cannot_do_is_refused_by_name(more, named, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(rl.SpecError, match=named or "merge operator"):
        rl.sweep(*rl.db_bench(f"{PLAIN} {more}").specs())
    assert not (tmp_path / "pwned").exists()


def test_a_prefix_that_changes_the_measurement_is_refused():
    assert "numactl" in rl.db_bench(f"numactl --interleave=all {PLAIN}").refusals[0]


def test_an_override_takes_the_place_of_what_needs_a_shell():
    workload = rl.db_bench(f"{PLAIN} --threads=$(nproc)", threads=3).specs()[2]
    assert (workload.fillrandom.threads, workload.fillrandom.count) == (3, 3 * 2048)


def test_old_flags_are_translated_with_their_units_or_listed():
    old = "--benchmarks=readwhilewriting --duration=5 --value_size=84 --rate_limit=2 --histogram"
    command = rl.db_bench(f"{old} --writes_per_second=500 --open_files=9 --min_level_to_compress=6")
    engine, _, workload, _ = command.specs()
    today = rl.db_bench(f"{old} --benchmark_write_rate_limit=50000").specs()[2]
    assert workload.writer.rate == today.writer.rate == 500
    assert engine.options()["max_open_files"] == 9
    assert engine.options()["compression_per_level"][5:] == ["kNoCompression", "kSnappyCompression"]
    assert {note.flag: note.fate for note in command.notes} == {
        "--writes_per_second": "translated",
        "--rate_limit": "obsolete",
        "--histogram": "no effect",
    }


def test_a_rate_limit_is_for_all_threads_together():
    flags = "--benchmarks=overwrite --threads=8 --value_size=84 --benchmark_write_rate_limit=50000"
    assert rl.db_bench(flags).specs()[2].overwrite.rate == 500


def test_specs_measure_the_last_benchmark_after_those_before_it():
    command = rl.db_bench("--benchmarks=fillrandom,fillseq,flush,readmissing,stats --num=3000")
    runs = rl.sweep(*command.specs(), vary={"engine.bloom_bits": [0, 10]}, repeats=1)
    assert runs.total("misses") == 6000
    steps = runs.steps()
    assert [step.levels("group") for step in steps] == [["fillseq"], ["flush"], ["readmissing"]]
    assert [step.total("flushes") for step in steps] == [0, 2, 0]
    assert steps[0][0].rows("interval")["operations"].sum() == 3000
    assert list(command.specs("fillrandom")[2].groups) == ["fillrandom"]


WORDS = ["db_bench ", " --num=", "--", "$", "(", ")", "((", "{", "}", "`", "'", '"', "\\", "\n"]
WORDS += [" --benchmarks=", "fillseq", "[X", "]", "a=", "a", "1", "-1", "<", ";", " ", "#", "*"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=2), max_size=25))
def test_any_text_is_read_or_refused(words):
    with suppress(rl.SpecError):
        command = rl.db_bench("db_bench --benchmarks=fillseq " + "".join(words))
        assert json.loads(json.dumps(command.plain()))["refused"] == command.refusals
