import getpass
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
from helpers import ROOT, SMALL

import rockslab as rl


@pytest.fixture(scope="module")
def runs():
    workload = rl.Workload(readers=rl.Get(count=2000), writer=rl.Put(count=100))
    vary = {"engine.bloom_bits": [0, 10], "readers.count": [2000, 6000]}
    return rl.sweep(rl.RocksDB(), SMALL, workload, vary=vary, repeats=3)


def test_the_frame_has_a_row_for_each_group_of_each_trial(runs):
    frame = runs.frame("p99.5_ns")
    assert len(frame) == 4 * 3 * 2
    readers = frame.query("group == 'readers'")
    assert list(readers["hits"]) == list(readers["readers.count"])
    assert (readers["p50_ns"] <= readers["p99.5_ns"]).all()
    assert frame.query("group == 'writer'")["p99_ns"].isna().all()  # 100 samples cannot give it


def test_compare_pairs_by_block_within_the_other_factors(runs):
    table = runs.compare("ops_per_s", by="engine.bloom_bits")
    assert len(table) == 4
    rates = runs.where(group="readers", count=6000).frame()
    by_block = rates.pivot(index="block", columns="engine.bloom_bits", values="ops_per_s")
    row = table.set_index(["readers.count", "group"]).loc[6000, "readers"]
    assert row["ratio"] == pytest.approx(np.exp(np.log(by_block[10] / by_block[0]).mean()))


def test_compare_takes_a_baseline_and_says_what_differs(runs):
    table = runs.compare("operations", by="count", baseline=6000, bloom_bits=0)
    assert list(table["ratio"]) == pytest.approx([1 / 3, 1])
    assert list(table["differs"]) == [True, False]
    assert len(runs.compare("cpu_s", by="count")) == 2  # of the trial, so not for each group


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda r: r.estimate("readers.ops_per_s", count=2000), "differs by engine.bloom_bits"),
        (lambda r: r.estimate("ops_per_s", count=2000, bloom_bits=0), "differs by group"),
        (lambda r: r.frame("ops_per_sec"), "Did you mean 'ops_per_s'"),
        (lambda r: r.where(bloom_bit=0), "Did you mean 'engine.bloom_bits'"),
        (lambda r: r.where(count=1), r"It takes: \[2000, 6000\]"),
        (lambda r: r.compare("hits", by="count", baseline=1), "No trial has"),
    ],
)
def test_an_unclear_question_gets_an_error_and_not_a_mixture(runs, ask, message):
    with pytest.raises(rl.SpecError, match=message):
        ask(runs)


def test_records_name_no_user_host_or_path(runs):
    text = runs[0].record.path.read_text()
    for private in [str(ROOT), str(runs[0].record.path.parents[5]), '"/']:
        assert private not in text
    for name in [socket.gethostname(), getpass.getuser()]:
        assert f'"{name}"' not in text
    assert {"cpu", "kernel", "filesystem", "cores"} <= runs[0].summary["machine"].keys()


def test_results_load_and_draw_without_the_measuring_code(runs, tmp_path):
    shutil.copytree(runs[0].record.path.parent, tmp_path / "moved")
    script = f"""
import sys, rockslab as rl
runs = rl.load({str(tmp_path)!r})
rl.plot.tail(runs), rl.plot.timeline(runs[0]), runs.checks()
print(len(runs), [name for name in sys.modules if name.startswith("rockslab.measure")])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "12 []\n"


def test_labels_stay_text_in_html():
    vary = {"g.count": {"<script>": 5}}
    runs = rl.sweep(rl.Null(), SMALL, rl.Workload(g=rl.Get(count=1)), vary=vary, repeats=1)
    assert "<script>" not in runs._repr_html_()
    assert runs._repr_html_().count("&lt;script&gt;") == 2  # in the table and in a check
