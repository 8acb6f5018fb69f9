import os
import shutil
from contextlib import suppress
from pathlib import Path

import hypothesis
import matplotlib
import matplotlib.pyplot as plt
import psutil
import pytest
from playwright.sync_api import sync_playwright

from rockslab.measure import runner

matplotlib.use("agg")
hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis.settings.register_profile("long", max_examples=2000, deadline=None, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--runner", type=Path, help="another build of the runner, as `make sanitize`'s"
    )


@pytest.fixture(scope="session", autouse=True)
def chosen_runner(request):
    with pytest.MonkeyPatch.context() as patch:
        if other := request.config.getoption("runner"):
            file = other.absolute()
            patch.setattr(runner, "native_file", lambda name: file)
        yield


@pytest.fixture(scope="session", autouse=True)
def shared_folders(tmp_path_factory):
    """Tests share one dataset cache, and never touch the user's."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("ROCKSLAB_")]:
            patch.delenv(name)
        patch.setenv("ROCKSLAB_SCRATCH", str(tmp_path_factory.mktemp("scratch")))
        patch.setenv("ROCKSLAB_RESULTS", str(tmp_path_factory.mktemp("results")))
        patch.setenv("ROCKSLAB_ENGINES", str(tmp_path_factory.mktemp("engines")))
        yield


@pytest.fixture(autouse=True)
def results(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCKSLAB_RESULTS", str(tmp_path / "results"))
    yield tmp_path / "results"
    plt.close("all")


@pytest.fixture(autouse=True)
def no_process_outlives_its_test():
    """A sweep that a failed test left running would hold the machine's lock against the rest."""
    before = set(psutil.Process().children())
    yield
    for child in set(psutil.Process().children()) - before:
        with suppress(psutil.NoSuchProcess):
            child.kill()


@pytest.fixture
def page():
    """A tab of headless Chromium."""
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        yield browser.new_page(viewport={"width": 1280, "height": 1000})
        browser.close()


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """A scratch folder of the test's own."""
    monkeypatch.setenv("ROCKSLAB_SCRATCH", str(tmp_path / "scratch"))
    return tmp_path / "scratch/rockslab-scratch"
