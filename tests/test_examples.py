from threadwise.examples import demo_streams, example_streams


def test_examples_say_that_they_are_made_up_and_hold_no_decisions():
    streams = example_streams()
    assert len(streams) == 10
    assert all("made-up" in stream.title and not stream.annotators for stream in streams)


def test_examples_include_a_reply_to_two_messages_and_notices():
    messages = [message for stream in example_streams() for message in stream.messages]
    assert any(len(message.parents or ()) == 2 for message in messages)
    assert any(message.notice for message in messages)


def test_the_demo_has_two_complete_label_sets_that_partly_differ():
    messages = [message for stream in demo_streams() for message in stream.messages]
    pairs = [(m.by["model-labelled-a"], m.by["model-labelled-b"]) for m in messages]
    assert all(len(m.by) == 2 for m in messages)
    assert 10 < sum(a.parents != b.parents for a, b in pairs) < len(pairs) / 3
    assert 10 < sum(a.sentences != b.sentences for a, b in pairs) < len(pairs) / 3
