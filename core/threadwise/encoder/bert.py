"""A BERT model's weights as an 8-bit ONNX graph, with our own changes to them if there are any."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from threadwise.encoder.installed import CONFIG, WEIGHTS

FUSED = "com.microsoft"  # ONNX Runtime's own operators.
LARGEST_WEIGHT = 63  # With all eight bits, sums overflow on processors that lack VNNI.
LARGEST_CHANGE = 31

Weights = Mapping[str, np.ndarray]


def bert_graph(folder: Path, changes: Path | None = None) -> bytes:
    """A graph from one unpadded text's `input_ids` to its `last_hidden_state`."""
    config = json.loads((folder / CONFIG).read_bytes())
    weights = stock_weights(folder)
    if changes:
        with np.load(changes) as saved:
            for name in weights.keys() & saved.keys():
                weights[name] = weights[name] + saved[name] * saved[f"{name}.step"]
    graph = _Graph(weights, config["layer_norm_eps"])
    states = graph.embeddings("input_ids")
    for n in range(config["num_hidden_layers"]):
        states = graph.layer(states, f"encoder.layer.{n}", config["num_attention_heads"])
    graph.nodes.append(helper.make_node("Identity", [states], ["last_hidden_state"]))
    tokens = helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, "tokens"])
    shape: list[int | str] = [1, "tokens", config["hidden_size"]]
    output = helper.make_tensor_value_info("last_hidden_state", TensorProto.FLOAT, shape)
    return helper.make_model(
        helper.make_graph(graph.nodes, "bert", [tokens], [output], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
        ir_version=9,
    ).SerializeToString()


def stock_weights(folder: Path) -> dict[str, np.ndarray]:
    return {
        name.removeprefix("bert."): array.astype(np.float32, copy=False)
        for name, array in load_file(folder / WEIGHTS).items()
    }


def save_changes(path: Path, stock: Weights, tuned: Weights) -> None:
    """Write `tuned` less `stock`, in six bits a weight. The file holds no pretrained weight."""
    arrays: dict[str, Any] = {}
    for name, weights in tuned.items():
        if (change := weights - stock[name]).any():
            arrays[name], arrays[f"{name}.step"] = _rounded(change, LARGEST_CHANGE)
    np.savez_compressed(path, **arrays)


def _rounded(weights: np.ndarray, largest: int) -> tuple[np.ndarray, np.ndarray]:
    """Whole numbers up to `largest`, and for each row the size of a step of one."""
    step = np.maximum(np.abs(weights).max(axis=-1, keepdims=True), 1e-12) / largest
    return (weights / step).round().astype(np.int8), step.astype(np.float32)


class _Graph:
    """Each method adds operators, and returns the name of their result."""

    def __init__(self, weights: Weights, epsilon: float) -> None:
        self.weights, self.epsilon = weights, epsilon
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def embeddings(self, tokens: str) -> str:
        words, places, kinds = (
            self.weights[f"embeddings.{table}_embeddings.weight"]
            for table in ("word", "position", "token_type")
        )
        looked_up = self._apply("Gather", words.astype(np.float16), tokens)
        length = self._apply("Shape", tokens, start=1)
        placed = self._apply(
            "Slice",
            (places + kinds[0])[None],
            np.array([0], np.int64),
            length,
            np.array([1], np.int64),
        )
        return self._normalised(
            self._apply("Cast", looked_up, to=TensorProto.FLOAT), placed, "embeddings"
        )

    def layer(self, states: str, name: str, heads: int) -> str:
        roles = (
            self._dense(states, f"{name}.attention.self.{x}") for x in ("query", "key", "value")
        )
        attended = self._apply("MultiHeadAttention", *roles, domain=FUSED, num_heads=heads)
        mixed = self._dense(attended, f"{name}.attention.output.dense")
        states = self._normalised(mixed, states, f"{name}.attention.output")
        wide = self._apply("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=FUSED)
        return self._normalised(self._dense(wide, f"{name}.output.dense"), states, f"{name}.output")

    def _dense(self, states: str, name: str) -> str:
        whole, step = _rounded(self.weights[f"{name}.weight"], LARGEST_WEIGHT)
        parts = whole.T, step[:, 0], np.zeros(len(step), np.int8), self.weights[f"{name}.bias"]
        return self._apply("DynamicQuantizeMatMul", states, *parts, domain=FUSED)

    def _normalised(self, states: str, added: str, name: str) -> str:
        parts = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        total = self._apply("Add", states, added)
        return self._apply("LayerNormalization", total, *parts, epsilon=self.epsilon)

    def _apply(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [x if isinstance(x, str) else self._constant(x) for x in inputs]
        result = f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [result], **attributes))
        return result

    def _constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name
