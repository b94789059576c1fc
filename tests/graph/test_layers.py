import pytest

from tests.builders import stream_of
from threadwise.domain.item import PARENTS, Answer, Item
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import NotFoundError
from threadwise.store.access import Visitor
from threadwise.store.assignments import Assignment, assign
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.web.graph.layers import Layers
from threadwise.web.graph.network import network_data

FAULT = "How do I fix my printer, which fails with an error after the upgrade?"

pytestmark = pytest.mark.usefixtures("no_encoder")


def suggested(layer):
    return {int(m.id) for m in layer.stream.messages if PARENTS in m.predicted}


@pytest.fixture
def layers_of(project):
    """Ada owns the project. Ben and Cy have each linked message 2; only 0 to 2 have a reference."""
    by = {"Ben": Annotation(("0",)), "Cy": Annotation(())}
    stream = stream_of(
        {"text": FAULT, "parents": (), "sentences": (Span(0, len(FAULT), "PROBLEM"),)},
        {"text": "Which version?", "parents": ("0",)},
        {"text": "Reinstall it.", "parents": ("1",), "by": by},
        "That worked.",
    )
    add_streams(project, [stream])
    people = {name: add_person(project, name) for name in ("Ada", "Ben", "Cy")}
    return lambda name: Layers(Visitor(project, people[name]).view("s"))


def test_the_owner_is_offered_every_layer(layers_of):
    layers = layers_of("Ada")
    assert list(layers.titles) == ["working", "prediction", "reference", "gold", "by:Ben", "by:Cy"]
    assert layers["gold"].stream.links == {0: (), 1: (0,)}  # Message 2 is in dispute.
    assert layers["by:Cy"].stream.links == {2: ()}


@pytest.mark.parametrize("name", ["reference", "gold", "by:Cy", "paper:previous:0:0", "other"])
def test_an_annotator_cannot_ask_for_a_closed_layer(layers_of, name):
    layers = layers_of("Ben")
    assert list(layers.titles) == ["working", "prediction", "by:Ben"]
    with pytest.raises(NotFoundError):
        layers[name]


def test_opening_the_results_opens_the_layers(layers_of, project):
    project.configure(opened=True)
    assert layers_of("Ben")["by:Cy"].stream.links == {2: ()}


def test_ones_work_is_own_decisions_then_the_reference_then_suggestions(layers_of, project):
    project.configure(opened=True)
    layer = layers_of("Ben")["working"]
    assert [layer.stream.links[n] for n in range(3)] == [(), (0,), (0,)]
    assert (layer.own, suggested(layer)) == ({"2"}, {3})
    assert layer.stream.messages[0].sentences[0].label == "PROBLEM"


def test_only_content_that_no_person_labelled_is_drawn_as_a_guess(layers_of):
    def guessed(name, layer):
        nodes = network_data(layers_of(name)[layer])["nodes"]
        return [[mark["guessed"] for mark in node.get("codes", ())] for node in nodes]

    assert guessed("Ada", "working")[0] == guessed("Ada", "reference")[0] == [False]
    for name, layer in (("Ada", "prediction"), ("Ben", "working")):
        assert {mark for marks in guessed(name, layer) for mark in marks} == {True}


def test_a_closed_reference_does_not_fill_an_annotators_gaps(layers_of):
    assert suggested(layers_of("Ben")["working"]) == {0, 1, 3}


def test_blind_work_shows_only_ones_own_decisions_in_every_layer(layers_of, project):
    project.configure(opened=True)
    assign(project, [Assignment("Ben", "s", 0, 3, blind=True)])
    layers = layers_of("Ben")
    for name in layers.titles:
        stream = layers[name].stream
        own = {2: (0,)} if name in ("working", "by:Ben") else {}
        assert {n: parents for n, parents in stream.links.items() if n < 3} == own
        assert not any(message.answers.sentences for message in stream.messages[:3])
    assert 3 in layers["prediction"].stream.links


def test_a_wholly_blind_stream_offers_no_prediction(layers_of, project):
    assign(project, [Assignment("Ben", "s", 0, 4, blind=True)])
    layers = layers_of("Ben")
    assert list(layers.titles) == ["working"]
    assert layers["working"].stream.links == {2: (0,)}


def test_the_owner_can_try_one_of_the_papers_methods(layers_of):
    layer = layers_of("Ada")["paper:previous:0.1:3"]
    assert layer.stream.links == {0: (), 1: (0,), 2: (1,), 3: (2,)}


def test_an_overlay_words_its_differences_and_cannot_be_edited(layers_of):
    layers = layers_of("Ada")
    network = network_data(layers["reference"], layers["by:Cy"])
    assert network["nodes"][2]["differences"] == [
        "Reference: replies to #2\nAnnotator Cy: starts a conversation"
    ]
    assert [edge["kind"] for edge in network["edges"]] == ["uncompared", "first"]
    assert not network["editable"]


def test_codes_of_every_scheme_reach_nodes_and_edges_and_labels_can_be_off(project):
    codes = {
        Item("message", scheme="act"): Answer(("Reply",)),
        Item("link", parent="0", scheme="stance"): Answer(("Agree",)),
    }
    labelled = {"text": "It fails.", "parents": (), "sentences": (Span(0, 9, "PROBLEM"),)}
    add_streams(project, [stream_of(labelled, {"text": "Yes.", "parents": ("0",), "codes": codes})])
    ada = add_person(project, "Ada")

    def drawn(layer):
        return network_data(Layers(Visitor(project, ada).view("s"))[layer])

    network = drawn("reference")
    marks = [item["codes"] for item in (*network["nodes"], *network["edges"])]
    assert [mark["name"] for [mark] in marks] == ["PROBLEM", "Reply", "Agree"]
    assert marks[2][0]["colour"] == project.settings.codebook.scheme("stance").code("Agree").colour
    revise(project, "Labels off", lambda book: book.retiring("sentences"))
    for layer in ("reference", "working", "prediction"):
        assert "problem" not in str(drawn(layer)).lower()


def test_a_part_of_a_long_stream_is_drawn_with_its_earlier_parents_alone(project):
    posts = [{"text": f"Line {n}."} for n in range(400)]
    posts[7]["parents"], posts[351]["parents"] = ("3",), ("7",)
    add_streams(project, [stream_of(*posts)])
    layers = Layers(Visitor(project, add_person(project, "Ada")).view("s"), 350, 5)
    network = network_data(layers["reference"])
    assert [node["id"] for node in network["nodes"]] == [7, *range(350, 355)]
    assert [(edge["from"], edge["to"]) for edge in network["edges"]] == [(351, 7)]
    working = layers["working"]
    assert len(working.stream.messages) < 110
    assert suggested(working) == {350, 352, 353, 354}
