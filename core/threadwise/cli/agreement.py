"""`agreement`: how far annotators agree."""

from pathlib import Path
from typing import Annotated

import msgspec
import typer

from threadwise.cli.options import DEFAULT_PROJECT, AsJson, DatabaseUrl, OptionalProject
from threadwise.cli.reading import Reading, reads_files
from threadwise.errors import InputError

File = Path | None


@reads_files
def agreement(
    reading: Reading,
    path: Annotated[
        File, typer.Argument(metavar="[PATH]", help="A file with decisions; else the project.")
    ] = None,
    project: OptionalProject = None,
    as_json: AsJson = False,
    details: Annotated[
        bool, typer.Option("--details", help="Also print per-code figures and confusion matrices.")
    ] = False,
    annotators: Annotated[
        list[str] | None,
        typer.Option("--annotator", metavar="NAME", help="Compare only these. Give it repeatedly."),
    ] = None,
    model: Annotated[
        bool, typer.Option("--model", help="Compare the model as one more annotator.")
    ] = False,
    report: Annotated[
        File, typer.Option(metavar="FILE", help="Write tables and a methods paragraph as HTML.")
    ] = None,
    disagreements: Annotated[
        File, typer.Option(metavar="FILE", help="Write every disagreement as CSV.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the intervals.")] = 0,
    database: DatabaseUrl = None,
) -> None:
    """Measure how far annotators agree on links, labels and codes."""
    from threadwise.agreement import export
    from threadwise.agreement.report import html_report, study_text
    from threadwise.agreement.study import study_in

    for file in (report, disagreements):
        if file and file.exists():
            raise InputError(f"{file} exists already. Name a new file to write.")
    if path and not project:
        opened, streams = None, reading.streams(path)
    else:
        from threadwise.store.project import open_project
        from threadwise.store.streams import load_streams

        opened = open_project(project or DEFAULT_PROJECT, database=database)
        streams = reading.streams(path) if path else load_streams(opened, min_annotators=1)
    study = study_in(opened, streams, annotators=annotators or None, model=model, seed=seed)
    if report:
        report.write_text(html_report(study), "utf-8")
    if disagreements:
        disagreements.write_bytes(export.disagreements_csv(study))
    if as_json:
        print(msgspec.json.format(msgspec.json.encode(export.nested(study))).decode())
    else:
        print(study_text(study, details=details))
