"""The engine on another RocksDB, the oldest that we support."""

import pytest
from helpers import SMALL, rockslab

import rockslab as rl


def test_an_added_build_is_one_more_thing_to_vary(tmp_path):
    done = rockslab("engines", "add", "6.29")
    assert done.returncode == 0, done.stderr
    assert "RocksDB 6.29." in rockslab("engines").stdout

    workload = rl.Workload(r=rl.Get(count=500), w=rl.Put(count=500), digest=True)
    vary = {"engine.build": {"old": "6.29", "ours": None}}
    runs = rl.sweep(rl.RocksDB(bloom_bits=10), SMALL, workload, vary=vary, repeats=1)
    assert [trial.summary["conditions"]["engine_version"][:4] for trial in runs] == ["6.29", "11.8"]
    assert len({trial.summary["census"]["digest"] for trial in runs}) == 1

    study = rl.Study("mine", engine=6.29)  # as a notebook's parameter arrives
    runs = study.sweep("s", rl.Null(), SMALL, workload, vary={"engine": [rl.RocksDB()]}, repeats=1)
    assert runs[0].spec["engine"]["build"] == "6.29"

    assert rockslab("engines", "remove", "6.29").returncode == 0
    with pytest.raises(rl.SpecError, match="engines add"):
        rl.sweep(rl.RocksDB(build="6.29"), SMALL, workload)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["5.18"], "6.29 and later"),
        (["mine"], "no version"),
        (["x", "--path=/"], "lacks include"),
        (["../x"], "build="),
    ],
)
def test_what_cannot_be_built_is_named(arguments, message):
    assert message in rockslab("engines", "add", *arguments).stderr
