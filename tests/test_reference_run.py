"""figures/ holds the reference run, in result format 1. Every later release must open it whole."""

import json
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from helpers import ROOT

import rockslab as rl
from rockslab.lab.execute import replay

FIGURES = ROOT / "figures"
STUDIES = ["badger", "http_latency", "readwhilewriting", "unordered_write", "wal_ramfs"]


@pytest.mark.parametrize("study", STUDIES)
def test_its_data_gives_the_published_verdicts_tables_and_plotted_values(study, tmp_path):
    published = FIGURES / study
    for run in published.glob("data/trials/*/run-1/packed.json.gz"):
        assert {trial.summary["format"] for trial in rl.load(run.parent)} == {1}
    drawn = replay(published, tmp_path, None)

    def verdicts(folder):
        return pd.DataFrame(json.loads((folder / "claims.json").read_text()))

    pd.testing.assert_frame_equal(verdicts(drawn), verdicts(published))
    tables, plots = list(published.glob("tables/*.md")), list(published.glob("*.csv"))
    assert len(tables) > 2 < len(plots)
    for file in tables:
        assert (drawn / "tables" / file.name).read_text() == file.read_text()
    for file in plots:
        pd.testing.assert_frame_equal(pd.read_csv(drawn / "figures" / file.name), pd.read_csv(file))


def test_a_missing_file_of_timelines_is_named(tmp_path):
    shutil.copy(FIGURES / "badger/data/trials/01/run-1/packed.json.gz", tmp_path)
    with pytest.raises(rl.StoreError, match=r"packed\.parquet is damaged"):
        rl.load(tmp_path)[0].rows("event")


def test_the_findings_page_is_that_of_the_data():
    page = subprocess.check_output([sys.executable, ROOT / "tools/print_findings.py"])
    assert page == (ROOT / "docs/findings.md").read_bytes()
