"""How many reply links were found."""

from collections.abc import Collection

from threadwise.domain.stream import Links
from threadwise.metrics.counts import Counts

_START = {-1}  # Stands for the message itself.


def link_counts(gold: Links, predicted: Links) -> Counts:
    """Count links as Kummerfeld et al. (2019) do: starting a conversation is a link to oneself.

    Only messages in `gold` are scored. One that `predicted` lacks has all its links missed.
    """
    return sum(
        (parent_counts(parents, predicted.get(position)) for position, parents in gold.items()),
        Counts(),
    )


def parent_counts(gold: Collection[int], predicted: Collection[int] | None) -> Counts:
    """The link counts of one message."""
    wanted = set(gold) or _START
    found = set() if predicted is None else set(predicted) or _START
    return Counts(len(wanted & found), len(wanted), len(found))
