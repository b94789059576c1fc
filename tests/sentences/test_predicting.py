import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import stream_of
from tests.sentences.threads import post, predicted, threads
from threadwise import sentences
from threadwise.domain.labels import RICH, THREE
from threadwise.errors import InputError
from threadwise.manifest import DamagedModelError
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import discussions
from threadwise.text import with_sentences

QUESTION = "Since the upgrade my wifi drops with an error every few minutes."
FIX = "You need to disable power saving in the network settings and then restart the service."
THANKS = "That fixed it, it works now!"


@pytest.fixture(scope="module", params=["stacked", "encoder"])
def labeller(request):
    if request.param == "encoder":
        request.getfixturevalue("downloaded")
    return sentences.load(request.param)


def forum_thread(fix_parent=0):
    return stream_of(
        post("ann", None, "Hello,", QUESTION),
        post("bo", fix_parent, FIX),
        post("ann", 1, THANKS),
        title="Wifi drops",
    )


def test_it_finds_problem_fix_and_confirmation(labeller):
    assert predicted(labeller, forum_thread(), labels=RICH) == [
        "GREETING",
        "PROBLEM",
        "RESOLUTION_STEP",
        "CONFIRMATION",
    ]


def test_a_thread_whose_links_break_keeps_its_asker(labeller):
    assert predicted(labeller, forum_thread(fix_parent=None))[1:3] == list(THREE.names[:2])


def test_each_conversation_of_a_chat_is_labelled_as_if_alone(labeller):
    second = "how do I mount a usb disk? it fails with an error"
    answer = "use the mount command with sudo"
    chat = stream_of(
        post("ann", None, QUESTION),
        post("cy", None, second),
        {"text": "di joined", "notice": True, "parents": ()},
        post("bo", 0, FIX),
        post("ann", 1, answer),
    )
    alone = stream_of(post("cy", None, second), post("ann", 0, answer))
    together, apart = (labeller.predict(s, s.links) for s in (chat, alone))
    assert [[x.label for x in row] for row in together] == [
        ["PROBLEM"],
        ["PROBLEM"],
        [],
        ["RESOLUTION"],
        ["RESOLUTION"],
    ]
    assert together[4][0].confidence == pytest.approx(apart[1][0].confidence, abs=1e-4)


def test_a_channel_with_a_title_is_still_split_and_a_topic_is_not():
    posts = [post(name, None, "does it crash for you?") for name in ("ann", "bo", "cy")]
    channel, topic = (stream_of(*posts[:size], title="Help") for size in (3, 2))
    assert sentences.question_groups(channel, channel.links) == [[0], [1], [2]]
    assert sentences.question_groups(topic, topic.links) == [[0, 1]]


@pytest.mark.parametrize("address", ["ann|away: ", "Ann, ", "@someone "])
def test_an_opening_address_is_no_part_of_the_wording(address):
    stream = stream_of(post("ann|away", None, QUESTION), post("bo", 0, address + "reboot"))
    assert Batch(discussions(stream, stream.links)).tokens[1] == ["reboot"]


def test_a_fix_is_doubted_once_the_asker_says_that_it_failed(labeller):
    def chance_of_fix(reply):
        stream = stream_of(post("ann", None, QUESTION), post("bo", 0, FIX), post("ann", 1, reply))
        (found,) = labeller.predict(stream, stream.links)[1]
        return found.confidence if found.label == "RESOLUTION" else 1 - found.confidence

    assert chance_of_fix("I tried that but I still get the same error.") < chance_of_fix(THANKS)


def test_the_glossary_is_evidence(labeller):
    stream = forum_thread()
    plain = labeller.predict(stream, stream.links)
    assert labeller.predict(stream, stream.links, glossary=["Power Saving"]) != plain
    assert labeller.predict(stream, stream.links, glossary=["power sav", " "]) == plain


def test_the_rules():
    stream = threads()[0]
    problem, resolution = ["PROBLEM"], ["RESOLUTION"]
    assert predicted(sentences.load("first-post"), stream) == problem * 2 + resolution * 3
    assert predicted(sentences.load("opener"), stream) == problem * 2 + resolution * 2 + problem


POSTS = st.fixed_dictionaries(
    {
        "text": st.text(max_size=30)
        | st.sampled_from(["", "Why? Help.", "> a\n> b", "```\nx\n```"]),
        "author": st.sampled_from([None, "", " ", "ann", "Bo Li"]),
        "notice": st.booleans(),
    }
)


@pytest.mark.parametrize("method", [None, "stacked", "paper"])
@given(posts=st.lists(POSTS, max_size=6), is_linked=st.booleans())
def test_every_sentence_of_any_stream_gets_a_label_and_a_confidence(method, posts, is_linked):
    stream = stream_of(*posts)
    links = {n: (n - 1,) for n in range(1, len(posts)) if is_linked}
    found = sentences.load(method).predict(stream, links)
    assert [[(x.start, x.end) for x in row] for row in found] == [
        [(x.start, x.end) for x in message.sentences] for message in with_sentences(stream).messages
    ]
    assert all(x.label in THREE.names and 0 < x.confidence <= 1 for row in found for x in row)


def test_the_default_predicts_without_the_slow_imports():
    script = (
        "import sys; from threadwise import sentences; from threadwise.domain.stream import *;"
        "sentences.load().predict(Stream('s', (Message('1', 'Why?'),)), {});"
        "print(sorted({'sklearn', 'nltk', 'pandas', 'torch'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_an_unknown_method_or_a_damaged_model_is_refused(tmp_path):
    with pytest.raises(InputError, match="stacked, paper"):
        sentences.load("best")
    sentences.load("stacked").save(tmp_path)
    (tmp_path / "sentences-stacked.npz").write_text("not arrays")
    with pytest.raises(DamagedModelError, match="damaged"):
        sentences.load("stacked", tmp_path)


def test_a_model_refuses_features_in_another_order(labeller):
    first, second, *rest = labeller.features
    stream = forum_thread()
    with pytest.raises(DamagedModelError, match="other features"):
        replace(labeller, features=[second, first, *rest]).predict(stream, stream.links)
