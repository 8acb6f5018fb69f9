"""Create or update the environment in .conda/ from environment.yml.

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

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / "environment.yml"
PREFIX = ROOT / ".conda"


def install_with_conda(tool: str) -> None:
    # `env update` ignores changed pins in some versions; the package cache makes this quick.
    shutil.rmtree(PREFIX, ignore_errors=True)
    command = [tool, "env", "create", "--yes", "--quiet", "-p", str(PREFIX), "-f", str(ENVIRONMENT)]
    subprocess.run(command, check=True)


def install_with_rattler() -> None:
    shutil.rmtree(PREFIX, ignore_errors=True)
    with tempfile.TemporaryDirectory() as folder:
        python = sys.executable
        if importlib.util.find_spec("pip") is None:
            venv.create(Path(folder, "venv"), with_pip=True)
            python = str(Path(folder, "venv/bin/python"))
        packages = ["py-rattler==0.30.0", "PyYAML==6.0.3"]
        subprocess.run([python, "-m", "pip", "install", "-q", "-t", folder, *packages], check=True)
        script = [python, str(ROOT / "tools/rattler_install.py"), str(ENVIRONMENT), str(PREFIX)]
        subprocess.run(script, check=True, env={**os.environ, "PYTHONPATH": folder})


def escape_spaces_for_gcc() -> None:
    """conda-forge's GCC has the prefix in its specs unquoted, where a space would split it."""
    for specs in PREFIX.glob("lib/gcc/*/*/*specs") if " " in str(PREFIX) else []:
        prefix = os.fsencode(PREFIX)
        specs.write_bytes(specs.read_bytes().replace(prefix, prefix.replace(b" ", b"\\ ")))


def main() -> None:
    tool = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
    print(f"Creating .conda/ with {tool or 'py-rattler'}", flush=True)
    try:
        if tool:
            install_with_conda(tool)
        else:
            install_with_rattler()
    except subprocess.CalledProcessError as error:
        sys.exit(f"Could not create .conda/: {error}")
    escape_spaces_for_gcc()


if __name__ == "__main__":
    main()
