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
        """Messages x candidates, from messages x candidates x features."""
        return self.forward(self._sums(features).swapaxes(0, 1), valid)[-1]

    def first_layer(self) -> tuple[np.ndarray, np.ndarray]:
        """Its weights and bias for features that have not been scaled."""
        weights = self.first / self.scale[:, None]
        return weights, self.first_bias - self.mean @ weights

    def forward(self, sums: np.ndarray, valid: np.ndarray) -> tuple[np.ndarray, ...]:
        """The layers, and last the scores, from the first layer's sums, which it overwrites.

        Layers are candidates x messages x units, so that comparing candidates runs over long
        stretches of memory. `valid` and the scores are messages x candidates.
        """
        sums[~valid.T] = 0
        hidden = _rectified(sums)
        strongest = hidden.max(axis=0)
        deeper = product(hidden, self.second)
        deeper += strongest @ self.rivals + self.second_bias
        deeper = _rectified(deeper)
        scores = np.where(valid, product(deeper, self.last).T, np.float32(-1e9))
        return hidden, strongest, deeper, scores

    def gradients(self, lists: CandidateLists) -> list[np.ndarray]:
        """Of the mean of -log(the chance of any right candidate), for each field from `first`."""
        features = np.ascontiguousarray(lists.features.swapaxes(0, 1))
        hidden, strongest, deeper, scores = self.forward(self._sums(features), lists.valid)
        wanted = softmax(np.where(lists.right, scores, np.float32(-1e9)))
        d_scores = (softmax(scores) - wanted).T / len(scores)
        d_deeper = d_scores[..., None] * self.last * (deeper > 0)
        d_list = d_deeper.sum(axis=0)
        d_hidden = product(d_deeper, self.second.T)
        d_hidden += (hidden == strongest) * (d_list @ self.rivals.T)
        d_hidden *= hidden > 0
        d_bias = d_hidden.sum(axis=(0, 1))
        d_first = _flat(features).T @ _flat(d_hidden) - np.outer(self.mean, d_bias)
        return [
            d_first / self.scale[:, None],
            d_bias,
            _flat(hidden).T @ _flat(d_deeper),
            strongest.T @ d_list,
            d_list.sum(axis=0),
            d_scores.ravel() @ _flat(deeper),
        ]

    def _sums(self, features: np.ndarray) -> np.ndarray:
        weights, bias = self.first_layer()
        return product(features, weights) + bias


def product(layer: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """`layer @ weights` as one matrix product, where NumPy would make one for each candidate."""
    return (_flat(layer) @ weights).reshape(layer.shape[:2] + weights.shape[1:])


def _flat(layer: np.ndarray) -> np.ndarray:
    return layer.reshape(layer.shape[0] * layer.shape[1], layer.shape[2])


def _rectified(layer: np.ndarray) -> np.ndarray:
    # NumPy compares with an array of zeros four times as fast as with the number.
    return np.maximum(layer, np.zeros_like(layer[0]), out=layer)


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
