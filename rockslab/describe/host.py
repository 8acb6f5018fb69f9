"""What the machine gives a trial."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.common.units import MIB
from rockslab.describe.spec import Size, Spec


class Host(Spec):
    memory: Size | None = Field(default=None, ge=32 * MIB)
    """A cap on the trial's memory, page cache included."""
    page_cache: Literal["warm", "cold"] | None = None
    """Whether the dataset starts in the page cache. By default it does, unless memory is capped."""
    data: Literal["disk", "ram"] = "disk"
    """Where the database's files are: in the scratch folder, or on a filesystem in RAM."""
    wal: Literal["disk", "ram"] | None = None
    """Where its write-ahead log is. By default, with the data."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.memory and self.page_cache == "warm":
            raise SpecError("pages cached beforehand would escape the memory cap; drop page_cache=")
        if self.data == "ram" and self.page_cache == "cold":
            raise SpecError("data='ram' cannot have page_cache='cold'")
        return self

    @property
    def cold(self) -> bool:
        return self.data == "disk" and (self.memory is not None or self.page_cache == "cold")

    @property
    def wal_place(self) -> str:
        return self.wal or self.data

    @property
    def uses_ram(self) -> bool:
        return "ram" in (self.data, self.wal)

    def plain(self) -> Json:
        resolved = {"page_cache": "cold" if self.cold else "warm", "wal": self.wal_place}
        return super().plain() | resolved
