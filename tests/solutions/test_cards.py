from dataclasses import replace

import pytest

from tests.builders import stream_of
from tests.solutions.threads import ASKS, CONFIRMS, FIXES, MISSES, RETURNS, SOLVED, thread
from threadwise import sentences
from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.scheme import Code
from threadwise.domain.stream import Annotation
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.formats import read
from threadwise.models.prediction import Models, predict
from threadwise.solutions.exchanges import stream_exchanges
from threadwise.solutions.extract import card_of, cards_of
from threadwise.solutions.judge import shipped_judge

pytestmark = pytest.mark.usefixtures("no_encoder")


def cards(stream, labels=RICH):
    return next(cards_of([stream], Models(labels=labels)))


def texts(passages):
    return [passage.text for passage in passages]


def relabelled(stream, change):
    messages = (
        replace(m, sentences=tuple(replace(x, label=change(x.label)) for x in m.sentences))
        for m in stream.messages
    )
    return replace(stream, messages=tuple(messages))


def card_over_predictions(gold, labels, posts=SOLVED):
    """The card of a thread where the model is right and `gold` turns its labels into gold."""
    predicted = thread(*posts)
    suggested = [
        [LabelSuggestion(x.start, x.end, x.label, 0.9) for x in message.sentences]
        for message in predicted.messages
    ]
    stream = relabelled(predicted, gold)
    [exchange] = stream_exchanges(stream, stream.links, suggested, {})
    return card_of(exchange, stream, labels, shipped_judge())


def test_a_card_sorts_the_sentences_and_says_where_each_is():
    stream = thread(*SOLVED, title="Error 49")
    [card] = cards(stream)
    assert (card.title, card.outcome, card.review) == ("Error 49", "solved", "reviewed")
    assert texts(card.problem) == [ASKS[2][1], ASKS[3][1], RETURNS[1][1]]
    assert texts(card.resolution) == [FIXES[1][1], FIXES[2][1]]
    assert texts(card.failed) == [MISSES[1][1]]
    assert texts(card.confirmation) == [CONFIRMS[1][1]]
    for passage in card.problem + card.resolution + card.failed:
        message = stream.messages[stream.positions[passage.message]]
        assert message.text[passage.start : passage.end] == passage.text


@pytest.mark.parametrize(
    ("posts", "outcome"),
    [
        ([ASKS], "open"),
        ([ASKS, MISSES, RETURNS], "open"),
        ([ASKS, FIXES], "answered"),
        ([ASKS, FIXES, ("ann", ("GREETING", "Thanks, I will try that."))], "answered"),
        ([ASKS, ("ann", ("RESOLUTION_STEP", "Solved: the cable was loose."))], "solved"),
    ],
)
def test_outcomes(posts, outcome):
    assert cards(thread(*posts))[0].outcome == outcome


def test_the_answer_that_the_asker_confirms_ranks_first_and_steps_keep_their_order():
    early = ("bob", ("RESOLUTION_STEP", "Print it as an image."))
    late = ("di", ("RESOLUTION_STEP", "Or buy another printer."))
    [card] = cards(thread(ASKS, early, RETURNS, FIXES, CONFIRMS, late))
    assert card.answers[0].author == "cy"
    assert [step.author for step in card.resolution] == ["bob", "cy", "cy", "di"]
    assert [step.author for step in card.best_steps[:2]] == ["cy", "cy"]


def test_without_a_fix_only_unreviewed_replies_are_ranked():
    stream = thread(ASKS, MISSES, ("cy", (None, "Which model is it?")))
    [card] = cards(stream)
    assert (card.outcome, [answer.author for answer in card.answers]) == ("open", ["cy"])


def test_each_conversation_of_a_chat_has_a_card_and_notices_have_none():
    questions = [{"text": f"why is disk {n} full?", "parents": ()} for n in range(6)]
    joins = {"text": "bo has joined", "notice": True, "parents": ()}
    reply = {"text": "empty the bin", "parents": ("2",)}
    made = cards(stream_of(joins, *questions, reply, title="#help"))
    assert [card.title for card in made] == [
        question["text"].capitalize() for question in questions
    ]
    assert [card.replies for card in made] == [0, 1, 0, 0, 0, 0]
    assert cards(stream_of(joins)) == []


@pytest.mark.parametrize("subject", ["[R]", "(no subject)", "[R-devel] (No Subject)", "???"])
def test_a_subject_that_says_nothing_gives_way_to_the_problem(subject):
    assert cards(thread(ASKS, title=subject))[0].title == ASKS[2][1]
    assert cards(thread(ASKS, title=f"{subject} PDF"))[0].title == f"{subject} PDF"


def test_a_missed_link_does_not_split_a_thread():
    stream = thread(ASKS, FIXES, title="Error 49")
    unlinked = replace(stream, messages=tuple(replace(m, parents=None) for m in stream.messages))
    suggested = Models().sentences.predict(unlinked, {})
    assert len(stream_exchanges(unlinked, {0: (), 1: ()}, suggested, {})) == 1


def test_gold_overrides_one_prediction_and_leaves_the_rest():
    card = card_over_predictions({"RESOLUTION_STEP": "IGNORE"}.get, THREE)
    assert (card.resolution, card.outcome, card.review) == ((), "open", "partly reviewed")
    assert len(card.problem) == 3


def test_three_label_gold_keeps_what_it_cannot_say_and_does_not_call_it_reviewed():
    card = card_over_predictions(RICH.collapse, THREE)
    assert (card.outcome, card.review) == ("solved", "partly reviewed")
    assert [x.reviewed for x in card.resolution + card.failed] == [True, True, False]


def test_a_bystander_confirms_nothing():
    card = card_over_predictions({}.get, THREE, (*SOLVED, ("di", ("CONFIRMATION", "Works here."))))
    assert texts(card.confirmation) == [CONFIRMS[1][1]]


def test_rich_gold_can_deny_a_failed_suggestion():
    assert card_over_predictions(RICH.collapse, RICH).failed == ()


def test_a_projects_own_labels_count_as_what_they_collapse_to():
    own = LabelSet(
        "own",
        (Code("Fault", "f", collapses_to="PROBLEM"), Code("Cure", "c", collapses_to="RESOLUTION")),
    )
    [card] = cards(thread(("ann", ("Fault", "It hums.")), ("bo", ("Cure", "Oil it."))), own)
    assert (texts(card.problem), texts(card.resolution)) == (["It hums."], ["Oil it."])


def test_the_shipped_models_find_the_fix_in_raw_text():
    posts = ({"author": m.author, "text": m.text} for m in thread(*SOLVED).messages)
    [card] = cards(stream_of(*posts))
    assert (card.outcome, card.review, card.answers[0].author) == ("solved", "predicted", "cy")
    assert ASKS[2][1] in texts(card.problem)


@pytest.fixture(scope="module")
def real_threads(corpora):
    threads = list(read(corpora / "support-threads/dev.jsonl.gz"))[::4]
    return [
        replace(x, messages=tuple(m.with_answers(Annotation()) for m in x.messages))
        for x in threads
    ]


def test_a_files_own_verdicts_are_not_read(real_threads):
    assert any(m.extra.get("accepted") for x in real_threads for m in x.messages)
    blind = [
        replace(x, messages=tuple(replace(m, extra={}) for m in x.messages)) for x in real_threads
    ]
    assert list(cards_of(blind, Models())) == list(cards_of(real_threads, Models()))


def test_cards_hold_the_sentences_that_predict_calls_resolution(real_threads):
    for stream in real_threads:
        messages = predict(stream, Models()).messages
        steps = {(m.id, x.start) for m in messages for x in m.sentences if x.label == "RESOLUTION"}
        shown = [x for card in cards(stream) for x in card.resolution]
        assert {(x.message, x.start) for x in shown if not x.code} <= steps
        assert all(any(x.message == m and x.start <= at < x.end for x in shown) for m, at in steps)


def with_message(stream, position, **changes):
    messages = list(stream.messages)
    messages[position] = replace(messages[position], **changes)
    return replace(stream, messages=tuple(messages))


@pytest.mark.parametrize("bot", [{"extra": {"bot": True}}, {"author": "stale[bot]"}])
def test_a_bots_notice_is_no_answer(bot):
    stream = thread(ASKS, FIXES, labelled=False)
    assert cards(stream)[0].resolution
    [card] = cards(with_message(stream, 1, **bot))
    assert (card.outcome, card.resolution, card.answers, card.replies) == ("open", (), (), 0)


# A question that is first answered in next month's export was stored without a thread.
@pytest.mark.parametrize("roots", ["0101", [None, None, "0", "1"]])
def test_no_card_leaves_a_stated_thread(roots):
    stream = thread(ASKS, ASKS, FIXES, FIXES, title="general")
    for position, root in enumerate(roots):
        stream = with_message(stream, position, parents=None, extra={"thread": root})
    made = cards(stream)
    assert [{x.message for x in card.problem + card.resolution} for card in made] == [
        {"0", "2"},
        {"1", "3"},
    ]
    assert made[0].title == ASKS[2][1]


@pytest.mark.parametrize("subject", [None, "Help please!!", "A simple question"])
def test_the_title_names_the_problem(subject):
    vague = ("PROBLEM", "Hello, both of us have this issue.")
    named = ("PROBLEM", "Hi all, the scanner drops off the network overnight:")
    [card] = cards(thread(("ann", vague, named), title=subject))
    assert card.title == "The scanner drops off the network overnight"


@pytest.mark.parametrize(
    "aside",
    [
        "Call me on 0171 5550123 or ann.lee@example.org",
        "Call me on user809c935db3 or userbe15b7aba7@example.invalid",
    ],
)
def test_the_title_is_not_the_askers_address(aside):
    [card] = cards(thread(("ann", ("PROBLEM", aside), ("PROBLEM", "npm hangs overnight."))))
    assert card.title == "npm hangs overnight."


def test_a_block_of_code_stays_whole_where_its_lines_are_sentences():
    lines = ["```", "cd /srv", "make clean", "```"]
    fix = ("cy", *zip([None, "RESOLUTION_STEP", None, None], lines, strict=True))
    [card] = cards(thread(ASKS, fix))
    assert [(x.plain, x.code) for x in card.resolution] == [("cd /srv\nmake clean", True)]


def test_commands_keep_their_lines_inside_a_stored_sentence():
    [card] = cards(thread(ASKS, ("cy", ("RESOLUTION_STEP", "Run ```cd /srv\nmake``` as root."))))
    assert "cd /srv\nmake" in card.resolution[0].plain


@pytest.mark.parametrize(
    ("url", "kept"), [("https://example.org/t/1", True), ("javascript:alert(1)", False), (7, False)]
)
def test_only_a_web_address_links_to_the_original_post(url, kept):
    [card] = cards(with_message(thread(ASKS), 0, extra={"url": url}))
    assert card.url == (url if kept else None)


def test_a_card_is_empty_unless_something_states_a_problem():
    chat = ("ann", ("IGNORE", "excellent"))
    assert cards(thread(chat, title="#excel-help"))[0].empty
    assert not cards(thread(chat, title="Upgrade Jetty to 9.4"))[0].empty


def test_a_model_trained_from_scratch_on_three_labels_leaves_the_other_parts(tmp_path):
    coarse = relabelled(thread(*SOLVED), RICH.collapse)
    sentences.fit("stacked", [replace(coarse, id=str(n)) for n in range(6)]).save(tmp_path)
    models = Models(sentence_method="stacked", sentence_folder=tmp_path)
    [[card]] = cards_of([thread(*SOLVED, labelled=False)], models)
    assert (card.outcome, texts(card.confirmation)) == ("solved", [CONFIRMS[1][1]])


def test_an_outcome_that_rests_on_a_missed_fix_is_unsure():
    missed = ("cy", ("IGNORE", FIXES[1][1]))
    card = card_over_predictions({}.get, THREE, (ASKS, missed, CONFIRMS))
    assert card.verdict == "Open (unsure)"
