"""A tiny BERT with random weights, and a hub on this computer that offers it."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
from safetensors.numpy import save_file
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from threadwise.encoder import cache

WORDS = ["[UNK]", "[CLS]", "[SEP]", "the", "printer", "jams", "again"]
WIDTH = 16


@pytest.fixture(autouse=True)
def nothing_remembered():
    cache.forget()


@pytest.fixture
def tiny(tmp_path, no_encoder):
    """The model's folder, laid out as on the hub."""
    (folder := tmp_path / "tiny").mkdir()
    vocabulary = {word: n for n, word in enumerate(WORDS)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": "bert", "hidden_act": "gelu", "layer_norm_eps": 1e-12}
    sizes = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 2}
    (folder / "config.json").write_text(json.dumps(config | sizes))

    tables = {"word": len(WORDS), "position": 512, "token_type": 2}
    shapes = {f"embeddings.{x}_embeddings.weight": (n, WIDTH) for x, n in tables.items()}
    layer = "encoder.layer.0"
    for name in ("embeddings", f"{layer}.attention.output", f"{layer}.output"):
        shapes |= {f"{name}.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    attention = [f"attention.self.{role}" for role in ("query", "key", "value")]
    for name in (*attention, "attention.output.dense", "intermediate.dense", "output.dense"):
        shapes |= {f"{layer}.{name}.weight": (WIDTH, WIDTH), f"{layer}.{name}.bias": (WIDTH,)}
    random = np.random.default_rng(0)
    weights = {name: random.normal(size=shape).astype("f4") for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return folder


@pytest.fixture
def hub(tiny, monkeypatch):
    """Serves `tiny` under any name, to the commands that a test runs. It notes each request."""
    asked = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            if self.path.startswith("/api/"):
                files = [
                    {"type": "file", "path": x.name, "size": 1, "oid": "0"} for x in tiny.iterdir()
                ]
                content = json.dumps(files).encode()
            elif (file := tiny / self.path.rpartition("/")[2]).exists():
                content = file.read_bytes()
            else:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(content)))
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("X-Repo-Commit", "0" * 40)
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD() or b"")

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("HF_HOME", str(tiny.parent / "hub client"))
        monkeypatch.delenv("HF_HUB_DISABLE_TELEMETRY", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield asked
        server.shutdown()
