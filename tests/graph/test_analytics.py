import networkx as nx
import pytest

from tests.builders import stream_of
from threadwise.domain.stream import Span
from threadwise.graph import analytics, reply_graph


def post(author, text, *parents, **fields):
    return {"author": author, "text": text, "parents": tuple(map(str, parents))} | fields


@pytest.fixture
def graph():
    #  0 <- 1 <- 2 <- 4 (also -> 3)      5 <- 6      7: a notice      8: unreviewed
    #    <- 3
    return reply_graph(
        stream_of(
            post("ann", "Why is it slow?"),
            post("bob", "Which version?", 0),
            post("ann", "The latest.", 1),
            post("cy", "Add an index.", 0),
            post("bob", "Yes, do that.", 2, 3),
            post("di", "It crashes.", sentences=(Span(0, 11, "PROBLEM_QUERY"),)),
            post("di", "Anyone?", 5),
            post(None, "eve has joined", notice=True),
            {"author": "eve", "text": "Hello?"},
        )
    )


def rows(frame, *columns):
    return list(frame[list(columns)].itertuples(index=False, name=None))


def test_edges_lead_from_a_reply_to_each_of_its_parents(graph):
    assert set(graph.successors("4")) == {"2", "3"}
    assert nx.is_directed_acyclic_graph(graph)
    assert [number for _, number in graph.nodes(data="conversation")] == [0] * 5 + [1, 1, 2, 3]


def test_nodes_carry_collapsed_content_and_no_none(graph):
    assert graph.nodes["5"]["problem"] == "It crashes."
    assert all(value is not None for node in graph.nodes.values() for value in node.values())


def test_shapes_count_the_longest_chain_and_the_mean_replies(graph):
    shapes = analytics.conversation_shapes(graph)
    assert rows(shapes, "message", "messages", "people", "depth", "branching") == [
        ("0", 5, 3, 3, 1.25),
        ("5", 2, 1, 1, 1.0),
    ]


def test_ones_own_follow_up_answers_nothing(graph):
    unanswered = analytics.unanswered_questions(graph)
    assert rows(unanswered, "message", "opens_conversation") == [("5", True), ("6", False)]


def test_a_reply_to_a_follow_up_answers_the_question():
    stream = stream_of(post("ann", "How?"), post("ann", "Please.", 0), post("bob", "So.", 1))
    assert analytics.unanswered_questions(reply_graph(stream)).empty


def test_a_question_mark_in_a_quote_or_an_address_asks_nothing():
    stream = stream_of(
        post("ann", "> Why?\nBecause.", sentences=(Span(7, 15),)),
        post("bob", "See example.org/page?id=3"),
    )
    assert analytics.unanswered_questions(reply_graph(stream)).empty


def test_starters_list_a_conversation_once_and_count_a_shared_reply_once(graph):
    starters = analytics.discussion_starters(graph)
    assert rows(starters, "message", "longest_chain", "replies") == [
        ("0", 3, 4),
        ("5", 1, 1),
    ]


def test_who_replies_to_whom_leaves_out_replies_to_oneself(graph):
    pairs = rows(analytics.who_replies_to_whom(graph), "author", "replies_to", "replies")
    assert pairs[0] == ("bob", "ann", 2)
    assert set(pairs[1:]) == {("ann", "bob", 1), ("cy", "ann", 1), ("bob", "cy", 1)}


@pytest.mark.parametrize(
    "table",
    [
        analytics.conversation_shapes,
        analytics.unanswered_questions,
        analytics.discussion_starters,
        analytics.who_replies_to_whom,
    ],
)
def test_an_unlinked_stream_gives_empty_tables_with_their_columns(table, graph):
    frame = table(reply_graph(stream_of("One?", "Two.")))
    assert frame.empty
    assert list(frame) == list(table(graph))


def test_a_very_long_chain_needs_no_recursion():
    chain = stream_of(post("a", "x"), *(post("a", "x", n) for n in range(3000)))
    assert analytics.conversation_shapes(reply_graph(chain))["depth"].tolist() == [3000]
