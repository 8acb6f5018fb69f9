"""The build backend: scikit-build-core, after getting the native toolchain if it is missing."""

import hashlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from scikit_build_core import build

ROOT = Path(__file__).resolve().parent.parent


def toolchain() -> Path:
    """The checkout's environment, or one with just the native parts of environment.yml."""
    if (ROOT / ".conda/lib/librocksdb.a").exists():
        return ROOT / ".conda"
    section = re.search(r"# Native parts\n((?:  - .*\n)+)", (ROOT / "environment.yml").read_text())
    assert section is not None
    content = f"channels: [conda-forge, nodefaults]\ndependencies:\n{section[1]}"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser() / "rockslab-toolchain"
    prefix = cache / hashlib.sha256(content.encode()).hexdigest()[:16]
    if not (prefix / ".complete").exists():
        cache.mkdir(parents=True, exist_ok=True)
        (file := prefix.with_suffix(".yml")).write_text(content)
        bootstrap = ROOT / "rockslab/bootstrap/environment.py"
        subprocess.run([sys.executable, bootstrap, file, prefix], check=True)
        (prefix / ".complete").touch()
    return prefix


def use_toolchain() -> None:
    prefix = toolchain()
    os.environ.update(
        PATH=f"{prefix / 'bin'}{os.pathsep}{os.environ.get('PATH', os.defpath)}",
        CXX=str(prefix / "bin/g++"),
        CMAKE_PREFIX_PATH=str(prefix),
        CMAKE_GENERATOR="Ninja",
        GOROOT="",
        GOTOOLCHAIN="local",
    )


build_sdist = build.build_sdist


def build_wheel(*arguments: Any, **keywords: Any) -> str:
    use_toolchain()
    return build.build_wheel(*arguments, **keywords)


def build_editable(*arguments: Any, **keywords: Any) -> str:
    use_toolchain()
    return build.build_editable(*arguments, **keywords)
