"""Results as the commands print them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec
from tabulate import tabulate

from threadwise.evaluation import tables
from threadwise.evaluation.tables import Cell, Table
from threadwise.models.records import TrainingResult, Version
from threadwise.models.tasks import ModelTask
from threadwise.retraining.reports import code_table, scorecard_table

if TYPE_CHECKING:
    from threadwise.evaluation.evaluation import Evaluation
    from threadwise.evaluation.studies import Studies


def as_json_text(result: object) -> str:
    return msgspec.json.format(msgspec.json.encode(result)).decode()


def table_text(table: Table) -> str:
    rows = [list(map(_cell_text, row)) for row in table.rows]
    numeric = [
        any(isinstance(cell, int | float) for cell in column)
        for column in zip(*table.rows, strict=True)
    ]
    sides = ["right" if is_numeric else "left" for is_numeric in numeric]
    body = tabulate(rows, table.header, disable_numparse=True, colalign=sides)
    return f"{table.title}\n\n{body}" if table.title else body


def _cell_text(cell: Cell) -> str:
    if isinstance(cell, float):
        return f"{cell:.1f}"
    return f"{cell:,}" if isinstance(cell, int) else "-" if cell is None else cell


def results_text(results: Sequence[TrainingResult], tasks: Sequence[ModelTask]) -> str:
    parts = []
    for result, task in zip(results, tasks, strict=True):
        if (version := result.version) is None:
            parts.append(f"{task.title}: not trained. {result.reason}")
            continue
        fate = "is now in use" if result.activated else "is kept, but not in use"
        parts.append(f"{task.title}: {version.name} {fate}. {result.reason}")
        if (card := version.scorecard).needs_check:
            parts.append("To start a random check, open the Models page.")
        shown = [scorecard_table(card) if card.is_shown else None, code_table(task, card)]
        parts += [*map(table_text, filter(None, shown)), version.summary]
    return "\n\n".join(parts)


def versions_text(
    versions: Sequence[Version], tasks: Sequence[ModelTask], active: Mapping[str, str]
) -> str:
    rows: list[list[Cell]] = []
    for task in tasks:
        untrained = f"{task.name}-none" if task.family == "codes" else f"{task.id}-shipped"
        in_use = active.get(task.id, untrained)
        for x in (version for version in versions if version.task == task.id):
            card, start = x.scorecard, "imported" if x.imported else x.start
            f1 = card.scores[0].value if card.is_shown else None
            gain = card.gain.value if card.is_shown or card.at_least else None
            made: list[Cell] = [x.created[:16], x.method, start, x.seed, x.trained_on]
            scored = [*tables.points(f1, gain), card.compared_with or None]
            rows.append(["*" * (x.name == in_use), x.name, task.name, *made, *scored])
        rows.append(["*" * (untrained == in_use), untrained, task.name, *[None] * 8])
    header = ["In use", "Version", "For", "Made (UTC)", "Method", "From", "Seed", "Items"]
    return table_text(Table("", [*header, "F1", "Gain", "Over"], rows))


def evaluation_text(evaluation: "Evaluation", studies: "Studies | None" = None) -> str:
    shown = [tables.link_table(evaluation.links)] if evaluation.links else []
    shown += tables.labeller_tables(evaluation.sentences)
    for scores in evaluation.sentences:
        shown += [replace(tables.per_label_table(scores), title=f"Label by label: {scores.title}")]
        shown += [tables.confusion_table(scores)]
    shown += tables.scheme_tables(evaluation.codes)
    if studies and studies.wang:
        shown += [tables.tuning_table(studies.wang), *tables.length_tables(studies.wang)]
    if studies and studies.raghavan:
        shown.append(tables.ablation_table(studies.raghavan))
    notes = evaluation.notes + (studies.notes if studies else [])
    return "\n\n".join([*map(table_text, shown), *notes])
