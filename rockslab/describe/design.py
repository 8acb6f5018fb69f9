"""The design of a sweep: its arms, and the order of its trials."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

from rockslab.common.errors import SpecError
from rockslab.common.files import Json, digest
from rockslab.describe.setup import Setup
from rockslab.describe.spec import as_python

MOST_TRIALS = 100_000

Label: TypeAlias = str | int | float | bool
Vary: TypeAlias = Mapping[str, Iterable[Any] | Mapping[Any, Any]]


@dataclass(frozen=True)
class Arm:
    number: int
    labels: dict[str, Label]
    setup: Setup

    def __str__(self) -> str:
        return ", ".join(f"{factor}={label}" for factor, label in self.labels.items())


@dataclass(frozen=True)
class Slot:
    """One trial's place in a sweep."""

    block: int
    position: int
    arm: Arm
    seed: int


@dataclass(frozen=True)
class Design:
    arms: list[Arm]
    repeats: int
    seed: int

    def slots(self) -> Iterator[Slot]:
        """Each block holds every arm once, in its own order, and gives all arms the same keys.

        A block does not depend on how many follow it, so more repeats only add blocks.
        """
        for block in range(self.repeats):
            seed = int(digest([self.seed, block]), 16) >> 11  # exact in any JSON reader
            order = random.Random(seed).sample(self.arms, len(self.arms))
            for position, arm in enumerate(order):
                yield Slot(block, position, arm, seed)

    def plain(self) -> Json:
        arms = [{"labels": arm.labels, "spec": arm.setup.plain()} for arm in self.arms]
        return {"arms": arms, "seed": self.seed}


def design(base: Setup, vary: Vary, repeats: int, seed: int) -> Design:
    """One arm for each combination of the levels in `vary`."""
    repeats, seed = as_python(repeats), as_python(seed)
    if type(repeats) is not int or repeats < 1:
        raise SpecError(f"repeats={repeats!r}: expected a whole number, 1 or more.")
    if type(seed) is not int:
        raise SpecError(f"seed={seed!r}: expected a whole number.")
    if not isinstance(vary, Mapping):
        raise SpecError('vary= takes a dict, such as {"readers.threads": [1, 4]}.')
    factors = {factor: _levels(factor, levels) for factor, levels in vary.items()}
    trials = repeats * math.prod(map(len, factors.values()))
    if trials > MOST_TRIALS:
        raise SpecError(f"This sweep has {trials:,} trials; the limit is {MOST_TRIALS:,}.")

    arms = []
    for number, combination in enumerate(itertools.product(*factors.values())):
        changes: Json = {}
        for _, more in combination:
            for path in changes.keys() & more.keys():
                raise SpecError(f"Two factors in vary= both set {path!r}.")
            changes |= more
        labels = {factor: label for factor, (label, _) in zip(factors, combination, strict=True)}
        arms.append(Arm(number, labels, base.with_changes(changes)))
    return Design(arms, repeats, seed)


def _levels(factor: str, levels: Any) -> list[tuple[Label, Json]]:
    """Each level of a factor, as its label and the changes that it makes."""
    if isinstance(levels, str) or not isinstance(levels, Iterable):
        raise SpecError(f"vary[{factor!r}] must be a list of values, such as [{levels!r}].")
    if factor in {"block", "group", "operation"}:
        raise SpecError(f"{factor!r} cannot name a factor, because results use that name.")
    pairs = levels.items() if isinstance(levels, Mapping) else ((value, value) for value in levels)
    found = []
    for label, value in itertools.islice(pairs, MOST_TRIALS + 1):
        # Only an engine's option can have a dict as its value, and its path has a dot.
        several = isinstance(value, Mapping) and "." not in factor
        found.append((_label(label), dict(value) if several else {factor: value}))
    if not found:
        raise SpecError(f"vary[{factor!r}] has no values.")
    if len({label for label, _ in found}) < len(found):
        raise SpecError(
            f"vary[{factor!r}] repeats a value. To compare equal arms, name them: "
            '{"a": value, "b": value}.'
        )
    return found


def _label(value: Any) -> Label:
    value = as_python(value)
    return value if isinstance(value, str | int | float | bool) else repr(value)
