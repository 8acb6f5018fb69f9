"""Install a conda environment file with py-rattler: rattler_install.py FILE PREFIX."""

import asyncio
import subprocess
import sys
from pathlib import Path

import rattler
import yaml


async def install(file: Path, prefix: Path) -> None:
    environment = yaml.safe_load(file.read_text())
    channels = [name for name in environment["channels"] if name != "nodefaults"]
    specs = [entry for entry in environment["dependencies"] if isinstance(entry, str)]
    sections = [entry for entry in environment["dependencies"] if isinstance(entry, dict)]
    from_pypi = [package for section in sections for package in section["pip"]]

    machine = rattler.VirtualPackage.detect()
    records = await rattler.solve(channels, specs, virtual_packages=machine)
    await rattler.install(records, prefix, show_progress=False)
    if from_pypi:
        pip = [str(prefix / "bin/python"), "-I", "-m", "pip", "install", "-q"]
        subprocess.run([*pip, *from_pypi], check=True)


if __name__ == "__main__":
    asyncio.run(install(Path(sys.argv[1]), Path(sys.argv[2])))
