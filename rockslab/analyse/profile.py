"""Where a workload spends its CPU time, its waiting or its allocations, stack by stack."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import pandas as pd

from rockslab.analyse.estimate import Estimate
from rockslab.analyse.metrics import divide
from rockslab.analyse.trial import Trial
from rockslab.common.errors import SpecError


@dataclass(frozen=True, eq=False, repr=False)
class Profile:
    """Stacks from extra runs. A profiler slows what it watches, so these give no timings.

    A `pattern` is a regular expression, and a stack has it if any of its functions does.
    """

    kind: str
    stacks: pd.DataFrame
    """`block`, `stack` (functions from the root, joined by ";"), `samples` and `weight`. Shares
    are of the weight: time, or bytes allocated."""
    trials: tuple[Trial, ...]

    @classmethod
    def of(cls, trials: list[Trial]) -> Self:
        columns = ["stack", "samples", "weight"]
        parts = [t.rows("stack").reindex(columns=columns).assign(block=t.block) for t in trials]
        stacks = pd.concat(parts, ignore_index=True)
        stacks = stacks.astype({"stack": str, "samples": int, "weight": float})
        return cls(trials[0].spec["profile"], stacks, tuple(trials))

    @property
    def samples(self) -> int:
        return int(self.stacks["samples"].sum())

    def _from(self, pattern: str) -> "pd.Series[str]":
        """Each stack from its first function with the pattern on; empty if it has none."""
        try:
            search = re.compile(pattern).search
        except re.error as error:
            raise SpecError(f"{pattern!r} is not a regular expression: {error}.") from None

        def cut(stack: str) -> str:
            frames = stack.split(";")
            first = next((at for at, frame in enumerate(frames) if search(frame)), len(frames))
            return ";".join(frames[first:])

        return self.stacks["stack"].map(cut).astype(str)

    def within(self, pattern: str) -> Self:
        """Only the stacks that have the pattern, with that function as their root."""
        stacks = self.stacks.assign(stack=self._from(pattern))
        return replace(self, stacks=stacks[stacks["stack"] != ""])

    def share(self, pattern: str) -> Estimate:
        """The share of the weight in stacks that have the pattern, with its interval over runs."""
        weights = self.stacks["weight"]
        inside = weights.where(self._from(pattern) != "", 0)
        samples = {}
        for trial in self.trials:
            run = self.stacks["block"] == trial.block
            block = trial.summary["sweep"]["id"], trial.block
            samples[block] = divide(inside[run].sum(), weights[run].sum())
        return Estimate.of("share", samples, self.trials)

    def shares(self, patterns: Mapping[str, str]) -> pd.DataFrame:
        """A row for each named pattern, over all runs, with the samples that it rests on."""
        parts = {name: self.within(pattern).stacks for name, pattern in patterns.items()}
        total = self.stacks["weight"].sum()
        rows = [(divide(p["weight"].sum(), total), p["samples"].sum()) for p in parts.values()]
        return pd.DataFrame(rows, index=list(parts), columns=["share", "samples"])

    def top(self, count: int = 10) -> pd.DataFrame:
        """The functions with the most weight of their own, and their share with all they call."""
        own: Counter[str] = Counter()
        samples: Counter[str] = Counter()
        with_callees: Counter[str] = Counter()
        for stack, number, weight in self.stacks[["stack", "samples", "weight"]].to_numpy():
            frames = stack.split(";")
            own[frames[-1]] += weight
            samples[frames[-1]] += number
            with_callees.update(dict.fromkeys(frames, weight))
        total = own.total()
        rows = {
            f: (w / total, samples[f], with_callees[f] / total) for f, w in own.most_common(count)
        }
        columns = ["share", "samples", "share_with_callees"]
        return pd.DataFrame.from_dict(rows, orient="index", columns=columns)

    def __repr__(self) -> str:
        return f"{self.kind} profile, {self.samples:,} samples\n{self.top().round(3)}"
