from tests.builders import stream_of
from tests.retraining.forum import forum
from threadwise.models.records import Recipe
from threadwise.retraining.checkup import check_up, described
from threadwise.retraining.gold import tasks_of
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.streams import delete_stream
from threadwise.store.versions import list_versions


def test_the_curve_climbs_and_a_wrong_label_is_found(project):
    streams = forum(40)
    add_streams(project, streams)
    [span] = streams[5].messages[4].sentences
    wrong = "PROBLEM" if span.label != "PROBLEM" else "RESOLUTION"
    record(project, "Ada", [Edit("thread-5", "4", "sentence", wrong, span.start, span.end)])
    [checkup] = check_up(project, Recipe(("sentences",)))
    found = [(x.stream, x.message, x.gold, x.suggested) for x in checkup.suspects]
    assert found == [("thread-5", "4", [wrong], [span.label])]
    assert checkup.curve[0].trained_on == 0
    assert checkup.curve[0].score.value < checkup.curve[-1].score.value
    assert list_versions(project) == []


def test_a_wrong_link_is_found_even_with_hardly_any_gold(project):
    advice = "Clean the rollers with alcohol and let them dry for an hour."
    thread = stream_of(
        {"text": "My printer jams on every page. What can I do?", "author": "ann"},
        {"text": advice, "author": "bob", "parents": ("0",)},
        {
            "text": f"bob wrote:\n> {advice}\n\nThanks bob, that did it.",
            "author": "ann",
            "parents": ("0",),
        },
    )
    add_streams(project, [thread])
    [checkup] = check_up(project)
    [suspect] = checkup.suspects
    [task] = tasks_of(project.settings, ["links"])
    text, _, suggested = described(project, task, suspect)
    assert (text, suggested) == ("ann: Thanks bob, that did it.", f"replies to bob: {advice}")
    assert checkup.curve == ()

    delete_stream(project, thread.id)
    assert described(project, task, suspect) is None
    assert "Thanks bob" not in repr(checkup)
