"""The errors that rockslab raises on purpose. Each message names the cause and the remedy."""

import difflib
from collections.abc import Iterable


class RockslabError(Exception):
    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our own code."""
        return [f"{type(self).__name__}: {self}"]


class SpecError(RockslabError, ValueError):
    """Something asked for is unknown or impossible."""


class OptionError(SpecError):
    """An engine refuses the value of one option."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option


class ResourceError(RockslabError):
    """The machine lacks the disk, memory or permission that a run needs."""


class TrialError(RockslabError):
    """The runner failed or was killed."""


class StoreError(RockslabError):
    """A stored result cannot be read."""


class NotMeasuredError(RockslabError):
    """A result was asked of a dry run."""


def unknown(what: str, name: object, known: Iterable[object]) -> SpecError:
    """The error for a name that is not among the known ones, with the closest or the choices."""
    choices = [str(choice) for choice in known]
    lowered = {choice.lower(): choice for choice in choices}
    close = difflib.get_close_matches(str(name).lower(), lowered, n=1)
    if close:
        hint = f" Did you mean {lowered[close[0]]!r}?"
    elif 0 < len(choices) <= 20:
        hint = f" Choose from: {', '.join(choices)}."
    else:
        hint = ""
    return SpecError(f"Unknown {what} {name!r}.{hint}")
