"""Places for a network's discs and their names, in pixels. The same input gives the same places."""

from collections.abc import Sequence

import networkx as nx
import numpy as np

WIDTH, HEIGHT = 900, 600
MARGIN = 48  # Room for the largest disc and its name.
GAP = 7
MOST_NAMES = 36
LETTER, LINE = 6.3, 13  # The room that a name takes, for each letter and in height.


def spread(graph: nx.Graph, radii: np.ndarray) -> np.ndarray:
    """An (x, y) for each node: near those that it has a `weight` with, and clear of every other."""
    if len(graph) < 2:
        return np.full((len(graph), 2), [WIDTH / 2, HEIGHT / 2])
    layout = nx.spring_layout(graph, seed=0, method="energy", gravity=2, k=1.6 / len(graph) ** 0.5)
    points = np.array([layout[node] for node in graph])
    points -= points.mean(axis=0)
    points = points @ np.linalg.svd(points)[2].T  # The long axis lies across the page.
    corner = np.array([WIDTH, HEIGHT]) - 2 * MARGIN
    exact = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-9)
    # Halfway to even spacing, so that outliers do not squeeze everyone else into a corner.
    even = points.argsort(axis=0).argsort(axis=0) / (len(points) - 1)
    fitted = (exact + even) / 2 if len(points) > 2 else np.array([[0.3, 0.5], [0.7, 0.5]])
    return MARGIN + _apart(fitted * corner, radii, corner)


def nameable(points: np.ndarray, radii: np.ndarray, names: Sequence[str]) -> np.ndarray:
    """Whose name fits under their disc without covering another name. Large discs choose first."""
    centres = points + np.column_stack([np.zeros(len(radii)), radii + LINE / 2 + 1])
    halves = np.array([(LETTER * len(name) / 2 + 2, LINE / 2) for name in names]).reshape(-1, 2)
    named = np.zeros(len(names), dtype=bool)
    for n in np.argsort(-radii, kind="stable"):
        if named.sum() == MOST_NAMES:
            break
        on_name = (abs(centres - centres[n]) < halves + halves[n]).all(axis=1) & named
        on_disc = (abs(points - centres[n]) < halves[n] + 0.7 * radii[:, None]).all(axis=1)
        named[n] = not (on_name | (on_disc & (radii > 0.7 * radii[n]))).any()
    return named


def _apart(points: np.ndarray, radii: np.ndarray, corner: np.ndarray) -> np.ndarray:
    """Pushes overlapping discs away from each other, inside the frame."""
    points = points + np.random.default_rng(0).normal(0, 0.01, points.shape)  # Parts twins.
    room = min(4 * GAP, max(GAP, 0.35 * (WIDTH * HEIGHT / len(points)) ** 0.5))
    wanted = radii[:, None] + radii + room
    np.fill_diagonal(wanted, 0)
    for _ in range(80):
        across, down = (axis[:, None] - axis for axis in points.T)
        distance = np.hypot(across, down) + 1e-9
        push = np.maximum(0, wanted - distance) / distance / 2
        if push.max() < 0.005:
            break
        moves = np.column_stack([(push * across).sum(axis=1), (push * down).sum(axis=1)])
        points = np.clip(points + moves, 0, corner)
    return points
