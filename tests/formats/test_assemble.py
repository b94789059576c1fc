from hypothesis import given
from hypothesis import strategies as st

from threadwise.formats import Report
from threadwise.formats.assemble import assemble
from threadwise.formats.draft import Draft, DraftPost


def test_duplicate_ids(seen):
    content = "id,parent,text\n1,,a\n1,,a\n1,,b\n2,1,c\n"
    assert seen(content, "id parents") == [("1", ()), ("1~2", ()), ("2", ("1",))]


def test_a_missing_parent_is_unknown_and_a_loop_starts(seen, report):
    assert seen("id,parent,text\n1,9,a\n2,2,b\n", "parents") == [None, ()]
    assert "links to messages that are not in the stream" in report.left_out


def test_a_reply_waits_for_its_parent(seen):
    assert seen("id,parent,text\n1,3,a\n2,,b\n3,,c\n4,,d\n", "id") == ["2", "3", "1", "4"]


def test_a_cycle_is_cut_at_its_earliest_message(seen):
    content = "id,parent,text\n0,2,z\n1,2,a\n2,1,b\n"
    assert seen(content, "id parents") == [("1", None), ("2", ("1",)), ("0", ("2",))]


@given(st.lists(st.lists(st.integers(0, 8).map(str), max_size=3), min_size=1, max_size=8))
def test_any_links_give_a_valid_stream_of_every_post(parents):
    posts = [DraftPost("x", id=str(n), parents=tuple(ids)) for n, ids in enumerate(parents)]
    stream = assemble(Draft("s", posts), Report())
    assert len(stream.positions) == len(posts)
    assert all(parent < child for child, ids in stream.links.items() for parent in ids)


def test_made_up_ids_hold_in_a_longer_export(seen):
    short = "author,text\nAda,ok\nAda,ok\n"
    ids = seen(short, "id")
    assert len(set(ids)) == 2
    assert seen(short + "Ben,ok\nAda,ok\n", "id")[:2] == ids


def test_overlapping_exports_join_and_unrelated_ones_do_not(load):
    old = "thread,id,text\n1,1,a\n1,2,b\n"
    streams = load({"a.csv": old, "b.csv": old + "1,3,c\n", "c.csv": "thread,id,text\n1,1,x\n"})
    assert [(s.id, len(s.messages)) for s in streams] == [("1", 3), ("1 (2)", 1)]
