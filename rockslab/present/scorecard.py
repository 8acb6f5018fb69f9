"""Verdicts in words, for notebooks and terminals alike."""

from rockslab.common.files import Json
from rockslab.common.units import format_metric


def scorecard_row(row: Json) -> dict[str, str]:
    """From a row of claims.json."""
    published, measured, low, high = (
        "–" if row[name] is None else format_metric(row["unit"], row[name])
        for name in ("published", "measured", "low", "high")
    )
    notes = [
        *([row["reason"]] if row["reason"] else []),
        *(f"needs {condition}" for condition in row["unmet"]),
        *(f"check: {check}" for check in row["checks"]),
    ]
    return {
        "Claim": row["statement"],
        "Published": published,
        "Measured": measured if low == high else f"{measured} [{low}, {high}]",
        "Verdict": row["verdict"],
        "Notes": "; ".join(notes),
    }
