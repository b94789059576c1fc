"""What holds for every link method."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise import links
from threadwise.errors import InputError, ProjectError
from threadwise.examples import example_streams
from threadwise.models.prediction import with_parents

posts = st.fixed_dictionaries(
    {
        "text": st.text(max_size=30) | st.sampled_from(["", "ann: hi", "> a b c\nd", "a b c"]),
        "author": st.sampled_from([None, "", "ann", "Bo B", "李", "-"]),
        "time": st.sampled_from([None, "0001-01-02T00:00:00", "2024-05-01T10:00:00+02:00"]),
        "notice": st.sampled_from([False, False, True]),
    }
)


def parents(suggestions):
    return [suggestion.parents for suggestion in suggestions]


@pytest.fixture(scope="module", params=links.METHODS)
def predictor(request):
    return links.load(request.param)


@given(st.lists(posts, max_size=8))
def test_every_message_gets_earlier_parents_and_a_reason(predictor, messages):
    suggestions = predictor.predict(stream_of(*messages))
    assert len(suggestions) == len(messages)
    for position, suggestion in enumerate(suggestions):
        offered = [candidate.parent for candidate in suggestion.candidates]
        assert len(set(offered)) == len(offered) > 0
        assert all(parent is None or 0 <= parent < position for parent in offered)
        assert set(suggestion.parents) <= set(offered)
        assert all(candidate.reason for candidate in suggestion.candidates)


@given(st.lists(st.tuples(posts, st.sampled_from([None, None, "0", "1", "topic"])), max_size=9))
def test_no_suggestion_leaves_a_stated_thread(predictor, messages):
    stream = stream_of(*(post | {"extra": {"thread": thread}} for post, thread in messages))
    suggestions = predictor.predict(stream)
    for position, (thread, suggestion) in enumerate(
        zip(stream.thread_at, suggestions, strict=True)
    ):
        offered = [x.parent for x in suggestion.candidates if x.parent is not None]
        assert all(n < position and stream.thread_at[n] == thread for n in offered)
        assert set(suggestion.parents) <= set(offered)
    assert parents(predictor.predict(stream, span=range(3, 6))) == parents(suggestions[3:6])
    assert list(map(parents, predictor.predict_many([stream] * 2))) == [parents(suggestions)] * 2


def test_a_thread_that_hangs_from_a_message_is_one_conversation(predictor):
    questions = ["how do I mount a disk?", "hi all, anyone know why my wifi drops?"] * 3
    stream = stream_of(
        *(
            {"text": text, "author": f"user{n}", "extra": {"thread": "0" if n != 1 else None}}
            for n, text in enumerate(questions)
        )
    )
    suggestions = predictor.predict(stream)
    assert [bool(x.parents) for x in suggestions] == [False, False, True, True, True, True]
    assert suggestions[2].confidence in (None, pytest.approx(1, abs=0.01))


def test_a_streams_own_links_are_never_read(predictor):
    stream = next(iter(example_streams()))
    starts = with_parents(stream, dict.fromkeys(range(len(stream.messages)), ()))
    assert predictor.predict(starts) == predictor.predict(stream)


def test_streams_predicted_together_do_not_affect_each_other(predictor):
    streams = [stream_of(), *example_streams(), stream_of({"text": "x", "notice": True})]
    together = list(map(parents, predictor.predict_many(streams)))
    assert together == [parents(predictor.predict(stream)) for stream in streams]


@pytest.mark.parametrize("span", [range(2, 5), range(4, 4), range(3, 999), range(999, 1005)])
def test_a_span_is_that_part_of_the_whole(predictor, span):
    stream = max(example_streams(), key=lambda stream: len(stream.messages))
    whole = parents(predictor.predict(stream))
    assert parents(predictor.predict(stream, span=span)) == whole[span.start : span.stop]


def test_a_saved_predictor_gives_the_same_suggestions(predictor, tmp_path):
    predictor.save(tmp_path)
    stream = replace(next(iter(example_streams())), id="another name")
    assert links.load(predictor.method, tmp_path).predict(stream) == predictor.predict(stream)


def test_an_unknown_method_is_refused_with_the_choices():
    with pytest.raises(InputError, match="time-distance"):
        links.load("best")


@pytest.mark.parametrize("method", links.METHODS)
@pytest.mark.parametrize("stream", [stream_of("a", "b"), stream_of({"text": "a", "parents": ()})])
def test_fitting_needs_a_labelled_reply(method, stream):
    with pytest.raises(InputError, match="no reply links"):
        links.fit(method, [stream])


@pytest.mark.parametrize("name", ["links-learned.npz", "links-similarity.json"])
def test_a_damaged_model_file_gets_a_clear_error(name, tmp_path):
    (path := tmp_path / name).write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(ProjectError, match="missing or damaged"):
        links.load(path.stem.removeprefix("links-"), tmp_path)
