"""Finds the outside programs that the environment provides."""

import shutil
import sysconfig

from rockslab.common.errors import ResourceError


def program(name: str, purpose: str) -> str:
    """The environment's own, even if it is not activated, or else the one on the PATH."""
    found = shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name)
    if found is None:
        raise ResourceError(f"{purpose} needs {name}. Run `make env`, or install it.")
    return found
