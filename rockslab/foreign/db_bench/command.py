"""A whole db_bench command: what it means, and what of it we cannot do."""

import html
from dataclasses import asdict, dataclass
from pathlib import Path

from rockslab.common.errors import SpecError
from rockslab.common.files import Json
from rockslab.describe.dataset import Dataset
from rockslab.describe.engines import Engine, RocksDB
from rockslab.describe.host import Host
from rockslab.describe.operations import Command
from rockslab.describe.setup import Setup
from rockslab.describe.workload import Workload
from rockslab.foreign.db_bench import benchmarks, places
from rockslab.foreign.db_bench.benchmarks import Step
from rockslab.foreign.db_bench.flags import Flags, Note, plain_value, read_flags
from rockslab.foreign.db_bench.options import DEFAULTS, rocksdb_options
from rockslab.foreign.db_bench.shell import UNKNOWN, Invocation, read_invocation
from rockslab.foreign.options_file import read_options_file
from rockslab.measure.engines import engine_facts, option_names

CHANGES_THE_MACHINE = ("numactl", "taskset", "cgexec", "chrt", "ionice", "nice", "systemd-run")
NOT_IN_A_FILE = (
    *("sync", "disable_wal", "verify_checksums", "total_order_seek", "readahead_size"),
    *("statistics", "perf_context", "rate_limiter_bytes_per_sec"),
    *("transactions", "skip_concurrency_control"),
)
CHANGES_THE_PROCESS = ("LD_PRELOAD", "LD_LIBRARY_PATH")


def db_bench(command: str, engine: Engine | None = None, **overrides: object) -> "DbBench":
    """Read a pasted db_bench command. Nothing in it is ever run by a shell.

    Keywords replace its flags: `db_bench(text, num=100_000, db="")`. `engine` is another build or
    another engine to run it on.
    """
    call = read_invocation(command)
    call.arguments += [f"--{name}={value}" for name, value in overrides.items()]
    return DbBench.of(call, engine or RocksDB())


@dataclass(frozen=True, repr=False)
class DbBench:
    """`rl.sweep(*command.specs(), vary=...)` measures it."""

    flags: Flags
    engine: Engine
    databases: list[list[Step]]
    environment: dict[str, str]
    needs_a_shell: list[str]
    unknown: list[str]

    @classmethod
    def of(cls, call: Invocation, base: Engine) -> "DbBench":
        flags = Flags(read_flags(call.arguments))
        overridden = UNKNOWN not in call.arguments and UNKNOWN not in "".join(flags.given.values())
        for word in [*call.prefix, *call.environment]:
            if Path(word).name in (*CHANGES_THE_MACHINE, *CHANGES_THE_PROCESS):
                flags.refused.append(f"{word} (put it before rockslab itself)")
            elif word in call.environment and word != "TEST_TMPDIR":
                flags.notes.append(Note(word, "no effect", "variables are not passed on"))
        for name in ("db", "wal_dir", "seed", "compression_ratio"):
            flags.take(name, "")
        existing = flags.take("use_existing_db", False)
        databases = benchmarks.plan(flags, existing, flags.take("use_existing_keys", False))
        flags.set_aside()
        engine = _engine(flags, base)
        unresolved = [] if overridden else list(dict.fromkeys(call.unresolved))
        if UNKNOWN in call.environment.get("TEST_TMPDIR", "") and "db" not in flags.given:
            unresolved.append("TEST_TMPDIR")
        return cls(flags, engine, databases, call.environment, unresolved, list(flags.left))

    @property
    def notes(self) -> list[Note]:
        """The flags that were translated, are obsolete, or have no effect."""
        return list(dict.fromkeys(self.flags.notes))

    @property
    def refusals(self) -> list[str]:
        found = {
            "Only a shell could tell the value of": self.needs_a_shell,
            f"These flags are a fork's, misspelt, or not for {self.engine.kind} here:": [
                f"--{name}" for name in self.unknown
            ],
            "rockslab lacks these, which change the measurement:": self.flags.refused,
        }
        return [f"{why} {', '.join(names)}." for why, names in found.items() if names]

    @property
    def seed(self) -> int:
        return self.flags.take("seed", 0) or 1

    def setups(self) -> list[tuple[list[Step], Setup]]:
        """For each database, its steps, and a setup that measures them one after another."""
        if self.refusals:
            raise SpecError("\n".join(self.refusals))
        if not self.databases:
            skipped = "".join(f" {note}." for note in self.notes if not note.flag.startswith("-"))
            raise SpecError(f"There is nothing to run: name some --benchmarks.{skipped}")
        engine_facts(self.engine)
        dataset, host = places.dataset(self.flags), places.host(self.flags, self.environment)
        setups = []
        for steps in self.databases:
            *before, last = (places.within(step.workload, dataset) for step in steps)
            workload = last.replace(before=tuple(before))
            setups.append(
                (steps, Setup(engine=self.engine, dataset=dataset, workload=workload, host=host))
            )
        return setups

    def specs(self, benchmark: str | None = None) -> tuple[Engine, Dataset, Workload, Host]:
        """For a sweep of the last benchmark, or the one named, after those that precede it."""
        for steps, setup in reversed(self.setups()):
            workloads = [*setup.workload.steps[:-1], setup.workload.replace(before=())]
            for at, step in reversed(list(enumerate(steps))):
                commands = isinstance(step.workload.groups[step.benchmark], Command)
                if step.benchmark == benchmark or (benchmark is None and not commands):
                    workload = workloads[at].replace(before=tuple(workloads[:at]))
                    return setup.engine, setup.dataset, workload, setup.host
        raise SpecError(f"The command has no benchmark {benchmark or 'that reads or writes'}.")

    def plain(self) -> Json:
        given = {n: None if UNKNOWN in t else plain_value(t) for n, t in self.flags.given.items()}
        switches = {n: bool(v) for n, v in given.items() if v in (0, 1) and _is_switch(n)}
        return {
            **given,
            **switches,
            "kind": "db_bench_command",
            "benchmarks": benchmarks.listed(self.flags),
            "num": given.get("num"),
            "duration_s": given.get("duration"),
            "engine": self.engine.plain(),
            "notes": [asdict(note) for note in self.notes],
            "refused": self.refusals,
        }

    def __repr__(self) -> str:
        steps = [step for steps in self.databases for step in steps]
        lines = [f"db_bench: {', '.join(benchmarks.listed(self.flags))}", repr(self.engine)]
        lines += dict.fromkeys(repr(step.workload) for step in steps)
        return "\n".join([*lines, *map(str, self.notes), *self.refusals])

    def _repr_html_(self) -> str:
        return f'<pre style="white-space: pre-wrap">{html.escape(repr(self))}</pre>'


def _is_switch(name: str) -> bool:
    return name.startswith(("use_", "enable_", "disable_", "allow_", "mmap_")) or name == "sync"


def _engine(flags: Flags, base: Engine) -> Engine:
    if not isinstance(base, RocksDB):
        synced = flags.take("sync", False) and base.kind == "badger"
        return base.replace(sync_writes=True) if synced else base
    file = flags.take("options_file", "")
    options = rocksdb_options(flags, option_names(base))
    if not file:
        return base.replace(options)

    # As in db_bench, the file wins, but for what such a file cannot hold.
    loaded = read_options_file(file, base.build)
    kept = {n: v for n, v in options.items() if n in NOT_IN_A_FILE or n.startswith("block_cache")}
    if not loaded.engine.options().keys() & {"filter_policy", "bloom_bits"}:
        kept |= {n: v for n, v in options.items() if n in ("filter_policy", "bloom_bits")}
    for name, value in options.items():
        if name not in kept and (DEFAULTS | {"num_levels": 7}).get(name) != value:
            flags.notes.append(Note(name, "no effect", "--options_file decides the options"))
    flags.notes += [Note(c.option, c.change, c.why) for c in loaded.changed]
    return loaded.engine.replace(kept)
