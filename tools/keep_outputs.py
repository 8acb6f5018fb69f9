"""Copy the executed studies from results/ into notebooks/, without papermill's additions.

A committed notebook must not keep its injected parameters: they would override the defaults.
"""

import json
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

for target in sorted(ROOT.glob("notebooks/*.ipynb")):
    executed = ROOT / "results" / target.stem / target.name
    if not executed.exists():
        continue
    notebook = json.loads(executed.read_bytes())
    for name in ("papermill", "rockslab", "widgets"):
        notebook["metadata"].pop(name, None)
    cells = [c for c in notebook["cells"] if "injected-parameters" not in c["metadata"]["tags"]]
    for cell in cells:
        cell["metadata"] = {"tags": cell["metadata"]["tags"]} if cell["metadata"]["tags"] else {}
    text = json.dumps({**notebook, "cells": cells}, indent=1, ensure_ascii=False, sort_keys=True)
    target.write_text(text + "\n", encoding="utf-8")
    print(target.relative_to(ROOT))
