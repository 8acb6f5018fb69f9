"""The model and misuse tests again, on an extension built with AddressSanitizer."""

import os
import subprocess

from helpers import BIN, ROOT

LOAD = """
import importlib.util, sys
spec = importlib.util.spec_from_file_location("rockslab.rocksdb._native", {file!r})
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
"""


def test_under_address_sanitizer(tmp_path):
    build = ROOT / "build/native"
    subprocess.run([BIN / "cmake", "--build", build, "-t", "sanitized"], check=True)
    (file,) = build.rglob("sanitized*.so")
    (tmp_path / "sitecustomize.py").write_text(LOAD.format(file=str(file)))
    environment = os.environ | {
        "PYTHONPATH": str(tmp_path),
        "PYTHONMALLOC": "malloc",
        "LD_LIBRARY_PATH": str(BIN.parent / "lib"),
        "LD_PRELOAD": "libasan.so",
        "ASAN_OPTIONS": "detect_leaks=0",  # Python leaks by design
    }

    def python(*words):
        command = [BIN / "python", *map(str, words)]
        return subprocess.run(command, env=environment, capture_output=True, text=True, cwd=ROOT)

    assert "sanitized" in python("-c", "from rockslab.rocksdb import _native as n; print(n)").stdout
    tests = [f"tests/rocksdb/test_{name}.py" for name in ("model", "misuse", "arrays")]
    done = python("-m", "pytest", "-s", f"--basetemp={tmp_path / 'inner'}", *tests)
    assert done.returncode == 0, done.stdout + done.stderr
