"""Sentences made from results, so that a notebook stays true on another machine."""

import html
import inspect
import sys
from typing import Any

from rockslab.analyse.estimate import Estimate


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def show(plain: str, rich: dict[str, str], **how: Any) -> Any:
    """Display `rich`, by MIME type, in a notebook. Elsewhere print `plain`."""
    if not in_notebook():
        return print(plain)
    display = sys.modules["IPython.display"].display
    return display({"text/plain": plain, **rich}, raw=True, **how)


def say(markdown: str) -> None:
    """Show a paragraph. It may be an indented f-string with estimates in it."""
    text = inspect.cleandoc(markdown)
    show(text, {"text/markdown": text})


def note(text: str) -> dict[str, str]:
    """Plain text as a small aside."""
    return {"text/html": f'<p style="opacity: 0.75; font-size: 0.9em">{html.escape(text)}</p>'}


def change(ratio: Estimate) -> str:
    """What a ratio says of its subject: "rises 2.10× [1.90×, 2.32×]", and so on."""
    if not ratio.differs_from(1):
        return f"shows no clear change, at {ratio}"
    return f"{'rises' if ratio.value > 1 else 'falls to'} {ratio}"
