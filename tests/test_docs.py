"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
from helpers import ROOT

import rockslab as rl
from rockslab.lab import sweep

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "python")], ids=lambda p: p.name)
def test_its_examples_run(page, tmp_path, monkeypatch):
    real_design = sweep.design

    def briefly(base, vary, repeats, seed):
        shorter = {"workload.seconds": min(base.workload.seconds, 0.3), "workload.warmup": 0}
        if "engine.build" in vary:  # tests/foreign/test_builds.py adds a real one
            vary = {"engine.build": dict.fromkeys(vary["engine.build"])}
        return real_design(base.replace(shorter), vary, 1, seed)

    monkeypatch.setattr(sweep, "design", briefly)
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path)
    for content in blocks(page, "toml"):
        (tmp_path / "experiments/bloom").mkdir(parents=True)
        (tmp_path / "experiments/bloom/study.toml").write_text(content)
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)
    assert any(isinstance(value, rl.Runs | rl.Profile | rl.rocksdb.DB) for value in names.values())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_its_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings]
