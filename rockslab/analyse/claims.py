"""Published claims, and the verdict that a measurement gives each."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from pydantic import Field, model_validator

from rockslab.analyse import validity
from rockslab.analyse.estimate import Estimate
from rockslab.analyse.trial import NO_CAP
from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.describe.spec import Spec


class Claim(Spec):
    """What a source says, written down before measuring."""

    statement: str
    published: float
    unit: str = "ratio"
    """How its numbers print: "ratio", "share", or a metric's name such as "p99_ns"."""
    tolerance: float = Field(default=0.25, gt=0)
    """Values within a factor of 1 + tolerance of the published one count as the same."""
    accept: tuple[float, float] | None = None
    """That range outright, for a claim such as "most" or "none"."""
    no_effect: float | None = None
    """The value if there were nothing to the claim: 1 for a speed-up. It gives a direction."""
    needs_cores: int = 0
    needs_memory_cap: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        low, high = self.band
        if not low <= self.published <= high or low == high:
            raise SpecError("give accept=[low, high], a range that holds the published value")
        if self.no_effect is not None and low <= self.no_effect <= high:
            raise SpecError("no effect at all would count as reproduced; lower the tolerance")
        return self

    @property
    def band(self) -> tuple[float, float]:
        low, high = sorted(self.published * (1 + self.tolerance) ** power for power in (-1, 1))
        return self.accept or (low, high)

    def verdict(self, low: float, high: float) -> str:
        """From a measurement's interval alone."""
        band_low, band_high = self.band
        if band_low <= low and high <= band_high:
            return "reproduced"
        ruled_out = high < band_low or low > band_high
        if self.no_effect is None:
            return "contradicted" if ruled_out else "inconclusive"

        direction = math.copysign(1, self.published - self.no_effect)
        least, most = sorted(direction * (end - self.no_effect) for end in (low, high))
        if least > 0:
            return "same direction"
        # A wide interval that only falls short of the published size may yet show the direction.
        effect = abs(self.published - self.no_effect)
        negligible = most <= max(self.tolerance * abs(self.no_effect), effect / 4)
        return "contradicted" if ruled_out and negligible else "inconclusive"

    def unmet(self, estimate: Estimate) -> list[str]:
        """The conditions that the claim needs and that the measurement lacked."""
        summaries = [trial.summary for trial in estimate.trials]
        cores = min((summary["machine"]["cores"] for summary in summaries), default=math.inf)
        caps = {summary["conditions"]["memory_cap"] for summary in summaries}
        lacking = []
        if cores < self.needs_cores:
            lacking.append(f"{self.needs_cores} cores (had {cores})")
        if self.needs_memory_cap and (had := [NO_CAP[cap] for cap in NO_CAP if cap in caps]):
            lacking.append(f"a memory cap (had {' and '.join(had)})")
        return lacking


@dataclass(frozen=True)
class Verdict:
    name: str
    claim: Claim
    verdict: str
    estimate: Estimate | None = None
    unmet: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    """The validity checks that fired on the trials behind the estimate."""
    reason: str | None = None
    """Why nothing was measured."""

    @classmethod
    def judge(cls, name: str, claim: Claim, estimate: Estimate, unmet: Sequence[str] = ()) -> Self:
        return cls(
            name,
            claim,
            claim.verdict(estimate.low, estimate.high),
            estimate.named(claim.unit),
            [*claim.unmet(estimate), *unmet],
            validity.check(estimate.trials).names,
        )

    def plain(self) -> Json:
        measured = self.estimate
        numbers = [measured.value, measured.low, measured.high] if measured else [math.nan] * 3
        value, low, high = (x if math.isfinite(x) else None for x in numbers)
        return {
            "claim": self.name,
            "statement": self.claim.statement,
            "unit": self.claim.unit,
            "published": self.claim.published,
            "accept": list(self.claim.band),
            "measured": value,
            "low": low,
            "high": high,
            "verdict": self.verdict,
            "unmet": self.unmet,
            "checks": self.checks,
            "reason": self.reason,
        }
