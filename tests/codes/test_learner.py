import shutil
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest

from benchmarks.codes import folds, with_only
from benchmarks.common import corpus
from tests.builders import stream_of
from threadwise import codes
from threadwise.codes import model, training
from threadwise.domain.answers import codebook_of
from threadwise.domain.item import Answer
from threadwise.domain.scheme import UNITS, Code, Scheme
from threadwise.domain.stream import Span
from threadwise.encoder import EncoderError, load
from threadwise.errors import InputError
from threadwise.evaluation.code_scores import code_scores
from threadwise.manifest import DamagedModelError
from threadwise.sentences import SHIPPED_CHANGES

MARKERS = {"Ask": "why", "Thank": "cheers", "Object": "nonsense"}
FILLER = ["disk", "sound", "wifi", "screen", "again", "update", "today", "cable"]


def scheme_of(unit="message", *, several=False):
    return Scheme("act", tuple(map(Code, MARKERS)), unit, several)


def coded(scheme, *posts):
    """A chain of replies from pairs of text and codes."""

    def post(position, text, names):
        parents = (str(position - 1),) if position else ()
        item = {
            "message": scheme.item(),
            "sentence": scheme.item(0, len(text)),
            "link": parents and scheme.item(parent=parents[0]),
        }[scheme.unit]
        answers = {item: Answer(names)} if item and names is not None else {}
        spans = (Span(0, len(text)),)
        return {"text": text, "parents": parents, "sentences": spans, "codes": answers}

    return stream_of(*(post(position, *pair) for position, pair in enumerate(posts)))


def threads(scheme, count=12, seed=0):
    """Threads in which one word gives each code away. Some items have none, and Object is rare."""
    random = Random(seed)

    def post():
        names = [
            name for name, x in zip(MARKERS, (0.4, 0.4, 0.15), strict=True) if random.random() < x
        ]
        names = names if scheme.several else names[-1:]
        return " ".join([*random.choices(FILLER, k=2), *map(MARKERS.get, names)]), tuple(names)

    return [coded(scheme, *(post() for _ in range(10))) for _ in range(count)]


def suggested(coder, scheme, *texts):
    [found] = coder.predict_many([coded(scheme, *((text, None) for text in texts))], scheme)
    return [suggestion.codes for message in found for suggestion in message.values()]


TOPIC = Scheme("topic", (Code("Food"), Code("Sport")), "message")
TOPICS = [
    coded(TOPIC, (text, (name,)))
    for name, texts in {
        "Food": ["I baked bread", "soup for dinner", "a ripe banana", "fried rice"],
        "Sport": ["we won football", "tennis match", "she ran a marathon", "ice hockey"],
    }.items()
    for text in texts
]


@pytest.fixture(scope="module")
def coder():
    return codes.fit("words", threads(scheme_of()), scheme=scheme_of())


@pytest.mark.parametrize("several", [False, True])
@pytest.mark.parametrize("unit", UNITS)
def test_every_kind_of_scheme_is_learnt_without_the_encoder(unit, several, no_encoder):
    scheme = scheme_of(unit, several=several)
    learnt = codes.fit("learned", threads(scheme), scheme=scheme)
    unseen = threads(scheme, seed=1)
    scores = code_scores(learnt, unseen, scheme)
    assert learnt.encoder is None
    assert scores.items == (108 if unit == "link" else 120)
    assert min(scores.by_code[name].f1 for name in MARKERS) > 0.85


def test_the_encoder_finds_a_code_in_words_that_were_never_coded(downloaded):
    learnt = codes.fit("learned", TOPICS, scheme=TOPIC)
    found = [suggested(learnt, TOPIC, x) for x in ("pizza", "basketball", "cheese", "golf")]
    assert found == [[("Food",)], [("Sport",)]] * 2


def test_a_model_keeps_its_own_copy_of_the_fine_tuning(downloaded, tmp_path, monkeypatch):
    shipped = Path(shutil.copy(training.SHIPPED_CHANGES, tmp_path))
    monkeypatch.setattr(training, "SHIPPED_CHANGES", shipped)
    codes.fit("learned", TOPICS, scheme=TOPIC).save(tmp_path / "version")
    shipped.write_bytes(b"A later release's")
    saved = codes.load("learned", tmp_path / "version")
    assert suggested(saved, TOPIC, "pizza") == [("Food",)]
    assert load(changes=saved.changes) is load(changes=SHIPPED_CHANGES)


def test_a_multilingual_encoder_carries_codes_into_another_language(multilingual):
    learnt = codes.fit("learned", TOPICS, scheme=TOPIC, encoder=multilingual)
    found = [suggested(learnt, TOPIC, x) for x in ("ужин с сыром", "баскетбол", "面包", "fodbold")]
    assert (learnt.encoder, found) == (multilingual, [[("Food",)], [("Sport",)]] * 2)


def test_a_named_encoder_that_is_absent_is_not_silently_replaced():
    with pytest.raises(EncoderError, match="threadwise download"):
        codes.fit("learned", threads(scheme_of(), 1), scheme=scheme_of(), encoder="no/such")


def test_a_model_follows_renames_merges_and_retirements(coder):
    texts = "wifi why", "wifi cheers", "wifi nonsense"
    changed = scheme_of().changing("Ask", name="Query").merging("Object", "Thank")
    assert suggested(coder, changed, *texts) == [("Query",), ("Thank",), ("Thank",)]
    assert ("Ask",) not in suggested(coder, scheme_of().retiring("Ask"), *texts)


def test_the_answers_asked_for_are_never_read(coder):
    [stream] = threads(scheme_of(), 1, seed=1)
    blank = replace(stream, messages=tuple(replace(m, codes={}) for m in stream.messages))
    first, second = coder.predict_many([stream, blank], scheme_of())
    assert first == second


def test_batches_change_nothing_and_notices_get_no_code(coder, monkeypatch):
    streams = [
        stream_of(),
        stream_of({"text": "joined", "notice": True}, ""),
        *threads(scheme_of(), 2),
    ]
    whole = list(coder.predict_many(streams, scheme_of()))
    monkeypatch.setattr(model, "CASES_AT_ONCE", 3)
    assert list(coder.predict_many(streams, scheme_of())) == whole
    assert [list(map(len, found)) for found in whole[:2]] == [[], [0, 1]]


def test_many_items_are_learnt_in_parts(monkeypatch):
    monkeypatch.setattr(training, "CASES_A_PART", 50)
    learnt = codes.fit("words", threads(scheme_of()), scheme=scheme_of())
    assert code_scores(learnt, threads(scheme_of(), seed=1), scheme_of()).accuracy > 0.9


@pytest.mark.parametrize("several", [False, True])
def test_one_decision_is_enough_and_none_is_an_error(several):
    scheme = scheme_of(several=several)
    learnt = codes.fit("words", [coded(scheme, ("", ("Ask",)))], scheme=scheme)
    assert suggested(learnt, scheme, "anything") == [("Ask",)]
    with pytest.raises(InputError, match="no codes of act"):
        codes.fit("words", [coded(scheme, ("why", None))], scheme=scheme)


def test_a_saved_model_suggests_the_same_and_holds_no_text(coder, tmp_path):
    coder.save(tmp_path)
    loaded, unseen = codes.load("words", tmp_path), threads(scheme_of(), 2, seed=1)
    assert list(loaded.predict_many(unseen, scheme_of())) == list(
        coder.predict_many(unseen, scheme_of())
    )
    assert loaded.top_features()[0][0] in ("words", "letters")
    assert "nonsense" not in (tmp_path / "codes-words.json").read_text()
    with np.load(tmp_path / "codes-words.npz") as arrays:
        assert all(array.dtype.kind in "fi" for array in arrays.values())
    (tmp_path / "codes-words.npz").write_bytes(b"PK cut short")
    with pytest.raises(DamagedModelError):
        codes.load("words", tmp_path)


def test_accuracy_and_confidence_on_peoples_mail_acts(corpora):
    streams = corpus(corpora, "schemes/mail-acts")
    [scheme], (train, test) = codebook_of(streams).own, next(folds(streams))
    learnt = codes.fit("words", with_only(train, 1_000, seed=0), scheme=scheme)
    assert code_scores(learnt, test, scheme).f1("macro") > 0.4
    pairs = [
        (suggestion.confidence, suggestion.codes == scheme.value(message.codes[item].value))
        for stream, found in zip(test, learnt.predict_many(test, scheme), strict=True)
        for message, suggestions in zip(stream.messages, found, strict=True)
        for item, suggestion in suggestions.items()
    ]
    confidence, accuracy = np.mean(pairs, axis=0)
    assert confidence == pytest.approx(accuracy, abs=0.1)
