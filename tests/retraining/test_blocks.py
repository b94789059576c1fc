from dataclasses import replace

from tests.retraining.forum import forum, thread
from threadwise.domain.stream import Annotation
from threadwise.evaluation import blocks
from threadwise.evaluation.blocks import gold_blocks, only_answers, size


def link_blocks(streams):
    return gold_blocks(streams, ["links"])["links"]


def sides(streams):
    found = link_blocks(streams)
    return {(b.stream.id, m.id): b.held_out for b in found for m in b.messages}


def test_a_short_stream_is_held_out_whole_and_about_a_quarter_are():
    side = sides(forum(200, size=45))
    by_stream = {(name, held) for (name, _), held in side.items()}
    assert len(by_stream) == 200
    assert 35 < sum(held for _, held in by_stream) < 65


def test_one_long_stream_is_held_out_in_blocks():
    held = [block.held_out for block in link_blocks([thread(0, size=400)])]
    assert (len(held), sum(held)) == (20, 5)


def test_more_gold_moves_nothing_to_the_other_side():
    long = thread(99, size=2500)
    early = sides([*forum(20), only_answers(long, "links", range(1200, 1500))])
    assert early.items() <= sides([long, *forum(60)[::-1]]).items()


def test_an_excerpt_is_short_and_keeps_far_parents():
    long = thread(0, size=5000)
    messages = list(only_answers(long, "links", [7, 3000]).messages)
    messages[3000] = replace(messages[3000], parents=("1500",))
    found = link_blocks([replace(long, messages=tuple(messages))])
    [late] = [block for block in found if block.messages[0].id == "3000"]
    [parent] = late.stream.links[late.positions[0]]
    assert late.stream.messages[parent].id == "1500"
    assert len(late.stream.messages) < 400


def test_past_the_cap_reviewed_streams_are_kept(monkeypatch):
    monkeypatch.setitem(blocks.MOST_ITEMS, "links", 70)
    streams = forum(50)
    reviewed = (replace(m, by={"Ada": Annotation(m.parents)}) for m in streams[0].messages)
    streams[0] = replace(streams[0], messages=tuple(reviewed))
    kept = link_blocks(streams)
    assert size(kept) == 70
    assert "thread-0" in {block.stream.id for block in kept}
    assert sides(streams) == sides(streams[::-1])
