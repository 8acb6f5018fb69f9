"""Thread groups, and the operations that they make."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from pydantic import ConfigDict, Field, InstanceOf, model_validator

from rockslab.common.errors import SpecError
from rockslab.describe.keys import Append, Keys, Uniform
from rockslab.describe.spec import Count, Share, Spec

MOST_KEYS_PER_CALL = 1_000_000


class Group(Spec):
    """Threads that do the same thing. Each group is measured and reported apart."""

    threads: int = Field(default=1, ge=1, le=4096)
    rate: float | None = Field(default=None, ge=0.001, le=1e9)
    """Operations per second for the whole group, open-loop. By default, a closed loop."""
    burst: Count = 1
    """With a rate, this many operations fall due together, as under db_bench's write limit."""
    count: Count | None = None
    """Stop after this many operations, over the whole group."""
    connections: int | None = Field(default=None, ge=1, le=4096)
    """Go through the workload's HTTP service, on this many connections over the whole group."""
    spin: bool | None = None
    """Whether a paced thread spins up to each start. By default, only if a core is spare."""
    trace: int = Field(default=0, ge=0, le=1_000_000)
    """Keep the key and exact latency of each thread's first `trace` operations."""

    @model_validator(mode="after")
    def _check_group(self) -> Self:
        if self.connections and self.connections < self.threads:
            raise SpecError(f"{self.threads} threads need at least as many connections")
        for operation in self.operations.values() if self.connections else []:
            plain = operation.keys_per_call == 1 and not getattr(operation, "sync", False)
            if operation.kind not in ("get", "put", "delete") or not plain:
                raise SpecError("only Get, Put and Delete can go over HTTP, with no size= or sync=")
        if self.burst > 1 and self.rate is None:
            raise SpecError("burst= needs a rate=")
        return self

    @property
    def operations(self) -> dict[str, "Operation"]:
        raise NotImplementedError


class Operation(Group):
    """One kind of call: a group of its own, or a part of a `Mix`."""

    reads: ClassVar[bool] = False
    writes: ClassVar[bool] = False
    mixes: ClassVar[bool] = True

    keys: InstanceOf[Keys] = Uniform()
    weight: float = Field(default=1, ge=0)
    """How often a `Mix` picks this operation, relative to its others."""

    @model_validator(mode="after")
    def _check_keys(self) -> Self:
        if isinstance(self.keys, Append) and not isinstance(self, Put | Batch):
            raise SpecError("only Put and Batch can use Append keys")
        return self

    @property
    def operations(self) -> dict[str, "Operation"]:
        return {self.kind: self}

    @property
    def keys_per_call(self) -> int:
        return getattr(self, "size", 1)


class Get(Operation):
    kind: ClassVar[str] = "get"
    reads: ClassVar[bool] = True

    misses: Share = 0
    """The share of reads that ask for an absent key, one that sorts among the real ones."""


class MultiGet(Get):
    kind: ClassVar[str] = "multi_get"

    size: int = Field(default=16, ge=1, le=MOST_KEYS_PER_CALL)


class Write(Operation):
    writes: ClassVar[bool] = True

    sync: bool = False
    """Sync these writes, though the engine's others are not."""


class Put(Write):
    kind: ClassVar[str] = "put"


class Merge(Write):
    """A merge of the key's value. The engine needs a merge operator, and reads go unverified."""

    kind: ClassVar[str] = "merge"


class Batch(Write):
    """An atomic batch of `size` puts."""

    kind: ClassVar[str] = "batch"

    size: int = Field(default=100, ge=1, le=MOST_KEYS_PER_CALL)


class Delete(Write):
    kind: ClassVar[str] = "delete"

    size: int = Field(default=1, ge=1, le=MOST_KEYS_PER_CALL)
    """The keys in each atomic batch."""


class Scan(Operation):
    """A new iterator, a seek to the chosen key, and up to `length` entries from there."""

    kind: ClassVar[str] = "scan"
    reads: ClassVar[bool] = True

    length: Count = 100
    min_length: int = Field(default=0, ge=0)
    """If given, each scan's length is drawn evenly from this up to `length`."""
    keys_only: bool = False
    reverse: bool = False
    from_end: bool = False
    """Start at the database's first key or, in reverse, at its last, and choose no key."""

    @model_validator(mode="after")
    def _check_lengths(self) -> Self:
        if self.min_length > self.length:
            raise SpecError("min_length= is more than length=")
        return self


class Command(Operation):
    """One flush, full compaction, wait until no compaction is due, or look at the levels."""

    kind: ClassVar[str] = "command"
    mixes: ClassVar[bool] = False

    action: Literal["flush", "compact", "wait", "levels"]
    count: Count | None = 1


class ReadModifyWrite(Operation):
    """A get, then a put of the same key, timed as one. The pair is not atomic."""

    kind: ClassVar[str] = "read_modify_write"
    reads: ClassVar[bool] = True
    writes: ClassVar[bool] = True


class Mix(Group):
    """Threads that pick among named operations by weight.

    `Mix(reads=Get(weight=95), updates=Put(weight=5), threads=4)`
    """

    model_config = ConfigDict(extra="allow")
    kind: ClassVar[str] = "mix"

    __pydantic_extra__: dict[str, InstanceOf[Operation]] = Field(init=False)

    if TYPE_CHECKING:

        def __init__(self, **operations_and_fields: Any) -> None: ...

    @model_validator(mode="after")
    def _check_operations(self) -> Self:
        if not any(operation.weight for operation in self.operations.values()):
            raise SpecError("name at least one operation with a weight, as in Mix(reads=Get())")
        for name, operation in self.operations.items():
            if not operation.mixes:
                raise SpecError(f"{type(operation).__name__} must be a group of its own")
            for argument in operation.model_fields_set & Group.model_fields.keys():
                raise SpecError(f"{argument}= belongs to the Mix, not to its operation {name!r}")
        return self

    @property
    def operations(self) -> dict[str, Operation]:
        return dict(self.__pydantic_extra__)
