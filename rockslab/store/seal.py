"""JSON objects that end in a checksum of all bytes before it."""

import json
import zlib
from pathlib import Path

from pydantic_core import from_json  # twice as quick as json, and shares equal strings

from rockslab.common.files import Json

SEAL = b', "crc32": %d}'


def sealed(fields: Json) -> bytes:
    content = json.dumps(fields, allow_nan=False).encode().removesuffix(b"}")
    return content + SEAL % zlib.crc32(content)


def read_sealed(path: Path) -> Json:
    """Raises ValueError if it has changed. One that no longer ends in a seal goes unchecked."""
    content = path.read_bytes()
    fields = from_json(content)
    if not isinstance(fields, dict):
        raise ValueError("it is not a JSON object")
    seal = SEAL % (stated := fields.pop("crc32", 0))
    if content.endswith(seal) and zlib.crc32(memoryview(content)[: -len(seal)]) != stated:
        raise ValueError("it has changed since it was written")
    return fields
