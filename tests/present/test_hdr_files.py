import pytest
from hdrh.histogram import HdrHistogram
from hdrh.log import HistogramLogReader
from helpers import once

import rockslab as rl


@pytest.fixture(scope="module")
def runs():
    return once(rl.Null(pause_s=0.05, pause_after=100), g=rl.Get(rate=5000, count=1500))


def test_an_hgrm_is_in_milliseconds_and_ends_with_the_total(runs, tmp_path):
    rl.write_hgrm(runs, tmp_path / "a.hgrm")
    lines = (tmp_path / "a.hgrm").read_text().splitlines()
    value, percentile, count, *_ = [line.split() for line in lines if line[:1] == " "][-1]
    assert (float(percentile), int(count)) == (1, 1500)
    assert float(value) == pytest.approx(runs.histogram().max_ns / 1e6, abs=0.001)


def test_an_hlog_reads_back_whole_with_the_packages_own_reader(runs, tmp_path):
    rl.write_hlog(runs, tmp_path / "a.hlog")
    total = HdrHistogram(1, 3_600_000_000_000, 3)
    reader, starts_ms = HistogramLogReader(str(tmp_path / "a.hlog"), total), []
    while interval := reader.get_next_interval_histogram():
        total.add(interval)
        starts_ms.append(interval.get_start_time_stamp())
    reader.close()
    assert total.get_total_count() == 1500
    assert total.get_value_at_percentile(99) == runs.histogram().percentile(99)
    assert starts_ms[1] - starts_ms[0] == pytest.approx(100, abs=1)
