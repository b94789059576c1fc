"""Results as tables of points, from 0 to 100, which the page and the commands both show."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from threadwise.domain.labels import IGNORE
from threadwise.evaluation.code_scores import SchemeScores
from threadwise.evaluation.label_scores import LabellerScores
from threadwise.evaluation.link_scores import LinkScores
from threadwise.evaluation.wang_study import LengthScore, WangStudy
from threadwise.words import counted

Cell = str | int | float | None


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[Cell]]


def points(*scores: float | None) -> list[Cell]:
    return [None if score is None else 100.0 * score for score in scores]


def link_table(scores: Sequence[LinkScores]) -> Table:
    header = ["Method", "Precision", "Recall", "F1", "1 - VI", "One-to-one", "Exact match"]
    rows = [
        [x.method, *points(x.precision, x.recall, x.f1, x.vi, x.one_to_one, x.exact_match)]
        for x in scores
    ]
    return Table(f"Reply links, on {counted(scores[0].messages, 'message')}", header, rows)


def labeller_tables(scores: Sequence[LabellerScores]) -> list[Table]:
    """Every method's F1 on each label, in one table a level."""
    tables = []
    for level in dict.fromkeys(x.level for x in scores):
        same = [x for x in scores if x.level == level]
        names = [name for name in same[0].labels if name != IGNORE]
        rows = [[x.method, *points(*(x.labels[n].f1 for n in names), x.accuracy)] for x in same]
        header = ["Method", *(f"{name} F1" for name in names), "Accuracy"]
        tables.append(
            Table(f"{level.title()} labels, on {counted(same[0].items, level)}", header, rows)
        )
    return tables


def scheme_tables(scores: Sequence[SchemeScores]) -> list[Table]:
    """For each scheme, every method's means; then each code's count and F1, the commonest first."""
    tables = []
    for scheme in dict.fromkeys(x.scheme for x in scores):
        same = [x for x in scores if x.scheme == scheme]
        rows = [[x.method, *points(x.weighted_f1, x.macro_f1, x.accuracy)] for x in same]
        title = f"{scheme}, on {counted(same[0].items, 'item')}"
        tables.append(Table(title, ["Method", "Weighted F1", "Macro F1", "Accuracy"], rows))
        codes = sorted(same[0].labels.items(), key=lambda entry: -entry[1].gold)
        rows = [[n, code.gold, *points(*(x.labels[n].f1 for x in same))] for n, code in codes]
        header = ["Code", "In gold", *(x.method for x in same)]
        tables.append(Table(f"{scheme}, F1 code by code", header, rows))
    return tables


def ablation_table(rows: Sequence[LabellerScores]) -> Table:
    [table] = labeller_tables(rows)
    return replace(table, title="Raghavan et al. (2010), on a held-out third of the conversations")


def per_label_table(scores: LabellerScores) -> Table:
    rows = [[n, *points(x.precision, x.recall, x.f1), x.gold] for n, x in scores.labels.items()]
    return Table("", ["Label", "Precision", "Recall", "F1", "In gold"], rows)


def confusion_table(scores: LabellerScores) -> Table:
    rows: list[list[Cell]] = [[gold, *found.values()] for gold, found in scores.confusion.items()]
    return Table("", ["Gold \\ predicted", *scores.confusion], rows)


def tuning_table(study: WangStudy) -> Table:
    """Wang's best settings, with each thread scored by the setting that the others chose.

    The paper averages over threads, so its baseline shows as a lead and not as a second score.
    """
    scores = {x.method: x for x in study.held_out or study.best}
    baseline = scores.pop("previous").f
    rows: list[list[Cell]] = [
        [
            x.method,
            f"{x.threshold:g}",
            f"{x.window:g}" if x.window else "-",
            *points(x.precision, x.recall, x.f, x.f - baseline),
        ]
        for x in scores.values()
    ]
    manner = "leave-one-thread-out" if study.held_out else "tuned and scored on the one thread"
    header = ["Method", "Threshold", "Window", "Precision", "Recall", "F", "Lead over previous"]
    return Table(f"Wang et al. (2008), {manner}, averaged by thread", header, rows)


def length_tables(study: WangStudy) -> list[Table]:
    def table(title: str, groups: Sequence[LengthScore]) -> Table:
        f = {(group.method, group.length): group.f for group in groups}
        methods, lengths = (list(dict.fromkeys(names)) for names in zip(*f, strict=True))
        rows = [[m, *points(*(f.get((m, length)) for length in lengths))] for m in methods]
        return Table(title, ["Method", *lengths], rows)

    figures = {
        "F by messages in the thread": study.by_thread_length,
        "F by words in the two messages": study.by_message_length,
    }
    return [table(title, groups) for title, groups in figures.items() if groups]
