"""The keys and values of a database, and the shape of its tree."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, InstanceOf, model_validator

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.common.units import GIB, KIB
from rockslab.describe.engines import Engine
from rockslab.describe.spec import Count, Size, Spec


class Dataset(Spec):
    """Keys numbered from 0, each with a value that derives from its number."""

    keys: Count
    value_size: Size = Field(default=100, le=GIB)
    key_size: Size = Field(default=16, ge=1, le=32 * KIB)
    key_format: Literal["decimal", "binary", "little_endian"] = "decimal"
    """Zero-padded digits, or db_bench's eight big-endian bytes padded with ASCII zeros.
    Little-endian keys do not sort as their numbers do."""
    key_prefix: str = ""
    """Text that starts every key, and counts toward `key_size`."""
    compression_ratio: float = Field(default=0.5, gt=0, le=1)
    """About the share of its size that a value compresses to; 1 is incompressible."""
    shape: Literal["sorted", "layered", "grown", "empty", "existing"] = "sorted"
    """One sorted run; levels as in a steady state; whatever real random writes leave; no keys."""
    writes: Count | None = None
    """For "grown": this many keys drawn with replacement, in place of each key once."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.writes and self.shape != "grown":
            raise SpecError("writes= needs shape='grown'")
        if self.key_format == "little_endian" and self.shape in ("sorted", "layered"):
            raise SpecError("little_endian keys are not in order; use shape='grown' or 'empty'")
        if (self.shape == "existing") != isinstance(self, ExistingDataset):
            raise SpecError("rockslab.existing(path), and only that, gives shape='existing'")
        self.check_room(self.keys)
        return self

    def check_room(self, keys: int) -> None:
        """Raise unless the key format can tell this many keys apart."""
        prefix = len(self.key_prefix.encode())
        needed = prefix + (len(str(keys - 1)) if self.key_format == "decimal" else 8)
        if self.key_size < needed:
            raise SpecError(
                f"{keys:,} {self.key_format} keys need key_size={needed} or more, "
                f"not {self.key_size}"
            )

    @property
    def entry_bytes(self) -> int:
        return self.key_size + self.value_size

    @property
    def complete(self) -> bool:
        """Whether every key is there from the start."""
        return self.shape not in ("empty", "existing") and self.writes is None


class ExistingDataset(Dataset):
    """Clones of a database of the user's own. `rockslab.existing` makes one."""

    shape: Literal["sorted", "layered", "grown", "empty", "existing"] = "existing"
    path: Path
    fingerprint: str
    """Changes when the database does."""
    reader: InstanceOf[Engine]
    """With the database's own options, for drawing the sample."""
    column_family: str
    sample: Count
    stored_bytes: int
    entries: int = 0
    numbered: bool = False
    """Whether its keys are db_bench's."""
    sampled: bool = True
    """Whether key numbers stand for the `keys` that were drawn, or make keys as for any dataset."""

    def check_room(self, keys: int) -> None:
        if not self.sampled:
            return super().check_room(keys)
        if keys > self.keys:
            raise SpecError(
                f"only {self.keys:,} keys were drawn from the database; none can be added"
            )

    def plain(self) -> Json:
        return {
            name: value for name, value in super().plain().items() if name not in ("path", "reader")
        }

    def __repr__(self) -> str:
        return f"existing({self.path.name!r}: {self.entries:,} entries)"

    __str__ = __repr__
