"""A study's verdicts on disk: STUDY/claims.json. It imports little, so `claims` starts quickly."""

import json
from pathlib import Path

from rockslab.common.files import Json, claim_folder, read_stored, write_atomically

FILE = "claims.json"


def write_claims(study: Path, rows: list[Json]) -> None:
    text = json.dumps(rows, indent=1, ensure_ascii=False, allow_nan=False)
    write_atomically(claim_folder(study) / FILE, text.encode())


def read_claims(results: Path) -> list[Json]:
    """Of every study in a results folder, or of the one study whose folder this is."""
    files = [*results.glob(FILE), *sorted(results.glob(f"*/{FILE}"))]
    return [row for file in files for row in read_stored(file, "Run its study again.")]
