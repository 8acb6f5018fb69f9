"""A study's file, experiments/NAME/study.toml: its source, figures, claims and sizes."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rockslab.analyse.claims import Claim
from rockslab.common import settings
from rockslab.common.errors import SpecError, unknown
from rockslab.common.files import Json
from rockslab.common.units import parse_size
from rockslab.store.executed import note_in_journal

FILE = "study.toml"
SECTIONS = ("source", "published", "claims", "scales")


class Sizes:
    """A scale's table, as attributes."""

    def __init__(self, values: Json) -> None:
        self.__dict__.update({name: _size(name, value) for name, value in values.items()})

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(str(unknown("size in the study's file:", name, self.__dict__)))

    def __repr__(self) -> str:
        return ", ".join(f"{name}={value!r}" for name, value in self.__dict__.items())


def _size(name: str, value: object) -> object:
    if name.endswith("_bytes"):
        return parse_size(value)
    if isinstance(value, str) and re.fullmatch(r"[\d_.]+", value):
        raise SpecError(f"The size {name} is the text {value!r}. Write a number without quotes.")
    return value


@dataclass(frozen=True)
class Experiment:
    source: Json = field(default_factory=dict)
    published: dict[str, Json] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)
    scales: dict[str, Json] = field(default_factory=dict)

    def sizes(self, scale: str, replacements: Json) -> Sizes:
        """A replacement that is None replaces nothing."""
        scales = self.scales or {known: {} for known in settings.SCALES}
        if scale not in scales:
            raise unknown("scale", scale, scales)
        given = {size: value for size, value in replacements.items() if value is not None}
        for size in given.keys() - scales[scale].keys() if scales[scale] else []:
            raise unknown("size", size, scales[scale])
        return Sizes(scales[scale] | given)


def experiment_file(study: str, name: str) -> Path:
    """In the workspace or, failing that, among rockslab's own."""
    files = [root / "experiments" / study / name for root in settings.study_roots()]
    if published := settings.replay():
        files.insert(0, published / name)
    return next(filter(Path.exists, files), files[0])


def read_experiment(name: str) -> Experiment:
    """A study that has no file has no claims and no sizes."""
    file = experiment_file(name, FILE)
    if not file.is_file():
        return Experiment()
    try:
        text = file.read_text(encoding="utf-8-sig")
        note_in_journal({"experiment": text})
        return _parse(tomllib.loads(text))
    except ValueError as error:
        raise SpecError(f"experiments/{name}/study.toml: {error}") from None


def _parse(content: dict[str, Any]) -> Experiment:
    for section, entries in content.items():
        if section not in SECTIONS:
            raise unknown("section", section, SECTIONS)
        if not isinstance(entries, dict) or (
            section != "source" and not all(isinstance(e, dict) for e in entries.values())
        ):
            raise SpecError(f"{section} must be written as tables, such as [{section}.NAME].")
    for name, columns in content.get("published", {}).items():
        lengths = {len(column) if isinstance(column, list) else 0 for column in columns.values()}
        if len(lengths) != 1 or 0 in lengths:
            raise SpecError(
                f"published table {name!r}: its columns must be lists of equal lengths."
            )
    claims = {}
    for name, fields in content.get("claims", {}).items():
        try:
            claims[name] = Claim(**fields)
        except SpecError as error:
            raise SpecError(f"claim {name!r}: {error}") from None
    return Experiment(**{**content, "claims": claims})
