"""Floors a little under the figures in docs/sentence-model.md."""

import pytest

from scripts.sentence_examples import FAILED, linked
from threadwise import sentences
from threadwise.domain.labels import PROBLEM, RESOLUTION, RICH, THREE
from threadwise.metrics.scores import score


@pytest.fixture(scope="module")
def threads(corpora):
    return linked(corpora, "wider.dev")


@pytest.mark.parametrize(
    ("method", "floors"), [("stacked", (0.89, 0.64, 0.25)), ("encoder", (0.91, 0.675, 0.36))]
)
def test_scores_hold_and_rich_labels_collapse_to_the_three(method, floors, threads, request):
    if method == "encoder":
        request.getfixturevalue("downloaded")
    labeller, links = sentences.load(method), [thread.links for thread in threads]
    three, rich = (
        [
            x.label
            for rows in labeller.predict_many(threads, links, labels=own)
            for row in rows
            for x in row
        ]
        for own in (THREE, RICH)
    )
    gold = [x.label for thread in threads for m in thread.messages for x in m.sentences]
    counts = score(map(RICH.collapse, gold), three).by_code
    assert counts[PROBLEM].f1 > floors[0]
    assert counts[RESOLUTION].f1 > floors[1]
    assert score(gold, rich).by_code[FAILED].f1 > floors[2]
    assert list(map(RICH.collapse, rich)) == three
