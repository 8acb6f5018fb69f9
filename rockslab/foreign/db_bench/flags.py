"""db_bench's flags: their values, and which of them say nothing about a measurement."""

import re
from dataclasses import dataclass, field
from typing import Any, TypeVar

from rockslab.common.errors import SpecError
from rockslab.foreign.db_bench.shell import UNKNOWN

T = TypeVar("T", bool, int, float, str)

SWITCH = {"true": True, "t": True, "yes": True, "y": True, "1": True}
SWITCH |= {"false": False, "f": False, "no": False, "n": False, "0": False}

REPORTING = re.compile(
    "histogram|stats_(interval|interval_seconds|per_interval|level)|progress_reports|build_info|"
    "report_(file|interval_seconds|open_timing)|(print|dump)_malloc_stats|show_table_properties|"
    "thread_status_per_interval|confidence_interval_only|slow_usecs|ops_between_duration_checks"
)
IGNORED_BY_DB_BENCH = {"delete_obsolete_files_period_micros"}
OF_OTHER_BENCHMARKS = re.compile(
    r"(keyrange|key_dist|iter|mix|sine_mix)_\w+|value_(k|sigma|theta)|sine_[a-d]|deletepercent|"
    "numdistinct|mergereadpercent|key_id_range|time_range|expire_style|num_deletion_threads|"
    "stddev|transaction_(sets|set_snapshot|sleep)|use_single_deletes|truth_db"
)

# Features of db_bench's that we lack, each with the value at which it is off.
OFF_AT_ZERO = """
    adaptive_readahead async_io auto_prefix_mode cache_high_pri_pool_ratio cache_low_pri_pool_ratio
    cost_write_buffer_to_cache enable_cpu_prio enable_io_prio enable_numa file_checksum
    finish_after_writes keys_per_prefix max_scan_distance multiread_stride num_bottom_pri_threads
    num_high_pri_threads num_hot_column_families num_low_pri_threads num_multi_db
    optimistic_transaction_db overwrite_probability prefix_same_as_start rate_limit_user_ops
    rate_limiter_auto_tuned read_random_exp_range readonly report_file_operations row_cache_size
    seek_missing_prefix sine_write_rate use_blob_cache use_blob_db use_compressed_secondary_cache
    use_cuckoo_table use_keep_filter use_secondary_db use_tailing_iterator use_uint64_comparator
    user_timestamp_size writes_per_range_tombstone
"""
LACKING = {
    **dict.fromkeys(OFF_AT_ZERO.split(), "0"),
    "num_column_families": "1",
    "simcache_size": "-1",
    "compressed_cache_size": "-1",
    "value_size_distribution_type": "fixed",
    "compressed_secondary_cache_size": "0",
}


@dataclass(frozen=True)
class Note:
    """What became of a flag that was not simply taken over."""

    flag: str
    fate: str
    """"translated", "obsolete", "no effect" or "differs"."""
    why: str

    def __str__(self) -> str:
        return f"{self.flag}: {self.fate} ({self.why})"


@dataclass
class Flags:
    """Each flag is taken once. Whatever is left at the end is refused."""

    given: dict[str, str]
    left: dict[str, str] = field(init=False)
    notes: list[Note] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.left = {name: text for name, text in self.given.items() if UNKNOWN not in text}

    def take(self, name: str, default: T) -> T:
        """As the type of its default."""
        self.left.pop(name, None)
        text = self.given.get(name, UNKNOWN)
        if UNKNOWN in text:
            return default
        try:
            if isinstance(default, bool):
                return SWITCH[text.lower()]
            if isinstance(default, int):
                return int(text, 16 if text.lower().startswith("0x") else 10)
            return type(default)(text)
        except (KeyError, ValueError):
            kinds = {bool: "true or false", int: "a whole number", float: "a number"}
            raise SpecError(f"--{name}={text}: expected {kinds[type(default)]}.") from None

    def choose(self, name: str, choices: dict[str, Any], default: str) -> Any:
        text = self.take(name, default).lower()
        if text not in choices:
            self.refused.append(f"--{name}={text} (we have {', '.join(choices)})")
        return choices.get(text, choices[default])

    def note(self, name: str, fate: str, why: str) -> None:
        self.left.pop(name, None)
        if name in self.given:
            self.notes.append(Note(f"--{name}", fate, why))

    def set_aside(self) -> None:
        """Accounts for the flags that change no measurement here, or that we know we lack."""
        for name, text in list(self.left.items()):
            if REPORTING.fullmatch(name):
                self.note(name, "no effect", "it changes only what db_bench prints")
            elif name in IGNORED_BY_DB_BENCH:
                self.note(name, "no effect", "db_bench ignores it too")
            elif OF_OTHER_BENCHMARKS.fullmatch(name):
                self.note(name, "no effect", "it belongs to a benchmark that we lack")
            elif name in LACKING and plain_value(text) == plain_value(LACKING[name]):
                self.note(name, "no effect", "it is off")
            elif name in LACKING:
                self.refused.append(f"--{name}={self.left.pop(name)}")


def plain_value(text: str) -> bool | int | float | str:
    if re.fullmatch(r"-?\d{1,20}", text):
        return int(text)
    if re.fullmatch(r"0x[0-9a-fA-F]{1,16}", text):
        return int(text, 16)
    if re.fullmatch(r"-?\d*\.\d+", text):
        return float(text)
    return SWITCH.get(text.lower(), text)


def read_flags(arguments: list[str]) -> dict[str, str]:
    """As gflags does: one dash or two, `=` or a space, `--noflag`, and the last one wins."""
    flags, words = {}, [word for word in arguments if word != UNKNOWN][::-1]
    while words:
        word = words.pop()
        match = re.fullmatch(r"--?([A-Za-z][\w-]*)(?:=(.*))?", word, re.DOTALL)
        if not match:
            raise SpecError(f"{word!r} is not a flag. Write flags as --name=value, with no spaces.")
        name, value = match[1].replace("-", "_"), match[2]
        if value is None and words and not re.match(r"--?[A-Za-z]", words[-1]):
            value = words.pop()
        elif value is None and re.match("no(?!_)", name):
            name, value = name[2:], "false"
        flags[name] = "true" if value is None else value
    return flags
