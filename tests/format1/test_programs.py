"""Programs that follow the manual of release 0.1.0 still run."""

import threadwise as tw
from threadwise import links, sentences
from threadwise.graph import analytics, overlay, reply_graph


def test_comparing_two_annotators():
    streams = tw.demo_streams()
    a, b = (streams[0].answered_by(f"model-labelled-{name}") for name in "ab")
    assert len(reply_graph(a)) == len(a.messages)
    assert list(analytics.unanswered_questions(reply_graph(a)).columns)
    assert len(overlay.differences(a, b)) >= len(overlay.differences(a, a)) == 0
    agreement = tw.measure_agreement(streams)
    assert agreement.matrix("links").shape == (2, 2)
    assert len(agreement.confusion("model-labelled-a", "model-labelled-b", collapsed=True)) == 3


def test_running_and_fitting_models(no_encoder):
    streams = tw.predict(tw.example_streams(), tw.Models("learned", "stacked", labels=tw.RICH))
    model = links.fit("learned", streams, base=links.load("learned"))
    suggestions = model.predict(streams[0], {1: (0,)}, span=range(2, 4))
    assert [x.candidates[0].confidence > 0 for x in suggestions] == [True, True]
    assert sentences.fit("paper-phrases", streams[:2]).predict(streams[0], streams[0].links)
