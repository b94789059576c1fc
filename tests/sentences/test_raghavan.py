from dataclasses import replace

import pytest

from tests.builders import stream_of
from tests.sentences.threads import gold, post, predicted, threads
from threadwise import sentences
from threadwise.domain.stream import Span
from threadwise.errors import InputError
from threadwise.evaluation.raghavan_study import ablation
from threadwise.sentences import PaperOptions
from threadwise.sentences.tagging import parts_of_speech

TEXT = "I am new here, the printer always hangs."
MARK = Span(TEXT.index("printer"), len(TEXT), "PROBLEM")
NOTHING = PaperOptions(words=False, parts_of_speech=False, position=False, induction=False)


def marked(author="ann"):
    return stream_of(post(author, None, (TEXT, "PROBLEM")) | {"phrases": (MARK,)})


@pytest.mark.parametrize(
    ("switch", "expected"),
    [
        ("words", {"driver", "the"}),
        ("parts_of_speech", {"<noun>", "<verb>", "<adverb>"}),
        ("position", {"<BEGIN>", "<MIDDLE>", "<END>"}),
    ],
)
def test_each_kind_of_feature_has_its_switch(switch, expected):
    on = sentences.fit("paper", threads(), options=replace(NOTHING, **{switch: True}))
    off = sentences.fit("paper", threads(), options=PaperOptions(**{switch: False}))
    assert expected <= set(on.atoms)
    assert not expected & set(off.atoms)


@pytest.mark.parametrize(
    ("word", "as_noun", "as_verb"),
    [
        ("work", "the work is done", "it doesn't work"),
        ("use", "it is of no use", "I use it"),
        ("check", "a check of the disk", "you should check it"),
    ],
)
def test_a_part_of_speech_depends_on_context(word, as_noun, as_verb):
    rows = (tuple(text.split()) for text in (as_noun, as_verb))
    assert [parts_of_speech(row)[row.index(word)] for row in rows] == ["noun", "verb"]


def test_marked_phrases_are_the_gold_and_sentence_labels_stand_in_elsewhere():
    plain = stream_of(post("ann", None, (TEXT, "PROBLEM")))
    assert gold(sentences.as_phrases(marked())) == ["IGNORE", "PROBLEM"]
    assert gold(sentences.as_phrases(plain)) == ["PROBLEM", "PROBLEM"]
    assert gold(sentences.as_phrases(stream_of(TEXT))) == [None, None]
    assert sentences.stand_in_share([marked(), plain]) == 0.5


def test_the_phrase_model_learns_and_predicts_phrases():
    fitted = sentences.fit(sentences.PHRASE_METHOD, [marked(f"user{n}") for n in range(20)])
    assert predicted(fitted, stream_of(TEXT)) == ["IGNORE", "PROBLEM"]
    (shipped,) = sentences.load(sentences.PHRASE_METHOD).predict(stream_of(TEXT), {})
    assert [TEXT[x.start : x.end] for x in shipped] == [
        "I am new here,",
        "the printer always hangs.",
    ]


def test_the_ablation_scores_held_out_threads_and_owns_up_to_stand_ins():
    table = ablation(threads("PROBLEM", "RESOLUTION_STEP", "RESOLUTION_SUGGESTION", "GREETING"))
    rows = {row.name: row for row in table}
    assert len(rows) == 7
    assert (rows["Words"].scores.items, rows["Words"].scores.accuracy) == (40, 1)
    assert rows["Words, trained on rich labels"].own_scores.by_code["GREETING"].correct == 16
    assert [row.name for row in table if "stand in" in row.note] == ["Words, phrase level"]


def test_the_ablation_needs_something_to_hold_out():
    with pytest.raises(InputError, match="two conversations"):
        ablation(threads()[:1])
