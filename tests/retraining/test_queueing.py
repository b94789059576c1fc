from tests.builders import stream_of
from threadwise import queueing
from threadwise.examples import example_streams
from threadwise.queueing import ordered_queue
from threadwise.store.assignments import Assignment, assign
from threadwise.store.imports import add_streams


def test_blind_work_comes_first_and_then_the_most_uncertain(project):
    names = add_streams(project, [*example_streams(), stream_of("Hi", id="overlap")]).stream_ids
    assign(project, [Assignment("A", name, 0, 1, blind=name == "overlap") for name in names])
    assert [part.stream for part in ordered_queue(project, "A")] == ["overlap", *names[:-1]]

    project.configure(uncertain_first=True)
    queueing.score_streams(project)
    first, *rest = (part.stream for part in ordered_queue(project, "A"))
    doubts = list(queueing.uncertainties(project, rest).values())
    assert first == "overlap"
    assert doubts == sorted(doubts, reverse=True) and doubts[0] > doubts[-1]
