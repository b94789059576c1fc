import io
from dataclasses import replace

import pytest

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.answers import answers_of
from threadwise.domain.item import Answer, Item
from threadwise.domain.layers import GOLD, Layer, answers_in
from threadwise.domain.scheme import Code, Scheme
from threadwise.domain.stream import Span
from threadwise.errors import InputError
from threadwise.formats.definitions import to_definitions
from threadwise.store.assignments import Assignment, assign, assignments_of
from threadwise.store.codebook import code_uses, revise, revisions, undo_revision
from threadwise.store.exports import gold_streams
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.project import open_project
from threadwise.store.streams import delete_stream, load_stream, load_streams

ACT = Scheme("act", (Code("Ask"), Code("Query"), Code("Thank")), "message", several=True)
STANCE = Scheme("stance", (Code("For"), Code("Against")), "link")
PART = Scheme("part", (Code("Claim"), Code("Reason")), "sentence")


@pytest.fixture
def study(project):
    add_streams(project, [stream_of("It fails. Why?", "No idea.", "Try this.")])
    revise(project, "Start", lambda book: book.adding(ACT).adding(STANCE).adding(PART))
    for name, code in (("Ada", "Ask"), ("Bo", "Query")):
        edits = [
            Edit("s", "0", "message", [code], scheme="act", suggestion=[]),
            Edit("s", "0", "sentence", ["Claim"], 0, 9, scheme="part"),
            Edit("s", "0", "sentence", "PROBLEM", 0, 9),
            Edit("s", "1", "message", [], scheme="act"),
            Edit("s", "2", "parents", ["0"]),
            Edit("s", "2", "link", ["For"], parent="0", scheme="stance"),
        ]
        assert not record(project, name, edits).refused
    return project


def change(project, task, method, *arguments, **fields):
    def changed(scheme):
        return getattr(scheme, method)(*arguments, **fields)

    revise(project, method, lambda book: book.changing(task, changed))


def said(project, layer, position=0, task="act"):
    stream = load_stream(project, "s")
    answers = answers_of(answers_in(stream.messages[position], layer, stream.codebook.labels))
    return [answer.value for item, answer in answers.items() if item.task == task]


def test_a_merge_settles_a_dispute_and_undoing_it_brings_both_codes_back(study):
    assert said(study, GOLD) == []
    assert code_uses(study, "act").decisions == {None: 4, "Ask": 1, "Query": 1}
    change(study, "act", "merging", "Query", "Ask")
    assert said(study, GOLD) == said(study, Layer.of("Bo")) == [("Ask",)]
    undo_revision(study)
    assert (said(study, GOLD), said(study, Layer.of("Bo"))) == ([], [("Query",)])


def test_decisions_follow_a_code_and_not_its_name(study):
    change(study, "act", "changing", "Ask", name="Question")
    change(study, "act", "adding", Code("Ask"))
    revise(study, "Rename", lambda book: book.renaming("act", "Move"))
    assert said(study, Layer.of("Ada"), task="Move") == [("Question",)]
    for _ in range(3):
        undo_revision(study)
    assert said(study, Layer.of("Ada")) == [("Ask",)]


def test_a_tab_from_before_a_change_still_saves(study):
    change(study, "act", "merging", "Query", "Ask")
    change(study, "act", "retiring", "Thank")
    late = Edit("s", "0", "message", ["Query", "Thank"], scheme="act", previous=["Ask"])
    assert not record(study, "Bo", [late]).stale
    assert said(study, Layer.of("Bo")) == [("Ask", "Thank")]


def test_own_labels_outlive_a_rename_and_a_switch_of_sets(study):
    def switch(name):
        revise(study, name, lambda book: replace(book, labels=book.labels.switched(name)))

    change(study, "sentences", "changing", "PROBLEM", name="Trouble")
    change(study, "sentences", "adding", Code("Hint", collapses_to="RESOLUTION"))
    record(study, "Ada", [Edit("s", "2", "sentence", "Hint", 0, 9)])
    assert said(study, GOLD, task="sentences") == ["Trouble"]
    switch("three")
    assert said(study, GOLD, task="sentences") == ["PROBLEM"]
    assert study.settings.labels.show("Hint") == "RESOLUTION"
    switch("custom")
    assert study.settings.labels.names == ("Trouble", "RESOLUTION", "IGNORE", "Hint")
    while len(revisions(study)) > 1:
        undo_revision(study)
    assert study.settings.labels.collapse(*said(study, GOLD, 2, "sentences")) == "RESOLUTION"


def test_a_links_code_goes_and_returns_with_the_link(study):
    for parents, codes in ((["1"], []), (["0", "1"], [("For",)])):
        record(study, "Ada", [Edit("s", "2", "parents", parents)])
        assert said(study, Layer.of("Ada"), 2, "stance") == codes
        assert said(study, GOLD, 2, "stance") == []


@pytest.mark.parametrize(
    "edit",
    [
        Edit("s", "2", "link", ["For", "Against"], parent="0", scheme="stance"),
        Edit("s", "0", "link", ["For"], parent="2", scheme="stance"),
        Edit("s", "0", "message", ["For"], scheme="stance"),
        Edit("s", "0", "message", ["Shout"], scheme="act"),
        Edit("s", "0", "message", "Ask", scheme="act"),
        Edit("s", "0", "message", ["Ask"]),
    ],
)
def test_an_answer_outside_the_codebook_is_refused(study, edit):
    assert record(study, "Ada", [edit]).refused


def test_no_change_may_remove_a_code_and_no_undo_a_change_unseen(study):
    with pytest.raises(InputError, match="Retire"):
        revise(study, "Drop", lambda book: replace(book, own=book.own[1:]))
    [seen] = revisions(study)
    change(study, "act", "retiring", "Ask")
    with pytest.raises(InputError, match="changed since"):
        undo_revision(study, seen.number)


def exported(project):
    formats.write(gold_streams(project), file := io.BytesIO())
    return file.getvalue()


def test_an_export_imports_to_an_equal_project_and_adds_nothing_to_its_own(study, tmp_path):
    change(study, "sentences", "changing", "PROBLEM", name="Trouble")
    change(study, "act", "merging", "Query", "Ask")
    change(study, "stance", "changing", "For", name="Backs", colour="#000000", meaning="Yes.")
    record(study, "Cy", [Edit("s", "0", "card", "Fails", scheme="title", adjudication=True)])
    copy = open_project(tmp_path / "copy", create=True)
    add_streams(copy, formats.read(io.BytesIO(exported(study))))
    assert list(load_streams(copy)) == list(load_streams(study))
    assert to_definitions(copy.settings.codebook) == to_definitions(study.settings.codebook)
    again = add_streams(study, formats.read(io.BytesIO(exported(copy))))
    assert (again.number, again.warnings) == (None, [])


def test_a_file_defines_its_schemes_by_use(project):
    def coded(name, *codes, item=Item("message", scheme="topic")):  # noqa: B008
        return stream_of({"text": "a", "codes": {item: Answer(codes)}}, id=name)

    add_streams(project, [coded("a", "Tax")])
    assert not project.settings.codebook.scheme("topic").several
    add_streams(project, [coded("b", "tax", "Law")])
    topic = project.settings.codebook.scheme("topic")
    assert (topic.names, topic.several) == (("Tax", "Law"), True)
    assert [x.value for x in load_stream(project, "b").messages[0].codes.values()] == [topic.names]
    with pytest.raises(InputError, match="is on messages"):
        add_streams(project, [coded("c", "Tax", item=Item("sentence", 0, 1, scheme="topic"))])


def test_importing_its_export_does_not_make_a_merge_final(project):
    item = Item("message", scheme="act")
    add_streams(project, [stream_of(*({"text": x, "codes": {item: Answer((x,))}} for x in "AB"))])
    change(project, "act", "merging", "A", "B")
    assert add_streams(project, formats.read(io.BytesIO(exported(project)))).number is None
    undo_revision(project)
    assert said(project, GOLD) == [("A",)]


def test_an_export_keeps_its_meaning_when_names_are_given_to_other_codes(study, tmp_path):
    change(study, "sentences", "adding", Code("Hint", collapses_to="IGNORE"))
    earlier = exported(study)
    for task, name in (("act", "Ask"), ("sentences", "PROBLEM")):
        change(study, task, "changing", name, name="Trouble")
        change(study, task, "adding", Code(name, collapses_to="IGNORE"))
    revise(study, "Rename", lambda book: book.renaming("act", "move").renaming("part", "act"))
    later, streams = exported(study), list(load_streams(study))
    delete_stream(study, "s")
    add_streams(study, formats.read(io.BytesIO(earlier)))
    assert list(load_streams(study)) == streams

    copy = open_project(tmp_path / "copy", create=True)
    add_streams(copy, formats.read(io.BytesIO(earlier)))
    summary = add_streams(copy, formats.read(io.BytesIO(later)))
    assert (summary.new_decisions, summary.warnings) == (0, [])
    assert len(copy.settings.codebook.own) == 3


def test_a_join_makes_no_gold_out_of_merged_codes(study):
    change(study, "part", "adding", Code("Point"))
    change(study, "part", "merging", "Point", "Claim")
    for name, codes in {"Ada": "Claim Claim", "Bo": "Point Point", "Cy": "Reason Claim"}.items():
        halves = zip(codes.split(), [(0, 9), (10, 14)], strict=True)
        record(
            study, name, [Edit("s", "0", "sentence", [x], *at, scheme="part") for x, at in halves]
        )
    record(study, "Ada", [Edit("s", "0", "boundaries", [[0, 14]])])
    assert said(study, GOLD, task="part") == []


def test_a_scheme_called_links_is_not_taken_for_the_reply_links(study):
    revise(study, "Add", lambda book: book.adding(Scheme("Links", ACT.codes, "message")))
    assign(study, [Assignment("Ada", "s", 0, 3, False, ("links",))])
    assert assignments_of(study)[0].tasks == ("links",)
    assert add_streams(study, formats.read(io.BytesIO(exported(study)))).number is None


def test_undo_gives_a_name_back_whatever_its_letter_case(study):
    revise(study, "Rename", lambda book: book.renaming("act", "move"))
    revise(study, "Add", lambda book: book.adding(Scheme("Act", ACT.codes, "message")))
    undo_revision(study)
    undo_revision(study)
    assert study.settings.codebook.tasks[2:] == ("act", "stance", "part")


def test_the_command_adds_what_was_renamed_or_retired_as_the_page_does(study, run, tmp_path):
    change(study, "act", "changing", "Ask", name="Question")
    change(study, "act", "retiring", "Thank")
    revise(study, "Rename", lambda book: book.renaming("part", "piece").retiring("act"))
    (codes := tmp_path / "codes.txt").write_text("Ask\nQuery\nThank")
    for scheme in ("act", "part"):
        run("codebook", "add", scheme, codes, "--project", study.folder)
    assert {x.name: x.names for x in study.settings.codebook.schemes[1:]} == {
        "act": ("Question", "Query", "Thank", "Ask"),
        "stance": STANCE.names,
        "piece": PART.names,
        "part": ("Ask", "Query", "Thank"),
    }


def test_a_label_in_a_files_own_spelling_follows_its_code_too(project):
    def labelled(id):
        return stream_of({"text": "It fails.", "sentences": (Span(0, 9, "problem"),)}, id=id)

    add_streams(project, [labelled("before")])
    change(project, "sentences", "changing", "PROBLEM", name="Trouble")
    change(project, "sentences", "adding", Code("Problem", collapses_to="IGNORE"))
    add_streams(project, [labelled("after")])
    labels = [stream.messages[0].sentences[0].label for stream in load_streams(project)]
    assert list(map(project.settings.labels.show, labels)) == ["Trouble", "Problem"]


def test_a_merge_after_a_join_does_not_outvote_a_dissent_that_the_join_set_aside(project):
    add_streams(project, [stream_of("It fails. Try this.")])
    revise(project, "Start", lambda book: book.adding(Scheme("s", tuple(map(Code, "ABC")))))
    halves = [[0, 9], [10, 19]]
    for name, codes in {"Ada": "AA", "Bo": "BB", "Cy": "AC"}.items():
        given = zip(codes, halves, strict=True)
        record(project, name, [Edit("s", "0", "sentence", [x], *at, scheme="s") for x, at in given])
    record(project, "Ada", [Edit("s", "0", "boundaries", [[0, 19]])])
    change(project, "s", "merging", "B", "A")
    assert said(project, GOLD, task="s") == []
    record(project, "Ada", [Edit("s", "0", "boundaries", halves)])
    assert said(project, Layer.of("Cy"), task="s") == [("A",), ("C",)]
    assert said(project, GOLD, task="s") == [("A",)]
