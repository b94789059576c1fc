"""The shipped rankers."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.common import corpus
from tests.builders import stream_of
from threadwise import links
from threadwise.evaluation.link_scores import link_scores
from threadwise.links.predictor import LinkQuery
from threadwise.links.ranker import decoding, posts
from threadwise.links.ranker.words import hashes
from threadwise.manifest import DamagedModelError


def talk(*lines, minutes=1):
    """A stream from "author|text" lines, so many minutes apart."""
    start = np.datetime64("2024-05-01T10:00")
    return stream_of(
        *(
            dict(zip(("author", "text"), line.split("|", 1), strict=True))
            | {"time": str(start + n * minutes)}
            for n, line in enumerate(lines)
        )
    )


def parents(stream, method="learned", **options):
    return [suggestion.parents for suggestion in links.load(method).predict(stream, **options)]


CHAT = talk(
    "mira|how do I mount a usb drive from the terminal?",
    "osk|anyone know why my sound stopped after the upgrade?",
    "tuva|mira: run lsblk first to find the device",
    "jorn|osk: is it muted in alsamixer?",
    "mira|tuva: it shows sdb1",
    "osk|jorn: no, all the channels are up",
)
MAIL = talk(
    "Ann Lee|Our nightly backup fails with a checksum error since the move to the new server.",
    "Bo Berg|Have you tried running the job by hand with verbose logging switched on?",
    "Cy Dahl|We saw that too. The disk controller firmware was at fault in our case.",
    "Di Falk|Could also be the clock, if the two machines disagree about the time.",
    "Ann Lee|Bo Berg wrote:\n> Have you tried running the job by hand with verbose logging\n"
    "> switched on?\n\nYes, and it prints nothing more.",
    minutes=200,
)


def test_interleaved_chat_is_untangled():
    assert parents(CHAT) == [(), (), (0,), (1,), (2,), (3,)]
    assert "addresses its author" in links.load().predict(CHAT)[2].candidates[0].reason


def test_a_forum_thread_is_one_conversation_and_quotes_find_their_source():
    assert all(parents(MAIL)[1:])
    best = links.load().predict(MAIL)[4].candidates[0]
    assert (best.parent, best.reason.split(", ")[0]) == (1, "quotes it")


def test_candidates_are_ranked_probabilities():
    for suggestion in links.load().predict(CHAT):
        chances = [candidate.confidence for candidate in suggestion.candidates]
        assert chances == sorted(chances, reverse=True)
        assert 0.9 < sum(chances) < 1.001


def test_a_message_that_answers_two_people_gets_two_parents():
    chat = talk(
        "mira|how do I see how full my disk is?",
        "tuva|mira: try df -h",
        "jorn|mira: or install ncdu",
        "mira|tuva, jorn: thanks",
    )
    assert parents(chat)[3] == (1, 2)


@pytest.mark.parametrize(
    "reply",
    [
        "Bo Berg wrote:\n> Have you tried running the job by hand with verbose logging\n\nI have.",
        "@Berg: I ran the job by hand with verbose logging, and it prints nothing more.",
    ],
)
def test_a_quoted_or_mentioned_parent_is_found_far_back(reply):
    filler = [f"user{n % 9}|Remark number {n} is on something else." for n in range(400)]
    lines = [f"{message.author}|{message.text}" for message in MAIL.messages[:2]]
    assert parents(talk(*lines, *filler, f"Ann Lee|{reply}", minutes=30))[-1] == (1,)


def test_chinese_is_linked_by_names_and_characters():
    chat = talk(
        "小明|请问怎么安装显卡驱动？",
        "阿华|有人知道打印机为什么不能用吗？",
        "老王|小明：显卡驱动可以在设置里安装",
        "丽丽|阿华：打印机重启过了吗",
    )
    assert parents(chat)[2:] == [(0,), (1,)]


def test_text_only_ignores_authors_quotes_and_titles():
    last = replace(MAIL.messages[4], text="Yes, and it prints nothing more.")
    bare = tuple(replace(message, author=None) for message in (*MAIL.messages[:4], last))
    predictor = links.load("text-only")
    titled = replace(MAIL, title="Backup fails")
    assert predictor.predict(titled) == predictor.predict(replace(MAIL, messages=bare))


def test_known_links_inform_other_messages():
    chat = talk(
        "mira|my wifi drops every hour",
        "osk|my screen flickers every hour",
        "tuva|which version are you on?",
        "mira|the latest",
    )

    def chance_of_answering_tuva(known):
        candidates = links.load().predict(chat, known)[3].candidates
        return sum(candidate.confidence for candidate in candidates if candidate.parent == 2)

    assert chance_of_answering_tuva({2: (0,)}) > chance_of_answering_tuva({2: (1,)})


def test_a_known_message_still_gets_the_models_own_opinion():
    assert parents(CHAT, known={4: (1,)})[4] == (2,)


def test_cutting_a_stream_into_batches_changes_no_link(monkeypatch):
    whole = parents(CHAT)
    monkeypatch.setattr(posts, "BATCH", 2)
    assert parents(CHAT) == whole


def test_a_span_reads_no_more_of_a_longer_stream():
    def read(size):
        stream, span = stream_of(*["hello"] * size), range(size - 100, size - 90)
        return [len(part.read) for part in posts.stretches(LinkQuery(stream, span))]

    assert read(2_000) == read(20_000)


def test_features_are_found_by_name_whatever_their_order(monkeypatch):
    before, quick = links.load().predict(CHAT), decoding.quick_features
    monkeypatch.setattr(decoding, "quick_features", lambda *x: dict(reversed(quick(*x).items())))
    assert links.load().predict(CHAT) == before


def test_a_model_that_names_an_unknown_feature_is_refused(tmp_path):
    model = links.load()
    renamed = {name.replace("distance", "gap"): x for name, x in model.importance.items()}
    replace(model, importance=renamed).save(tmp_path)
    with pytest.raises(DamagedModelError):
        links.load("learned", tmp_path)


def test_tuned_constants_travel_with_the_model_and_loading_is_never_stale(tmp_path):
    model = links.load()
    for penalty, starts in ((100, 1), (-100, 6)):
        replace(model, rule=model.rule._replace(start_penalty=penalty)).save(tmp_path)
        assert sum(not x.parents for x in links.load("learned", tmp_path).predict(CHAT)) == starts


def test_predicting_does_not_import_scikit_learn():
    code = (
        "import sys; from threadwise import links; from threadwise.domain import stream as s;"
        "links.load().predict(s.Stream('s', (s.Message('1', 'a'), s.Message('2', 'b'))));"
        "print('sklearn' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


@pytest.mark.parametrize("method", links.LEARNED_METHODS)
def test_shipped_models_know_common_words_but_no_names(method):
    words = links.load(method).lexicon.words
    assert np.isin(hashes(["thanks", "install"]), words).all()
    assert not np.isin(hashes(["actionparsnip", "murdoch", "modanung", "livesey"]), words).any()


def test_accuracy_on_ubuntu_dev(corpora):
    assert link_scores(links.load(), corpus(corpora, "ubuntu-irc/dev")).f1 > 0.76


@pytest.mark.parametrize(
    ("forum", "floor"), [("usenet", 0.91), ("reddit-danish", 0.5), ("help-threads", 0.85)]
)
def test_accuracy_on_forums(corpora, forum, floor):
    assert (
        link_scores(links.load(), corpus(corpora, f"forums/{forum}.dev"), notices=False).f1 > floor
    )
