"""Operations for studying the order of writes: imposing one, and checking what is promised."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from rockslab.common.errors import SpecError
from rockslab.describe.operations import Operation, Put


class SerialPut(Put):
    """A put from an application that orders its own writes.

    A thread takes its turn for the next record, logs it if asked, and takes its turn again to
    write it to the engine. Its latency includes all of that.
    """

    kind: ClassVar[str] = "serial_put"
    mixes: ClassVar[bool] = False

    turns: Literal["token", "mutex", "none"] = "mutex"
    """A token passed round the threads in strict order, a plain lock, or no turns at all."""
    log: bool = False
    """Between the turns, write the record to a file of the thread's own and fsync it."""
    release: Literal["return", "wal"] = "return"
    """End the turn when the engine's call returns, or as soon as it has written its WAL."""

    @model_validator(mode="after")
    def _check_release(self) -> Self:
        if self.sync:
            raise SpecError("give the engine sync=True, not the operation")
        if self.release == "wal" and self.turns == "none":
            raise SpecError("release='wal' has no turn to release with turns='none'")
        return self


class _OnRows(Operation):
    mixes: ClassVar[bool] = False

    @model_validator(mode="after")
    def _check_no_keys(self) -> Self:
        if "keys" in self.model_fields_set:
            raise SpecError("it has keys of its own; drop keys=")
        return self


class VersionedBatch(_OnRows):
    """Each thread writes a new version to its own `size` keys in a batch, and reads them back.

    It counts `unseen_own_writes`. A larger batch widens the race that `SnapshotCheck` looks for.
    """

    kind: ClassVar[str] = "versioned_batch"
    writes: ClassVar[bool] = True

    size: int = Field(default=8, ge=2, le=10_000)


class SnapshotCheck(_OnRows):
    """Takes a snapshot, and reads one `VersionedBatch` thread's keys through it, twice.

    It counts `torn_batches` and `changed_snapshots`.
    """

    kind: ClassVar[str] = "snapshot_check"
