"""`rockslab run`."""

import sys
import time
from collections import Counter
from pathlib import Path

from rockslab.common.errors import RockslabError, SpecError
from rockslab.common.files import Json
from rockslab.common.units import format_duration
from rockslab.lab.execute import execute, plan
from rockslab.lab.notebooks import find_notebooks, parameters_for, parse_value
from rockslab.lab.plan import Plan
from rockslab.store import scorecard


def run_notebooks(target: str, parameters: list[tuple[str, str]], dry_run: bool) -> None:
    given: Json = {}
    for name, text in parameters:
        if name in given:
            raise SpecError(f"The parameter {name!r} is given twice.")
        given[name] = parse_value(text)
    notebooks = find_notebooks(target)
    jobs = list(zip(notebooks, parameters_for(notebooks, given), strict=True))

    failed = []
    for path, values in jobs:
        try:
            (_print_plan if dry_run else _run_one)(path, values)
        except KeyboardInterrupt:
            print("Interrupted. Finished trials are kept: run it again.", file=sys.stderr)
            sys.exit(130)
        except RockslabError as error:
            if len(jobs) == 1:
                raise
            print(f"Error: {error}", file=sys.stderr)
            failed.append(path.stem)
    if failed:
        raise RockslabError(f"These studies did not finish: {', '.join(failed)}.")


def _print_plan(path: Path, parameters: Json) -> None:
    plans = plan(path, parameters)
    print(path.stem)
    for each in [*plans, Plan.total(plans)]:
        print(f"  {each.name}: {each}")


def _run_one(path: Path, parameters: Json) -> None:
    print(f"Running {path.stem}", file=sys.stderr, flush=True)
    began = time.monotonic()
    executed = execute(path, parameters)
    folder = executed.parent
    print(f"{path.stem} finished in {format_duration(time.monotonic() - began)}.")
    print(f"  notebook  {_shown(executed)}")
    if figures := list(folder.glob("figures/*.pdf")):
        print(f"  figures   {_shown(folder / 'figures')}/  ({len(figures)}, as PDF, SVG and PNG)")
    if (folder / scorecard.FILE).exists():
        counts = Counter(row["verdict"] for row in scorecard.read_claims(folder))
        tally = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
        print(f"  verdicts  {_shown(folder / scorecard.FILE)}  ({tally}; see `rockslab claims`)")


def _shown(path: Path) -> Path:
    return path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
