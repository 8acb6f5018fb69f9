import json
import random

import pytest
from helpers import ROOT, SMALL, stored

import rockslab as rl


def sweep(repeats=2, threads=(1, 2), **options):
    workload = rl.Workload(g=rl.Get(count=100))
    return rl.sweep(
        rl.Null(), SMALL, workload, vary={"g.threads": threads}, repeats=repeats, **options
    )


def test_running_again_measures_nothing_and_says_so(results, capsys):
    first, before = sweep(), stored(results)
    assert sweep(name="renamed").frame().equals(first.frame())
    assert stored(results) == before
    assert "0 trials measured, 4 reused" in capsys.readouterr().err


def test_more_repeats_add_blocks_and_fewer_use_the_first(results):
    sweep(2)
    before = stored(results)
    assert sweep(3).levels("block") == [0, 1, 2]
    assert stored(results).items() > before.items()
    assert len(stored(results)) == 12
    assert sweep(1).levels("block") == [0]


def test_fresh_measures_anew_and_keeps_the_old(results):
    old, before = sweep(), stored(results)
    new = sweep(fresh=True)
    assert not new.frame().equals(old.frame())
    assert stored(results).items() > before.items()
    assert sweep().frame().equals(new.frame())
    assert rl.load(results).frame().equals(new.frame())
    assert rl.load(old[0].record.path.parent).frame().equals(old.frame())


def test_another_spec_seed_build_or_machine_is_another_sweep(monkeypatch):
    folders = [sweep(1), sweep(1, threads=[1, 3]), sweep(1, seed=2)]
    monkeypatch.setattr("rockslab.measure.trial.native_build", lambda engine: "another")
    folders.append(sweep(1))
    monkeypatch.setattr("platform.release", lambda: "another")
    folders.append(sweep(1))
    assert len({runs[0].record.path.parent for runs in folders}) == 5


@pytest.mark.parametrize("suffix", [".json", ".parquet"])
def test_a_damaged_record_is_named_and_then_replaced(results, suffix, capsys):
    victim = sweep()[0].record.path.with_suffix(suffix)
    victim.write_bytes(victim.read_bytes()[:100])
    with pytest.raises(rl.StoreError, match=f"{victim.stem}.json is damaged"):
        rl.load(results)
    assert len(sweep()) == len(rl.load(results)) == 4
    assert "1 trial measured" in capsys.readouterr().err
    assert victim.with_name(f"{victim.name}.damaged").stat().st_size == 100


def test_no_changed_byte_changes_a_result(results):
    runs, chance = sweep(1), random.Random(1)
    record, refused = runs[0].record, 0
    for file in [record.path, record.path.with_suffix(".parquet")] * 150:
        whole = file.read_bytes()
        changed = bytearray(whole)
        changed[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        file.write_bytes(changed)
        try:
            again = rl.load(results)[0].record
            assert len(again.timeline)
            assert again.summary.items() >= record.summary.items()
        except rl.StoreError:
            refused += 1
        file.write_bytes(whole)
    assert refused > 290


def test_a_summary_that_a_tool_indented_still_opens(results):
    runs = sweep(1)
    path = runs[0].record.path
    path.write_text(json.dumps(json.loads(path.read_text()), indent=2), newline="\r\n")
    assert rl.load(results).frame().equals(runs.frame())


def test_a_changed_timeline_is_measured_again(capsys):
    file = sweep()[0].record.path.with_suffix(".parquet")
    file.write_bytes(file.read_bytes()[::-1])
    sweep()
    assert "1 trial measured" in capsys.readouterr().err


def test_damage_in_one_sweep_does_not_hide_another(results):
    sweep(name="old")
    sweep(name="new", seed=2)[0].record.path.write_text("{")
    assert len(rl.load(results, "old")) == 4


def test_a_record_from_a_later_release_is_left_alone(results):
    path = sweep()[0].record.path
    path.write_text(json.dumps({"format": 99}))
    with pytest.raises(rl.StoreError, match=r"format 99.*Upgrade"):
        sweep()
    assert json.loads(path.read_text()) == {"format": 99}


def test_a_folder_of_someone_elses_is_never_written_to(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with pytest.raises(rl.ResourceError, match="did not make"):
        sweep(folder=tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == ["thesis.tex"]


def test_records_of_format_1_open_whole():
    runs = rl.load(ROOT / "tests/data/format-1")
    assert list(runs.frame()["operations"]) == [2000, 3000] * 4
    assert list(runs.compare("readers.hits", by="bloom_bits")["ratio"]) == [1]
    assert runs.histogram("response", bloom_bits=10, group="writer").count == 6000
    assert runs[0].options().loc["write_buffer_size", "in_effect"] == "131072"
    assert "flush" in set(runs[0].spans["event"])
    assert runs[0].rows("interval")["operations"].sum() == 5000
    assert "too short" in runs.checks().names
    assert len(rl.plot.timeline(runs[0])) == 4
