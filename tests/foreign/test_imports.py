"""Other tools' results. The small files here are our own, or are made live."""

import base64
import gzip
import json
import struct
import subprocess
import zlib
from contextlib import suppress

import numpy as np
import pytest
from helpers import BIN, SMALL, once, rockslab
from hypothesis import given
from hypothesis import strategies as st

import rockslab as rl
from rockslab import rocksdb
from rockslab.foreign import rocksdb_log

DB_BENCH = """RocksDB:    version 9.1.0
... finished 100 ops\r... finished 200 ops\rfillseq      :       2.500 micros/op 400000 ops/sec 2.500 seconds 1000000 operations;   44.3 MB/s
Warming up benchmark by running 1 times
readrandom   :       9.000 micros/op 111111 ops/sec; (5 of 10 found)
Running benchmark for 2 times
readrandom   :       2.000 micros/op 500000 ops/sec; (5 of 10 found)
readrandom   :       8.000 micros/op 125000 ops/sec; (5 of 10 found)
Microseconds per read:
Count: 1000 Average: 8.0000  StdDev: 1.00
Percentiles: **P50: 7.50** P75: 8.00 P99: 14.00 P99.9: 15.00 P99.99: 15.00
(       6,      10 ]      900  90.000%  90.000% ##################
(      10,      15 ]      100  10.000% 100.000% ##
** Level 0 read latency histogram (micros):
Count: 7 Average: 1.0  StdDev: 0
Percentiles: P50: 1.00 P75: 1.00 P99: 1.00 P99.9: 1.00 P99.99: 1.00
    overwrite    :       3.000 micros/op;   46.5 MB/s
"""  # noqa: E501
WRK2 = """Running 10s test @ http://127.0.0.1:80
    Latency     1.50s   1.00ms   2.00m   50.00%
  Latency Distribution (HdrHistogram - Recorded Latency)
 50.000%    1.20s
 99.000%    1.50m
    1200.000     0.500000           50         2.00
   90000.000     1.000000          100          inf
  Latency Distribution (HdrHistogram - Uncorrected Latency (measured without delayed starts))
 50.000%  250.00us
  120 requests in 10.00s, 1.00KB read
  Socket errors: connect 0, read 2, write 0, timeout 1
  Non-2xx or 3xx responses: 4
Requests/sec:     12.00
"""


@pytest.fixture
def imported(tmp_path):
    def read(text, **options):
        (tmp_path / "file").write_text(text, newline="")
        return rl.import_file(tmp_path / "file", **options)

    return read


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "  \r\n")])
def test_db_bench_output_fills_our_tables_and_plots(imported, saved):
    runs = imported(saved(DB_BENCH))
    assert runs.about["warmup_result_indexes"] == [1]
    reads = runs.where(benchmark="readrandom")
    assert reads.estimate("ops_per_s").value == pytest.approx(250_000)
    table = runs.frame("hit_share")
    assert table["p50_ns"].dropna().tolist() == [7500]
    assert table["mean_ns"].dropna().tolist() == [2500, 8000, 3000]
    assert table["ops_per_s"].isna().tolist() == [False, False, False, True]
    assert (set(table["imported"]), runs.checks().names) == ({"file"}, ["imported"])
    assert rl.plot.bars(runs).get_title("left") == "Imported from file"
    assert rl.plot.tail(reads, block=1).lines[0].get_ydata()[-1] == 15_000


def test_wrk2_output_in_every_unit(imported):
    runs = imported(WRK2 + "and again:\n" + WRK2.replace("12.00", "6.00"))
    first = runs.frame("service_p50_ns").iloc[0]
    assert first[["p50_ns", "p99_ns", "service_p50_ns"]].tolist() == [1.2e9, 90e9, 250e3]
    assert (first["errors"], runs.histogram(run=1).count) == (7, 100)
    assert runs.compare("ops_per_s", by="run")["ratio"].tolist() == [0.5]


def test_the_real_wrk(imported):
    with rl.serve(rl.RocksDB(), SMALL) as service:
        command = [
            BIN / "wrk",
            "-t1",
            "-c1",
            "-d1s",
            "--latency",
            f"{service.url}/v0/entity?id=absent",
        ]
        runs = imported(subprocess.check_output(command, text=True))
    assert runs.total("errors") == runs.total("operations") > 0
    assert runs.total("p99_ns") >= runs.total("p50_ns") > 0


def test_our_own_histogram_files_come_back(tmp_path):
    runs = once(rl.RocksDB(), g=rl.Get(), seconds=0.3)
    rl.write_hlog(runs, tmp_path / "a.hlog")
    rl.write_hgrm(runs, tmp_path / "a.hgrm")
    log = rl.import_file(tmp_path / "a.hlog")
    assert log.total("p99_ns") == pytest.approx(runs.total("p99_ns"), rel=0.01)
    assert len(rl.plot.timeline(log)[0].lines[0].get_xdata()) == log.about["intervals"]
    assert rl.import_file(tmp_path / "a.hgrm", "ms").histogram().count == runs.total("operations")
    with pytest.raises(rl.SpecError, match="does not state its unit"):
        rl.import_file(tmp_path / "a.hgrm").frame()


@pytest.mark.parametrize(
    "header",
    [
        struct.pack(">Iiqqq", 0x1C849388, 3, 1, 9999, 30),
        struct.pack(">Iiiiqqd", 0x1C849381, 64, 0, 3, 1, 9999, 1),
    ],
    ids=["V0", "V1"],
)
def test_old_histogram_encodings(imported, header):
    packed = zlib.compress(header + struct.pack(">8q", 0, 0, 0, 20, 0, 0, 0, 10))
    encoded = base64.b64encode(struct.pack(">Ii", 0x1C849389, len(packed)) + packed).decode()
    runs = imported(f"Tag=read,0.0,1.0,0.007,{encoded}\n" * 2, unit="us")
    assert [runs.total(name) for name in ("operations", "p50_ns", "max_ns")] == [60, 3000, 7000]
    with pytest.raises(rl.SpecError, match="line 1 is damaged"):
        imported(f"0.0,1.0,0.007,{encoded[:-12]}\n")


@pytest.fixture(scope="module")
def stalled(tmp_path_factory):
    """A real LOG with stalls, and what RocksDB's listener said of the same run."""
    options = rocksdb.Options(create_if_missing=True, write_buffer_size=1 << 18)
    options.level0_slowdown_writes_trigger = options.level0_file_num_compaction_trigger = 2
    chance = np.random.default_rng(1)
    with rocksdb.DB(tmp_path_factory.mktemp("stalled"), options) as db:
        for _ in range(150):
            db.put_many(chance.integers(10**9, size=100).astype(">u8"), [chance.bytes(999)] * 100)
        db.wait_for_compaction()
    return db.path / "LOG", db.events()


def test_a_log_tells_what_the_listener_heard(stalled, tmp_path):
    file, heard = stalled
    (tmp_path / "LOG.gz").write_bytes(gzip.compress(file.read_bytes()))
    log = rl.import_file(tmp_path / "LOG.gz")
    assert log.about["rocksdb_version"] == rocksdb.version
    assert log.total("flushes") == (heard["event"] == "flush").sum() > 10
    assert set(log[0].spans["cause"].dropna()) >= set(heard["cause"].dropna()) > set()
    assert 0 < log.total("stall_s") < log.total("elapsed_s")
    files, work = rl.plot.timeline(log)
    assert max(files.lines[0].get_ydata()) >= 2
    assert "stall" in work.get_yticklabels()[-1].get_text()


def test_a_long_log_keeps_few_spans_and_exact_totals(stalled, monkeypatch):
    whole = rl.import_file(stalled[0])
    monkeypatch.setattr(rocksdb_log, "MOST_SPANS", 6)
    monkeypatch.setattr(rocksdb_log, "BLOCK_BYTES", 30_000)
    thinned = rl.import_file(stalled[0])
    assert thinned.about == pytest.approx(whole.about)
    assert (thinned[0].spans["event"] == "flush").sum() <= 6
    assert thinned[0].spans["end_s"].max() == whole[0].spans["end_s"].max()


def test_the_command(tmp_path):
    (tmp_path / "out").write_text(DB_BENCH)
    assert json.loads(rockslab("import", tmp_path / "out", "--json").stdout)["versions"] == [
        "9.1.0"
    ]
    for content, message in [
        (b"Dear diary", "no known kind"),
        (b"", "no known kind"),
        (DB_BENCH.encode("utf-16"), "UTF-16"),
        (DB_BENCH.replace("2.500 micros", "2,500 micros").encode(), "Line 4"),
        (b"db_bench --threads=$(nproc)", "$(nproc)"),
    ]:
        (tmp_path / "out").write_bytes(content)
        done = rockslab("import", tmp_path / "out")
        assert (done.returncode, message in done.stderr) == (1, True), done.stderr


SPLICES = st.text("0123456789.,: \n-e", max_size=4) | st.sampled_from(
    ["9" * 25, "9" * 400, "\0", "²"]
)


def hlog(payload):
    packed = zlib.compress(payload)
    encoded = base64.b64encode(struct.pack(">Ii", 0x1C849314, len(packed)) + packed).decode()
    return f"#[StartTime: 1.500]\n0.100,1.000,0.007,{encoded}\n1.100,1.000,0.007,{encoded}\n"


def read_or_refused(text, tmp_path_factory):
    file = tmp_path_factory.getbasetemp() / "damaged"
    file.write_text(text)
    with suppress(rl.SpecError):
        found = rl.import_file(file, "ms")
        plain = json.loads(json.dumps(found.plain(), allow_nan=False))
        assert plain["kind"] == "options" or plain["imported"]
        assert repr(found)
        for row in found.rows if isinstance(found, rl.Runs) else []:
            histogram = row.histogram()
            assert (np.array([histogram.low_ns, histogram.high_ns, histogram.counts]) >= 0).all()


@given(data=st.data())
def test_a_damaged_file_is_read_or_refused(data, stalled, tmp_path_factory):
    hgrm = "Value Percentile TotalCount\n" + WRK2[WRK2.index("    1200") : WRK2.index("inf")]
    log = hlog(struct.pack(">Iiiiqqd", 0x1C849313, 2, 0, 3, 1, 9999, 1) + b"\2\4")
    options = '[DBOptions]\nmax_open_files=10\n[CFOptions "default"]\nnum_levels=4\n'
    samples = [DB_BENCH, WRK2, hgrm, log, options, stalled[0].read_text()[-6000:]]
    text = data.draw(st.sampled_from(samples))
    for _ in range(3):
        at, cut = data.draw(st.integers(0, len(text))), data.draw(st.integers(0, 2))
        text = text[:at] + data.draw(SPLICES) + text[at + cut :]
    read_or_refused(text, tmp_path_factory)


@given(
    cookie=st.sampled_from([0x1C849313, 0x1C849381, 0x1C849321]),
    digits=st.integers(-1, 6),
    lowest=st.integers(-1, 2**63 - 1),
    body=st.binary(max_size=40) | st.just(b"\xff" * 30 + b"\1\2"),
)
def test_any_histogram_is_read_or_refused(cookie, digits, lowest, body, tmp_path_factory):
    header = struct.pack(">Iiiiqqd", cookie, len(body), 0, digits, lowest, 9999, 1)
    read_or_refused(hlog(header + body), tmp_path_factory)
