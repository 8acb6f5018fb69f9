"""Side environments from conda-forge, made on first use and kept by the content of their file."""

import fcntl
import subprocess
import sys
from pathlib import Path

from rockslab.bootstrap import environment
from rockslab.common import settings
from rockslab.common.errors import ResourceError
from rockslab.common.files import claim_folder, digest


def side_environment(content: str) -> Path:
    """The folder of the environment that this environment.yml describes."""
    folder = claim_folder(settings.environments_folder())
    prefix = folder / digest(content)
    with prefix.with_suffix(".yml").open("a+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        if not (prefix / ".complete").exists():
            Path(file.name).write_text(content)
            command = [sys.executable, environment.__file__, file.name, str(prefix)]
            made = subprocess.run(command, capture_output=True, text=True)
            if made.returncode:
                said = "\n".join((made.stdout + made.stderr).splitlines()[-12:])
                raise ResourceError(f"Could not make an environment from conda-forge:\n{said}")
            (prefix / ".complete").touch()
    return prefix


def environment_of(packages: list[str]) -> Path:
    listed = "".join(f"  - {package}\n" for package in packages)
    return side_environment(f"channels: [conda-forge, nodefaults]\ndependencies:\n{listed}")
