from io import BytesIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from tests.analysis.studies import post, seminar
from tests.builders import stream_of
from threadwise import analyse
from threadwise.analysis import diagram, people
from threadwise.domain.item import Answer, Item
from threadwise.graph.centrality import betweenness


@pytest.fixture(scope="module")
def network():
    return analyse(seminar()).network()


def column(network, name):
    return network.people.set_index("author")[name].dropna().to_dict()


def test_replies_and_degrees_leave_out_replies_to_oneself(network):
    counts = ["messages", "replies_sent", "replies_received", "degree", "out_degree", "in_degree"]
    assert network.people[["author", *counts]].values.tolist() == [
        ["bob", 2, 2, 2, 2, 1, 2],
        ["ann", 3, 1, 2, 1, 1, 1],
        ["di", 2, 1, 1, 1, 1, 1],
        ["eve", 1, 1, 1, 1, 1, 1],
        ["cy", 1, 1, 0, 1, 1, 0],
        ["fay", 1, 0, 0, 0, 0, 0],
    ]


def test_only_bob_lies_between_others(network):
    # One path, from cy to ann, of the 20 ordered pairs without him.
    assert {k: x for k, x in column(network, "betweenness").items() if x} == {"bob": 1 / 20}
    assert network.sampling == ""


def test_pagerank_solves_its_equations(network):
    # Everyone gets t = (0.15 + 0.85 fay) / 6, and fay gets nothing else.
    t = 0.15 / 5.15
    bob = t * (1 + 2 * 0.85) / (1 - 0.85**2)
    pair = t / 0.15
    wanted = {"bob": bob, "ann": t + 0.85 * bob, "di": pair, "eve": pair, "cy": t, "fay": t}
    assert column(network, "pagerank") == pytest.approx(wanted)


def test_reciprocity_communities_and_modularity(network):
    assert column(network, "reciprocity") == {"bob": 2 / 3, "ann": 1, "di": 1, "eve": 1, "cy": 0}
    assert network.reciprocity == 4 / 5
    assert column(network, "community") == {"bob": 1, "ann": 1, "cy": 1, "di": 2, "eve": 2}
    assert network.communities["replies_within"].tolist() == [4, 2]
    assert network.modularity == pytest.approx(1 - (4 / 6) ** 2 - (2 / 6) ** 2)


@pytest.mark.parametrize("seed", range(5))
def test_betweenness_agrees_with_networkx(seed):
    graph = nx.gnm_random_graph(40, 30 + 25 * seed, seed, directed=True)
    found = betweenness(nx.to_scipy_sparse_array(graph), np.arange(40))
    assert found == pytest.approx(list(nx.betweenness_centrality(graph).values()))


def test_a_sampled_betweenness_says_so_and_is_close(monkeypatch):
    posts = [post("hub")]
    for n in range(300):
        posts += [post(f"p{n}", 0), post("hub", len(posts))]
    monkeypatch.setattr(people, "TIE_VISITS", 1)
    star = analyse([stream_of(*posts)]).network()
    assert "128 of the 301 people" in star.sampling
    assert column(star, "betweenness")["hub"] == pytest.approx(1)


def test_a_link_type_keeps_only_its_replies():
    def typed(author, code):
        item = Item("link", parent="0", scheme="stance")
        return post(author, 0) | {"codes": {item: Answer((code,))}}

    stream = stream_of(post("ann"), typed("bob", "Agree"), typed("cy", "Object"), post("di", 0))
    pairs = analyse([stream]).table("pairs", link_code="Object")
    assert pairs.values.tolist() == [["cy", "ann", 1, 0]]


def test_a_link_whose_type_is_predicted_counts_as_predicted():
    item = Item("link", parent="0", scheme="stance")
    guess = {"codes": {item: Answer(("Agree",))}, "predicted": {item: 0.7}}
    study = analyse([stream_of(post("ann"), post("bob", 0) | guess)])
    assert study.table("pairs", link_code="Agree").values.tolist() == [["bob", "ann", 1, 1]]
    note = study.figure("people", link_code="Agree").note
    assert "1 link, all predicted. Precision and recall of that code: not measured." in note


def test_communities_are_found_without_scikit_network(monkeypatch, network):
    expected = network.people["community"].tolist()
    monkeypatch.setattr("threadwise.graph.centrality.find_spec", lambda name: None)
    assert analyse(seminar()).table("people")["community"].tolist() == expected


@pytest.mark.parametrize("format", ["graphml", "gexf"])
def test_the_network_reads_back_with_any_names_and_columns(format):
    name = "<b>&\x01"
    stream = stream_of(post(name, label="x", id="y", role="tutor"), post("bob", 0), post("cy"))
    file = BytesIO(analyse([stream]).network().export(format))
    graph = {"graphml": nx.read_graphml, "gexf": nx.read_gexf}[format](file)
    [(reply, parent, weight)] = graph.edges(data="weight")
    assert (graph.nodes[reply]["label"], weight) == ("bob", 1)
    assert graph.nodes[parent]["label"].startswith("<b>&")
    assert (graph.nodes[parent]["role"], graph.nodes[parent]["column_label"]) == ("tutor", "x")


def test_the_layout_is_the_same_every_time_and_no_discs_overlap():
    random = np.random.default_rng(0)
    posts = [post(f"p{random.zipf(1.3) % 90}", random.integers(n)) for n in range(1, 900)]
    streams = [stream_of(post("p1"), *posts)]
    one, other = (analyse(streams).network() for _ in range(2))
    placed = diagram.placed_people(one)
    pd.testing.assert_frame_equal(placed, diagram.placed_people(other))
    x, y, radius = diagram.people_diagram(one, placed).discs[["x", "y", "radius"]].values.T
    gaps = np.hypot(x[:, None] - x, y[:, None] - y) - radius[:, None] - radius
    assert gaps[np.triu_indices(len(x), 1)].min() > 0
