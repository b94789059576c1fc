from dataclasses import replace
from uuid import uuid4

import pytest

from tests.solutions.threads import ASKS, CONFIRMS, FIXES, MISSES, SOLVED, thread
from threadwise import formats, notebook
from threadwise.domain.codebook import Codebook
from threadwise.domain.item import Answer
from threadwise.domain.labels import RICH, THREE
from threadwise.domain.layers import GOLD, in_layer
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.errors import InputError
from threadwise.solutions.card import APPROVED, TITLE
from threadwise.solutions.corrections import Correction, Worksheet
from threadwise.solutions.exchanges import stream_exchanges
from threadwise.solutions.extract import card_of
from threadwise.solutions.index import CardFilter
from threadwise.solutions.judge import shipped_judge
from threadwise.solutions.refresh import (
    INDEX_FILE,
    drop_cards,
    project_index,
    project_judge,
    refresh,
    refresh_quickly,
)
from threadwise.solutions.search import closest
from threadwise.store.exports import gold_streams
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.project import open_project
from threadwise.store.streams import delete_stream, load_stream, load_streams

pytestmark = pytest.mark.usefixtures("no_encoder")


@pytest.fixture
def desk(project):
    add_streams(project, [thread(*SOLVED, labelled=False)])
    refresh(project)
    return project


def correct(project, field, value="", *place, stream="s"):
    sheet = Worksheet(project, stream, "0")
    correction = Correction(field, value, *place, seen=sheet.state)
    return sheet.corrected(correction, by="Ada", request=uuid4().hex).card


def move(project, post, part):
    return correct(project, "part", part, str(SOLVED.index(post)), 0, len(post[1][1]))


def remade(project):
    """The card from the log alone."""
    for file in project.folder.glob(f"{INDEX_FILE}*"):
        file.unlink()
    refresh(project)
    with project_index(project) as index:
        return index.find("s", "0")[0]


def gold_labels(project):
    stream = in_layer(load_stream(project, "s"), GOLD)
    return [span.label for message in stream.messages for span in message.sentences]


def texts(quotations):
    return [quotation.text for quotation in quotations]


def test_a_sentence_taken_off_is_neither_exported_nor_found(project):
    aside = "Ring me on 5550123."
    add_streams(project, [thread(("ann", ASKS[2], ("PROBLEM", aside)), FIXES)])
    refresh(project)
    start = load_stream(project, "s").messages[0].text.index(aside)
    card = correct(project, "part", "off", "0", start, start + len(aside))
    assert card.opening == ASKS[2][1]
    assert "5550123" not in repr(card)
    with project_index(project) as index:
        assert not closest(index, "5550123")


def test_with_three_labels_a_wrong_confirmation_can_be_taken_off(desk):
    assert texts(remade(desk).confirmation) == [CONFIRMS[1][1]]
    assert move(desk, CONFIRMS, "off").confirmation == ()
    card = correct(desk, "outcome", "answered")
    assert (card.verdict, card.outcome_is_set, card.review) == ("Answered", True, "partly reviewed")
    assert remade(desk) == card


@pytest.mark.parametrize(
    ("part", "label"),
    [
        ("problem", "PROBLEM"),
        ("resolution", "RESOLUTION_STEP"),
        ("failed", "RESOLUTION_SUGGESTION"),
        ("confirmation", "CONFIRMATION"),
    ],
)
def test_a_moved_sentence_is_gold_to_train_on(desk, part, label):
    assert MISSES[1][1] in texts(getattr(move(desk, MISSES, part), part))
    assert list(filter(None, gold_labels(desk))) == [label]


def test_each_correction_is_undone_in_turn(desk):
    cards = [remade(desk), move(desk, FIXES, "failed"), move(desk, FIXES, "off")]
    for field, value in {"title": "Error 49", "approved": "yes", "hidden": "yes"}.items():
        cards.append(correct(desk, field, value))
    assert len(set(cards)) == len(cards)
    assert [correct(desk, "undo") for _ in cards] == [*cards[-2::-1], cards[0]]
    assert not any(gold_labels(desk))


def test_undo_leaves_what_someone_has_decided_since(desk):
    move(desk, MISSES, "problem")
    later = Edit("s", "1", "sentence", "RESOLUTION", 0, len(MISSES[1][1]), adjudication=True)
    record(desk, "Bo", [later])
    assert MISSES[1][1] in texts(correct(desk, "undo").resolution)


def test_a_request_that_is_sent_twice_counts_once(desk):
    before = remade(desk)
    for _ in range(2):
        Worksheet(desk, "s", "0").corrected(Correction("title", "Jam"), by="Ada", request="once")
    assert correct(desk, "undo") == before


def test_search_has_a_correction_at_once(desk):
    correct(desk, "summary", "Obsolete microcode.")
    with project_index(desk) as index:
        assert closest(index, "microcode")
        correct(desk, "hidden", "yes")
        assert not closest(index, "microcode") and not list(index.cards())
        assert closest(index, "microcode", only=CardFilter(hidden=True))


@pytest.mark.parametrize(
    "correction",
    [
        Correction("outcome", "fixed"),
        Correction("title", "x" * 201),
        Correction("summary", "a\0b"),
        Correction("part", "aside", "1", 0, 27),
        Correction("part", "off", "1", 3, 9),
        Correction("approved", "yes", seen="what the card said before"),
    ],
)
def test_a_bad_correction_changes_nothing(desk, correction):
    before = load_stream(desk, "s")
    with pytest.raises(InputError):
        Worksheet(desk, "s", "0").corrected(correction, by="Ada", request="bad")
    assert load_stream(desk, "s") == before


@pytest.mark.parametrize("labels", [THREE, RICH])
def test_an_approved_card_outlasts_any_model(desk, labels):
    unlinked = [replace(x, parents=None) for x in thread(*SOLVED, labelled=False).messages]
    desk.configure(codebook=Codebook(labels))
    add_streams(desk, [replace(thread(ASKS, id="t"), messages=tuple(unlinked[:-1]))])
    refresh(desk)
    approved = correct(desk, "approved", "yes", stream="t")
    assert approved.review == "approved"

    stream = in_layer(load_stream(desk, "t"), GOLD)
    absurd = [
        [LabelSuggestion(x.start, x.end, "CONFIRMATION", 0.9) for x in message.sentences]
        for message in stream.messages
    ]
    [exchange] = stream_exchanges(stream, dict.fromkeys(range(4), ()), absurd, {})
    again = card_of(exchange, stream, labels, shipped_judge())
    assert replace(again, answers=()) == replace(approved, answers=())


def test_approval_gives_only_the_labels_that_it_can_tell(desk):
    correct(desk, "approved", "yes")
    assert all(gold_labels(desk))
    correct(desk, "undo")
    desk.configure(codebook=Codebook(RICH))
    correct(desk, "approved", "yes")
    assert {*gold_labels(desk)} & {"PROBLEM", "IGNORE", "RESOLUTION_STEP"} == {"RESOLUTION_STEP"}


def test_a_new_reply_takes_the_approval_away(desk):
    correct(desk, "approved", "yes")
    add_streams(desk, [thread(*SOLVED, ("ann", (None, "It is back.")), labelled=False)])
    assert remade(desk).review == "partly reviewed"


def test_a_correction_follows_its_sentence_through_a_mend(desk):
    move(desk, CONFIRMS, "off")
    record(desk, "Bo", [Edit("s", "4", "boundaries", [[0, 7], [8, len(CONFIRMS[1][1])]])])
    assert remade(desk).confirmation == ()


@pytest.mark.parametrize("export", [load_streams, gold_streams])
def test_corrections_survive_export_and_import(desk, export, tmp_path):
    move(desk, CONFIRMS, "off")
    for field in ("title", "summary", "approved", "hidden"):
        card = correct(desk, field, "Old firmware")
    with (tmp_path / "all.jsonl").open("wb") as file:
        formats.write(export(desk), file)
    other = open_project(tmp_path / "other", create=True)
    add_streams(other, formats.read(tmp_path / "all.jsonl"))
    assert remade(other) == card


def test_the_judge_learns_a_desks_outcomes_and_unlearns_them(project):
    asks = [("ann", (None, f"My printer shows error {n} whenever I print.")) for n in range(14)]
    add_streams(project, [thread(x, FIXES, id=str(n), labelled=False) for n, x in enumerate(asks)])

    def last_outcome():
        refresh(project)
        with project_index(project) as index:
            return index.find("13", "0")[0].outcome, bool(project_judge(index).learned)

    assert last_outcome() == ("answered", False)
    for n in range(12):
        correct(project, "outcome", "open", stream=str(n))
    assert last_outcome() == ("open", True)
    for n in range(12):
        correct(project, "undo", stream=str(n))
    assert last_outcome() == ("answered", False)


def relink(project, message, *parents):
    edit = Edit("s", message, "parents", list(parents), adjudication=True)
    assert not record(project, "Bo", [edit]).refused
    refresh(project)


def listed(project):
    with project_index(project) as index:
        return list(index.cards(CardFilter(with_empty=True)))


def test_what_is_split_from_a_hidden_card_stays_hidden(desk):
    correct(desk, "hidden", "yes")
    relink(desk, "2")
    with project_index(desk) as index:
        assert listed(desk) == index.streams(10) == []
    correct(desk, "hidden")
    assert [card.message for card in listed(desk)] == ["0"]


def test_a_hidden_card_is_not_in_a_notebooks_table(desk):
    correct(desk, "hidden", "yes")
    assert notebook.cards(load_streams(desk)).empty


def test_a_hidden_card_stays_hidden_when_it_is_joined_to_another(desk):
    relink(desk, "2")
    Worksheet(desk, "s", "2").corrected(Correction("hidden", "yes"), by="Ada", request="hide")
    relink(desk, "2", "1")
    assert listed(desk) == []
    correct(desk, "hidden")
    assert [card.replies for card in listed(desk)] == [4]


def test_a_refresh_that_began_before_a_correction_does_not_bury_it(desk, monkeypatch):
    def overtaken(*arguments):
        streams = list(load_streams(*arguments))
        correct(desk, "hidden", "yes")
        return streams

    correct(desk, "title", "Error 49")
    monkeypatch.setattr("threadwise.solutions.refresh.load_streams", overtaken)
    assert refresh_quickly(desk) == 1
    assert listed(desk) == []


def test_a_card_that_loses_a_reply_loses_its_approval(desk):
    correct(desk, "approved", "yes")
    relink(desk, "3")
    assert "approved" not in [card.review for card in listed(desk)]
    assert correct(desk, "approved", "yes").review == "approved"


def grouped(parents, codes, links):
    """The messages on each card, given their gold parents and card fields, and all their links."""
    stream = thread(*SOLVED)
    messages = (
        replace(x, parents=parents.get(n), codes=codes.get(n, {}))
        for n, x in enumerate(stream.messages)
    )
    exchanges = stream_exchanges(replace(stream, messages=tuple(messages)), links, [()] * 5, {})
    return ["".join(post.message for post in x.posts) for x in exchanges]


def test_an_approved_cards_replies_follow_its_first_message():
    approved = {n: {APPROVED: Answer("2")} for n in (2, 3, 4)}
    assert grouped({2: ("1",)}, approved, {n: (n - 1,) for n in (1, 2, 3, 4)}) == ["01234"]


def test_a_reply_to_two_conversations_does_not_swallow_a_corrected_card():
    links = {1: (0,), 2: (), 3: (2,), 4: (1, 3)}
    assert grouped({2: ()}, {2: {TITLE: Answer("Jam")}}, links) == ["014", "23"]


def test_a_move_can_be_undone_after_a_mend(desk):
    correct(desk, "title", "Error 49")
    move(desk, CONFIRMS, "problem")
    record(desk, "Bo", [Edit("s", "4", "boundaries", [[0, 7], [8, len(CONFIRMS[1][1])]])])
    card = correct(desk, "undo")
    assert card.title == "Error 49" and "4" not in [x.message for x in card.problem]
    assert not any(gold_labels(desk))


def test_a_deleted_streams_words_leave_the_cache_file(desk):
    add_streams(desk, [thread(("ann", ("PROBLEM", "My password zqxjkvw is refused.")), id="t")])
    refresh(desk)
    with project_index(desk):  # Another visitor's, which keeps the write-ahead log in place.
        delete_stream(desk, "t")
        drop_cards(desk)
        assert not any(b"qxjkvw" in x.read_bytes() for x in desk.folder.glob(f"{INDEX_FILE}*"))
