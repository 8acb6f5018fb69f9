"""The commands and their flags. Each imports what it needs, so that `--help` answers at once."""

import os
import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from rockslab.common.errors import RockslabError, SpecError

app = typer.Typer(
    help="Reproducible storage-engine research in Jupyter notebooks.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Results = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where results are kept.  [default: results/]")
]
Scratch = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="On the disk to be measured.  [default: ~/.cache]"),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]


def use_folders(results: Path | None = None, scratch: Path | None = None) -> None:
    for variable, folder in {"ROCKSLAB_RESULTS": results, "ROCKSLAB_SCRATCH": scratch}.items():
        if folder is not None:
            os.environ[variable] = str(folder)


@app.command()
def run(
    study: Annotated[str, typer.Argument(metavar="STUDY|NOTEBOOK|all")],
    scale: Annotated[
        str | None, typer.Option(metavar="S", help="smoke, quick (the default), full or paper.")
    ] = None,
    parameter: Annotated[
        list[str] | None,
        typer.Option("-p", "--parameter", metavar="NAME VALUE", help="Repeatable."),
    ] = None,
    results: Results = None,
    scratch: Scratch = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Measure anew; keep the old.")] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print trials, time, disk and memory.")
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Measure on this Dask cluster.")
    ] = None,
) -> None:
    """Run notebooks through papermill. Stored trials are reused."""
    from rockslab.cli.run import run_notebooks

    use_folders(results, scratch)
    if fresh:
        os.environ["ROCKSLAB_FRESH"] = "1"
    if scheduler:
        os.environ["ROCKSLAB_SCHEDULER"] = scheduler
    pairs = [pair.partition("=")[::2] for pair in parameter or []]
    run_notebooks(study, [*pairs, *([("scale", scale)] if scale else [])], dry_run)


@app.command()
def claims(results: Results = None, as_json: AsJson = False) -> None:
    """Show what each source claimed, and what was measured."""
    from rockslab.cli.claims import print_claims

    use_folders(results)
    print_claims(as_json)


@app.command(context_settings={"ignore_unknown_options": True})
def bench(
    words: Annotated[list[str], typer.Argument(metavar="DB_BENCH_FLAGS")],
    engine: Annotated[
        str, typer.Option(metavar="E", help="rocksdb, badger, null, or a build's name.")
    ] = "rocksdb",
    repeats: Annotated[int, typer.Option(metavar="N", help="From 2 on, with intervals.")] = 1,
    results: Results = None,
    scratch: Scratch = None,
    as_json: AsJson = False,
) -> None:
    """Run db_bench's flags, or a whole pasted command, once. --db is never changed."""
    from rockslab.cli.bench import run_bench

    use_folders(results, scratch)
    run_bench(words, engine, repeats, as_json)


@app.command("import")
def import_(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    unit: Annotated[
        str | None, typer.Option(metavar="U", help="Of an HdrHistogram file: ns, us, ms or s.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Read another tool's output, a db_bench command, or a RocksDB LOG or OPTIONS file."""
    from rockslab.cli.imports import print_import

    print_import(file, unit, as_json)


@app.command()
def compare(
    a: Annotated[Path, typer.Argument(metavar="A")],
    b: Annotated[Path, typer.Argument(metavar="B")],
    tolerance: Annotated[float, typer.Option(help="Changes within this share pass.")] = 0.05,
    metric: Annotated[str | None, typer.Option(help="What decides, if not throughput.")] = None,
    as_json: AsJson = False,
) -> None:
    """Two result sets, B over A. Exits with 1 on a regression, and 2 if it cannot tell."""
    from rockslab.cli.imports import print_comparison

    raise typer.Exit(print_comparison(a, b, tolerance, metric, as_json))


engines = typer.Typer(help="List, add and remove builds against other RocksDBs.")
app.add_typer(engines, name="engines")


@engines.callback(invoke_without_command=True)
def list_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        list_engines()


@engines.command("list")
def list_engines() -> None:
    """Show each engine and its version."""
    from rockslab.cli.engines import print_engines

    print_engines()


@engines.command("add")
def add_engine(
    name: Annotated[str, typer.Argument(metavar="NAME")],
    version: Annotated[
        str | None, typer.Option(metavar="V", help="From conda-forge.  [default: NAME]")
    ] = None,
    path: Annotated[
        Path | None, typer.Option(metavar="DIR", help="An install or a source tree.")
    ] = None,
) -> None:
    """Build the RocksDB engine against another RocksDB."""
    from rockslab.cli.engines import add

    add(name, version, path)


@engines.command("remove")
def remove_engine(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Remove a build. Its results stay."""
    from rockslab.measure.builds import remove_build

    remove_build(name)


@app.command()
def publish(
    studies: Annotated[list[str] | None, typer.Argument(metavar="[STUDY]...")] = None,
    size: Annotated[
        str | None, typer.Option(metavar="S", help="one-column, two-column, slide or blog.")
    ] = None,
    results: Results = None,
    to: Annotated[Path | None, typer.Option(metavar="DIR", help="[default: figures/]")] = None,
) -> None:
    """Write figures, tables, numbers and their data for a write-up. Nothing is measured."""
    from rockslab.cli.publish import publish_studies

    use_folders(results)
    publish_studies(studies or [], to, size)


@app.command()
def report(
    others: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[DIR]...", help="Other machines' results, to show beside these."),
    ] = None,
    results: Results = None,
) -> None:
    """Write a static site into the results folder."""
    from rockslab.common.settings import results_folder
    from rockslab.present.report import write_report

    use_folders(results)
    print(f"The report: {os.path.relpath(write_report(results_folder(), others or []))}")


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Make a workspace with copies of the notebooks."""
    from rockslab.lab.scaffold import new_workspace

    new_workspace(folder)
    print(f"Made {folder}. Start with notebooks/tour.ipynb, or with: rockslab run all")


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Make a working study, with a claim, from the template."""
    from rockslab.common.settings import workspace
    from rockslab.lab.scaffold import new_study

    for file in new_study(name, workspace()):
        print(f"Made {os.path.relpath(file)}")
    print(f"Run it with: rockslab run {shlex.quote(name)}")


@app.command()
def doctor(scratch: Scratch = None) -> None:
    """Say whether this machine is fit for measuring."""
    from rockslab.cli.doctor import examine

    use_folders(scratch=scratch)
    raise typer.Exit(0 if examine() else 1)


@app.command()
def clean(scratch: Scratch = None) -> None:
    """Free the cached datasets. Results are never touched."""
    from rockslab.cli.clean import free_caches

    use_folders(scratch=scratch)
    free_caches()


def joined_pairs(words: list[str]) -> list[str]:
    """`-p NAME VALUE` as `-p NAME=VALUE`: Typer has no repeatable option with two values."""
    for at in reversed(range(len(words) - 1)):
        if words[0] == "run" and words[at] in ("-p", "--parameter") and "=" not in words[at + 1]:
            if at + 2 == len(words):
                raise SpecError(f"-p {words[at + 1]} needs a value.")
            words[at + 1 : at + 3] = ["=".join(words[at + 1 : at + 3])]
    return words


def main() -> None:
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        app(joined_pairs(sys.argv[1:]))
    except (RockslabError, OSError) as error:
        sys.exit(f"Error: {error}")
