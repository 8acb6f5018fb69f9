"""Builds the RocksDB engine against another RocksDB: conda-forge's, an install or a source tree."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import rockslab
from rockslab.common import settings
from rockslab.common.errors import ResourceError, SpecError, unknown
from rockslab.common.files import claim_folder, is_ours
from rockslab.describe.engines import RocksDB
from rockslab.measure.engines import LINKED_LIBRARY, engine_facts
from rockslab.measure.environments import environment_of
from rockslab.measure.lock import machine_lock
from rockslab.measure.machine import cores

LIBRARY = "librockslab_rocksdb.so"
OLDEST = (6, 29)
TOOLCHAIN = ["cxx-compiler", "cmake", "ninja", "nlohmann_json", "snappy", "lz4-c", "zstd", "zlib"]
FROM_SOURCE = {
    **dict.fromkeys(
        ["ROCKSDB_BUILD_SHARED", "WITH_SNAPPY", "WITH_LZ4", "WITH_ZSTD", "WITH_ZLIB"], "ON"
    ),
    **dict.fromkeys(["WITH_TESTS", "WITH_TOOLS", "WITH_BENCHMARK_TOOLS", "WITH_GFLAGS"], "OFF"),
    **{"FAIL_ON_WARNINGS": "OFF", "USE_RTTI": "ON", "CMAKE_BUILD_TYPE": "Release"},
}


def builds() -> list[str]:
    return sorted(file.parent.name for file in settings.engines_folder().glob(f"[!.]*/{LIBRARY}"))


def build_named(name: object) -> str | None:
    """A notebook's parameter turns the name 9.10 into the number 9.1."""
    if name is None or isinstance(name, str):
        return name
    equal = [b for b in builds() if re.fullmatch(r"\d+(\.\d+)?", b) and float(b) == name]
    if len(equal) > 1:
        raise SpecError(f"engine={name} could be {' or '.join(equal)}. Put it in quotes.")
    return equal[0] if equal else str(name)


def add_build(name: str, source: str | Path, say: Callable[[str], None] = print) -> str:
    """`source` is a version or a folder. Returns the version. A failure keeps the old build."""
    RocksDB(build=name)
    if name in ("rocksdb", "badger", "null"):
        raise SpecError(f"{name!r} is the name of an engine that rockslab has. Choose another.")
    folder = claim_folder(settings.engines_folder() / name)
    try:
        if isinstance(source, Path):
            tools = _toolchain()
            include, library, compiler = _local(source.expanduser().resolve(), folder, tools, say)
        else:
            say(f"Fetching RocksDB {source} from conda-forge")
            prefix, tools = _from_conda_forge(source), _toolchain()
            include, library, compiler = (
                prefix / "include",
                prefix / "lib/librocksdb.so",
                tools / "bin/g++",
            )
        say("Building the engine")
        with tempfile.TemporaryDirectory(dir=folder) as work:
            defines = {
                "ROCKSDB_INCLUDE": include,
                "ROCKSDB_LIBRARIES": library,
                "JSON_INCLUDE": tools / "include",
            }
            sources = next(Path(p) for p in rockslab.__path__ if Path(p, "native").is_dir())
            _cmake(tools, compiler, sources / "native/engines/rocksdb", Path(work), defines, "all")
            Path(work, LINKED_LIBRARY).symlink_to(library)
            for file in (LINKED_LIBRARY, LIBRARY):
                Path(work, file).replace(folder / file)
        return engine_facts(RocksDB(build=name)).version
    finally:
        if not (folder / LIBRARY).exists() and not (folder / "rocksdb").exists():
            shutil.rmtree(folder)


def remove_build(name: str) -> None:
    if name not in builds() or not is_ours(settings.engines_folder() / name):
        raise unknown("build", name, builds())
    shutil.rmtree(settings.engines_folder() / name)


def _toolchain() -> Path:
    own = Path(sys.prefix)
    has = all(
        (own / part).exists() for part in ("bin/g++", "bin/cmake", "bin/ninja", "include/nlohmann")
    )
    return own if has else environment_of(TOOLCHAIN)


def _from_conda_forge(version: str) -> Path:
    if not re.fullmatch(r"\d+(\.\d+){0,2}(\.x)?", version):
        raise SpecError(f"{version!r} is no version. Give --version, such as 9.10, or --path.")
    numbers = tuple(map(int, re.findall(r"\d+", version)))
    if (*numbers, 99)[:2] < OLDEST:
        raise SpecError(f"The engine builds against RocksDB {OLDEST[0]}.{OLDEST[1]} and later.")
    return environment_of([f"rocksdb={version.removesuffix('.x')}"])


def _local(
    root: Path, folder: Path, tools: Path, say: Callable[[str], None]
) -> tuple[Path, Path, Path]:
    """Its headers, its library, and the compiler that suits it. Nothing is written in `root`."""
    if not (root / "include/rocksdb/db.h").is_file():
        raise SpecError(
            f"{root} is no RocksDB install or source tree: it lacks include/rocksdb/db.h."
        )
    for place in ("lib", "lib64", "lib/*-linux-gnu", ".", "build"):
        for library in root.glob(f"{place}/librocksdb.so"):
            system = shutil.which("c++", path=os.defpath) and not (root / "conda-meta").is_dir()
            return root / "include", library, Path("/usr/bin/c++") if system else tools / "bin/g++"
    if not (root / "CMakeLists.txt").is_file():
        raise SpecError(f"{root} has no librocksdb.so. Build RocksDB as a shared library.")
    say("Building RocksDB itself, which takes long on few cores")
    defines = FROM_SOURCE | {"CMAKE_PREFIX_PATH": tools}
    _cmake(tools, tools / "bin/g++", root, folder / "rocksdb", defines, "rocksdb-shared")
    return root / "include", folder / "rocksdb/librocksdb.so", tools / "bin/g++"


def _cmake(
    tools: Path,
    compiler: Path,
    source: Path,
    build: Path,
    defines: Mapping[str, object],
    target: str,
) -> None:
    defines = {**defines, "CMAKE_CXX_COMPILER": compiler, "CMAKE_MAKE_PROGRAM": tools / "bin/ninja"}
    configure = [
        "-S",
        source,
        "-B",
        build,
        "-G",
        "Ninja",
        *(f"-D{n}={v}" for n, v in defines.items()),
    ]
    path = os.pathsep.join([str(compiler.parent), os.environ.get("PATH", os.defpath)])
    for arguments in (configure, ["--build", build, "-t", target, "-j", cores()]):
        command = [str(tools / "bin/cmake"), *map(str, arguments)]
        with machine_lock():  # a compiler would disturb any trial
            done = subprocess.run(
                command, capture_output=True, text=True, env=os.environ | {"PATH": path}
            )
        if done.returncode:
            lines = (done.stdout + done.stderr).splitlines()
            said = [
                line for line in lines if re.search("error|undefined", line, re.IGNORECASE)
            ] or lines
            raise ResourceError("The build failed:\n" + "\n".join(line[:300] for line in said[:12]))
