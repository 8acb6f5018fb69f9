"""Key distributions: which keys an operation touches."""

from typing import ClassVar

from pydantic import Field

from rockslab.describe.spec import Count, Share, Spec


class Keys(Spec):
    count: Count | None = None
    """Choose among the first `count` keys only; by default, among all of the dataset's."""


class Uniform(Keys):
    kind: ClassVar[str] = "uniform"


class Sequential(Keys):
    """In key order, and round again. The threads of a group share one sequence."""

    kind: ClassVar[str] = "sequential"


class Unique(Keys):
    """Each key once, in random order, and round again. A group's threads share one sequence."""

    kind: ClassVar[str] = "unique"


class Zipfian(Keys):
    """The key of rank r is chosen in proportion to r ** -skew."""

    kind: ClassVar[str] = "zipfian"

    skew: float = Field(default=0.99, gt=0, le=10)
    scatter: bool = True
    """Spread the popular keys over the whole range, in place of making them the first ones."""


class Latest(Keys):
    """Zipfian over age: the newest key, as `Append` writes them, is the most popular."""

    kind: ClassVar[str] = "latest"

    skew: float = Field(default=0.99, gt=0, le=10)


class Hotspot(Keys):
    """The first `hot_keys` share of the keys gets the `hot_operations` share of the operations."""

    kind: ClassVar[str] = "hotspot"

    hot_keys: float = Field(default=0.2, gt=0, le=1)
    hot_operations: Share = 0.8


class Append(Keys):
    """New keys, in order, after the dataset's last. For writes only."""

    kind: ClassVar[str] = "append"

    count: None = None
