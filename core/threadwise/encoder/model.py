"""An encoder that is ready to run."""

import hashlib
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np

from threadwise.cores import threads
from threadwise.encoder import cache, runtime
from threadwise.encoder.installed import (
    GRAPH,
    STOCK,
    TOKENIZER,
    EncoderError,
    Installation,
    download_command,
    folder_of,
    require,
)
from threadwise.manifest import checksum

CHARACTERS_A_TOKEN = 12  # Generous. Text beyond the last token read need not be tokenised.

_loading = threading.Lock()


@dataclass
class Passage:
    """Tokens that are read together, and the stretches of them that each get a vector."""

    tokens: list[int]
    stretches: list[tuple[int, int]] = field(default_factory=list)


class Encoder:
    """Turns text into vectors. It may be shared by threads, and sent to other processes."""

    def __init__(self, name: str, graph: Path, installed: Installation) -> None:
        from tokenizers import Tokenizer

        self.name, self._graph, self._installed = name, graph, installed
        self.fingerprint = f"{installed.checksums[GRAPH][:16]}-{graph.stem}"
        """Differs whenever the vectors would."""
        self._tokenizer = Tokenizer.from_file(str(graph.with_name(TOKENIZER)))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(installed.longest)
        self._session = runtime.session(graph)
        self._inputs = [x.name for x in self._session.get_inputs()]
        self.dimensions: int = self._states(self.tokens("")).shape[1]

    def __reduce__(self) -> tuple:
        return _by_name, (self.name, self._graph.name)

    def tokens(self, text: str) -> list[int]:
        """As much of the text as the encoder reads, between its opening and closing marks."""
        start = text[: self._installed.longest * CHARACTERS_A_TOKEN]
        return self._tokenizer.encode(start.encode(errors="replace").decode()).ids

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """One row of unit length a text, so that a dot product is a cosine."""
        is_first, rows = self._installed.pools_first_token, map(self.tokens, texts)
        vectors = self.read([Passage(row, [(0, 1 if is_first else len(row))]) for row in rows])
        return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)

    def read(self, passages: Sequence[Passage]) -> np.ndarray:
        """One row a stretch, in order: the mean of its tokens' last hidden states."""
        keys = [self._key(passage) for passage in passages]
        found = cache.recall(keys)
        missing = {key: x for key, x in zip(keys, passages, strict=True) if key not in found}
        with ThreadPoolExecutor(threads()) as pool:
            fresh = dict(zip(missing, pool.map(self._means, missing.values()), strict=True))
        found |= fresh
        cache.remember(found)
        vectors = np.frombuffer(b"".join(found[key] for key in keys), np.float16)
        return vectors.reshape(-1, self.dimensions).astype(np.float32)

    def _key(self, passage: Passage) -> bytes:
        content = msgspec.msgpack.encode((self.fingerprint, passage))
        return hashlib.blake2b(content, digest_size=16).digest()

    def _means(self, passage: Passage) -> bytes:
        states = self._states(passage.tokens)
        means = [states[start:end].mean(axis=0) for start, end in passage.stretches]
        return np.array(means, np.float16).tobytes()

    def _states(self, tokens: list[int]) -> np.ndarray:
        # Alone, not batched: 8-bit rounding would make a vector depend on the rest of its batch.
        ids = np.array([tokens], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": 0 * ids}
        return self._session.run(None, {name: feed[name] for name in self._inputs})[0][0]


def load(name: str = STOCK, changes: Path | None = None) -> Encoder:
    """The installed encoder of this name, with fine-tuned `changes` to its weights if given."""
    require(name)
    try:
        return _by_name(name, _changed_graph(folder_of(name), changes) if changes else GRAPH)
    except Exception as error:  # The errors of ONNX Runtime and tokenizers have no narrower base.
        advice = f"Run {download_command(name)} to repair it."
        raise EncoderError(f"The encoder {name} cannot be loaded: {error}. {advice}") from error


def forget_loaded() -> None:
    _loaded.cache_clear()


def _by_name(name: str, graph: str) -> Encoder:
    with _loading:
        return _loaded(name, folder_of(name) / graph)


@lru_cache(maxsize=4)
def _loaded(name: str, graph: Path) -> Encoder:
    installed = require(name)
    try:
        return Encoder(name, graph, installed)
    except Exception:
        if graph.name != GRAPH:
            graph.unlink()  # If it is the damaged part, the next try builds it again.
        raise


def _changed_graph(folder: Path, changes: Path) -> str:
    """Built once for each set of changes, and shared by all models that have a copy of them."""
    from filelock import FileLock

    graph = folder / f"tuned-{_digest(changes, changes.stat().st_mtime_ns)}.onnx"
    if not graph.exists():
        from threadwise.encoder.bert import bert_graph

        with FileLock(folder / "tuning.lock"):
            if not graph.exists():
                graph.with_suffix(".partial").write_bytes(bert_graph(folder, changes))
                graph.with_suffix(".partial").replace(graph)
    return graph.name


@lru_cache(maxsize=64)
def _digest(file: Path, modified: int) -> str:
    return checksum(file)[:16]
