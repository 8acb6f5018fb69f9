"""The base of all specs: validated on creation, immutable, and changed by copying."""

import html
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from rockslab.common.errors import SpecError, unknown
from rockslab.common.files import Json
from rockslab.common.units import parse_size

# Limits that keep every count and time within the runner's 64-bit integers.
Count = Annotated[int, Field(ge=1, le=2**53)]
Seconds = Annotated[float, Field(ge=0, le=30 * 86_400)]
Share = Annotated[float, Field(ge=0, le=1)]
Size = Annotated[int, BeforeValidator(parse_size), Field(ge=0, le=2**53)]


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    kind: ClassVar[str] = ""

    def __init__(self, /, **arguments: Any) -> None:
        try:
            super().__init__(**{name: as_python(value) for name, value in arguments.items()})
        except ValidationError as error:
            raise self._explain(error) from None

    @classmethod
    def _explain(cls, error: ValidationError) -> SpecError:
        """Pydantic's findings as one sentence. A misspelt name explains the others, so it wins."""
        problems = error.errors()
        for problem in problems:
            name = problem["loc"][0] if problem["loc"] else None
            if name and name not in cls.model_fields and problem["type"] != "value_error":
                return cls._unknown_argument(str(name), problem["input"])
        problem = problems[0]
        why = str(problem["ctx"]["error"]) if problem["type"] == "value_error" else problem["msg"]
        if not problem["loc"]:
            return SpecError(f"{cls.__name__}: {why}.")
        name = problem["loc"][0]
        if problem["type"] == "missing":
            return SpecError(f"{cls.__name__} needs {name}=.")
        return SpecError(f"{cls.__name__}({name}={problem['input']!r}): {why}.")

    @classmethod
    def _unknown_argument(cls, name: str, value: object) -> SpecError:
        return unknown(f"{cls.__name__} argument", name, cls.model_fields)

    def arguments(self) -> dict[str, Any]:
        """What this spec was made with."""
        return {name: value for name, value in self if name in self.model_fields_set}

    def replace(self, changes: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """A copy with changes. A dotted name reaches inside: `{"readers.threads": 8}`."""
        arguments, parts = self.arguments(), dict(iter(self))  # a field may be named "keys"
        nested: dict[str, dict[str, Any]] = {}
        # Whole parts first, so that a change inside a part applies to its replacement.
        for path, value in sorted({**(changes or {}), **more}.items(), key=lambda c: "." in c[0]):
            head, _, rest = path.partition(".")
            if rest and isinstance(parts.get(head), Spec):
                nested.setdefault(head, {})[rest] = value
            else:
                arguments[path] = parts[path] = value
        for head, inner in nested.items():
            arguments[head] = parts[head].replace(inner)
        return type(self)(**arguments)

    def plain(self) -> Json:
        """Every field, defaults too, as JSON."""
        fields = {name: as_plain(value) for name, value in self}
        return {"kind": self.kind, **fields} if self.kind else fields

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.arguments().items())
        return f"{type(self).__name__}({arguments})"

    __str__ = __repr__

    def _repr_html_(self) -> str:
        """What was given, and then the defaults in grey."""
        rows = ""
        for name, value in sorted(self, key=lambda field: field[0] not in self.model_fields_set):
            look = "" if name in self.model_fields_set else ' style="opacity: 0.55"'
            if look and value in (None, ()):
                continue
            shown = f'<td style="text-align: left"><code>{html.escape(repr(value))}</code></td>'
            rows += f"<tr{look}><td>{html.escape(name)}</td>{shown}</tr>"
        head = f'<tr><th colspan="2" style="text-align: left">{type(self).__name__}</th></tr>'
        return f"<table><thead>{head}</thead><tbody>{rows}</tbody></table>"


def as_python(value: Any) -> Any:
    """A numpy scalar, as from `np.arange`, as the Python value that it stands for."""
    return value.item() if isinstance(value, np.generic) else value


def as_plain(value: Any) -> Any:
    if isinstance(value, Spec):
        return value.plain()
    return [as_plain(part) for part in value] if isinstance(value, list | tuple) else value
