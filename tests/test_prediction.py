import pickle
from dataclasses import replace

import pytest

from tests.builders import stream_of
from threadwise.domain.labels import COLLAPSED, RICH
from threadwise.domain.stream import Span
from threadwise.errors import InputError
from threadwise.examples import example_streams
from threadwise.models.prediction import Models, completed_links, predict, predict_many

MODELS = Models()
POSTS = [
    {"text": "My printer jams on every page. What can I do?", "author": "ann"},
    {"text": "bob has joined", "notice": True},
    {"text": "ann: clean the rollers with alcohol.", "author": "bob"},
    {"text": ""},
    {"text": "Thanks, that fixed it!", "author": "ann"},
]
BARE = stream_of(*POSTS)


def misanswered():
    """The same stream, with every message starting a conversation and every label wrong."""
    messages = (
        replace(
            message,
            parents=(),
            sentences=tuple(replace(span, label="GREETING") for span in message.sentences),
            phrases=(Span(0, 2, "GREETING"),) * bool(message.text),
        )
        for message in predict(BARE, MODELS).messages
    )
    return replace(BARE, messages=tuple(messages))


def test_every_message_gets_parents_and_labelled_sentences():
    predicted = predict(BARE, MODELS)
    assert len(predicted.links) == len(POSTS)
    assert predicted.links[2] == (0,)
    assert [len(message.sentences) for message in predicted.messages] == [2, 0, 1, 0, 1]
    assert {s.label for m in predicted.messages for s in m.sentences} <= set(COLLAPSED)


def test_a_files_own_answers_do_not_leak():
    assert predict(misanswered(), MODELS) == predict(BARE, MODELS)


def test_only_leaves_the_other_half_alone():
    given = misanswered()
    linked, labelled = (predict(given, MODELS, only=half) for half in ("links", "sentences"))
    assert linked.links == predict(BARE, MODELS).links
    assert [m.sentences for m in linked.messages] == [m.sentences for m in given.messages]
    assert labelled.links == given.links
    assert "GREETING" not in {s.label for m in labelled.messages for s in m.sentences}
    assert all(m.sentences is None for m in predict(BARE, MODELS, only="links").messages)
    assert not predict(BARE, MODELS, only="sentences").links
    with pytest.raises(InputError):
        predict(BARE, MODELS, only="phrases")


def test_given_sentence_boundaries_are_kept():
    stream = stream_of({"text": "It broke. Help.", "sentences": (Span(0, 15),)})
    [span] = predict(stream, replace(MODELS, labels=RICH)).messages[0].sentences
    assert (span.start, span.end) == (0, 15)
    assert span.label in RICH.names


def test_a_batch_gives_what_each_stream_gives_alone():
    streams = list(example_streams())
    assert list(predict_many(streams, MODELS)) == [predict(stream, MODELS) for stream in streams]


def test_known_links_are_completed_and_never_overridden():
    stream = stream_of(*POSTS[:2], POSTS[2] | {"parents": ()}, *POSTS[3:])
    links = completed_links(stream, MODELS.links)
    assert (sorted(links), links[2]) == ([0, 1, 2, 3, 4], ())


def test_models_stay_light_enough_to_send_to_workers():
    predict(BARE, MODELS)
    assert len(pickle.dumps(MODELS)) < 10_000
