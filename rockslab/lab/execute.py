"""Runs a notebook through papermill, and listens to its sweeps meanwhile."""

import json
import logging
import os
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import nbformat
import papermill
from nbclient.exceptions import DeadKernelError
from traitlets.config import Config

from rockslab.common import errors, settings
from rockslab.common.errors import RockslabError
from rockslab.common.files import Json, claim_folder, write_atomically
from rockslab.lab.notebooks import Notebook, read_notebook
from rockslab.lab.plan import Plan
from rockslab.lab.progress import Status, TerminalBar


def execute(path: Path, parameters: Json) -> Path:
    """Returns the executed notebook. A failed one is kept beside it, and does not replace it."""
    folder = claim_folder(settings.results_folder() / path.stem)
    executed, failed = folder / path.name, folder / f"{path.stem}.failed.ipynb"
    bar = TerminalBar()
    try:
        notebook, error = _run(path, read_notebook(path), parameters, lambda m: bar(Status(**m)))
    finally:
        bar.close()
    for name in ("input_path", "output_path"):
        notebook.metadata.papermill.pop(name, None)
    text = nbformat.writes(notebook) + "\n"  # type: ignore[no-untyped-call]
    write_atomically(failed if error else executed, text.encode())
    if error:
        raise RockslabError(f"{error}\nThe notebook up to there: {failed}")
    failed.unlink(missing_ok=True)
    return executed


def replay(published: Path, results: Path, size: str | None) -> Path:
    """Runs a published study's notebook on its data. Returns the folder of what it drew."""
    path = published / f"{published.name}.ipynb"
    variables = {
        "ROCKSLAB_REPLAY": str(published.absolute()),
        "ROCKSLAB_RESULTS": str(results.absolute()),
    }
    with _environment(**variables, ROCKSLAB_FIGURE_SIZE=size or "", PYTHONHASHSEED="0"):
        _, error = _run(path.absolute(), read_notebook(path), {}, lambda message: None)
    if error:
        raise RockslabError(f"{published.name} cannot be drawn from its stored trials. {error}")
    return results / published.name


def plan(path: Path, parameters: Json) -> list[Plan]:
    """Runs the notebook without measuring. Cells that need results fail, and are passed over."""
    notebook = read_notebook(path)
    for cell in notebook.cells:
        cell.metadata["tags"] = [*cell.metadata.get("tags", []), "raises-exception"]
    plans: list[Plan] = []
    with _environment(ROCKSLAB_DRY_RUN="1"):
        notebook, _ = _run(path, notebook, parameters, lambda m: plans.append(Plan(**m)))

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    skipped = False
    for raised in (output for output in outputs if output.output_type == "error"):
        # After a skipped cell, others may fail for want of the names that it would have set.
        skipped |= raised.ename == "NotMeasuredError"
        if not skipped or raised.ename == "SpecError":
            raise RockslabError(_describe(raised.ename, raised.evalue))
    return plans


def _run(
    path: Path, notebook: Notebook, parameters: Json, listen: Callable[[Json], None]
) -> tuple[Notebook, str | None]:
    """The executed notebook, and what stopped it, if anything did."""
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as folder, _listening(Path(folder, "relay"), listen) as pipe:
        copy, journal = Path(folder, "notebook.ipynb"), Path(folder, "journal")
        journal.touch()
        nbformat.write(notebook, copy)  # type: ignore[no-untyped-call]
        # Sockets in a private folder, in place of open TCP ports.
        config = Config({"KernelManager": {"transport": "ipc", "ip": str(Path(folder, "kernel"))}})
        with _environment(
            ROCKSLAB_RELAY=str(pipe),
            ROCKSLAB_JOURNAL=str(journal),
            ROCKSLAB_STUDY=path.stem,
            ROCKSLAB_RESULTS=str(settings.results_folder()),
            ROCKSLAB_SCRATCH=str(settings.scratch_folder().parent),
            JUPYTER_PREFER_ENV_PATH="1",  # our own "python3" kernel, not one of the user's
        ):
            error = None
            try:
                papermill.execute_notebook(
                    copy,
                    copy,
                    parameters,
                    kernel_name="python3",
                    language="python",
                    cwd=path.parent,
                    progress_bar=False,
                    request_save_on_cell_execute=False,
                    autosave_cell_every=0,
                    config=config,
                    shutdown_kernel="immediate",
                )
            except papermill.PapermillExecutionError as raised:
                error = _describe(raised.ename, raised.evalue, raised.exec_count)
            except DeadKernelError:
                raise RockslabError(
                    "The notebook's kernel died. Finished trials are kept: run it again."
                ) from None
        executed = read_notebook(copy)
        executed.metadata.rockslab = list(map(json.loads, journal.read_text().splitlines()))
        return executed, error


def _describe(name: str, message: str, cell: Any = None) -> str:
    if hasattr(errors, name):
        return message
    return f"{name}{f' in cell [{cell}]' if cell else ''}: {message}"


@contextmanager
def _environment(**variables: str) -> Iterator[None]:
    before = os.environ.copy()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


@contextmanager
def _listening(pipe: Path, listen: Callable[[Json], None]) -> Iterator[Path]:
    """Makes a named pipe, and hands each JSON line from it to `listen`, on another thread."""
    os.mkfifo(pipe)

    def read(descriptor: int) -> None:
        with os.fdopen(descriptor) as lines:
            for line in iter(lines.readline, "\n"):
                with suppress(OSError):  # our own output may be a pipe that has closed
                    listen(json.loads(line))

    reader = threading.Thread(target=read, args=[os.open(pipe, os.O_RDWR)], daemon=True)
    reader.start()
    try:
        yield pipe
    finally:
        pipe.write_text("\n")
        reader.join()
