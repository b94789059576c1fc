"""`threadwise evaluate`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from threadwise.cli.options import AsJson, DatabaseUrl, OptionalProject, terminal_progress
from threadwise.cli.reading import Reading, reads_files
from threadwise.domain.labels import RICH, THREE

Methods = Annotated[
    list[str] | None, typer.Option(metavar="M", help="Only this method. Repeat it for several.")
]


@reads_files
def evaluate(
    path: Annotated[Path, typer.Argument(help="A file, folder or archive with answers in it.")],
    reading: Reading,
    only: Annotated[
        Literal["links", "sentences", "codes"] | None, typer.Option(help="Score these alone.")
    ] = None,
    link_method: Methods = None,
    sentence_method: Methods = None,
    labels: Annotated[
        Literal["three", "rich"] | None,
        typer.Option(help="The label set to score. [default: the project's, else three]"),
    ] = None,
    phrases: Annotated[bool, typer.Option("--phrases", help="Score phrases too.")] = False,
    studies: Annotated[
        bool, typer.Option("--studies", help="Run both papers' own experiments too.")
    ] = False,
    project: OptionalProject = None,
    as_json: AsJson = False,
    database: DatabaseUrl = None,
) -> None:
    """Score every method against the reply links, sentence labels and codes in PATH.

    With --project, that project's active models are scored beside the shipped ones.
    """
    from threadwise.cli.tables import as_json_text, evaluation_text
    from threadwise.evaluation import evaluation
    from threadwise.retraining.comparison import own_models
    from threadwise.store.project import open_project

    opened = open_project(project, database=database) if project else None
    label_set = (
        opened.settings.labels if opened and not labels else RICH if labels == "rich" else THREE
    )
    streams = list(reading.streams(path)) if studies else reading.streams(path)
    with terminal_progress() as progress:
        scores = evaluation.evaluate(
            streams,
            link_methods=link_method if only in (None, "links") else (),
            sentence_methods=sentence_method if only in (None, "sentences") else (),
            code_methods=None if only in (None, "codes") else (),
            labels=label_set,
            phrases=phrases,
            own=own_models(opened) if opened else None,
            progress=progress,
        )
        studied = None
        if studies and only != "codes":
            from threadwise.evaluation.studies import paper_studies

            studied = paper_studies(streams, only=only, labels=label_set, progress=progress)
    if as_json:
        print(as_json_text(vars(scores) | ({"studies": studied} if studied else {})))
    else:
        print(evaluation_text(scores, studied))
