"""Create an environment from its file: environment.py FILE PREFIX.

Runs on the machine's own python3, with the standard library alone. It uses micromamba, mamba or
conda if there is one, and otherwise fetches py-rattler into a temporary folder.
"""

from __future__ import annotations

import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path


def install_with_rattler(file: Path, prefix: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        python = sys.executable
        if importlib.util.find_spec("pip") is None:
            venv.create(Path(folder, "venv"), with_pip=True)
            python = str(Path(folder, "venv/bin/python"))
        packages = ["py-rattler==0.30.0", "PyYAML==6.0.3"]
        subprocess.run([python, "-m", "pip", "install", "-q", "-t", folder, *packages], check=True)
        script = [python, str(Path(__file__).with_name("rattler_install.py"))]
        environment = {**os.environ, "PYTHONPATH": folder}
        subprocess.run([*script, str(file), str(prefix)], check=True, env=environment)


def escape_spaces_for_gcc(prefix: Path) -> None:
    """conda-forge's GCC has the prefix in its specs unquoted, where a space would split it."""
    for specs in prefix.glob("lib/gcc/*/*/*specs") if " " in str(prefix) else []:
        path = os.fsencode(prefix)
        specs.write_bytes(specs.read_bytes().replace(path, path.replace(b" ", b"\\ ")))


def create(file: Path, prefix: Path) -> None:
    # `env update` ignores changed pins in some versions; the package cache makes this quick.
    shutil.rmtree(prefix, ignore_errors=True)
    # Under `pip install`, these would hide the new environment's packages from its own Python.
    for variable in ("PYTHONPATH", "PYTHONHOME"):
        os.environ.pop(variable, None)
    tool = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
    print(f"Creating {prefix.name}/ with {tool or 'py-rattler'}", flush=True)
    if tool:
        command = [tool, "env", "create", "--yes", "--quiet", "-p", str(prefix), "-f", str(file)]
        subprocess.run(command, check=True)
    else:
        install_with_rattler(file, prefix)
    escape_spaces_for_gcc(prefix)


if __name__ == "__main__":
    try:
        create(Path(sys.argv[1]).absolute(), Path(sys.argv[2]).absolute())
    except subprocess.CalledProcessError as error:
        sys.exit(f"Could not create {sys.argv[2]}: {error}")
