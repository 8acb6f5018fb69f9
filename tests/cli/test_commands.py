import re

import nbformat
import pytest
from helpers import SMALL, once, rockslab, write_notebook

import rockslab as rl

SWEEP = "runs = rl.sweep(rl.RocksDB(), rl.Dataset(keys=keys), rl.Workload(g=rl.Get(count=9)))"


@pytest.fixture
def notebook(tmp_path):
    parameters = "keys = 10\nlabel: str = 'a'\nsome, more = [1], None"
    cells = [SWEEP, "print(runs.estimate('hits').value, repr((keys, label, some)))"]
    return write_notebook(tmp_path / "my études/mine.ipynb", *cells, parameters=parameters)


def printed(path):
    outputs = [o for cell in nbformat.read(path, 4).cells for o in cell.get("outputs", [])]
    return "".join(output.get("text", "") for output in outputs)


def test_parameters_and_folders_reach_a_users_notebook(notebook, tmp_path):
    label = 'it\'s $(x) "y"'
    flags = ["-p", "keys", "20", "-p", "label", label, "-p", "some", "[1, 4]"]
    folders = ["--results", "out put", "--scratch", "scr atch"]
    done = rockslab("run", notebook, *flags, *folders, cwd=tmp_path)
    assert "out put/mine/mine.ipynb" in done.stdout, done.stderr
    executed = tmp_path / "out put/mine/mine.ipynb"
    assert printed(executed) == f"9.0 {(20, label, [1, 4])!r}\n"
    assert str(tmp_path) not in executed.read_text()
    assert len(rl.load(tmp_path / "out put/mine")) == 5
    assert list(tmp_path.glob("scr atch/rockslab-scratch/datasets/*"))

    assert "5 reused" in rockslab("run", notebook, *flags, *folders, cwd=tmp_path).stderr
    fresh = rockslab("run", notebook, *flags, *folders, "--fresh", cwd=tmp_path)
    assert "5 trials measured" in fresh.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["readwhilewriting", "-p", "scael", "smoke"], "Did you mean 'scale'"),
        (["readwhilewriting", "--scale", "smok"], "Did you mean 'smoke'"),
        (["readwhilewriting", "--scale", "paper"], "needs .* of (disk|memory)"),
        (["readwhilewriting", "-p", "repeats", "0"], "repeats=0"),
        (["readwhilewriting", "-p", "seed", "1,000"], "could be a list or one number"),
        (["readwhilewritting"], "Did you mean 'readwhilewriting'"),
        (["nowhere.ipynb"], "no notebook at"),
        (["readwhilewriting", "--results", "/dev/null/x"], "Cannot write to"),
    ],
)
def test_bad_input_gives_one_clear_error(arguments, message):
    done = rockslab("run", *arguments)
    assert done.returncode == 1
    assert re.search(f"^Error: .*{message}", done.stderr, re.MULTILINE), done.stderr
    assert "Traceback" not in done.stderr


def test_a_failing_notebook_does_not_replace_the_last_good_one(notebook, results):
    rockslab("run", notebook)
    good = (results / "mine/mine.ipynb").read_bytes()
    write_notebook(notebook, "1 / 0")
    assert "ZeroDivisionError in cell [2]" in rockslab("run", notebook).stderr
    assert (results / "mine/mine.ipynb").read_bytes() == good
    assert (results / "mine/mine.failed.ipynb").exists()


def test_a_dry_run_prints_the_plan_and_writes_nothing(results, scratch):
    done = rockslab("run", "readwhilewriting", "--dry-run")
    assert re.search(r"hot: 20 trials.*about \d+ s, .*iB of disk, .*iB of memory", done.stdout)
    assert "in all: 55 trials" in done.stdout
    assert not results.exists()
    assert not scratch.exists()


def test_a_dry_run_finds_a_bad_option_in_a_later_sweep(notebook):
    later = SWEEP.replace("RocksDB()", "RocksDB(blom_bits=1)")
    write_notebook(notebook, SWEEP, "runs.frame()", later, parameters="keys = 10")
    assert "Did you mean 'bloom_bits'" in rockslab("run", notebook, "--dry-run").stderr


def test_claims_with_no_results_says_what_to_do():
    done = rockslab("claims", "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "rockslab run all" in done.stderr


def test_clean_frees_only_what_rockslab_made(scratch, results):
    once(rl.RocksDB(), SMALL, g=rl.Get(count=1))
    (scratch.parent / "mine.txt").write_text("keep")
    assert re.match(r"Freed \d+ KiB", rockslab("clean").stdout)
    assert not list(scratch.rglob("*.sst"))
    assert (scratch.parent / "mine.txt").exists()
    assert len(rl.load(results)) == 1


def test_clean_leaves_an_unmarked_folder_alone(scratch):
    (scratch / "datasets/mine").mkdir(parents=True)
    assert "Nothing to free" in rockslab("clean").stdout
    assert (scratch / "datasets/mine").exists()


def test_doctor_reports_the_engine_and_warns_of_scratch_in_ram():
    done = rockslab("doctor", "--scratch", "/dev/shm")
    assert done.returncode == 0
    assert re.search(r"RocksDB 11\.8.*Badger 4\.", done.stdout)
    assert "would describe tmpfs" in done.stdout
