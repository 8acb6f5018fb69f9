"""What a dry run finds out about a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from rockslab.common.units import format_bytes, format_duration


@dataclass(frozen=True)
class Plan:
    name: str
    trials: int
    stored: int
    seconds: float
    disk_bytes: float
    memory_bytes: float
    lacking: list[str]

    @classmethod
    def total(cls, plans: Sequence[Self]) -> Self:
        """Sweeps run one after another, and datasets make way for each other if they must."""
        return cls(
            "in all",
            sum(plan.trials for plan in plans),
            sum(plan.stored for plan in plans),
            sum(plan.seconds for plan in plans),
            max((plan.disk_bytes for plan in plans), default=0),
            max((plan.memory_bytes for plan in plans), default=0),
            [],
        )

    def __str__(self) -> str:
        text = (
            f"{self.trials} trials to measure ({self.stored} stored), "
            f"about {format_duration(self.seconds)}, {format_bytes(self.disk_bytes)} of disk, "
            f"{format_bytes(self.memory_bytes)} of memory"
        )
        return text + "".join(f"\n    cannot run here: needs {lack}" for lack in self.lacking)
