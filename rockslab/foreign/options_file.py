"""An engine from a RocksDB OPTIONS file of any version, with an account of what had to change."""

import difflib
import re
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from rockslab.common.errors import OptionError, SpecError, unknown
from rockslab.common.files import Json, read_text
from rockslab.describe.engines import RocksDB
from rockslab.describe.removed import REPLACEMENTS, removal
from rockslab.measure.engines import engine_facts, option_names

SECTION = re.compile(r'\[\s*([\w/]+)\s*(?:["“](.*)["”])?\s*\]')
OF_THE_MACHINE = ("wal_dir", "db_log_dir", "db_paths", "cf_paths", "db_host_id")
OF_OPENING = ("create_if_missing", "error_if_exists", "create_missing_column_families")
PLUG_IN = re.compile(
    r"comparator|merge_operator|compaction_filter|wal_filter|filter_policy|listeners|"
    r"\w+_(factory|factories|extractor|manager)"
)
USUAL_BLOOM_BITS = 10


@dataclass(frozen=True)
class Change:
    option: str
    value: str
    change: str
    """"dropped" or "changed"."""
    why: str


@dataclass(frozen=True, repr=False)
class OptionsFile:
    sections: dict[tuple[str, str], dict[str, str]]
    engine: RocksDB
    changed: list[Change]

    @property
    def changes(self) -> pd.DataFrame:
        """What was dropped or changed on the way to `engine`."""
        return pd.DataFrame(map(asdict, self.changed), columns=["option", "value", "change", "why"])

    def plain(self) -> Json:
        def typed(kind: str, family: str) -> Json:
            return {
                name: _typed(text) for name, text in _section(self.sections, kind, family).items()
            }

        return {
            "kind": "options",
            "rocksdb_version": _section(self.sections, "Version", "").get("rocksdb_version"),
            "column_families": [family for kind, family in self.sections if kind == "CFOptions"],
            "db": typed("DBOptions", ""),
            "default_cf": typed("CFOptions", "default"),
            "default_table": typed("TableOptions", "default"),
            "engine": self.engine.plain(),
            "changes": [asdict(change) for change in self.changed],
        }

    def _title(self) -> str:
        version = self.plain()["rocksdb_version"] or "of no stated version"
        return (
            f"{len(self.engine.options())} options taken from an OPTIONS file of RocksDB {version}."
        )

    def __repr__(self) -> str:
        lines = [f"{c.change:<8} {c.option}={c.value}: {c.why}" for c in self.changed]
        return "\n".join([self._title(), *lines])

    def _repr_html_(self) -> str:
        return pd.Series([self._title()]).to_frame("").to_html(index=False, header=False) + (
            self.changes.to_html(index=False)
        )


def read_options_file(
    path: str | Path, build: str | None = None, column_family: str = "default"
) -> OptionsFile:
    """From the file, or from the newest one in a database's folder.

    Such a file says nothing of the block cache, nor of `sync` and `disable_wal`.
    """
    path = Path(path).expanduser()
    if path.is_dir():
        numbered = [f for f in path.glob("OPTIONS-*") if f.name[8:].isdecimal()]
        if not numbered:
            return OptionsFile({}, RocksDB(build=build), [])
        path = max(numbered, key=lambda file: int(file.name[8:]))
    sections = parse_sections(read_text(path))
    families = [family for kind, family in sections if kind == "CFOptions"]
    if column_family not in (families or ["default"]):
        raise unknown("column family", column_family, families)

    changed = [
        Change("column family", family, "dropped", f"a trial runs on one: {column_family}")
        for family in families
        if family != column_family
    ]
    asked = _section(sections, "DBOptions", "") | _section(sections, "CFOptions", column_family)
    table = _section(sections, "TableOptions", column_family)
    if (factory := asked.pop("table_factory", "BlockBasedTable")) == "BlockBasedTable":
        asked |= table
    else:
        fields = "".join(f"{name}={text};" for name, text in table.items() if text != "nullptr")
        asked["table_factory"] = f"{{id={factory};{fields}}}"
    options = _translated(asked, build, changed)
    return OptionsFile(sections, _accepted(options, build, changed), changed)


def parse_sections(text: str) -> dict[tuple[str, str], dict[str, str]]:
    """By the kind of section and its column family."""
    sections: dict[tuple[str, str], dict[str, str]] = {}
    current = None
    for number, raw in enumerate(text.splitlines(), 1):
        line = re.split(r"(?<!\\)#|^\s*(?:;|```)", raw)[0].strip()
        if header := SECTION.fullmatch(line):
            kind = header[1].partition("/")[0]
            if kind not in ("Version", "DBOptions", "CFOptions", "TableOptions"):
                raise SpecError(f"Line {number}: {line} is no section of an OPTIONS file.")
            family = header[2] or ("default" if kind in ("CFOptions", "TableOptions") else "")
            current = sections.setdefault((kind, family), {})
        elif line and current is not None:
            name, equals, value = (part.strip() for part in line.partition("="))
            value = value[1:-1] if re.fullmatch(r'"[^"]*"', value) else value
            if not equals or not re.fullmatch(r"[\w.]+", name):
                raise SpecError(f"Line {number} of the OPTIONS file is not name=value: {line[:80]}")
            if current.setdefault(name, value) != value:
                raise SpecError(f"Line {number} sets {name} again, to another value. Keep one.")
        elif "=" in line:
            raise SpecError(f"Line {number} of the OPTIONS file comes before any [section].")
    if not sections:
        raise SpecError("This is no OPTIONS file: it has no [DBOptions] or [CFOptions] section.")
    return sections


def _section(sections: dict[tuple[str, str], dict[str, str]], kind: str, family: str) -> Json:
    return dict(sections.get((kind, family), {}))


def _typed(text: str) -> Any:
    if re.fullmatch(r"-?\d{1,20}(\.\d+)?", text):
        return float(text) if "." in text else int(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def _translated(asked: dict[str, str], build: str | None, changed: list[Change]) -> Json:
    options: Json = {}
    known = option_names(RocksDB(build=build))
    spellings = {name.lower(): name for name in known}
    for name, text in asked.items():
        if (meant := spellings.get(name.lower(), name)) != name:
            raise SpecError(f"RocksDB would not know the option {name}. Write it as {meant}.")
        why, value = None, _typed(text)
        if text in ("", "nullptr", "{}") or name in OF_OPENING:
            continue
        if name in OF_THE_MACHINE:
            why = None if text == "__hostname__" else "rockslab places the files"
            value = None
        elif name not in known and not _takes(build, {name: value}):
            close = difflib.get_close_matches(name, known, n=1, cutoff=0.9)
            hint = f"; did you mean {close[0]}?" if close else ""
            why = (
                removal(name) if name in REPLACEMENTS else f"this RocksDB has no such option{hint}"
            )
        elif name == "filter_policy" and re.fullmatch(
            r"rocksdb\.BuiltinBloomFilter|bloomfilter", text
        ):
            guess = f"the file has no bits per key; bloom_bits={USUAL_BLOOM_BITS} is assumed"
            changed.append(Change(name, text, "changed", guess))
            name, value = "bloom_bits", USUAL_BLOOM_BITS
        elif name == "read_amp_bytes_per_bit" and isinstance(value, int) and value >= 2**32:
            value %= 2**32
            changed.append(Change(name, text, "changed", f"old versions print {value} this way"))
        if why:
            changed.append(Change(name, text, "dropped", why))
        elif value is not None:
            options[name] = value
    return options


def _accepted(options: Json, build: str | None, changed: list[Change]) -> RocksDB:
    """Without the plug-ins and the fields that this RocksDB lacks. Any other fault is an error."""
    while True:
        engine = RocksDB(build=build, **options)
        try:
            engine_facts(engine)
            return engine
        except OptionError as error:
            name, text = error.option, str(options[error.option])
            fields = re.findall(r"(\w+)=([^;{}]*|\{[^{}]*\});", text)
            if name == "table_factory":
                raise
            if PLUG_IN.fullmatch(name):
                changed.append(Change(name, text, "dropped", "this RocksDB has no such plug-in"))
                del options[name]
            elif bad := [(f, v) for f, v in fields if not _takes(build, {name: {f: v}})]:
                for field, value in bad:
                    why = "this RocksDB has no such field or value"
                    changed.append(Change(f"{name}.{field}", value, "dropped", why))
                options[name] = (
                    "{" + "".join(f"{f}={v};" for f, v in fields if (f, v) not in bad) + "}"
                )
            else:
                raise


def _takes(build: str | None, options: Json) -> bool:
    try:
        engine_facts(RocksDB(build=build).replace(options))
    except SpecError:
        return False
    return True
