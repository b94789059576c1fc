"""Conversations: the connected components of reply links."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from threadwise.domain.stream import Links


def conversations(links: Links, size: int) -> list[list[int]]:
    """The positions in each conversation of a stream of `size` messages, by first message."""
    pairs = [(child, parent) for child, parents in links.items() for parent in parents]
    children, parents = np.array(pairs, dtype=int).reshape(-1, 2).T
    graph = coo_array((np.ones(len(pairs)), (children, parents)), shape=(size, size))
    members: dict[int, list[int]] = {}
    for position, component in enumerate(connected_components(graph, directed=False)[1].tolist()):
        members.setdefault(component, []).append(position)
    return list(members.values())
