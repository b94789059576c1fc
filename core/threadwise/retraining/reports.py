"""Scorecards as tables, which the page and the commands both show."""

from threadwise.evaluation.tables import Cell, Table, points
from threadwise.models.records import Scorecard
from threadwise.models.tasks import CodingTask, ModelTask


def scorecard_table(card: Scorecard) -> Table:
    rows = [[x.name, *points(x.value, x.low, x.high), x.items] for x in card.scores]
    return Table("", ["Held-out gold", "F1", f"{card.level:.0%} from", "to", "Items"], rows)


def code_table(task: ModelTask, card: Scorecard) -> Table | None:
    """The new model's score on each code, by today's names, commonest first."""
    if not (isinstance(task, CodingTask) and card.codes):
        return None
    known = task.scheme.by_id
    rows: list[list[Cell]] = [
        [known[id].name if id in known else id, *points(x.precision, x.recall, x.f1), int(x.gold)]
        for id, x in sorted(card.codes.items(), key=lambda entry: -entry[1].gold)
    ]
    return Table("", ["Code", "Precision", "Recall", "F1", "Held out"], rows)
