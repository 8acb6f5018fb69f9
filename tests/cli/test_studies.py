"""Every study, end to end, at the smoke scale."""

import json
import re
import subprocess
import tomllib

import nbformat
import pytest
from helpers import BIN, ROOT, rockslab

STUDIES = sorted(file.parent.name for file in ROOT.glob("experiments/*/study.toml"))
STUDIES.remove("template")
VERDICTS = {"reproduced", "same direction", "contradicted", "inconclusive", "not measurable"}
FIELDS = {"study", "claim", "published", "measured", "low", "high", "verdict", "unmet"}


def outputs(path):
    return [o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", [])]


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_runs_and_stock_papermill_reuses_its_trials(study, results, tmp_path):
    done = rockslab("run", study, "--scale", "smoke", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    executed = results / study / f"{study}.ipynb"
    assert [o for o in outputs(executed) if o.output_type in ("stream", "error")] == []
    for private in (ROOT, tmp_path):
        assert str(private) not in executed.read_text()
    figures = [file.stem for file in results.glob(f"{study}/figures/*.pdf")]
    assert len(figures) == sum("image/png" in o.data for o in outputs(executed)) > 2

    rows = json.loads(rockslab("claims", "--json").stdout)
    claims = tomllib.loads((ROOT / "experiments" / study / "study.toml").read_text())["claims"]
    assert [row["claim"] for row in rows] == list(claims)
    assert all(row.keys() >= FIELDS and row["verdict"] in VERDICTS for row in rows)
    assert rows[0]["statement"] in rockslab("claims").stdout

    notebook = ROOT / f"notebooks/{study}.ipynb"
    command = [BIN / "papermill", notebook, tmp_path / "out.ipynb", "-p", "scale", "smoke"]
    subprocess.run(command, check=True, capture_output=True, cwd=tmp_path)
    measured = re.findall(r"(\d+) trials? measured", str(outputs(tmp_path / "out.ipynb")))
    assert set(measured) == {"0"}


def test_a_new_study_runs_as_it_is_and_is_never_overwritten(results, tmp_path):
    name = 'my "first" $study'
    assert rockslab("init", tmp_path).returncode == 0
    assert rockslab("new", name, cwd=tmp_path).returncode == 0
    done = rockslab("run", name, "--scale", "smoke", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    (row,) = json.loads(rockslab("claims", "--json").stdout)
    assert (row["study"], row["verdict"] in VERDICTS) == (name, True)
    assert "exists already" in rockslab("new", name, cwd=tmp_path).stderr
    assert "cannot name" in rockslab("new", "../up", cwd=tmp_path).stderr


@pytest.mark.parametrize(("name", "shown"), [("bindings", "6.29"), ("calibrate", "False alarms")])
def test_the_notebooks_outside_run_all(name, shown, results, tmp_path):
    done = rockslab("run", name, "--scale", "smoke", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert shown in str(outputs(results / name / f"{name}.ipynb"))


@pytest.mark.parametrize("study", sorted(file.stem for file in ROOT.glob("notebooks/*.ipynb")))
def test_a_committed_notebook_has_outputs_and_no_injected_parameters(study):
    notebook = ROOT / f"notebooks/{study}.ipynb"
    tags = [
        tag for cell in nbformat.read(notebook, 4).cells for tag in cell.metadata.get("tags", [])
    ]
    assert tags == ["parameters"]
    assert any("image/png" in output.get("data", {}) for output in outputs(notebook))
