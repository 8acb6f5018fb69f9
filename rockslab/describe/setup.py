"""Everything that one trial is: engine, dataset, workload and host."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import InstanceOf, model_validator

from rockslab.common.errors import SpecError, unknown
from rockslab.describe.dataset import Dataset
from rockslab.describe.engines import Engine, Null
from rockslab.describe.host import Host
from rockslab.describe.keys import Append, Latest
from rockslab.describe.operations import Delete, Merge
from rockslab.describe.spec import Spec
from rockslab.describe.workload import Workload

MOST_APPENDED_KEYS = 9 * 10**10


class Setup(Spec):
    engine: InstanceOf[Engine]
    dataset: InstanceOf[Dataset]
    workload: InstanceOf[Workload]
    host: InstanceOf[Host] = Host()
    profile: Literal["cpu", "waiting", "allocation"] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.dataset.check_room(self.key_range)
        if self.workload.service.url and not isinstance(self.engine, Null):
            raise SpecError("a service at a url= has its own storage; use the engine Null()")
        if self.dataset.shape == "existing" and self.engine.kind not in ("rocksdb", "null"):
            raise SpecError("only RocksDB can open an existing database")
        if self.profile and self.workload.crash_within:
            raise SpecError("a crash test cannot be profiled; drop crash_within=")
        for operation in self.workload.operations():
            keys = operation.keys
            if isinstance(keys, Latest) and (keys.count or 0) > self.dataset.keys:
                raise SpecError(f"{keys} reaches back past the dataset's first key")
        return self

    @property
    def key_range(self) -> int:
        """How many key numbers the trial may touch."""
        keys = [operation.keys for operation in self.workload.operations()]
        appended = MOST_APPENDED_KEYS if any(isinstance(k, Append) for k in keys) else 0
        rows = [batch.threads * batch.size for batch in self.workload.versioned_batches]
        return max(self.dataset.keys + appended, *rows, *(k.count or 0 for k in keys))

    @property
    def keeps_its_keys(self) -> bool:
        """Whether the database holds exactly the dataset's keys from start to end."""
        deletes = any(
            isinstance(operation, Delete | Merge) for operation in self.workload.operations()
        )
        adds = self.key_range > self.dataset.keys or self.workload.versioned_batches
        return self.dataset.complete and not deletes and not adds

    @property
    def values_are_known(self) -> bool:
        """Whether a read can be checked against the value that its key derives."""
        merges = any(isinstance(operation, Merge) for operation in self.workload.operations())
        return self.dataset.shape != "existing" and not merges

    def with_changes(self, changes: Mapping[str, Any]) -> Self:
        """Like `replace`, but "workload." may be left off a path."""
        parts = ["engine", "dataset", "workload", "host"]
        starts = [*parts, *self.workload.groups, *Workload.model_fields]
        full = {}
        for path, value in changes.items():
            head = path.partition(".")[0]
            if head not in starts:
                raise unknown("part to vary", head, starts)
            full[path if head in parts else f"workload.{path}"] = value
        return self.replace(full)
