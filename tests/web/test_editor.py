"""What the editor is sent, and what becomes of the edits that it sends."""

from itertools import count

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from tests.retraining.forum import coded_forum
from threadwise import queueing
from threadwise.domain.labels import IGNORE
from threadwise.domain.scheme import Code, Scheme
from threadwise.domain.stream import Annotation, Message, Span
from threadwise.errors import ForbiddenError, InputError
from threadwise.progress import silent
from threadwise.retraining.learning import learn
from threadwise.store.access import Visitor
from threadwise.store.assignments import Assignment, assign
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.people import add_person
from threadwise.store.schema import decisions
from threadwise.store.streams import delete_stream, load_stream
from threadwise.text import split_sentences
from threadwise.web.editor.blocks import blocks_of
from threadwise.web.editor.document import About, Between, identity_of, messages
from threadwise.web.editor.finding import Around, Search, conversation, doubts, search
from threadwise.web.editor.opening import Opened, opening
from threadwise.web.editor.queueing import following, resumed_stream
from threadwise.web.editor.saving import Action, Outbox, SentChange, save
from threadwise.web.editor.standing import Status, Work, pulse
from threadwise.web.editor.suggesting import Wanted, suggestions

POSTS = (
    {"text": "My printer jams. What now?", "author": "ann", "parents": ()},
    {"text": "Open the back tray.", "author": "bob", "parents": ("0",)},
    {"text": "Thanks, that worked.", "author": "ann", "parents": ("1",)},
    {"text": "Is there a driver for Linux?", "author": "cy", "parents": ()},
)
numbers = count(1)
pytestmark = pytest.mark.usefixtures("no_encoder")


@pytest.fixture
def owner(project):
    add_streams(project, [stream_of(*POSTS), stream_of("Another.", "Thread.", id="t")])
    return Visitor(project, add_person(project, "Olga"))


@pytest.fixture
def ada(owner):
    return Visitor(owner.project, add_person(owner.project, "Ada"))


def action(*changes, client="tab", **how):
    return Action(client, next(numbers), "s", [SentChange(*change) for change in changes], **how)


def send(visitor, *actions):
    return save(visitor, Outbox(identity_of(visitor), list(actions)))["refusals"]


def seen(visitor, **about):
    return messages(visitor, Between(stream="s", start=0, stop=100, **about))["messages"]


def log(project):
    with project.database.reading() as connection:
        return connection.execute(decisions.select().order_by(decisions.c.seq)).all()


def test_a_resent_outbox_is_stored_once(ada):
    actions = [action(("1", "parents", None, [])), action(("1", "parents", [], ["0"]))]
    assert send(ada, actions[0]) == [None]
    assert send(ada, *actions) == send(ada, *actions) == [None, None]
    assert [row.value for row in log(ada.project)] == [[], ["0"]]


def test_the_suggestion_on_screen_is_kept_with_the_decision(ada):
    send(ada, action(("2", "parents", None, ["0"], [])), action(("3", "parents", None, [])))
    assert [(r.suggestion, r.assisted) for r in log(ada.project)] == [([], True), (None, False)]


def test_undoing_does_not_turn_an_assisted_decision_blind(ada):
    send(
        ada,
        action(("2", "parents", None, ["1"], ["1"])),
        action(("2", "parents", ["1"], [], ["1"])),
        action(("2", "parents", [], ["1"]), step="undo"),
    )
    assert load_stream(ada.project, "s").messages[2].by["Ada"] == Annotation(("1",), assisted=True)


def test_a_stale_action_keeps_what_still_applies_and_stays_stale_when_resent(ada):
    send(ada, action(("1", "parents", None, ["0"])))
    late = action(("1", "sentence:0-19", None, IGNORE), ("1", "parents", None, []), client="old")
    for _ in range(2):
        assert send(ada, late)[0].startswith("was applied only in part. It was changed elsewhere")
    assert seen(ada)[1]["decided"] == {"parents": [0], "sentence:0-19": IGNORE}


@pytest.mark.parametrize(
    "change",
    [
        ("1", "parents", None, ["2"]),
        ("1", "parents", None, ["1"]),
        ("2", "parents", None, ["0", "0"]),
        ("1", "parents", None, [0]),
        ("nowhere", "parents", None, []),
        ("1", "sentence:0-4", None, IGNORE),
        ("1", "sentence:0-19", None, "MADE_UP"),
        ("1", "phrase:4-999", None, IGNORE),
        ("1", "flag", None, "yes"),
        ("1", "note", None, "x" * 10_001),
        ("1", "colour", None, "red"),
    ],
)
def test_a_bad_edit_is_refused_and_holds_up_no_other(ada, change):
    bad, good = send(ada, action(change), action(("3", "flag", None, True)))
    assert bad
    assert good is None
    assert [row.kind for row in log(ada.project)] == ["flag"]


def test_one_persons_outbox_is_never_replayed_as_anothers(owner, ada):
    with pytest.raises(ForbiddenError):
        save(owner, Outbox(identity_of(ada), [action(("1", "flag", None, True))]))
    assert not log(ada.project)


def test_a_label_that_the_project_lacks_does_not_cost_the_link(ada):
    [told] = send(ada, action(("1", "sentence:0-19", None, "GONE"), ("1", "parents", None, ["0"])))
    assert told == "was applied only in part. This project has no such label."
    assert seen(ada)[1]["decided"] == {"parents": [0]}


def test_a_tab_is_not_sent_the_view_of_whoever_signed_in_after_it(owner, ada):
    assert seen(ada, identity=identity_of(ada))
    with pytest.raises(ForbiddenError, match="another name"):
        seen(owner, identity=identity_of(ada))


def test_a_tab_is_not_sent_positions_of_another_order_even_of_the_same_length(ada):
    order = opening(ada, Opened(stream="s"))["order"]
    send(ada, action(("0", "boundaries", [[0, 16], [17, 26]], [[0, 26]])))
    assert seen(ada, order=order)
    delete_stream(ada.project, "s")
    add_streams(ada.project, [stream_of(*({"id": id, "text": id} for id in "1023"))])
    with pytest.raises(InputError, match="import has changed"):
        seen(ada, order=order)


def test_an_annotator_cannot_adjudicate(ada):
    assert send(ada, action(("1", "parents", None, []), task="adjudicate")) != [None]
    with pytest.raises(ForbiddenError):
        seen(ada, task="adjudicate")
    assert not log(ada.project)


def test_an_annotator_gets_neither_the_reference_nor_others_decisions(owner, ada):
    send(owner, action(("1", "parents", None, [])), action(("1", "note", None, "Mine.")))
    assert [(m["decided"], m["given"], m["remarks"]) for m in seen(ada)] == [({}, {}, [])] * 4
    assert seen(owner)[2]["given"] == {"parents": [1]}


def test_nothing_is_suggested_where_a_person_works_blind(owner):
    assign(owner.project, [Assignment("Olga", "s", 1, 3, blind=True)])
    found = suggestions(owner, Wanted(stream="s", start=0, stop=4))["suggestions"]
    assert [each["position"] for each in found] == [0, 3]
    assert "sentence:0-16" in found[0]["answers"]
    assert [m["given"] for m in seen(owner)[1:3]] == [{}, {}]
    assert doubts(owner, Around(stream="s", position=0))["doubts"] == []
    assert 1 not in conversation(owner, Around(stream="s", position=2))["positions"]


def test_doubts_come_least_confident_first_and_leave_out_what_is_decided(ada):
    send(ada, action(("2", "parents", None, ["1"])))
    suggested = suggestions(ada, Wanted(stream="s", start=0, stop=4))["suggestions"]
    ranked = doubts(ada, Around(stream="s", position=0))["doubts"]
    confidences = [suggested[each["position"]]["confidence"][each["item"]] for each in ranked]
    assert len(confidences) > 4
    assert confidences == sorted(confidences)
    assert {"position": 2, "item": "parents"} not in ranked


def test_undo_and_redo_are_rebuilt_from_the_log(ada):
    send(
        ada,
        action(("1", "parents", None, ["0"]), ("1", "sentence:0-19", None, IGNORE)),
        action(("2", "parents", None, ["1"])),
        action(("2", "parents", ["1"], None), step="undo"),
    )
    opened = opening(ada, Opened(stream="s"))
    assert [[change["after"] for change in each] for each in opened["undo"]] == [[[0], IGNORE]]
    assert opened["redo"] == [[{"position": 2, "item": "parents", "before": None, "after": [1]}]]
    assert opened["resume"] == 1
    assert [bool(bits & Work.DONE) for bits in opened["work"]["links"]] == [0, 1, 0, 0]
    send(ada, action(("3", "flag", None, True)))
    assert opening(ada, Opened(stream="s"))["redo"] == []


def test_the_queue_decides_where_work_starts_and_goes_on(ada):
    assert resumed_stream(ada) is None
    assert following(ada, About(stream="s"))["next"]["id"] == "t"
    send(ada, action(("0", "parents", None, [])))
    assert resumed_stream(ada) == "s"
    assert following(ada, About(stream="t"))["next"] is None
    parts = [Assignment("Ada", "s", 3, 4, blind=False), Assignment("Ada", "t", 0, 2, blind=True)]
    assign(ada.project, parts[1:])
    assert resumed_stream(ada) == "t"
    assign(ada.project, parts)
    assert following(ada, About(stream="t"))["next"]["id"] == "s"
    assert opening(ada, Opened(stream="s"))["work"]["links"] == [0, 0, 0, Work.ASKED]


def test_the_queue_can_put_the_most_uncertain_stream_first(ada):
    add_streams(ada.project, [stream_of("Why?", "Because.", "No.", "Yes.", "Hm.", id="u")])
    ada.project.configure(uncertain_first=True)
    queueing.score_streams(ada.project)
    doubt = queueing.uncertainties(ada.project, ["s", "t", "u"])
    surest, middle, least_sure = sorted(doubt, key=doubt.get)
    for here in (surest, middle):
        assert following(ada, About(stream=here))["next"]["id"] == least_sure


@pytest.mark.parametrize(
    ("words", "found"), [("", [2, 1, 0]), ("ANN jams", [0]), ("#2", [1]), ("#4", []), ("linux", [])]
)
def test_search_finds_earlier_messages_latest_first(ada, words, found):
    quotes = search(ada, Search(stream="s", words=words, before=3))["quotes"]
    assert [quote["position"] for quote in quotes] == found


def test_disputes_name_nobody_and_return_when_a_verdict_is_upset(owner, ada):
    bo = Visitor(owner.project, add_person(owner.project, "Bo"))
    send(ada, action(("2", "parents", None, ["0"])))
    send(bo, action(("2", "parents", None, ["1"])))
    asked = Opened(stream="s", task="adjudicate")
    sent = msgspec.json.encode([opening(owner, asked), seen(owner, task="adjudicate")])
    assert b"Ada" not in sent and b"Bo" not in sent

    def states():
        return [(d["settled"], d["changed"]) for d in opening(owner, asked)["disputes"]]

    assert states() == [(False, False)]
    send(owner, action(("2", "parents", None, ["1"]), task="adjudicate"))
    assert states() == [(True, False)]
    send(bo, action(("2", "parents", ["1"], ["0"])))
    assert states() == [(False, True)]
    send(owner, action(("2", "parents", ["1"], ["1"]), task="adjudicate"))
    assert states() == []
    assert load_stream(owner.project, "s").messages[2].adjudicated == Annotation(("1",))


def test_flags_and_notes_reach_the_adjudicator_and_no_other_annotator(owner, ada):
    send(ada, action(("1", "flag", None, True)), action(("2", "note", None, "Sarcasm?")))

    def found(visitor, words, **about):
        quotes = search(visitor, Search(stream="s", words=words, before=4, **about))["quotes"]
        return [(quote["position"], quote["flagged"], quote["match"]) for quote in quotes]

    for visitor, task in ((ada, "annotate"), (owner, "adjudicate")):
        assert found(visitor, "#flag", task=task) == [(1, True, None)]
        assert found(visitor, "sarcasm #note", task=task) == [(2, False, "Note: Sarcasm?")]
        assert opening(visitor, Opened(stream="s", task=task))["overview"][1] == Status.FLAGGED
    bo = Visitor(owner.project, add_person(owner.project, "Bo"))
    assert found(bo, "#flag") == found(bo, "sarcasm") == []


def test_codes_go_by_id_so_edits_and_undo_outlast_changes_to_the_codebook(ada):
    codes = (Code("Ask"), Code("Tell"), Code("Joke"))
    revise(ada.project, "Add", lambda book: book.adding(Scheme("a, b@c", codes, "link")))
    stamp = pulse(ada.now(), About(stream="s"))["codebook"]
    send(
        ada, action(("2", "parents", None, ["0"]), ("2", "link@a, b@c", None, ["Joke"], None, "0"))
    )
    for change in (
        lambda book: book.changing("a, b@c", lambda x: x.changing("Ask", name="Query")),
        lambda book: book.changing("a, b@c", lambda x: x.merging("Joke", "Tell")),
        lambda book: book.renaming("a, b@c", "Type"),
    ):
        revise(ada.project, "Change", change)
    assert pulse(ada.now(), About(stream="s"))["codebook"] != stamp
    assert seen(ada.now())[2]["decided"]["link:0@a, b@c"] == ["Tell"]
    assert send(ada, action(("2", "link@a, b@c", ["Joke"], ["Ask"], None, "0"))) == [None]
    [answer] = load_stream(ada.project, "s").messages[2].by["Ada"].codes.values()
    assert answer.value == ("Query",)
    assert opening(ada.now(), Opened(stream="s"))["undo"][-1][0]["item"] == "link:0@a, b@c"

    revise(ada.project, "Retire", lambda book: book.retiring("Type"))
    assert opening(ada.now(), Opened(stream="s"))["undo"] == []
    assert seen(ada.now())[2]["decided"] == {"parents": [0]}


def test_quotes_and_signatures_are_blocks_of_their_own():
    text = "> It jams.\n> Badly.\n\nOpen the tray.\n\n-- \nBob"
    blocks = blocks_of(Message("1", text, sentences=(Span(21, 35),)))
    assert [(b.kind, b.gap) for b in blocks] == [
        ("quote", ""),
        ("sentence", "\n\n"),
        ("signature", "\n\n"),
    ]


lines = st.sampled_from(["> quoted", "", "It 💥 fails. Why?", "```", "    x = 1;", "-- ", "שלום"])


@given(st.lists(lines, max_size=10), st.sampled_from(["\n", "\r\n"]))
def test_blocks_hold_every_word_once(lines, newline):
    text = newline.join(lines)
    blocks = blocks_of(Message("1", text, sentences=split_sentences(text)))
    assert "".join("".join(text[b.start : b.end] for b in blocks).split()) == "".join(text.split())


def test_after_a_random_check_the_owners_work_is_whole_streams_again(owner):
    assign(owner.project, [Assignment("Olga", "s", 1, 2, blind=True, tasks=("links",))])
    assert opening(owner, Opened(stream="s"))["work"]["links"] == [0, 1, 0, 0]
    send(owner, action(("1", "parents", None, ["0"])))
    assert following(owner, About(stream="s"))["next"] is None
    opened = opening(owner, Opened(stream="s"))
    assert (opened["work"]["links"], opened["wanted"]) == ([1, 3, 1, 1], [])
    assert following(owner, About(stream="s", unassigned=opened["unassigned"]))["next"]["id"] == "t"


def test_every_scheme_gets_suggestions_by_id_once_it_has_a_model_but_never_blind(ada):
    project = ada.project
    add_streams(project, streams := coded_forum(12, units=("message", "sentence", "link")))
    asked = Wanted(stream=streams[0].id, start=0, stop=3, work='["act", "move", "tie"]')
    assign(project, [Assignment("Ada", asked.stream, 2, 3, blind=True)])
    before = suggestions(ada.now(), asked)
    assert [list(each["answers"]) for each in before["suggestions"]] == [["parents"]] * 2

    learn(project, ["act", "move", "tie"], silent)
    [code] = suggestions(ada.now(), asked)["suggestions"][0]["answers"]["message@act"]
    revise(project, "Rename", lambda x: x.changing("act", lambda y: y.changing(code, name="Q")))
    revise(project, "Rename", lambda book: book.renaming("act", "Deed"))
    after = suggestions(ada.now(), asked)
    first, second = (each["answers"] for each in after["suggestions"])
    assert after["model"] != before["model"]
    assert first["message@act"] == [code]
    assert "link:0@tie" in second
    assert any(name.startswith("sentence:") and name.endswith("@move") for name in second)
