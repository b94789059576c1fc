import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

import pytest

from tests.builders import stream_of
from threadwise import formats
from threadwise.domain.layers import GOLD, Layer, answers_in, links_in
from threadwise.domain.scheme import Code, Scheme
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import InputError, NotFoundError
from threadwise.store import import_ahead, schema, staging
from threadwise.store.assignments import Assignment, assign, assignments_of
from threadwise.store.backup import copy_project
from threadwise.store.codebook import revise
from threadwise.store.import_undo import latest_import, undo_import
from threadwise.store.imports import Placement, add_streams, placements
from threadwise.store.log import Edit, record
from threadwise.store.people import add_person, rename_person
from threadwise.store.project import open_project
from threadwise.store.streams import count_streams, delete_stream, load_stream, load_streams

CASES = Path(__file__).parent / "cases"


def imported(project, case):
    for part in sorted((CASES / case).iterdir()):
        add_streams(project, formats.read(part))
    return list(load_streams(project))


def month(number, *authors, id="help", **fields):
    posts = (
        {"id": f"{number}-{n}", "author": x, "text": f"Post {n} of month {number}."}
        | {"time": f"2024-{number:02}-01T10:0{n}:00"}
        for n, x in enumerate(authors)
    )
    return replace(stream_of(*posts, id=id), **fields)


def test_row_numbers_that_shift_move_no_link_and_lose_no_post(project):
    [stream] = imported(project, "row-numbers")
    texts = [message.text for message in stream.messages]
    [(reply, [parent])] = links_in(stream, Layer.of("Ada")).items()
    assert (texts[reply], texts[parent]) == ("Change the mouse battery.", "My mouse is dead.")
    assert len(texts) == len(set(texts)) == 10
    assert add_streams(project, formats.read(CASES / "row-numbers" / "3")).new_messages == 0


@pytest.mark.parametrize(
    ("case", "sizes", "authors"),
    [("slack-later-range", [4], None), ("slack-renamed", [5], None), ("whatsapp-renamed", [7], 3)],
)
def test_a_later_export_extends_its_stream(project, case, sizes, authors):
    streams = imported(project, case)
    assert [len(stream.messages) for stream in streams] == sizes
    assert authors in (None, len({message.author for message in streams[0].messages}))


def test_pastes_that_share_stock_phrases_stay_apart(project):
    for part in sorted((CASES / "two-pastes").iterdir()):
        add_streams(project, (replace(x, id="paste") for x in formats.read(part)))
    assert [len(stream.messages) for stream in load_streams(project)] == [5, 5]


def test_periods_of_a_channel_join_in_the_order_of_time(project):
    for number in (3, 1, 2):
        add_streams(project, [month(number, "A", "B")])
    add_streams(project, [month(4, "X", "Y"), month(5, "A", "B", id="chat", named_after_file=True)])
    add_streams(project, [month(6, "A", "B", id="chat", named_after_file=True)])
    assert [m.id[0] for m in load_stream(project, "help").messages] == list("112233")
    assert [x.id for x in load_streams(project)] == ["help", "help (2)", "chat", "chat (2)"]


def test_the_exports_own_channel_id_outranks_the_name(project):
    add_streams(project, [month(1, "A", source_id="slack:1")])
    add_streams(project, [month(2, "B", id="renamed", source_id="slack:1")])
    add_streams(project, [month(3, "A", source_id="slack:2")])
    assert [(x.id, len(x.messages)) for x in load_streams(project)] == [
        ("help", 2),
        ("help (2)", 1),
    ]


def test_the_preview_changes_nothing_and_the_user_can_overrule_it(project):
    add_streams(project, [month(1, "A", "B")])
    later, strangers = month(2, "A", "B"), month(3, "X")
    assert placements(project, [later, strangers]) == [
        Placement("help", "help", 2, "help"),
        Placement("help", None, 1, "help"),
    ]
    assert add_streams(project, [later], placing={"help": None}).stream_ids == ["help (2)"]
    assert add_streams(project, [strangers], placing={"help": "help"}).stream_ids == ["help"]


def test_undoing_puts_back_messages_decisions_and_queues(project):
    first = month(2, "A", "B")
    add_streams(project, [first])
    assign(project, [Assignment("Ada", "help", 0, 2, blind=False)])
    before, queue = list(load_streams(project)), assignments_of(project, "Ada")
    edited = replace(first.messages[1], text="Edited.")
    earlier = replace(month(1, "A").messages[0], by={"Bo": Annotation(())})
    longer = replace(first, messages=(earlier, first.messages[0], edited, *month(3, "B").messages))
    number = add_streams(project, [longer, month(1, "X", id="other")]).number
    assert latest_import(project)[2:] == (1, 1)
    undo_import(project, number)
    assert (list(load_streams(project)), assignments_of(project, "Ada")) == (before, queue)
    with pytest.raises(NotFoundError):
        undo_import(project, number)


@pytest.mark.parametrize(
    ("work", "stays"),
    [(("3-0", []), True), (("2-1", ["1-0"]), True), (("2-1", ["2-0"]), False)],
)
def test_an_import_stays_once_someone_has_worked_on_what_it_added(project, work, stays):
    add_streams(project, [month(2, "A", "B")])
    number = add_streams(project, [month(1, "A"), month(3, "A")]).number
    record(project, "Ada", [Edit("help", work[0], "parents", work[1])])
    with pytest.raises(InputError, match="Ada has worked") if stays else nullcontext():
        undo_import(project, number)
    stream = load_stream(project, "help")
    assert (len(stream.messages), stream.annotators) == (4 if stays else 2, ["Ada"])


def test_a_span_that_only_adds_a_space_is_the_same_sentence(project, run):
    streams = list(formats.read(CASES / "boundary-off-by-one.jsonl"))
    report = run("agreement", CASES / "boundary-off-by-one.jsonl", "--json").stdout
    [pair] = json.loads(report)["sentences"]
    assert (pair["items"], pair["kappa"]) == (9, pytest.approx(0.5))
    add_streams(project, streams)
    gold = [answers_in(m, GOLD).sentences for m in load_stream(project, "s").messages]
    assert [len(sentences) for sentences in gold] == [2, 2, 2]


def test_labels_on_another_cut_reach_the_stored_sentences(project):
    add_streams(project, [stream_of("It fails. Badly.")])
    whole = {
        "text": "It fails. Badly.",
        "by": {"A": Annotation(sentences=(Span(0, 16, "PROBLEM"),))},
    }
    assert add_streams(project, [stream_of(whole)]).warnings == []
    [message] = load_stream(project, "s").messages
    assert message.by["A"].sentences == (Span(0, 9, "PROBLEM"), Span(10, 16, "PROBLEM"))


@pytest.mark.parametrize("source", ["reference", "annotator"])
def test_importing_a_file_again_after_a_join_makes_no_gold(project, source):
    labelled = (Span(0, 9, "PROBLEM"), Span(10, 16, "PROBLEM"))
    given = {"sentences": labelled}
    if source == "annotator":
        given = {"by": {"Ada": Annotation(sentences=labelled)}}
    file = [stream_of({"text": "It fails. Badly."} | given)]
    add_streams(project, file)
    record(project, "Bo", [Edit("s", "0", "sentence", "IGNORE", 0, 9)])
    record(project, "Bo", [Edit("s", "0", "boundaries", [[0, 16]])])
    summary = add_streams(project, file)
    assert answers_in(load_stream(project, "s").messages[0], GOLD).sentences == ()
    assert (summary.number, summary.warnings) == (None, [])


def test_a_file_may_call_one_person_by_two_names(project):
    add_person(project, "Ada")
    rename_person(project, "Ada", "Ada L")
    by = {"Ada": Annotation((), note="Old"), "Ada L": Annotation(note="New")}
    add_streams(project, [stream_of({"text": "a", "by": by})])
    assert load_stream(project, "s").messages[0].by == {"Ada L": Annotation((), note="New")}


def test_an_undone_import_leaves_no_claim_on_its_stream(project):
    add_streams(project, [month(1, "A")])
    other = month(2, "X", id="other", source_id="slack:1")
    undo_import(project, add_streams(project, [other], placing={"other": "help"}).number)
    assert add_streams(project, [other]).stream_ids == ["other"]


def test_conversations_that_are_only_numbered_are_no_periods_of_one_channel(project):
    for number in (1, 2):
        add_streams(project, [month(number, "customer", "agent", id="2")])
    assert [stream.id for stream in load_streams(project)] == ["2", "2 (2)"]


MEANWHILE = {
    "an edit elsewhere": lambda x: record(x, "Ada", [Edit("help", "2-0", "parents", [])]),
    "an edit": lambda x: record(x, "Ada", [Edit("help", "2-1", "phrase", "PROBLEM", 0, 4)]),
    "a mend": lambda x: record(x, "Ada", [Edit("help", "2-0", "boundaries", [[0, 4], [5, 18]])]),
    "an import": lambda x: add_streams(x, [month(1, "X", id="other")]),
    "an import of nothing new": lambda x: add_streams(x, []),
    "a deletion": lambda x: delete_stream(x, "help"),
    "a scheme": lambda x: revise(x, "Add", lambda y: y.adding(Scheme("act", (Code("Ask"),)))),
}


@pytest.fixture
def row_by_row(monkeypatch):
    """Every new stream's messages are stored ahead, as those of a large import are."""
    monkeypatch.setattr(import_ahead, "ROWS_A_TRANSACTION", 1)


def stored_messages(project):
    with project.database.reading() as connection:
        return len(connection.execute(schema.messages.select()).all())


@pytest.mark.usefixtures("row_by_row")
@pytest.mark.parametrize("work", MEANWHILE.values(), ids=MEANWHILE)
def test_others_work_while_an_import_compares_and_it_takes_their_work_in(project, tmp_path, work):
    first = month(2, "A", "B")
    edited = replace(first.messages[1], text="Edited.")
    longer = replace(first, messages=(*month(1, "A").messages, first.messages[0], edited))
    file, waiting = [month(4, "Z", id="early"), longer, month(3, "Y", id="new")], [work]

    def meanwhile(_, step):
        if step.startswith("Storing stream 2") and waiting:
            ThreadPoolExecutor().submit(waiting.pop(), project).result(timeout=20)

    in_turn = open_project(tmp_path / "in turn", create=True)
    for each in (project, in_turn):
        add_streams(each, [first])
    add_streams(project, file, progress=meanwhile)
    work(in_turn)
    add_streams(in_turn, file)
    assert list(load_streams(project)) == list(load_streams(in_turn))
    assert project.settings.codebook == in_turn.settings.codebook
    assert stored_messages(project) == count_streams(project)[1]


@pytest.mark.usefixtures("row_by_row")
def test_half_an_import_is_unseen_and_a_failure_takes_it_back(project, tmp_path):
    def failing(*_):
        assert (stored_messages(project), list(load_streams(project))) == (2, [])
        assert stored_messages(copy_project(project, tmp_path / "backup")) == 0
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        add_streams(project, [month(1, "A", "B")], progress=failing)
    assert stored_messages(project) == 0


@pytest.mark.usefixtures("row_by_row")
def test_two_imports_that_race_for_the_place_are_both_stored_whole(project):
    files = [[month(n, *"ABCDEFGH", id=f"{name}{n}") for n in range(1, 9)] for name in "xy"]
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(add_streams, project), files))
    stored = {stream.id: [m.text for m in stream.messages] for stream in load_streams(project)}
    assert stored == {x.id: [m.text for m in x.messages] for file in files for x in file}
    assert stored_messages(project) == 128


def test_what_a_killed_import_left_does_not_join_the_next(project):
    script = f"""
import os
from tests.builders import stream_of
from threadwise.store.imports import add_streams
from threadwise.store.project import open_project
stream = stream_of(*["Never imported."] * {import_ahead.ROWS_A_TRANSACTION})
add_streams(open_project({str(project.folder)!r}), [stream], progress=lambda *_: os._exit(9))
"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 9
    assert stored_messages(project) and not list(load_streams(project))
    add_streams(project, [month(1, "A")])
    assert [m.author for m in load_stream(project, "help").messages] == ["A"]
    assert stored_messages(project) == 1


@pytest.mark.usefixtures("row_by_row")
def test_an_import_too_large_for_memory_may_extend_a_stream_twice(project, monkeypatch):
    monkeypatch.setattr(staging, "MESSAGES_IN_MEMORY", 1)
    add_streams(project, [month(2, "A")])
    assign(project, [Assignment("Ada", "help", 0, 1, blind=False)])
    before = list(load_streams(project))
    months = (month(n, "A", id=name) for n in (3, 1) for name in ("help", "new"))
    number = add_streams(project, months).number
    ids = [[m.id[0] for m in stream.messages] for stream in load_streams(project)]
    assert (ids, assignments_of(project)[0].positions) == ([[*"123"], [*"13"]], range(1, 3))
    undo_import(project, number)
    assert list(load_streams(project)) == before


@pytest.mark.parametrize("numbered", [True, False])
def test_a_repeated_line_without_a_time_is_known_by_its_place(project, tmp_path, numbered):
    asked = [f"Question {n} is a long one" for n in range(5)]
    lines = [line for question in asked for line in (question, "ok")]
    for part in (lines[:8], lines[3:]):
        rows = (f"{n}," * numbered + f"A,{line}" for n, line in enumerate(part, 1))
        (tmp_path / "chat.csv").write_text("\n".join(["id," * numbered + "author,text", *rows]))
        add_streams(project, formats.read(tmp_path / "chat.csv"))
    assert [message.text for message in load_stream(project, "chat").messages] == lines
