"""A small network that scores each message's candidates against one another.

scikit-learn's networks score rows one by one. This one has a listwise softmax loss, and its second
layer sees the strongest first-layer signals among all the message's candidates.
"""

from typing import NamedTuple

import numpy as np

LISTS_AT_ONCE = 128


class CandidateLists(NamedTuple):
    """Training examples: for each message, its candidates' features, and which are right."""

    features: np.ndarray  # Messages x candidates x features.
    valid: np.ndarray
    right: np.ndarray


class Network(NamedTuple):
    mean: np.ndarray
    scale: np.ndarray
    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    rivals: np.ndarray
    second_bias: np.ndarray
    last: np.ndarray

    def scores(self, features: np.ndarray, valid: np.ndarray) -> np.ndarray:
        return self.forward(features, valid)[-1]

    def forward(self, features: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, ...]:
        weights = self.first / self.scale[:, None]
        hidden = features.reshape(valid.size, -1) @ weights
        hidden += self.first_bias - self.mean @ weights
        hidden[~valid.ravel()] = 0
        np.maximum(hidden, 0, out=hidden)
        strongest = hidden.reshape(*valid.shape, -1).max(axis=1)
        deeper = (hidden @ self.second).reshape(*valid.shape, -1)
        deeper += (strongest @ self.rivals + self.second_bias)[:, None]
        deeper = np.maximum(deeper, 0, out=deeper).reshape(valid.size, -1)
        scores = np.where(valid, (deeper @ self.last).reshape(valid.shape), np.float32(-1e9))
        return hidden, strongest, deeper, scores

    def gradients(self, lists: CandidateLists) -> list[np.ndarray]:
        """Of the mean of -log(the chance of any right candidate), for each field from `first`."""
        features, valid, right = lists
        hidden, strongest, deeper, scores = self.forward(features, valid)
        wanted = softmax(np.where(right, scores, np.float32(-1e9)))
        d_scores = (softmax(scores) - wanted).ravel() / len(valid)
        d_deeper = np.outer(d_scores, self.last) * (deeper > 0)
        d_list = d_deeper.reshape(*valid.shape, -1).sum(axis=1)
        is_strongest = hidden.reshape(*valid.shape, -1) == strongest[:, None]
        d_hidden = d_deeper @ self.second.T
        d_hidden += (is_strongest * (d_list @ self.rivals.T)[:, None]).reshape(hidden.shape)
        d_hidden *= hidden > 0
        d_bias = d_hidden.sum(axis=0)
        d_first = features.reshape(valid.size, -1).T @ d_hidden - np.outer(self.mean, d_bias)
        return [
            d_first / self.scale[:, None],
            d_bias,
            hidden.T @ d_deeper,
            strongest.T @ d_list,
            d_list.sum(axis=0),
            d_scores @ deeper,
        ]


def softmax(scores: np.ndarray) -> np.ndarray:
    # The floor keeps out denormal numbers, which slow every later product.
    shifted = scores - scores.max(axis=1, keepdims=True)
    powers = np.exp(np.maximum(shifted, -25)) * (shifted > -25)
    return powers / powers.sum(axis=1, keepdims=True)


def untrained(lists: CandidateLists, width: int, random: np.random.Generator) -> Network:
    from sklearn.preprocessing import StandardScaler

    sample = slice(None, None, len(lists.valid) // 10_000 + 1)
    scaler = StandardScaler().fit(lists.features[sample][lists.valid[sample]].astype(np.float32))

    def weights(*shape: int) -> np.ndarray:
        return random.normal(0, (0.5 / shape[0]) ** 0.5, shape)

    half = width // 2
    arrays = (
        scaler.mean_,
        np.maximum(np.sqrt(scaler.var_), 0.15),  # Rare clues must not become huge.
        weights(len(scaler.mean_), width),
        np.zeros(width),
        weights(width, half),
        weights(width, half) / 4,
        np.zeros(half),
        weights(half),
    )
    return Network(*(array.astype(np.float32) for array in arrays))


def trained(
    start: Network,
    lists: CandidateLists,
    random: np.random.Generator,
    *,
    steps: int,
    rate: float,
    decay: float,
) -> Network:
    """AdamW from `start`, with a rate that warms up and then falls to nothing."""
    network = Network(*(array.copy() for array in start))
    weights = network[2:]
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))
    size = min(LISTS_AT_ONCE, len(lists.valid))
    epochs = -(-steps * size // len(lists.valid))
    order = np.concatenate([random.permutation(len(lists.valid)) for _ in range(epochs)])
    for step in range(steps):
        chosen = order[step * size : (step + 1) * size]
        batch = CandidateLists(
            lists.features[chosen].astype(np.float32), lists.valid[chosen], lists.right[chosen]
        )
        pace = rate * min((step + 1) / (0.05 * steps), 1 - step / steps)
        unbiased = (1 - 0.99 ** (step + 1)) ** 0.5 / (1 - 0.9 ** (step + 1))
        for array, gradient, mean, square in zip(
            weights, network.gradients(batch), means, squares, strict=True
        ):
            gradient += 1e-12  # Or an idle unit's moments would decay into denormal numbers.
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient * gradient - square)
            array -= pace * (unbiased * mean / (np.sqrt(square) + 1e-6) + decay * array)
    return network
