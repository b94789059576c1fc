"""`threadwise train`"""

from typing import Annotated

import typer

from threadwise.cli.options import (
    DEFAULT_PROJECT,
    AsJson,
    DatabaseUrl,
    ProjectFolder,
    terminal_progress,
)
from threadwise.errors import InputError
from threadwise.models.records import MOST_SEED, Recipe, Start


def train(
    project: ProjectFolder = DEFAULT_PROJECT,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="TASK", help="links, sentences or a scheme. Repeat it for several."),
    ] = None,
    link_method: Annotated[str, typer.Option(metavar="M", help="As for predict.")] = "",
    sentence_method: Annotated[str, typer.Option(metavar="M", help="As for predict.")] = "",
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped models.")
    ] = False,
    seed: Annotated[
        int,
        typer.Option(
            min=0, max=MOST_SEED, metavar="N", help="The same gold and seed give the same models."
        ),
    ] = 0,
    force: Annotated[
        bool, typer.Option("--force", help="Use the new models even if they are not better.")
    ] = False,
    as_json: AsJson = False,
    database: DatabaseUrl = None,
) -> None:
    """Retrain on the project's gold. A new model takes over only if it scores better."""
    from threadwise.cli.tables import as_json_text, results_text
    from threadwise.jobs.runner import give_way
    from threadwise.retraining.gold import tasks_of
    from threadwise.retraining.retrain import retrain
    from threadwise.store.project import open_project

    give_way()
    start: Start = "scratch" if from_scratch else "shipped"
    recipe = Recipe(tuple(only or ()), link_method, sentence_method, start, seed)
    opened = open_project(project, database=database)
    with terminal_progress() as progress:
        results = retrain(opened, recipe, force=force, progress=progress)
    if not any(result.version for result in results):
        raise InputError(" ".join(result.reason for result in results))
    print(
        as_json_text({x.task: x for x in results})
        if as_json
        else results_text(results, tasks_of(opened.settings, recipe.tasks))
    )
