import shutil

import numpy as np
import pytest

from tests.builders import stream_of
from tests.sentences.threads import post, predicted, threads
from threadwise import encoder, sentences
from threadwise.domain.labels import RICH
from threadwise.manifest import DamagedModelError
from threadwise.sentences.batch import Batch
from threadwise.sentences.discussions import discussions
from threadwise.sentences.tuned.passages import PASSAGE_TOKENS, passages
from threadwise.sentences.tuned.surroundings import surroundings

pytestmark = pytest.mark.usefixtures("downloaded")

QUESTION = post("ann", None, "Since the upgrade my wifi drops with an error every few minutes.")
ADVICE = post("bo", 0, "Try disabling power saving in the network settings.")


def read(*posts, labeller=None):
    stream = stream_of(*posts)
    return next((labeller or sentences.load("encoder")).read_many([stream], [stream.links]))


@pytest.mark.parametrize(
    ("later", "outcome"),
    [
        ([], "open"),
        ([ADVICE], "answered"),
        ([ADVICE, post("ann", 1, "That fixed it, thanks!")], "solved"),
        ([post("ann", 0, "Solved it myself: I had to update the firmware.")], "solved"),
    ],
)
def test_the_outcome_follows_what_the_asker_says(later, outcome):
    chances = read(QUESTION, *later).outcomes[0]
    assert sentences.OUTCOMES[np.argmax(chances)] == outcome
    assert sum(chances) == pytest.approx(1, abs=1e-5)


def test_a_failed_suggestion_makes_an_open_outcome_likelier():
    failure = post("ann", 1, "I tried that, but it still drops.")
    assert (
        read(QUESTION, ADVICE, failure).outcomes[0][2] > 2 * read(QUESTION, ADVICE).outcomes[0][2]
    )


def test_the_same_advice_is_a_fix_or_a_failure_by_the_reply_to_it():
    def label(reply):
        stream = stream_of(QUESTION, ADVICE, post("ann", 1, reply))
        return predicted(sentences.load("encoder"), stream, labels=RICH)[1]

    assert label("That fixed it, thanks!") == "RESOLUTION_STEP"
    assert label("I tried that, but it still drops.") == "RESOLUTION_SUGGESTION"


def test_an_adapted_model_keeps_the_outcomes_and_outlasts_the_release_that_made_it(tmp_path):
    release, version = tmp_path / "release", tmp_path / "version"
    shutil.copytree(sentences.SHIPPED, release)
    trained = sentences.fit("encoder", threads(), base=sentences.load("encoder", release))
    trained.save(version)
    before = read(QUESTION, ADVICE, labeller=trained)
    shutil.rmtree(release)
    adapted = sentences.load("encoder", version)
    after = read(QUESTION, ADVICE, labeller=adapted)
    assert after.suggestions == before.suggestions
    assert after.outcomes == read(QUESTION, ADVICE).outcomes
    assert adapted.labels >= set(RICH.names) and adapted.base.folder == version

    (version / "encoder-head.onnx").write_bytes(b"cut short")
    with pytest.raises(DamagedModelError):
        sentences.load("encoder", version)


def test_passages_hold_every_sentence_once_and_stay_short():
    stream = stream_of(*(post(f"p{n % 3}", None, "word " * n + ".") for n in range(80)))
    [discussion] = discussions(stream, dict.fromkeys(range(1, 80), (0,)))
    found = list(passages(discussion, encoder.load()))
    assert sum(len(passage.stretches) for passage in found) == 80
    assert max(len(passage.tokens) for passage in found) <= PASSAGE_TOKENS


def test_surroundings_stay_inside_each_discussion():
    stream = stream_of(
        QUESTION,
        ADVICE,
        post("cy", 1, "Agreed."),
        post("ann", 1, "No.", "Same."),
        post("ann", 3, "Sad."),
    )
    found = surroundings(Batch(discussions(stream, stream.links) * 2))
    assert all((rows[:6] == rows[6:]).all() for rows in found.values())
    assert {name: rows[1].tolist() for name, rows in found.items()} == {
        "its message": [1, 2],
        "the message replied to": [0, 1],
        "the asker's reply": [3, 6],
        "a helper's reply": [2, 3],
        "the asker's next turn": [3, 6],
        "the asker's last turn": [3, 6],
        "the rest of the discussion": [2, 6],
    }


def test_sentence_vectors_do_not_depend_on_links():
    linked, unlinked = (stream_of(QUESTION, ADVICE | {"parents": x}) for x in (("0",), ()))
    one, other, none = map(sentences.sentence_vectors, [linked, unlinked, stream_of("")])
    assert one.shape == (2, 384) and (one == other).all() and none.shape == (0, 384)
