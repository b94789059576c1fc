import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise.domain.layers import GOLD, Layer, answers_in, in_layer
from threadwise.domain.stream import Span
from threadwise.store.activity import late_changes, stream_progress
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, Receipt, record
from threadwise.store.project import open_project
from threadwise.store.streams import list_streams, load_stream

TEXT = "It 💥 fails.\r\nTry this. Bye."
CUT = [[0, 11], [13, 22], [23, 27]]
JOINED = [[0, 22], [23, 27]]


def add(project, reference=(None, None, None)):
    sentences = tuple(Span(*bounds, label) for bounds, label in zip(CUT, reference, strict=True))
    add_streams(project, [stream_of({"text": TEXT, "sentences": sentences})])


def label(project, name, *labels, cut=CUT, **how):
    chosen = zip(labels, cut, strict=False)
    record(project, name, [Edit("s", "0", "sentence", x, *at, **how) for x, at in chosen if x])


def mend(project, spans, **how):
    return record(project, "Mender", [Edit("s", "0", "boundaries", spans, **how)])


def message(project):
    return load_stream(project, "s").messages[0]


def labels_of(project, name):
    stream = in_layer(load_stream(project, "s"), Layer.of(name))
    return [span.label for span in stream.messages[0].sentences]


def test_both_halves_of_a_split_keep_everyones_label(project):
    add(project, ["PROBLEM", None, None])
    label(project, "Ada", "PROBLEM", suggestion="IGNORE")
    label(project, "Bo", "IGNORE", "RESOLUTION")
    mend(project, [[0, 4], [5, 11], *CUT[1:]])
    assert labels_of(project, "Ada") == ["PROBLEM", "PROBLEM", None, None]
    assert labels_of(project, "Bo") == ["IGNORE", "IGNORE", "RESOLUTION", None]
    assert [span.label for span in message(project).sentences] == ["PROBLEM"] * 2 + [None] * 2
    assert [span.assisted for span in message(project).by["Ada"].sentences] == [True, True]
    assert list(message(project).by) == ["Ada", "Bo"]
    assert list_streams(project)[0].sentences == 4
    assert stream_progress(project, ["s"], "Bo")["s"].tasks["sentences"].done == 3


def test_a_join_keeps_only_a_label_that_was_given_to_both(project):
    add(project)
    label(project, "Alike", "PROBLEM", "PROBLEM", "IGNORE")
    label(project, "Halfway", "PROBLEM", None, "IGNORE")
    mend(project, JOINED)
    assert labels_of(project, "Alike") == ["PROBLEM", "IGNORE"]
    assert message(project).by["Halfway"].sentences == (Span(23, 27, "IGNORE"),)


def test_a_join_never_makes_the_one_label_that_it_can_carry_gold(project):
    add(project, ["RESOLUTION", "RESOLUTION", None])
    label(project, "Ada", "PROBLEM", "RESOLUTION")
    label(project, "Bo", "PROBLEM", "RESOLUTION")
    label(project, "Minority", "RESOLUTION", "RESOLUTION")
    label(project, "Judge", "PROBLEM", adjudication=True)
    before = message(project)
    mend(project, JOINED)
    assert answers_in(message(project), GOLD).sentences == ()
    assert stream_progress(project, ["s"])["s"].overall.done == 0
    mend(project, CUT)
    assert message(project) == before


def test_an_action_made_before_a_mend_keeps_its_link_and_its_labels(project):
    add(project)
    mend(project, JOINED)
    late = [Edit("s", "0", "parents", [], number=1, previous=None)]
    late += [Edit("s", "0", "sentence", "IGNORE", *at, number=1, previous=None) for at in CUT]
    for _ in range(2):
        assert record(project, "Ada", late, client="tab") == Receipt()
        assert labels_of(project, "Ada") == ["IGNORE", "IGNORE"]
        assert message(project).by["Ada"].parents == ()


def test_a_label_given_after_a_join_wins_when_it_is_split_again(project):
    add(project)
    label(project, "Ada", "PROBLEM", "RESOLUTION")
    mend(project, JOINED)
    label(project, "Ada", "IGNORE", cut=JOINED)
    mend(project, CUT)
    assert labels_of(project, "Ada") == ["IGNORE", "IGNORE", None]


def test_a_verdict_is_carried_and_not_reported_as_upset(project):
    add(project)
    label(project, "Ada", "PROBLEM")
    label(project, "Judge", "IGNORE", adjudication=True)
    mend(project, [[0, 4], [5, 11], *CUT[1:]])
    assert [span.label for span in message(project).adjudicated.sentences] == ["IGNORE"] * 2
    assert late_changes(project) == []


def test_a_label_that_a_join_has_overtaken_is_kept_for_a_split(project):
    add(project)
    mend(project, JOINED, previous=CUT)
    assert mend(project, [[0, 27]], previous=CUT).stale
    assert record(project, "Ada", [Edit("s", "0", "sentence", "PROBLEM", 0, 11)]).reopened
    assert labels_of(project, "Ada") == [None, None]
    mend(project, CUT)
    assert labels_of(project, "Ada") == ["PROBLEM", None, None]


@pytest.mark.parametrize(
    "spans", [None, [], [[0, 11]], [[0, 15], [13, 27]], [[0, 99]], [["0", 27]], CUT[::-1]]
)
def test_a_mend_that_loses_or_doubles_words_is_refused(project, spans):
    add(project)
    before = message(project)
    assert mend(project, spans).refused
    assert message(project) == before


three_labels = st.lists(st.sampled_from([None, "PROBLEM", "IGNORE"]), min_size=3, max_size=3)
cuts = st.sets(st.sampled_from([2, 4, 12, 16, 22]))


@settings(max_examples=15)
@given(three_labels, three_labels, st.lists(cuts, max_size=3))
def test_mending_back_restores_every_label(tmp_path_factory, reference, chosen, detours):
    project = open_project(tmp_path_factory.mktemp("project"), create=True)
    add(project, reference)
    label(project, "Ada", *chosen)
    before = message(project)
    for spaces in map(sorted, detours):
        spans = zip([0, *(at + 1 for at in spaces)], [*spaces, len(TEXT)], strict=True)
        assert not mend(project, list(map(list, spans))).refused
    mend(project, CUT)
    assert message(project) == before
    project.database.engine.dispose()
