"""Results as tables of formatted text, for reading."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from rockslab.analyse.runs import Runs
from rockslab.common.files import Json
from rockslab.common.units import format_metric
from rockslab.present.labels import factor_words
from rockslab.present.prose import show
from rockslab.present.scorecard import scorecard_row


def table(
    runs: Runs,
    metrics: Mapping[str, str] | Sequence[str],
    published: pd.DataFrame | None = None,
    intervals: bool = False,
    **where: Any,
) -> pd.DataFrame:
    """A row for each metric and a column for each arm. A dict gives the rows their headings.

    With `published`, whose columns are named like the metrics and whose index holds the arms'
    labels, each of the source's rows stands above ours.
    """
    runs = runs.where(where)
    headings = metrics if isinstance(metrics, Mapping) else {name: name for name in metrics}
    factors = [f for f in runs.factors if len(runs.levels(f)) > 1] or runs.factors
    arms = runs.split(*factors)
    columns = _arm_index(list(arms), factors)

    rows: dict[Any, list[str]] = {}
    for heading, metric in headings.items():
        if published is not None and metric in published:
            theirs = published[metric].reindex(list(columns))
            rows[heading, "published"] = [format_metric(metric, value) for value in theirs]
        ours = [format(arm.estimate(metric), "" if intervals else "value") for arm in arms.values()]
        rows[heading if published is None else (heading, "measured")] = ours

    return pd.DataFrame(list(rows.values()), index=pd.Index(list(rows)), columns=columns)


def totals(runs: Runs, counts: Mapping[str, str], **where: Any) -> pd.DataFrame:
    """A row for each arm, with counts summed over its trials. The dict gives the headings."""
    runs = runs.where(where)
    arms = runs.split(*runs.factors)
    rows = [
        {heading: round(arm.total(name)) for heading, name in counts.items()}
        for arm in arms.values()
    ]
    return pd.DataFrame(rows, index=_arm_index(list(arms), runs.factors))


def scorecard_table(claims: Sequence[Json]) -> pd.DataFrame:
    """From the rows of claims.json."""
    return pd.DataFrame(map(scorecard_row, claims))


def starred(claims: Sequence[Json]) -> pd.DataFrame:
    """The same for a narrow page: a star for unmet conditions, in the place of the notes."""
    table = scorecard_table(claims)
    table["Verdict"] += ["*" if claim["unmet"] else "" for claim in claims]
    return table.drop(columns="Notes")


def show_left_aligned(sentences: pd.DataFrame) -> None:
    html = sentences.to_html(index=False, justify="left", border=0)
    html = html.replace("<td>", '<td style="text-align: left">')
    show(sentences.to_string(index=False), {"text/html": html})


def _arm_index(arms: list[tuple[Any, ...]], factors: list[str]) -> "pd.Index[Any]":
    labels = [levels[0] if len(levels) == 1 else levels or "" for levels in arms]
    return pd.Index(labels).set_names([factor_words(factor) for factor in factors] or [""])
