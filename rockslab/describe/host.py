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

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.memory and self.page_cache == "warm":
            raise SpecError("pages cached beforehand would escape the memory cap; drop page_cache=")
        return self

    @property
    def cold(self) -> bool:
        return self.memory is not None or self.page_cache == "cold"

    def plain(self) -> Json:
        return {**super().plain(), "page_cache": "cold" if self.cold else "warm"}
