"""Prints docs/findings.md, from the reference run in figures/."""

import tomllib
from collections import Counter
from pathlib import Path

from rockslab.present.markup import markdown_table
from rockslab.present.tables import scorecard_table
from rockslab.store.executed import Executed, executed_studies

ROOT = Path(__file__).resolve().parent.parent
INTRODUCTION = """\
# What each source claimed, and what we found

The reference run: every study at `{scale}`, on {cores} {cpu} cores with {memory_gib} GiB, Linux
{kernel} and {filesystem}. Of {count} claims, the verdicts are {tally}.

Brackets hold 95% intervals, and each [verdict](method.md#verdicts) follows from its interval alone.
The notes name the conditions that this machine lacked, and the
[validity checks](method.md#validity-checks) that fired. A claim that needs more cores is not
refuted by a verdict on fewer. Each notebook explains its numbers.

`make notebooks SCALE={scale}` measures it all again, and writes this page.
"""
SECTION = """
## {name}

{author}, [{title}]({url}), {date}.
See [the notebook](../notebooks/{name}.ipynb), and [its figures and data](../figures/{name}).

{table}"""


def introduction(studies: list[Executed]) -> str:
    verdicts = Counter(claim["verdict"] for study in studies for claim in study.claims)
    tally = ", ".join(f"{count} `{verdict}`" for verdict, count in verdicts.most_common())
    machine, scale = studies[0].machines[0], studies[0].scale
    return INTRODUCTION.format(**machine, scale=scale, count=verdicts.total(), tally=tally)


def section(study: Executed) -> str:
    source = tomllib.loads((study.folder / "study.toml").read_text(encoding="utf-8"))["source"]
    table = markdown_table(scorecard_table(study.claims)).replace("--:", ":--")
    return SECTION.format(**source, name=study.name, table=table)


studies = [study for study in executed_studies(ROOT / "figures") if study.claims]
print(introduction(studies), *map(section, studies), sep="", end="")
