"""What runs against the database, and for how long."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self

from pydantic import ConfigDict, Field, InstanceOf, field_validator, model_validator

from rockslab.common.errors import SpecError, unknown
from rockslab.common.files import Json
from rockslab.describe.keys import Append
from rockslab.describe.operations import Group, Operation
from rockslab.describe.ordering import SnapshotCheck, VersionedBatch
from rockslab.describe.service import Service
from rockslab.describe.spec import Seconds, Spec

MOST_INTERVALS = 100_000


class Workload(Spec):
    """Named thread groups that run side by side.

    `Workload(readers=Get(threads=4), writer=Put(rate=10_000), seconds=5)`

    It ends after `seconds`, or when every group that has a `count` has reached it.
    """

    model_config = ConfigDict(extra="allow")

    __pydantic_extra__: dict[str, InstanceOf[Group]] = Field(init=False)

    seconds: Seconds | None = Field(default=None, gt=0)
    warmup: Seconds | None = None
    """Untimed seconds first. By default a fifth of `seconds` or, for short trials, up to half.
    A counted workload has none by default, since a warm-up's writes would change the load."""
    before: tuple[InstanceOf[Spec], ...] = ()
    """What runs first, one after another, on the same database. A counted group runs untimed, and
    a whole workload is measured as a step of its own."""
    interval: Seconds | None = Field(default=None, ge=0.01)
    """The timeline's step in seconds. By default 0.1, or more for a long trial."""
    drain: bool = True
    """After writes, wait for compaction and record sizes and amplification again."""
    digest: bool = False
    """At the end, read everything and record a hash, which equal contents make equal."""
    service: InstanceOf[Service] = Service()
    """What groups with `connections` talk to."""
    crash_within: Seconds | None = Field(default=None, gt=0)
    """After the timed part, run on and kill the process at a random moment within these seconds.
    Then reopen the database, and count the acknowledged writes that are `lost`."""

    if TYPE_CHECKING:

        def __init__(self, **groups_and_fields: Any) -> None: ...

    @field_validator("before", mode="before")
    @classmethod
    def _one_or_many(cls, before: Any) -> Any:
        return (before,) if isinstance(before, Spec) else before

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.groups:
            raise SpecError("name at least one thread group, as in Workload(readers=Get(), ...)")
        if self.seconds is None and not self.counted:
            raise SpecError("it would never end; give it seconds=, or give a group count=")
        for step in self.before:
            if isinstance(step, Workload) and (step.before or step.crash_within or step.digest):
                raise SpecError(
                    "a workload in before= cannot have before=, crash_within= or digest="
                )
            if not isinstance(step, Workload) and not (isinstance(step, Group) and step.count):
                raise SpecError("each group in before= needs a count=")
        for name in self.groups.keys() & {"engine", "dataset", "workload", "host"}:
            raise SpecError(f"{name!r} cannot name a group, because vary= uses that name")
        if "service" in self.model_fields_set and not any(
            g.connections for g in self.groups.values()
        ):
            raise SpecError("no group uses its service=; give one connections=")
        if (self.seconds or 0) / self.interval_s > MOST_INTERVALS:
            raise SpecError(f"more than {MOST_INTERVALS:,} intervals; lengthen interval=")
        return self

    @model_validator(mode="after")
    def _check_crash(self) -> Self:
        groups = self.groups.values()
        writes = [op for group in groups for op in group.operations.values() if op.writes]
        if self.crash_within and not (writes and all(isinstance(w.keys, Append) for w in writes)):
            raise SpecError(
                "crash_within= needs writers, all with keys=Append(): a lost overwrite cannot be "
                "told from the value before it"
            )
        return self

    @model_validator(mode="after")
    def _check_rows(self) -> Self:
        checks = any(isinstance(operation, SnapshotCheck) for operation in self.operations())
        writers = len(self.versioned_batches)
        if writers > 1 or (checks and not writers):
            raise SpecError("the guarantee checker needs exactly one VersionedBatch group")
        return self

    @property
    def versioned_batches(self) -> list[VersionedBatch]:
        return [group for group in self.operations() if isinstance(group, VersionedBatch)]

    @classmethod
    def _unknown_argument(cls, name: str, value: object) -> SpecError:
        error = unknown("Workload argument", name, cls.model_fields)
        return SpecError(f"{error} Any other name must be a thread group, such as {name}=Get().")

    @property
    def groups(self) -> dict[str, Group]:
        return dict(self.__pydantic_extra__)

    @property
    def steps(self) -> list["Workload"]:
        """Everything that runs, in order, with itself last."""
        before = [s if isinstance(s, Workload) else Workload(untimed=s) for s in self.before]
        return [*before, self]

    @property
    def serves(self) -> bool:
        """Whether the trial has to start our HTTP service."""
        over_http = any(group.connections for step in self.steps for group in step.groups.values())
        return over_http and self.service.url is None

    @property
    def threads(self) -> int:
        return (
            sum(group.threads for group in self.groups.values())
            + self.serves * self.service.threads
        )

    @property
    def counted(self) -> bool:
        return any(group.count for group in self.groups.values())

    @property
    def warmup_s(self) -> float:
        if self.warmup is not None:
            return self.warmup
        if self.counted or not self.seconds:
            return 0
        return min(max(self.seconds / 5, 1), self.seconds / 2, 30)

    @property
    def interval_s(self) -> float:
        return self.interval or max(0.1, round((self.seconds or 0) / 300, 1))

    def operations(self) -> Iterator[Operation]:
        """All of them, the untimed ones too."""
        for step in self.steps:
            for group in step.groups.values():
                yield from group.operations.values()

    @property
    def writes(self) -> bool:
        return any(operation.writes for operation in self.operations())

    def plain(self) -> Json:
        fields = super().plain()
        groups = {name: fields.pop(name) for name in self.groups}
        return {**fields, "warmup": self.warmup_s, "interval": self.interval_s, "groups": groups}
