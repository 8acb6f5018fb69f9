"""Starts the native runner, and reads its answer."""

import json
import signal
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import rockslab
from rockslab.common.errors import ResourceError, TrialError
from rockslab.common.files import Json

Tick: TypeAlias = Callable[[], None]
"""Called about once a second during a wait."""


class RunnerKilledError(TrialError):
    """The runner got SIGKILL, which is also how the kernel ends a process short of memory."""


@dataclass(frozen=True)
class Answer:
    result: Json
    stream: list[Json]
    """The lines before the result: intervals, gauges, events and traces."""


def native_file(name: str) -> Path:
    # An editable install keeps the sources and the built files in two folders.
    for folder in rockslab.__path__:
        if (path := Path(folder, "_bin", name)).exists():
            return path
    raise ResourceError(f"rockslab's native part {name} is not built. Run `make env`.")


def start_runner(wrapper: Sequence[str] = ()) -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches only us, and we end it."""
    pipe = subprocess.PIPE
    command = [*wrapper, str(native_file("rockslab-runner"))]
    return subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True)


def run_runner(request: Json, wrapper: Sequence[str] = (), tick: Tick = lambda: None) -> Answer:
    """Run one request in a fresh process. `wrapper` is a command that ends by exec-ing it.

    The output is parsed only afterwards, so that this process is idle while the runner measures.
    """
    with start_runner(wrapper) as process:
        try:
            sending: bytes | None = json.dumps(request).encode()
            while True:
                try:
                    output, errors = process.communicate(sending, timeout=1)
                    break
                except subprocess.TimeoutExpired:
                    sending = None
                    tick()
        finally:
            process.kill()
            process.wait()
    if process.returncode != 0:
        raise failure(process.returncode, output, errors)
    *stream, result = map(json.loads, output.splitlines())
    del result["type"]
    return Answer(result, stream)


def failure(status: int, output: bytes, errors: bytes) -> TrialError:
    if status == -signal.SIGKILL:
        return RunnerKilledError(
            "The runner was killed (SIGKILL), by someone or by the kernel for lack of memory."
        )
    for line in reversed(output.splitlines()):
        if line.endswith(b'"type":"error"}'):
            return TrialError(json.loads(line)["message"])
    how = f"crashed ({signal.strsignal(-status)})" if status < 0 else f"ended with status {status}"
    said = " ".join(errors.decode(errors="replace").splitlines()[:3])
    return TrialError(f"The runner {how}. {said}".strip())
