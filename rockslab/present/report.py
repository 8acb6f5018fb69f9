"""A static site from folders of results. It works offline, and runs no script."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import mistune
from markupsafe import Markup

from rockslab.common.errors import ResourceError, StoreError
from rockslab.common.files import Json, claim_folder, digest, write_atomically
from rockslab.present.scorecard import scorecard_row
from rockslab.store.executed import Executed, executed_studies

PAGES = "report-pages"
SIGNATURE = b'<meta name="generator" content="rockslab">'


class _Offline(mistune.HTMLRenderer):
    """A notebook's own folder is not here to link to, and nothing is fetched from elsewhere."""

    def link(self, text: str, url: str, title: str | None = None) -> str:
        return super().link(text, url, title) if url.startswith(("http://", "https://")) else text

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return text


_markdown = mistune.create_markdown(renderer=_Offline(escape=True), plugins=["table"])
_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["markdown"] = lambda text: Markup(_markdown("".join(text)))
_templates.filters["text"] = "".join


@dataclass(frozen=True)
class Page:
    executed: Executed
    machine: str
    file: str


def write_report(results: Path, others: Sequence[Path] = ()) -> Path:
    """Returns its first page. Each machine's results get a column of their own."""
    index = results / "index.html"
    if index.exists() and SIGNATURE not in index.read_bytes():
        raise ResourceError(f"{index} was not made by rockslab, so it will not be replaced.")
    machines: dict[str, list[Json]] = {}
    pages: list[Page] = []
    for number, folder in enumerate([results, *others]):
        if not (studies := executed_studies(folder)):
            raise StoreError(f"No study has been run into {folder}. Use `rockslab run` first.")
        for executed in studies:
            label = _label(machines, executed.machines)
            pages.append(Page(executed, label, f"{digest([number, executed.name])}.html"))

    folder = claim_folder(results / PAGES)
    for stale in folder.glob("*.html"):
        stale.unlink()
    for page in pages:
        _render(
            "study.html",
            folder / page.file,
            page=page,
            machines={page.machine: machines[page.machine]},
        )
    _render("index.html", index, studies=_scorecards(pages), machines=machines, folder=PAGES)
    return index


def _label(known: dict[str, list[Json]], machines: list[Json]) -> str:
    label = next((label for label, its in known.items() if its == machines), None)
    label = label or f"Machine {len(known) + 1}"
    known[label] = machines
    return label


def _scorecards(pages: list[Page]) -> list[Json]:
    """For each study: its pages, and each claim with its row on each of them, or None."""
    by_study = defaultdict(list)
    for page in pages:
        by_study[page.executed.name].append(page)
    cards = []
    for name, its in by_study.items():
        claims: dict[Any, list[Json | None]] = {}
        for column, page in enumerate(its):
            for row in map(scorecard_row, page.executed.claims):
                claims.setdefault((row["Claim"], row["Published"]), [None] * len(its))[column] = row
        cards.append({"name": name, "pages": its, "claims": claims})
    return sorted(cards, key=lambda card: not card["claims"])


def _render(template: str, path: Path, **values: Any) -> None:
    write_atomically(path, _templates.get_template(template).render(values).encode())
