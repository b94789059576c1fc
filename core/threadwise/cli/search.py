"""`threadwise search`"""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from threadwise.cli.options import DEFAULT_PROJECT, DatabaseUrl, ProjectFolder
from threadwise.cli.solutions import (
    Outcomes,
    Reviews,
    Since,
    Streams,
    Until,
    card_filter,
    current_index,
)
from threadwise.words import printable

if TYPE_CHECKING:
    from threadwise.solutions.search import Hit

SENTENCES_SHOWN = 3
LINE_LENGTH = 200


def search(
    query: Annotated[str, typer.Argument(help="A problem in any words, or - for standard input.")],
    project: ProjectFolder = DEFAULT_PROJECT,
    outcomes: Outcomes = None,
    reviews: Reviews = None,
    streams: Streams = None,
    since: Since = None,
    until: Until = None,
    limit: Annotated[int, typer.Option(min=1, max=1000, metavar="N", help="Most cards.")] = 10,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print whole cards as JSON Lines.")
    ] = False,
    database: DatabaseUrl = None,
) -> None:
    """Print the project's cards that are closest to QUERY, best first."""
    import msgspec

    from threadwise.solutions.refresh import project_encoder
    from threadwise.solutions.search import closest, nothing_found
    from threadwise.store.project import open_project

    text = sys.stdin.buffer.read().decode(errors="replace") if query == "-" else query
    only = card_filter(outcomes, reviews, streams, since, until)
    opened = open_project(project, database=database)
    with current_index(opened) as index:
        hits = closest(index, text, only=only, limit=limit, encoder=project_encoder(opened))
        for rank, hit in enumerate(hits, 1):
            if as_json:
                typer.echo(msgspec.json.encode({"score": round(hit.score, 4), **asdict(hit.card)}))
            else:
                typer.echo("\n".join(_lines(rank, hit)) + "\n")
    if not hits:
        typer.echo(nothing_found(only), err=True)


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
    yield f"   {card.verdict.lower()}, {card.review}; {place}"
    if card.summary:
        yield f"   {'Summary':8}{shown(card.summary)}"
    if not card.problem:
        yield f"   {'Opening':8}{shown(card.opening)}"
    for heading, quotations in (("Problem", card.problem), ("Fix", card.best_steps)):
        for n, quotation in enumerate(quotations[:SENTENCES_SHOWN]):
            yield f"   {'' if n else heading:8}{shown(quotation.plain)}"
        if (more := len(quotations) - SENTENCES_SHOWN) > 0:
            yield f"   {'':8}… and {more:,} more"
