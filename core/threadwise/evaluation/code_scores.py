"""How well a model of one of a project's own schemes does."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Stream
from threadwise.metrics.scores import Scores, score

if TYPE_CHECKING:
    from threadwise.codes.model import Coder


def code_scores(coder: "Coder", streams: Sequence[Stream], scheme: Scheme) -> Scores:
    """On the items that have top-level codes. A link's code is scored given the link."""
    wanted, found = [], []
    for stream, suggested in zip(streams, coder.predict_many(streams, scheme), strict=True):
        for message, suggestions in zip(stream.messages, suggested, strict=True):
            for item in suggestions.keys() & message.codes.keys():
                wanted.append(scheme.value(message.codes[item].value))
                found.append(suggestions[item].codes)
    return score(wanted, found)
