"""`rockslab bench`."""

import json
import os
import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rockslab.common import settings
from rockslab.common.errors import ResourceError, SpecError
from rockslab.common.files import read_text
from rockslab.describe.design import design
from rockslab.describe.engines import Badger, Engine, Null, RocksDB
from rockslab.foreign.db_bench import places
from rockslab.foreign.db_bench.command import DbBench
from rockslab.foreign.db_bench.results import result_line, result_row
from rockslab.foreign.db_bench.shell import Invocation, is_program, read_invocation
from rockslab.lab.sweep import measure
from rockslab.measure.scratch import temporary_folder

ENGINES: dict[str, Engine] = {"rocksdb": RocksDB(), "badger": Badger(), "null": Null()}


def run_bench(words: list[str], engine: str, repeats: int, as_json: bool) -> None:
    command = DbBench.of(_invocation(words), ENGINES.get(engine) or RocksDB(build=engine))
    if command.refusals:
        raise SpecError("\n".join(command.refusals))
    rows, findings = [], []
    with _scratch_on_its_device(folder := places.folder(command.flags, command.environment)):
        setups = command.setups()
        if folder and not command.flags.take("use_existing_db", False):
            with suppress(OSError):  # as db_bench leaves one, for a later --use_existing_db
                folder.mkdir(exist_ok=True)
        for note in command.notes:
            print(note, file=sys.stderr)
        for steps, setup in setups:
            name = ",".join(dict.fromkeys(step.benchmark for step in steps if not step.warm_up))
            planned = design(setup, {}, repeats, command.seed)
            runs = measure(name, planned, settings.study_folder("bench"), fresh=True)
            for step, its in zip(steps, runs.steps(), strict=True):
                if not step.warm_up:
                    rows.append(result_row(step.benchmark, its))
                    findings += [f"{step.benchmark}: {f.check}: {f}" for f in its.checks()]
    print(json.dumps(rows, indent=1) if as_json else "\n".join(map(result_line, rows)))
    for finding in dict.fromkeys(findings):
        print(finding, file=sys.stderr)


def _invocation(words: list[str]) -> Invocation:
    """Flags, or a whole command in quotes or in a file, and flags that override its own."""
    if not words or (words[0].startswith("-") and " -" not in words[0]):
        return Invocation(words)
    if at := next((n + 1 for n, word in enumerate(words) if is_program(word)), 0):
        text, rest = shlex.join(words[:at]) + " --benchmarks=", words[at:]
    else:
        text, rest = words[0], words[1:]
        if len(text.split()) == 1 or os.path.isfile(text):  # noqa: PTH113 (Path balks at long text)
            text = read_text(Path(text))
    call = read_invocation(text)
    call.arguments += rest
    return call


@contextmanager
def _scratch_on_its_device(folder: Path | None) -> Iterator[None]:
    """--db chooses the device. Where the usual scratch folder is on that one, it serves."""
    if folder is None or places.medium(folder) == "ram":
        yield
        return
    if not folder.parent.is_dir() or folder.is_file():
        raise ResourceError(
            f"--db={folder} cannot be a folder here. Give another, or --db= for none."
        )
    if places.device(folder) == places.device(settings.scratch_folder()):
        yield
        return
    outside = folder if folder.is_dir() and not (folder / "CURRENT").exists() else folder.parent
    if places.device(outside) != places.device(folder):
        raise ResourceError(
            f"The database fills the top folder of its disk, {folder}. Move it down one."
        )
    with temporary_folder(outside) as scratch:
        os.environ["ROCKSLAB_SCRATCH"] = str(scratch)
        yield
