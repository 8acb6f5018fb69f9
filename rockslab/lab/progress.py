"""A progress bar with a time estimate: in a terminal, in a notebook, or relayed to the command."""

import html
import json
import os
import sys
import time
from dataclasses import asdict, dataclass
from typing import Any

from tqdm import tqdm

from rockslab.common import settings
from rockslab.common.files import Json
from rockslab.common.units import format_duration
from rockslab.present.prose import in_notebook, note, show


@dataclass(frozen=True)
class Status:
    text: str
    share: float | None = None
    """How much is done. None marks the closing line."""


def relay(message: Json) -> bool:
    """Tell the `rockslab run` that started this kernel. False if there is none."""
    pipe = settings.relay()
    if pipe is None:
        return False
    # Raises if the command is gone, and so ends the sweep, where a plain open would block.
    with os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "w") as file:
        file.write(json.dumps(message) + "\n")
    return True


class TerminalBar:
    """On stderr. Where that is a file, a line every ten seconds takes the bar's place."""

    def __init__(self) -> None:
        self._bar: tqdm[Any] | None = None
        self._printed_at = time.monotonic()

    def __call__(self, status: Status) -> None:
        if status.share is not None and sys.stderr.isatty():
            if self._bar is None:
                layout = "{percentage:3.0f}% |{bar:20}| {desc}"
                self._bar = tqdm(total=1, bar_format=layout, leave=False, dynamic_ncols=True)
            self._bar.n = status.share
            self._bar.set_description_str(status.text)
        elif status.share is None or time.monotonic() - self._printed_at > 10:
            self.close()
            share = "" if status.share is None else f"{status.share:4.0%} "
            print(share + status.text, file=sys.stderr, flush=True)
            self._printed_at = time.monotonic()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None


class NotebookBar:
    """One output that is updated in place, so that the saved notebook keeps only the last line."""

    def __init__(self) -> None:
        self._handle: Any = None

    def __call__(self, status: Status) -> None:
        if relay(asdict(status)) and status.share is not None:
            return
        rich = note(status.text)
        if status.share is not None:
            bar = f'<progress value="{status.share:.3f}"></progress> {html.escape(status.text)}'
            rich = {"text/html": bar}
        if self._handle is None:
            self._handle = show(status.text, rich, display_id=True)
        else:
            self._handle.update({"text/plain": status.text, **rich}, raw=True)


class Progress:
    """Follows steps whose lengths were estimated, and corrects the estimate as they finish."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._draw = NotebookBar() if in_notebook() else TerminalBar()
        self.expect(0)

    def expect(self, planned_s: float) -> None:
        self._planned_s, self._done_s = planned_s, 0.0
        self._step, self._step_s = "", 0.0
        self._began = self._step_began = time.monotonic()

    @property
    def elapsed_s(self) -> float:
        return time.monotonic() - self._began

    @property
    def has_begun(self) -> bool:
        return bool(self._step)

    def step(self, what: str, planned_s: float) -> None:
        self._done_s += self._step_s
        self._step, self._step_s, self._step_began = what, planned_s, time.monotonic()
        self.tick()

    def tick(self) -> None:
        # A few seconds at the planned speed steady the first corrections.
        slowness = (self._step_began - self._began + 3) / (self._done_s + 3)
        in_step_s = min(time.monotonic() - self._step_began, self._step_s * slowness)
        left_s = max((self._planned_s - self._done_s) * slowness - in_step_s, 0)
        text = f"{self._name}: {self._step}, about {format_duration(left_s)} left"
        self._draw(Status(text, self.elapsed_s / (self.elapsed_s + left_s + 1e-9)))

    def wait(self, what: str = "another measurement on this machine") -> None:
        self._draw(Status(f"{self._name}: waiting for {what}", 0))

    def finish(self, text: str) -> None:
        self._draw(Status(f"{self._name}: {text}"))
