"""Results as the commands print them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec
from tabulate import tabulate

from threadwise.evaluation import tables
from threadwise.evaluation.tables import Cell, Table
from threadwise.models.prediction import TASKS
from threadwise.models.records import TITLES, Scorecard, TrainingResult, Version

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


def outcomes_text(outcomes: Sequence[TrainingResult]) -> str:
    parts = []
    for outcome in outcomes:
        if (version := outcome.version) is None:
            parts.append(f"{TITLES[outcome.task]}: not trained. {outcome.reason}")
            continue
        fate = "is now in use" if outcome.activated else "is kept, but not in use"
        parts.append(f"{TITLES[outcome.task]}: {version.name} {fate}. {outcome.reason}")
        if version.scorecard.gain.items:
            parts.append(table_text(_scorecard_table(version.scorecard)))
        parts.append(version.summary)
    return "\n\n".join(parts)


def _scorecard_table(card: Scorecard) -> Table:
    rows = [[x.name, *tables.points(x.value, x.low, x.high), x.items] for x in card.scores]
    return Table("", ["Held-out gold", "F1", "95% from", "to", "Items"], rows)


def versions_text(versions: Sequence[Version], active: Collection[str]) -> str:
    rows: list[list[Cell]] = []
    for task in TASKS:
        for x in (version for version in versions if version.task == task):
            scores = tables.points(x.scorecard.scores[0].value, x.scorecard.gain.value)
            start = "imported" if x.imported else x.start
            rows.append([x.name, x.created[:16], x.method, start, x.seed, x.trained_on, *scores])
        rows.append([f"{task}-shipped"])
    header = ["In use", "Version", "Made (UTC)", "Method", "From", "Seed", "Items", "F1", "Gain"]
    blank: list[Cell] = [None] * len(header)
    marked = [["*" if row[0] in active else "", *row, *blank][: len(header)] for row in rows]
    return table_text(Table("", header, marked))


def evaluation_text(evaluation: "Evaluation", studies: "Studies | None" = None) -> str:
    shown = [tables.link_table(evaluation.links)] if evaluation.links else []
    shown += tables.labeller_tables(evaluation.sentences)
    for scores in evaluation.sentences:
        shown += [replace(tables.per_label_table(scores), title=f"Label by label: {scores.title}")]
        shown += [tables.confusion_table(scores)]
    if studies and studies.wang:
        shown += [tables.tuning_table(studies.wang), *tables.length_tables(studies.wang)]
    if studies and studies.raghavan:
        shown.append(tables.ablation_table(studies.raghavan))
    notes = evaluation.notes + (studies.notes if studies else [])
    return "\n\n".join([*map(table_text, shown), *notes])
