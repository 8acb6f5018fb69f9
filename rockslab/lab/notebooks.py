"""Finds studies' notebooks, and checks the parameters given to them."""

import ast
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import nbformat

from rockslab.common import settings
from rockslab.common.errors import SpecError, unknown

Notebook: TypeAlias = Any

TEMPLATE = "template"


def studies() -> dict[str, Path]:
    """The notebooks that have a file in experiments/. A workspace's own hide rockslab's."""
    return {
        notebook.stem: notebook
        for root in reversed(settings.study_roots())
        for notebook in sorted(root.glob("notebooks/*.ipynb"))
        if (root / "experiments" / notebook.stem / "study.toml").is_file()
        and notebook.stem != TEMPLATE
    }


def find_notebooks(target: str) -> list[Path]:
    """`target` is "all", a notebook's path, or the name of one in notebooks/."""
    if target == "all":
        return list(studies().values())
    if target.endswith(".ipynb") or "/" in target:
        if not Path(target).is_file():
            raise SpecError(f"There is no notebook at {target}.")
        return [Path(target).absolute()]
    roots = reversed(settings.study_roots())
    named = {file.stem: file for root in roots for file in root.glob("notebooks/*.ipynb")}
    if target not in named:
        raise unknown("study", target, sorted(named))
    return [named[target]]


def read_notebook(path: Path) -> Notebook:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)  # type: ignore[no-untyped-call]
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise SpecError(f"{path} is not a Jupyter notebook: {str(error)[:200]}") from None


def without_outputs(notebook: Notebook) -> Notebook:
    for cell in notebook.cells:
        cell.metadata = {"tags": tags} if (tags := cell.metadata.get("tags")) else {}
        if cell.cell_type == "code":
            cell.update(outputs=[], execution_count=None)
    for name in ("papermill", "widgets"):
        notebook.metadata.pop(name, None)
    return notebook


def parameter_names(notebook: Notebook) -> list[str]:
    """What its cell tagged "parameters" assigns."""
    names = []
    for cell in notebook.cells:
        if "parameters" in cell.metadata.get("tags", []):
            lines = [line for line in cell.source.splitlines() if not line.startswith(("%", "!"))]
            try:
                tree = ast.parse("\n".join(lines))
            except SyntaxError as error:
                raise SpecError(f"The parameters cell is not valid Python: {error}.") from None
            names += [
                node.id
                for node in ast.walk(tree)
                if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            ]
    return names


def parameters_for(notebooks: list[Path], given: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Each notebook's share of the parameters. One that no notebook has is an error.

    Papermill alone would only warn, and then run with the default.
    """
    names = [parameter_names(read_notebook(path)) for path in notebooks]
    known = list(dict.fromkeys(name for some in names for name in some))
    for name in given:
        if not known:
            raise SpecError(f"Cannot set {name!r}: the notebook has no cell tagged 'parameters'.")
        if name not in known:
            raise unknown("parameter", name, known)
    return [{name: value for name, value in given.items() if name in some} for some in names]


def parse_value(text: str) -> Any:
    """A Python literal, such as 5, 1e6 or [1, 4], or else the text itself."""
    words = {"true": True, "false": False, "none": None, "null": None}
    if text.lower() in words:
        return words[text.lower()]
    try:
        value = ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text
    if isinstance(value, tuple):
        raise SpecError(
            f"{text!r} could be a list or one number. Write a list in brackets, as '[1, 4]', "
            "and a number without commas."
        )
    return value
