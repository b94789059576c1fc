from dataclasses import replace

import pytest

from tests.builders import stream_of
from tests.sentences.threads import gold, post, predicted, threads
from threadwise import sentences
from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.scheme import Code
from threadwise.domain.stream import Annotation
from threadwise.errors import InputError

OWN = LabelSet(
    "own",
    (
        Code("Symptom", "s", collapses_to="PROBLEM"),
        Code("Fix", "f", collapses_to="RESOLUTION"),
        Code("Workaround", "w", collapses_to="RESOLUTION"),
        Code("Chatter", "c", collapses_to="IGNORE"),
    ),
)
RICH_GOLD = ("PROBLEM", "RESOLUTION_STEP", "RESOLUTION_SUGGESTION", "GREETING")


@pytest.fixture(params=["stacked", "paper", "encoder", "stacked-adapted", "encoder-adapted"])
def fit(request):
    method, _, adapted = request.param.partition("-")
    if method == "encoder":
        request.getfixturevalue("downloaded")
    base = sentences.load(method) if adapted else None
    return lambda streams, **options: sentences.fit(method, streams, base=base, **options)


def unlabelled(stream):
    blank = (m.with_answers(Annotation(m.parents)) for m in stream.messages)
    return replace(stream, messages=tuple(blank))


def files(labeller, folder):
    labeller.save(folder)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_own_labels_are_learned_saved_and_still_collapse(fit, tmp_path):
    unseen, *training = threads("Symptom", "Fix", "Workaround", "Chatter")
    fitted = fit(training, labels=OWN)
    fitted.save(tmp_path)
    loaded = sentences.load(fitted.method, tmp_path)
    assert predicted(loaded, unseen, labels=OWN) == gold(unseen)
    assert loaded.predict(unseen, unseen.links) == fitted.predict(unseen, unseen.links)
    collapsed = list(map(OWN.collapse, gold(unseen)))
    assert predicted(loaded, unseen) == collapsed
    assert list(map(RICH.collapse, predicted(loaded, unseen, labels=RICH))) == collapsed
    shares = [share for _, share in loaded.top_features()]
    assert shares == sorted(shares, reverse=True) != []


def test_the_same_gold_and_seed_give_the_same_files_with_no_names(fit, tmp_path):
    first, second = (files(fit(threads(), seed=3), tmp_path / name) for name in "ab")
    assert first == second
    words = b"".join(data for name, data in first.items() if name.endswith(".json")).lower()
    assert b"printer" in words
    assert not any(name in words for name in (b"zelda", b"yorick", b"xanthe", b"quark"))


def test_unlabelled_sentences_are_not_taken_for_ignore(fit):
    unseen, *labelled = threads(aside="RESOLUTION")
    partly = threads(problem=None, fix=None, aside=None)
    fitted = fit(labelled[:10] + partly + list(map(unlabelled, partly)))
    assert predicted(fitted, unseen) == gold(unseen)


def test_a_mix_of_three_and_rich_labels(fit):
    unseen, *training = threads(*RICH_GOLD)
    fitted = fit(training + threads()[:5], labels=RICH)
    assert predicted(fitted, unseen, labels=RICH) == gold(unseen)


def test_one_short_thread_is_enough_to_run(fit):
    stream = stream_of(post("ann", None, ("Why?", "PROBLEM")), post(None, 0, ("So.", "IGNORE")))
    assert set(predicted(fit([stream]), stream)) <= set(THREE.names)


def test_no_labels_is_refused(fit):
    with pytest.raises(InputError, match="no labelled sentences"):
        fit([unlabelled(threads()[0])])


def test_training_from_scratch_needs_two_labels():
    with pytest.raises(InputError, match="two different labels"):
        sentences.fit("stacked", threads(None, None))


def test_adapting_on_three_labels_keeps_the_rich_ones_and_uses_the_glossary():
    unseen, *training = threads()
    reported = []
    adapted = sentences.fit(
        "stacked",
        training,
        base=sentences.load("stacked"),
        glossary=["Reinstall it"],
        progress=lambda fraction, _: reported.append(fraction),
    )
    assert predicted(adapted, unseen) == gold(unseen)
    assert predicted(adapted, unseen, labels=RICH)[0] == "GREETING"
    assert "glossary: Reinstall it" in dict(adapted.top_features())
    assert reported == sorted(reported) != []


def test_own_labels_outlast_a_rename_and_a_new_label(fit):
    unseen, *training = threads("Symptom", "Fix", "Workaround", "Chatter")
    changed = OWN.changing("Workaround", name="Stopgap").adding(
        Code("Joke", "j", collapses_to="IGNORE")
    )
    labeller = fit(training, labels=OWN)
    name_reused = changed.changing("Fix", name="Workaround")
    found = predicted(labeller, unseen, labels=changed)
    assert found == ["Chatter", "Symptom", "Fix", "Stopgap", "Chatter"]
    assert predicted(labeller, unseen, labels=name_reused)[2:4] == ["Workaround", "Stopgap"]


def test_labels_are_learned_under_names_that_others_once_had():
    labels = OWN.changing("Workaround", name="Stopgap").changing("Fix", name="Workaround")
    unseen, *training = threads("Symptom", "Workaround", "Stopgap", "Chatter")
    for base in (None, sentences.load("stacked")):
        labeller = sentences.fit("stacked", training, base=base, labels=labels)
        assert predicted(labeller, unseen, labels=labels)[2:4] == ["Workaround", "Stopgap"]
