from dataclasses import replace

import pytest
from sklearn.metrics import cohen_kappa_score, confusion_matrix

from tests.agreement.studies import LABELS, annotated
from tests.builders import stream_of
from threadwise.agreement.comparison import Scope
from threadwise.agreement.export import nested
from threadwise.agreement.frames import measure_agreement
from threadwise.agreement.measures import WITHOUT_NOTICES, differing, disagreements, figure
from threadwise.agreement.model import ModelAnnotator
from threadwise.agreement.report import methods_paragraph, number
from threadwise.agreement.study import study_of
from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import RICH, THREE
from threadwise.domain.stream import Annotation, Span
from threadwise.errors import NotFoundError
from threadwise.evaluation.blocks import digest
from threadwise.metrics.kappa import NO_ITEMS, ONE_CATEGORY
from threadwise.models.prediction import Models
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record

PAIR = ("a", "b")


def first(topic, *streams, **options):
    return nested(study_of(streams, **options))[topic][0]


def test_links_are_pooled_over_streams_on_the_messages_that_both_reviewed():
    found = first(
        "links",
        annotated({"a": "01120", "b": "0121."}),
        annotated({"a": ".0113", "b": "00103"}, id="t"),
    )
    assert found["items"] == 7
    assert found["kappa"] == pytest.approx(cohen_kappa_score(list("1120113"), list("1210103")))
    assert found["f1"] == 4 / 7


def test_first_messages_with_their_one_possible_answer_do_not_raise_kappa():
    threads = [annotated({"a": "011", "b": "012" if n % 2 else "011"}, id=str(n)) for n in range(8)]
    found = first("links", *threads)
    assert (found["items"], found["kappa"]) == (16, 0)


def test_pair_kappa_equals_kappa_over_every_pair_of_messages():
    links = {"a": "0112013", "b": "0121003"}
    cells = [
        [int(x) == back for n, x in enumerate(own) if n for back in range(n + 1)]
        for own in links.values()
    ]
    assert first("links", annotated(links))["pair_kappa"] == pytest.approx(
        cohen_kappa_score(*cells)
    )


def test_the_order_of_parents_is_no_disagreement_but_a_second_parent_is():
    answers = [(("0", "1"), ("1", "0")), (("0", "1"), ("0",))]
    posts = ({"text": "", "by": {"a": Annotation(x), "b": Annotation(y)}} for x, y in answers)
    found = first("links", stream_of("", "", *posts))
    assert (found["figures"]["kappa"]["observed"], found["f1"]) == (0.5, 6 / 7)


def test_blind_and_assisted_decisions_are_reported_apart():
    helped = {("a", 4), ("b", 4), ("b", 5), ("a", 6)}
    stream = annotated(
        {"a": "0001123", "b": "0011123"}, {"a": ".ppipis", "b": ".piipis"}, assisted=helped
    )
    for topic in ("links", "sentences"):
        found = first(topic, stream)
        assert [x["items"] for x in (found, found["blind"], found["assisted"])] == [6, 3, 3]
        assert (found["blind"]["kappa"], found["assisted"]["kappa"]) == (pytest.approx(0.4), 1)


def test_an_assisted_third_annotator_is_a_missing_rating_in_the_blind_alpha():
    blind = {"a": "000112", "b": "001112"}
    stream = annotated(blind | {"c": "001111"}, assisted={("c", n) for n in range(6)})
    group = nested(study_of([stream]))["group"]["links"]["blind"]
    assert (group["items"], group["fleiss_kappa"]) == (5, None)
    assert group["alpha"] == pytest.approx(1 - 9 * 2 / (100 - 9 - 25 - 4))


@pytest.mark.parametrize("labels", [THREE, RICH])
def test_rich_collapsed_and_per_label_figures_match_scikit_learn(labels):
    keys = {"a": "pqsgipqsgs", "b": "qqsiippggs"}
    one, other = ([LABELS[key] for key in own] for own in keys.values())
    found = first("sentences", annotated(labels=keys), codebook=Codebook(labels))
    assert found["kappa"] == pytest.approx(cohen_kappa_score(one, other))
    collapsed = ([RICH.collapse(x) for x in own] for own in (one, other))
    assert found["collapsed"]["kappa"] == pytest.approx(cohen_kappa_score(*collapsed))
    for label, own in found["labels"].items():
        binary = cohen_kappa_score([x == label for x in one], [x == label for x in other])
        assert own["value"] == pytest.approx(binary)
    table = measure_agreement([annotated(labels=keys)]).confusion("a", "b")
    assert (table.to_numpy() == confusion_matrix(one, other, labels=list(table))).all()


def test_phrases_with_different_edges_disagree_only_on_the_words_between():
    by = {
        "a": Annotation(phrases=(Span(4, 16, "PROBLEM"),)),
        "b": Annotation(phrases=(Span(4, 25, "PROBLEM"),)),
    }
    agreement = measure_agreement([stream_of({"text": "Hi, wifi is down at home. Bye", "by": by})])
    kappa = agreement.figures().iloc[0]
    assert (kappa["topic"], kappa["items"], kappa["observed"]) == ("phrases", 7, 5 / 7)
    assert agreement.disagreements()[["text", "answer"]].to_numpy().tolist() == [
        ["at home.", "(no phrase)"],
        ["at home.", "PROBLEM"],
    ]


@pytest.mark.parametrize(
    ("links", "why"), [({"a": "000", "b": "000"}, ONE_CATEGORY), ({"a": "0.", "b": ".1"}, NO_ITEMS)]
)
def test_an_undefined_kappa_is_null_and_says_why(links, why):
    found = first("links", annotated(links))
    assert (found["kappa"], found["figures"]["kappa"]["why_undefined"]) == (None, why)
    assert found["exact_match"] is None


def test_near_agreement_is_never_shown_as_full():
    assert [number(x) for x in (0.9998, 1.0, -0.0001, None)] == ["0.999", "1.000", "0.000", "–"]


def test_adjudication_changes_no_figure(project):
    add_streams(project, [annotated({"a": "0112", "b": "0121"}, {"a": "ppsi", "b": "pisi"})])
    before = measure_agreement(project).figures()
    verdicts = [
        Edit("s", "2", "parents", ["1"], adjudication=True),
        Edit("s", "1", "sentence", "PROBLEM", 0, 7, adjudication=True),
    ]
    assert not record(project, "b", verdicts).refused
    assert measure_agreement(project).figures().equals(before)
    record(project, "b", [replace(verdicts[0], adjudication=False)])
    assert not measure_agreement(project).figures().equals(before)


def test_intervals_resample_streams_when_there_are_enough_and_blocks_otherwise():
    def blocks(*repeats):
        streams = [annotated({"a": "0" + "1120" * n, "b": "0" + "1210" * n}) for n in repeats]
        comparison = study_of(streams).compare(Scope("links", PAIR))
        assert figure(comparison, "kappa").interval
        return str(comparison.blocks), len(set(comparison.blocks.numbers))

    assert blocks(*[2] * 10) == ("whole streams", 10)
    assert blocks(25) == ("blocks of 10 consecutive messages", 10)
    assert blocks(91, *[1] * 9) == ("blocks of 20 consecutive messages", 19 + 9)


def test_each_figure_leads_to_its_own_disagreements():
    links = {"a": "01101", "b": "01211", "c": "01.01"}
    study = study_of([annotated(links, {"a": "ppsgi", "b": "psppi"})])

    def behind(topic, annotators, *figure):
        comparison = study.compare(Scope(topic, annotators))
        return [x.spot.position for x in disagreements(comparison, differing(comparison, *figure))]

    assert behind("links", PAIR, "kappa") == behind("links", tuple(links), "alpha") == [2, 3]
    assert behind("links", PAIR, "one_to_one") == [3]
    assert behind("links", tuple(links), "fleiss_kappa") == [3]
    assert behind("sentences", PAIR, "kappa", ["RESOLUTION_STEP"]) == [1, 2]
    assert behind("sentences", PAIR, "kappa", ["RESOLUTION_STEP", "PROBLEM"]) == [2]


def test_the_heat_map_has_a_gap_where_two_annotators_share_nothing():
    agreement = measure_agreement([annotated({"a": "010...", "b": "010012", "c": "...011"})])
    matrix = agreement.matrix()
    assert matrix.loc["a", "b"] == matrix.loc["b", "a"] == 1
    assert matrix.isna().loc["a", "c"]
    with pytest.raises(NotFoundError, match="nobody"):
        agreement.confusion("nobody", "a")


def test_a_model_is_one_more_annotator_except_where_it_trained():
    stream = annotated({"Model": "011201", "b": "011111"})
    seen = {"links": {digest(stream.messages[3])}}
    summary = nested(study_of([stream], model=ModelAnnotator(Models("previous"), seen)))
    assert [(x["annotators"], x["items"], x["f1"]) for x in summary["links"]] == [
        (("Model", "b"), 5, 3 / 5),
        (("Model", "Model (predicted)"), 4, 3 / 4),
        (("b", "Model (predicted)"), 4, 1),
    ]
    assert summary["group"]["links"] is None


def test_a_lone_annotators_sentence_labels_can_be_compared_with_the_shipped_model():
    figures = measure_agreement([annotated(labels={"a": "ps.i"})], model=True).figures()
    kappa = figures.iloc[0]
    assert (kappa["topic"], kappa["annotators"], kappa["items"]) == ("sentences", "a and Model", 3)


def test_kappa_is_also_given_without_the_notices_that_raise_it():
    links = {"A": "0000001121", "B": "0000011211"}
    stream, scope = annotated(links), Scope("links", ("A", "B"))
    assert WITHOUT_NOTICES not in nested(study_of([stream]))["links"][0]

    messages = tuple(replace(m, notice=n < 6) for n, m in enumerate(stream.messages))
    study = study_of([replace(stream, messages=messages)])
    expected = cohen_kappa_score(*(list(answers[6:]) for answers in links.values()))
    assert figure(study.compare(scope), WITHOUT_NOTICES).value == pytest.approx(expected)
    assert differing(study.compare(scope), WITHOUT_NOTICES) == [6, 7]  # From the second message on.
    assert "5 notices" in methods_paragraph(study)
    assert f"without notices it was {expected:.2f}" in methods_paragraph(study)
