"""The tour and the explorer, in a real JupyterLab."""

import json
import os
import subprocess

import pytest
from helpers import BIN, ROOT, json_when_written
from playwright.sync_api import expect


@pytest.fixture
def tour_url(tmp_path):
    tour = (ROOT / "notebooks/tour.ipynb").read_text().replace('= \\"quick\\"', '= \\"smoke\\"')
    notebook = json.loads(tour)
    for cell in notebook["cells"]:
        cell |= {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else {}
    (tmp_path / "tour.ipynb").write_text(json.dumps(notebook))
    settings = tmp_path / "config/lab/user-settings/@jupyterlab/notebook-extension"
    settings.mkdir(parents=True)
    (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
    news = settings.with_name("apputils-extension")
    news.mkdir()
    (news / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    own = {f"JUPYTER_{name.upper()}_DIR": str(tmp_path / name) for name in ("config", "runtime")}
    command = [BIN / "jupyter-lab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"]
    command += ["--LabApp.news_url=", "--LabApp.extension_manager=readonly"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | own) as lab:
        server = json_when_written(tmp_path, "runtime/jpserver-*.json")
        yield f"{server['url']}lab/tree/tour.ipynb?token={server['token']}"
        lab.terminate()


def test_the_tour_runs_and_the_explorer_redraws(page, tour_url, tmp_path):
    page.goto(tour_url)
    expect(page.get_by_text("| Idle")).to_be_visible(timeout=60_000)
    page.get_by_role("menuitem", name="Run").click()
    page.get_by_role("menuitem", name="Run All Cells", exact=True).click()

    picture = page.locator("img.widget-image")
    expect(picture).to_be_visible(timeout=60_000)
    assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
    assert page.locator(".jp-RenderedImage img").count() == 2  # the tree and the figure
    page.locator(".jp-RenderedImage img").first.scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "tree.png")

    table = page.locator(".widget-html table")
    expect(table.locator("tbody tr")).to_have_count(4)
    before = picture.get_attribute("src")
    page.get_by_label("Metric").select_option("p99_ns")
    expect(table).to_contain_text("p99_ns")
    page.get_by_label("bloom_bits").select_option("10")
    expect(table.locator("tbody tr")).to_have_count(2)
    assert picture.get_attribute("src") != before
    table.scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "explorer.png")

    page.get_by_label("Plot", exact=True).select_option("timeline")
    expect(page.get_by_text("A timeline shows one arm")).to_be_visible()
    page.get_by_label("misses").select_option("1")
    expect(picture).to_be_visible()
