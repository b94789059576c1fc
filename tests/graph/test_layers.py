from dataclasses import replace

import pytest

from tests.builders import stream_of
from threadwise.domain.labels import THREE
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import NotFoundError
from threadwise.store.access import Visitor
from threadwise.store.assignments import Assignment, assign
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.web.graph.layers import Layers
from threadwise.web.graph.network import network_data


@pytest.fixture
def layers_of(project):
    """Ada owns the project. Ben and Cy have each linked message 2; only 0 to 2 have a reference."""
    by = {"Ben": Annotation(("0",)), "Cy": Annotation(())}
    stream = stream_of(
        {"text": "It fails.", "parents": (), "sentences": (Span(0, 9, "PROBLEM"),)},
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
    assert (layer.own, layer.suggested) == ({2}, {3})
    assert layer.stream.messages[0].sentences[0].label == "PROBLEM"


def test_only_content_that_no_person_labelled_is_drawn_as_a_guess(layers_of):
    def guessed(layer):
        # The same labels in every layer, whatever the model predicts.
        layer = replace(layer, stream=layers_of("Ada")["reference"].stream)
        return network_data(layer, None, THREE)["nodes"][0].get("guessed")

    assert guessed(layers_of("Ada")["working"]) is guessed(layers_of("Ada")["reference"]) is None
    assert guessed(layers_of("Ada")["prediction"]) == ["problem"]
    assert guessed(layers_of("Ben")["working"]) == ["problem"]


def test_a_closed_reference_does_not_fill_an_annotators_gaps(layers_of):
    assert layers_of("Ben")["working"].suggested == {0, 1, 3}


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
    network = network_data(layers["reference"], layers["by:Cy"], THREE)
    assert network["nodes"][2]["differences"] == [
        "Reference: replies to #2\nAnnotator Cy: starts a conversation"
    ]
    assert [edge["kind"] for edge in network["edges"]] == ["uncompared", "first"]
    assert not network["editable"]
