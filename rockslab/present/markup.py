"""Tables and numbers for a write-up, in CSV, Markdown and LaTeX. Users' text stays text in each."""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

import pandas as pd

from rockslab.common.errors import SpecError
from rockslab.common.files import digest
from rockslab.common.units import significant

SIGNS = {
    "×": "times",
    "≥": "geq",
    "≤": "leq",
    "≈": "approx",
    "≠": "neq",
    "∞": "infty",
    "\N{MICRO SIGN}": "mu",
}
SIGNS |= {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεθλμπρστ"
}
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%#_{}"}
    | {"$": r"\ensuremath{\$}"}  # the text one is a bitmap font in a basic TeX install
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"−": r"\ensuremath{-}", "–": "--"}
    | {sign: f"\\ensuremath{{\\{name}}}" for sign, name in SIGNS.items()}
    | {"*": "{*}", "\n": " "}
)
DIGITS = dict(
    zip(
        "0123456789",
        ["Zero", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine"],
        strict=True,
    )
)


def latex(text: object) -> str:
    return str(text).translate(LATEX)


def csv(table: pd.DataFrame) -> str:
    """A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""

    def inert(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and re.match(r"\s*[=+@-]", cell) else cell

    safe = table.rename(columns=inert).map(inert)
    return safe.to_csv(index=False, float_format="%.10g", lineterminator="\n")


def markdown_table(table: pd.DataFrame) -> str:
    headings, rows, labels = _cells(table)

    def line(cells: list[str]) -> str:
        escaped = [re.sub(r"([\\`*_\[\]<>|&$~])", r"\\\1", " ".join(c.split())) for c in cells]
        return f"| {' | '.join(escaped)} |\n"

    head = [", ".join(filter(None, column)) for column in zip(*headings, strict=True)]
    rule = "|" + ":--|" * labels + "--:|" * (len(head) - labels) + "\n"
    return line(head) + rule + "".join(map(line, rows))


def latex_table(table: pd.DataFrame, text_columns: int = 0) -> str:
    """A tabular, for booktabs. `text_columns` of its first columns hold sentences, and wrap."""
    headings, rows, labels = _cells(table)

    def lines(part: list[list[str]]) -> str:
        return "".join(" & ".join(map(latex, cells)) + " \\\\\n" for cells in part)

    columns = [r"p{0.36\linewidth}"] * text_columns + ["l"] * labels + ["r"] * len(headings[0])
    layout = "".join(columns[: len(headings[0])])
    return (
        f"\\begin{{tabular}}{{{layout}}}\n\\toprule\n{lines(headings)}"
        f"\\midrule\n{lines(rows)}\\bottomrule\n\\end{{tabular}}\n"
    )


def _cells(table: pd.DataFrame) -> tuple[list[list[str]], list[list[str]], int]:
    """The rows of headings, the other rows, and how many columns label them."""
    labelled = not isinstance(table.index, pd.RangeIndex) or table.index.name is not None
    labels = table.index.nlevels * labelled
    headings = [
        [""] * labels + [str(name) for name in table.columns.get_level_values(level)]
        for level in range(table.columns.nlevels)
    ]
    headings[-1][:labels] = [str(name or "") for name in table.index.names[:labels]]
    for heading, name in zip(headings, table.columns.names, strict=True) if labels else []:
        heading[labels - 1] = heading[labels - 1] or str(name or "")
    rows, above = [], None
    for label, values in zip(table.index, table.itertuples(index=False, name=None), strict=True):
        names = [str(part) for part in (label if labels > 1 else [label] * labels)]
        shown = ["", *names[1:]] if labels > 1 and names[0] == above else names
        rows.append(shown + [significant(v) if isinstance(v, float) else str(v) for v in values])
        above = names[0] if names else None
    return headings, rows, labels


def macros(study: str, numbers: Mapping[str, str]) -> str:
    """A command for each number, named in camel case after the study and the number."""
    lines: dict[str, str] = {}
    for name, text in numbers.items():
        command = _letters(study)[0].lower() + _letters(study)[1:] + _letters(name)
        if command in lines:
            raise SpecError(f"Two numbers would both be the macro \\{command}. Rename {name!r}.")
        lines[command] = f"\\newcommand{{\\{command}}}{{{latex(text)}}}\n"
    return "".join(lines.values())


def _letters(name: str) -> str:
    words = re.findall(r"[A-Za-z]+|[0-9]", unicodedata.normalize("NFKD", name)) or digest(name)[:4]
    return "".join(DIGITS.get(word, word[0].upper() + word[1:]) for word in words)
