"""`threadwise search`"""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from threadwise.cli.options import DEFAULT_PROJECT, DatabaseUrl, ProjectFolder
from threadwise.cli.solutions import Outcomes, current_index
from threadwise.words import printable

if TYPE_CHECKING:
    from threadwise.solutions.search import Hit

SENTENCES_SHOWN = 3
LINE_LENGTH = 200


def search(
    query: Annotated[str, typer.Argument(help="A problem in any words, or - for standard input.")],
    project: ProjectFolder = DEFAULT_PROJECT,
    outcomes: Outcomes = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Most cards.")] = 10,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print whole cards as JSON Lines.")
    ] = False,
    database: DatabaseUrl = None,
) -> None:
    """Print the project's cards that are closest to QUERY, best first."""
    import msgspec

    from threadwise.solutions.search import closest, nothing_found

    text = sys.stdin.buffer.read().decode(errors="replace") if query == "-" else query
    with current_index(project, database) as index:
        hits = closest(index, text, outcomes=outcomes or (), limit=limit)
        for rank, hit in enumerate(hits, 1):
            if as_json:
                typer.echo(msgspec.json.encode({"score": round(hit.score, 4), **asdict(hit.card)}))
            else:
                typer.echo("\n".join(_lines(rank, hit)) + "\n")
    if not hits:
        typer.echo(nothing_found(outcomes or ()), err=True)


def _lines(rank: int, hit: "Hit") -> Iterator[str]:
    from threadwise.solutions.terms import marked

    def shown(text: str) -> str:
        line = printable(text)
        line = line if len(line) <= LINE_LENGTH else f"{line[:LINE_LENGTH]}…"
        parts = marked(line, hit.terms)
        return "".join(typer.style(part, bold=True) if matches else part for part, matches in parts)

    card = hit.card
    yield f"{rank}. {shown(card.title)}"
    place = printable(f"stream {card.stream}, message {card.message}")
    yield f"   {card.outcome}, {card.review}; {place}"
    if not card.problem:
        yield f"   {'Opening':8}{shown(card.opening)}"
    for heading, passages in (("Problem", card.problem), ("Fix", card.best_steps)):
        for n, passage in enumerate(passages[:SENTENCES_SHOWN]):
            yield f"   {'' if n else heading:8}{shown(passage.plain)}"
