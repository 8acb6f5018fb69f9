import numpy as np
import pandas as pd
import pytest
from helpers import SMALL, once

import rockslab as rl
from rockslab.analyse.claims import Verdict


@pytest.fixture(scope="module")
def runs():
    workload = rl.Workload(readers=rl.Get(count=3000), writer=rl.Put(count=50))
    vary = {"engine.bloom_bits": {"$none_": 0, "_ten": 10}, "readers.threads": [1, 2, 8]}
    return rl.sweep(rl.RocksDB(), SMALL, workload, vary=vary, repeats=2)


def legend(ax):
    ax.figure.canvas.draw()
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_scaling_draws_each_arms_estimates_and_the_published_values(runs):
    published = pd.DataFrame({"readers.ops_per_s": [10.0, 20.0]}, index=[2, 16])
    ax = rl.plot.scaling(runs, "readers.ops_per_s", published=published)
    expected = runs.summary("readers.ops_per_s", bloom_bits="_ten")
    assert list(ax.lines[1].get_xdata()) == [1, 2, 8]
    assert list(ax.lines[1].get_ydata()) == list(expected["ops_per_s"])
    intervals = [segment[:, 1] for segment in ax.collections[2].get_segments()]
    assert np.array(intervals) == pytest.approx(expected[["low", "high"]].to_numpy())
    assert ax.lines[2].get_xydata().tolist() == [[2, 10], [16, 20]]
    assert legend(ax) == [r"\$none_", "_ten", "published"]
    assert ax.get_ylim()[0] == 0


def test_bars_start_at_zero_and_end_at_the_estimates(runs):
    ax = rl.plot.bars(runs, "cpu_s", x="bloom_bits", threads=2)
    expected = runs.summary("cpu_s", threads=2)["cpu_s"]
    assert [(bar.get_x(), bar.get_width()) for bar in ax.patches] == [(0, x) for x in expected]


def test_a_tail_stops_where_its_samples_thin_out(runs):
    ax = rl.plot.tail(runs, bloom_bits="_ten", threads=1)
    assert legend(ax) == ["readers", "writer"]
    readers, writer = (line.get_xydata() for line in ax.lines)
    assert (readers[-1, 0], writer[-1, 0]) == pytest.approx((600, 10))
    merged = runs.histogram(bloom_bits="_ten", threads=1, group="readers")
    assert tuple(readers[0]) == (2, merged.percentile(50))


def test_a_timeline_shows_a_pause_as_a_gap_and_each_flush():
    paused = once(
        rl.Null(pause_s=0.35, pause_after=100), g=rl.Get(rate=1000), seconds=0.8, warmup=0
    )
    rate, latency, _, _ = rl.plot.timeline(paused)
    assert list(rate.lines[0].get_ydata()[2:4]) == [0, 0]
    assert np.nanmax(latency.lines[0].get_ydata()) >= 0.35e9

    flushing = once(rl.RocksDB(write_buffer_size="256KiB"), g=rl.Put(count=20_000, rate=50_000))
    work = rl.plot.timeline(flushing)[3]
    assert len(work.collections[0].get_paths()) == flushing.estimate("flushes").value > 3


def test_versus_puts_each_measurement_beside_its_claim(runs):
    claim = rl.Claim(statement="Costs $5", published=3, no_effect=1)
    arm = runs.where(bloom_bits="_ten", threads=1)
    ratio = arm.estimate("readers.operations") / arm.estimate("writer.operations")
    (ax,) = rl.plot.versus(
        [Verdict.judge("a", claim, ratio), Verdict("b", claim, "not measurable")]
    )
    assert [line.get_xdata()[0] for line in ax.lines[:2]] == [3, 60]


def test_a_table_sets_published_above_measured(runs):
    published = pd.DataFrame({"readers.hits": [5000.0]}, index=[2])
    table = rl.table(runs, {"Hits": "readers.hits"}, published, bloom_bits="_ten")
    assert table.loc["Hits"].to_numpy().tolist() == [["–", "5.00 k", "–"], ["3.00 k"] * 3]


def test_a_figure_is_saved_in_three_formats_with_real_fonts_and_the_same_bytes(runs, results):
    study, folder = rl.Study("mine"), results / "mine/figures"
    study.figure("tail", rl.plot.tail(runs, threads=1))
    first = {file.name: file.read_bytes() for file in folder.iterdir()}
    study.figure("tail", rl.plot.tail(runs, threads=1))
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == first
    assert sorted(first) == [f"tail.{s}" for s in ("csv", "pdf", "png", "svg", "tex", "txt")]
    assert b"/FontFile2" in first["tail.pdf"]
    assert b"/Type3" not in first["tail.pdf"]
