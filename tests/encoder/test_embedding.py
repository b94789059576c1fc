import os
import pickle

import numpy as np
import pytest

from threadwise import encoder
from threadwise.encoder import cache
from threadwise.encoder.bert import save_changes, stock_weights

TEXTS = ["the printer jams", "again", "", "the " * 5000, "half a character: \ud83d", "again"]


@pytest.fixture
def model(tiny):
    encoder.download(str(tiny))
    cache.forget()
    return encoder.load(str(tiny))


@pytest.fixture
def readings(model, monkeypatch):
    """Each text that the network is really run on."""
    found, states = [], model._states
    monkeypatch.setattr(model, "_states", lambda tokens: found.append(tokens) or states(tokens))
    return found


def test_any_text_has_one_unit_vector_whatever_comes_with_it(model, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    together = model.embed(TEXTS)
    cache.forget()
    assert (together == np.vstack([model.embed([text]) for text in TEXTS])).all()
    assert np.linalg.norm(together, axis=1) == pytest.approx(1, abs=1e-5)
    assert model.embed([]).shape == (0, 16)


def test_it_travels_to_workers_by_name(model):
    assert len(sent := pickle.dumps(model)) < 500
    assert pickle.loads(sent) is model


def test_vectors_on_disk_outlast_the_process_and_hold_no_text(model, readings, tmp_path):
    first = model.embed(TEXTS)
    with encoder.cached_in(tmp_path / "cache"):
        model.embed(TEXTS)
        cache.forget()
        assert (model.embed(TEXTS) == first).all()
    assert len(readings) == len(set(TEXTS))
    assert b"printer" not in (tmp_path / "cache/vectors.sqlite").read_bytes()


def test_a_damaged_cache_is_replaced_and_a_full_one_drops_the_oldest(
    model, readings, tmp_path, monkeypatch
):
    monkeypatch.setattr(cache, "ROWS_ON_DISK", 2)
    (tmp_path / "vectors.sqlite").write_bytes(b"junk" * 1000)
    with encoder.cached_in(tmp_path):
        model.embed(TEXTS[:3])
        cache.forget()
        model.embed(TEXTS[1:3])
        assert len(readings) == 3
        model.embed(TEXTS[:1])
        assert len(readings) == 4


def test_changes_are_applied_and_hold_only_what_changed(model, tiny, tmp_path):
    stock = stock_weights(tiny)
    name = "encoder.layer.0.output.LayerNorm.bias"
    save_changes(tmp_path / "changes.npz", stock, stock | {name: stock[name] + 3})
    assert set(np.load(tmp_path / "changes.npz")) == {name, f"{name}.step"}
    (encoder.download(str(tiny)) / "model.safetensors").symlink_to(tiny / "model.safetensors")
    tuned, passage = (
        encoder.load(str(tiny), tmp_path / "changes.npz"),
        encoder.Passage([1, 4], [(0, 2)]),
    )
    assert tuned.read([passage]) - model.read([passage]) == pytest.approx(3, abs=0.02)


def test_the_runtime_sends_no_telemetry(model):
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_the_stock_encoder_knows_a_paraphrase(downloaded):
    texts = ["My laptop will not start", "The computer fails to boot", "My cat will not eat"]
    query, paraphrase, unrelated = encoder.load().embed(texts)
    assert query @ paraphrase > 0.5 > query @ unrelated


def test_a_multilingual_encoder_matches_across_languages(multilingual):
    texts = ["The printer is broken", "Printeren er i stykker", "Jeg kan godt lide ost"]
    english, danish, unrelated = encoder.load(multilingual).embed(texts)
    assert english @ danish > 0.8 and english @ unrelated < 0.3
