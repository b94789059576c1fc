"""How well a model of one of a project's own schemes does."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.evaluation.blocks import by_stream, gold_blocks, only_answers
from threadwise.evaluation.label_scores import LabelScore, by_label
from threadwise.metrics.scores import Scores, score
from threadwise.models.interface import Model
from threadwise.models.methods import Method
from threadwise.models.tasks import SchemeTask

MOST_CODED = 6_000


@dataclass(frozen=True)
class SchemeScores:
    """Scores run from 0 to 1. None is undefined."""

    scheme: str
    method: str
    items: int
    accuracy: float | None  # The share of items that got exactly their codes.
    macro_f1: float | None
    weighted_f1: float | None
    labels: dict[str, LabelScore]  # By code.


def scheme_scores(method: str, scheme: Scheme, scores: Scores) -> SchemeScores:
    means = scores.f1("macro"), scores.f1("weighted")
    return SchemeScores(
        scheme.name,
        method,
        round(scores.items),
        scores.accuracy,
        *means,
        by_label(scores, scheme.names),
    )


def cross_validated(
    method: Method, streams: Sequence[Stream], scheme: Scheme, encoder: str | None = None
) -> Scores:
    """Each fold scored by a model of the others. Empty if all the codes lie in one fold."""
    blocks, total = gold_blocks(streams, [scheme.name])[scheme.name], Scores()

    def side(fold: int, *, held_out: bool) -> list[Stream]:
        return [
            only_answers(group[0].stream, scheme.name, {n for b in group for n in b.positions})
            for group in by_stream(b for b in blocks if (b.fold == fold) == held_out)
        ]

    for fold in {block.fold for block in blocks}:
        with suppress(InputError):  # The other folds hold no code.
            coder = SchemeTask(scheme, encoder or "").fit(method, side(fold, held_out=False))
            total += code_scores(coder, side(fold, held_out=True), scheme)
    return total


def code_scores(coder: Model, streams: Sequence[Stream], scheme: Scheme) -> Scores:
    """On the items that have top-level codes. A link's code is scored given the link."""
    wanted, found = [], []
    for stream, suggested in zip(streams, coder.predict_many(streams, scheme), strict=True):
        for message, suggestions in zip(stream.messages, suggested, strict=True):
            for item in suggestions.keys() & message.codes.keys():
                wanted.append(scheme.value(message.codes[item].value))
                found.append(suggestions[item].codes)
    return score(wanted, found)
