"""`rockslab publish`, `report` and `init`, on a study with an awkward name."""

import json
import os
import shutil
import struct

import pandas as pd
import pytest
from helpers import rockslab, write_notebook

import rockslab as rl

NAME = "<script>&_%"
CLAIMS = """
[claims.p99_gain]
statement = "<img src=x> costs 100% & more"
published = 2
"""
CELLS = [
    f"study = rl.Study({NAME!r}, scale)",
    """
load = rl.Workload(g=rl.Get(), seconds=0.25, warmup=0)
arms = {"=cmd|x": {"g.misses": 0}, "$b_{c}": {"g.misses": 1}}
runs = study.sweep("s", rl.RocksDB(), rl.Dataset(keys=999), load, vary={"arm": arms}, repeats=2)
study.figure("bars", rl.plot.bars(runs), "50% of <b>it</b>.")
study.figure("time", rl.plot.timeline(runs[1]))
study.figure("own", rl.plot.panels()[0].plot([1, 2], [3, 4])[0].axes)
hits, misses = (runs.estimate("p99_ns", arm=arm) for arm in arms)
study.judge("p99_gain", hits / misses)
study.scorecard()
rl.say("<script>document.title = 'run'</script> [a](../gone.md) ![b](http://127.0.0.1:9/x.png)")
study.table("speed", rl.table(runs, ["ops_per_s"]))
""",
]


def files(folder):
    return {str(f.relative_to(folder)): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


def succeed(*arguments, **options):
    done = rockslab(*arguments, **options)
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    write_notebook(folder / f"notebooks/{NAME}.ipynb", *CELLS, parameters="scale = 'quick'")
    (folder / "experiments" / NAME).mkdir(parents=True)
    (folder / "experiments" / NAME / "study.toml").write_text(CLAIMS)
    succeed("run", NAME, "--results=results", cwd=folder)
    succeed("publish", "--results=results", cwd=folder)
    return folder


def test_what_is_published(workspace):
    folder = workspace / "figures" / NAME
    assert b"/Type3" not in (folder / "bars.pdf").read_bytes()
    assert "95% confidence intervals (Student's t) over 2" in (folder / "bars.txt").read_text()
    assert (folder / "bars.tex").read_text().startswith(r"50\% of \textless{}b\textgreater{}it")
    plotted, runs = pd.read_csv(folder / "bars.csv"), rl.load(workspace / "results")
    assert plotted["arm"].tolist() == ["'=cmd|x", "$b_{c}"]
    assert plotted["value"].tolist() == pytest.approx(runs.summary()["ops_per_s"].tolist())
    assert pd.read_csv(folder / "own.csv")["y"].tolist() == [3, 4]
    assert (
        r"=cmd\textbar{}x & \ensuremath{\$}b\_\{c\} \\" in (folder / "tables/speed.tex").read_text()
    )
    assert r"| =cmd\|x | \$b\_{c} |" in (folder / "tables/speed.md").read_text()
    assert r"\newcommand{\scriptPNineNineGainLow}" in (folder / "numbers.tex").read_text()
    assert not any(str(workspace).encode() in content for content in files(folder).values())

    packed = rl.load(folder)
    pd.testing.assert_frame_equal(packed.frame("stall_s"), runs.frame("stall_s"))
    pd.testing.assert_frame_equal(packed.rows[1].intervals(), runs.rows[1].intervals())


def test_a_change_to_the_packed_timelines_is_noticed(workspace, tmp_path):
    shutil.copytree(workspace / "figures" / NAME, tmp_path / NAME)
    file = next(tmp_path.rglob("packed.parquet"))
    pd.read_parquet(file).assign(operations=1).to_parquet(file)
    with pytest.raises(rl.StoreError, match="has changed"):
        rl.load(tmp_path / NAME).rows[0].intervals()


def test_its_data_alone_gives_the_same_bytes_with_no_native_code(workspace, tmp_path):
    shutil.copytree(workspace / "figures", tmp_path / "theirs")
    (tmp_path / "sitecustomize.py").write_text(
        "import rockslab.measure.runner as runner\nrunner.native_file = None\n"
    )
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    succeed("publish", "--results=theirs", "--to=again", cwd=tmp_path, env=environment)
    assert files(tmp_path / "again") == files(workspace / "figures")


def test_another_size_replaces_only_what_was_published(workspace, tmp_path):
    shutil.copytree(workspace / "figures" / NAME, tmp_path / NAME)
    (tmp_path / NAME / "notes.md").write_text("mine")
    succeed("publish", "--results", workspace / "results", "--size=slide", "--to", tmp_path)
    widths = {struct.unpack(">I", f.read_bytes()[16:20])[0] for f in tmp_path.rglob("*.png")}
    assert widths == {1920}
    assert (tmp_path / NAME / "notes.md").read_text() == "mine"


def test_smoke_results_and_other_peoples_folders_are_refused(workspace, tmp_path, results):
    (tmp_path / "figures" / NAME).mkdir(parents=True)
    (tmp_path / "figures" / NAME / "mine.pdf").touch()
    refusal = rockslab(
        "publish", "--results", workspace / "results", "--to", tmp_path / "figures"
    ).stderr
    assert "did not make" in refusal
    succeed("run", NAME, "--scale=smoke", cwd=workspace)
    onto_results = rockslab("publish", "--results=results", "--to", results, cwd=workspace)
    assert "holds results" in onto_results.stderr
    assert "too short to publish" in rockslab("publish", NAME, "--to", tmp_path / "out").stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("width", [1280, 375])
def test_the_report_in_a_browser(workspace, tmp_path, page, width):
    for machine in ("here", "there"):
        shutil.copytree(workspace / "results", tmp_path / machine)
    executed = tmp_path / "there" / NAME / f"{NAME}.ipynb"
    notebook = json.loads(executed.read_text())
    next(line for line in notebook["metadata"]["rockslab"] if "run" in line)["machines"][0][
        "cores"
    ] = 96
    executed.write_text(json.dumps(notebook))
    succeed("report", "--results", tmp_path / "here", tmp_path / "there")

    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((tmp_path / "here/index.html").as_uri())
    assert page.locator("th").all_inner_texts()[2:] == ["Machine 1", "Machine 2"]
    assert page.locator("h2").first.inner_text() == NAME
    assert "<img src=x> costs" in page.inner_text("table")
    for link in page.eval_on_selector_all("a", "links => links.map(a => a.href)"):
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        page.goto(link)
        assert (page.title(), page.locator("script").count()) == (NAME, 0)
        assert (
            page.eval_on_selector_all("img", "all => all.map(i => i.naturalWidth > 0)")
            == [True] * 3
        )
        assert page.locator("details[open]").count() == 0
    assert "96 cores" in page.inner_text("body")
    page.locator("a").click()
    assert page.title() == "Claims and verdicts"
    assert all(url.startswith(("file:", "data:")) for url in requests)


def test_init_makes_a_workspace_once(tmp_path):
    succeed("init", tmp_path / "lab")
    assert {"notebooks/tour.ipynb", "experiments/badger/study.toml"} < files(
        tmp_path / "lab"
    ).keys()
    assert "exists already" in rockslab("init", tmp_path / "lab").stderr
