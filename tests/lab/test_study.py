import json
import tomllib
from contextlib import suppress

import pytest
from helpers import SMALL
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import rockslab as rl

FILE = """
[published.main]
"g.count" = [10, 30]
operations = [10, 30]

[claims.triples]
statement = "Three times the count, three times the operations"
published = 3
no_effect = 1
needs_cores = 100_000

[claims.colour]
statement = "It is <b>blue</b>"
published = 1

[scales.quick]
repeats = 3
cache_bytes = "2MiB"

[scales.smoke]
repeats = 2
"""


@pytest.fixture
def file(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "experiments/mine").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "notebooks")
    path = tmp_path / "experiments/mine/study.toml"
    path.write_text(FILE)
    return path


def judged(scale):
    study = rl.Study("mine", scale)
    workload = rl.Workload(g=rl.Get(count=1))
    runs = study.sweep("main", rl.Null(), SMALL, workload, vary={"g.count": [10, 30]})
    study.judge(
        "triples", runs.estimate("operations", count=30) / runs.estimate("operations", count=10)
    )
    return study


def test_a_verdict_carries_its_unmet_conditions_and_checks(file, results):
    study = judged("quick")
    with pytest.raises(rl.SpecError, match="no verdict yet: colour"):
        study.scorecard()
    study.not_measurable("colour", "there is no camera")
    study.scorecard()

    triples, colour = json.loads((results / "mine/claims.json").read_text())
    assert (triples["study"], triples["verdict"], triples["measured"]) == ("mine", "reproduced", 3)
    assert triples["unmet"][0].startswith("100000 cores (had ")
    assert "too short" in triples["checks"]
    assert (colour["verdict"], colour["measured"]) == ("not measurable", None)


def test_a_smoke_run_is_marked(file):
    assert "too short to trust" in judged("smoke").verdicts[0].unmet[-1]


def test_sizes_come_from_the_scale_unless_given(file):
    assert rl.Study("mine", repeats=None).size.repeats == 3
    assert rl.Study("mine", repeats=7).size.repeats == 7
    assert rl.Study("mine").size.cache_bytes == 2**21
    assert rl.Study("mine").published("main").loc[30, "operations"] == 30


def test_a_file_saved_on_windows_reads_the_same(file):
    expected = rl.Study("mine").claim("triples")
    file.write_bytes(b"\xef\xbb\xbf" + FILE.replace("\n", "\r\n").encode())
    assert rl.Study("mine").claim("triples") == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("no_effect", "no_efect", "claim 'triples'.*Did you mean 'no_effect'"),
        ("[claims.colour]", "[claim.colour]", "Did you mean 'claims'"),
        ("published = 3", "published = 3,0", r"study.toml: .*line \d+"),
        ("operations = [10, 30]", "operations = [10]", "published table 'main'.*lengths"),
        ("[scales.quick]", "[scales.quik]", "Unknown scale 'quick'"),
    ],
)
def test_a_mistake_in_the_file_is_named(file, old, new, message):
    file.write_text(FILE.replace(old, new))
    with pytest.raises(rl.SpecError, match=message):
        rl.Study("mine")


VALUES = ["0", "-1", "nan", "inf", "1e400", "true", '"x"', '"1.5GB"', "[]", "[1]", "[[1], 2]", "{}"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    changes=st.dictionaries(st.integers(0, FILE.count("\n")), st.sampled_from(VALUES), max_size=3)
)
def test_any_values_in_the_file_are_read_or_refused(file, changes):
    lines = [
        f"{line.partition('=')[0]}= {changes[at]}" if at in changes and "=" in line else line
        for at, line in enumerate(FILE.splitlines())
    ]
    file.write_text("\n".join(lines))
    with suppress(rl.SpecError):
        study = rl.Study("mine")
        for name in tomllib.loads(file.read_text())["claims"]:
            study.judge(name, rl.Estimate.of("ratio", {("", 0): 1, ("", 1): 2}))
        assert json.dumps([verdict.plain() for verdict in study.verdicts], allow_nan=False)
