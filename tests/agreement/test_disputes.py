from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from threadwise.agreement.disputes import disputes
from threadwise.agreement.effects import link_effects
from threadwise.domain.codebook import Codebook
from threadwise.domain.conversation import conversations
from threadwise.domain.labels import RICH, THREE
from threadwise.domain.layers import GOLD, answers_in
from threadwise.domain.stream import Annotation, Span


def linked(*answers, **fields):
    """A post whose annotators chose these parents, one character an id."""
    by = {f"person {n}": Annotation(tuple(parents)) for n, parents in enumerate(answers)}
    return {"text": "text", "by": by, **fields}


def test_the_dispute_that_moves_most_messages_comes_first_with_a_preview():
    stream = stream_of(
        *(linked(""), linked("0"), linked("0", "1"), linked("")),
        *(linked("2", "3", "", "23"), linked("4"), linked("5", "3", "5")),
    )
    found = disputes(stream)
    assert [(x.message, x.stake) for x in found] == [("4", 12), ("6", 3), ("2", 0)]
    assert {x.value: str(x.effect) for x in found[0].alternatives} == {
        ("2",): "Adds this message and 2 later to a conversation of 3",
        ("3",): "Adds this message and 2 later to a conversation of 1",
        ("2", "3"): "Merges conversations of 3 and 1 with this message and 2 later",
        (): "Starts a conversation with this message and 2 later",
    }


def test_the_order_of_alternatives_varies_but_not_with_who_gave_them():
    def firsts(*answers):
        found = disputes(stream_of("a", "b", *[linked(*answers)] * 30))
        return [x.alternatives[0].value for x in sorted(found, key=lambda x: x.position)]

    assert firsts("0", "1") == firsts("1", "0")
    assert set(firsts("0", "1")) == {("0",), ("1",)}


def test_a_verdict_closes_a_dispute_which_can_still_be_listed():
    stream = stream_of("a", linked("0", "", adjudicated=Annotation(())))
    assert disputes(stream) == []
    assert [x.settled for x in disputes(stream, settled=True)] == [True]


names = st.sampled_from(["PROBLEM", "PROBLEM_QUERY", "GREETING", "CUSTOM"])
spans = st.lists(st.builds(Span, st.just(0), st.just(4), names, st.booleans()), max_size=1)
parents = st.sampled_from([None, (), ("0",), ("0", "1"), ("1", "0")])
annotations = st.builds(Annotation, parents, spans.map(tuple), spans.map(tuple))


@given(st.lists(annotations, max_size=3), st.none() | annotations, st.sampled_from([THREE, RICH]))
def test_an_item_is_in_dispute_exactly_when_it_was_reviewed_and_has_no_gold(votes, verdict, labels):
    post = {"text": "text", "sentences": (Span(0, 4),), "adjudicated": verdict}
    stream = stream_of("a", "b", post | {"by": {str(n): vote for n, vote in enumerate(votes)}})

    def answered(a):
        kinds = {"parents": a.parents is not None, "sentence": a.sentences, "phrase": a.phrases}
        return {kind for kind, present in kinds.items() if present}

    without_gold = set().union(*map(answered, votes)) - answered(
        answers_in(stream.messages[2], GOLD, labels)
    )
    assert {x.item.kind for x in disputes(stream, Codebook(labels))} == without_gold


@given(st.lists(st.sets(st.integers(0, 30), max_size=2), min_size=2, max_size=25))
def test_effects_match_conversations_found_from_scratch(draws):
    links = {n: tuple({x % n for x in draw}) if n else () for n, draw in enumerate(draws)}
    size = len(links)
    for position, [effect] in link_effects(links, {n: [links[n]] for n in links}).items():
        before = conversations({n: links[n] for n in range(position)}, size)
        joined = [(c[0], len(c)) for c in before if set(c) & set(links[position])]
        after = {n: tuple(p for p in links[n] if p >= position) for n in links}
        assert list(effect.joins) == joined
        assert [effect.carries] == [len(c) for c in conversations(after, size) if position in c]
