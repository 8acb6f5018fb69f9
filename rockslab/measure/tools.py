"""Finds the outside programs that a few measurements need."""

import shutil
import sysconfig

from rockslab.common.errors import ResourceError
from rockslab.measure.environments import environment_of

PACKAGES = {"fio": "fio", "nm": "binutils"}


def program(name: str, purpose: str) -> str:
    """The environment's own, or the one on the PATH, or else conda-forge's, fetched once."""
    if found := shutil.which(name, path=sysconfig.get_path("scripts")) or shutil.which(name):
        return found
    try:
        return str(environment_of([PACKAGES[name]]) / "bin" / name)
    except ResourceError as error:
        raise ResourceError(f"{purpose} needs {name}; please install it. {error}") from None
