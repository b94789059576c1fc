from tests.training.forum import forum
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.training.checkup import check_up
from threadwise.training.versions import list_versions


def test_the_curve_climbs_and_planted_mistakes_are_found(project):
    streams = forum(60)
    add_streams(project, streams)
    [span] = streams[5].messages[4].sentences
    wrong = "PROBLEM" if span.label != "PROBLEM" else "RESOLUTION"
    slips = [
        Edit("thread-3", "7", "parents", ["1"]),
        Edit("thread-5", "4", "sentence", wrong, span.start, span.end),
    ]
    record(project, "Ada", slips)
    links, sentences = check_up(project)
    assert [(x.stream, x.message) for x in links.suspects] == [("thread-3", "7")]
    assert [(x.stream, x.message, x.gold, x.suggested) for x in sentences.suspects] == [
        ("thread-5", "4", wrong, span.label)
    ]
    for checkup in links, sentences:
        assert checkup.curve[0].trained_on == 0
        assert checkup.curve[0].score.value < checkup.curve[-1].score.value
    assert list_versions(project) == []
