"""Agreement and disputes on a project's own schemes, and who is compared."""

import random
from dataclasses import replace

import pytest
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import masi_distance
from sklearn.metrics import cohen_kappa_score

from tests.agreement.studies import annotated
from tests.builders import stream_of
from threadwise.agreement.disputes import disputes
from threadwise.agreement.export import nested
from threadwise.agreement.frames import measure_agreement
from threadwise.agreement.model import ModelAnnotator
from threadwise.agreement.report import study_text
from threadwise.agreement.study import study_of
from threadwise.codes import fit
from threadwise.domain.answers import codebook_of
from threadwise.domain.item import Answer, Item
from threadwise.domain.layers import GOLD, in_layer
from threadwise.domain.stream import Annotation, Span
from threadwise.models.prediction import Models, SchemeModel
from threadwise.store.assignments import Assignment, assign
from threadwise.store.codebook import revise
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.people import Role, add_person

ACT, TOPIC = Item("message", scheme="act"), Item("sentence", 0, 4, scheme="topic")


def coded(item, **codes):
    """One word a message for each annotator, whose letters are its codes."""

    def post(words):
        given = zip(codes, words, strict=True)
        by = {name: Annotation(codes={item: Answer(tuple(x.strip("-")))}) for name, x in given}
        return {"text": "Text", "sentences": (Span(0, 4),), "by": by}

    return stream_of(*map(post, zip(*map(str.split, codes.values()), strict=True)))


def typed(parent, code):
    link = Item("link", parent=parent, scheme="stance")
    return Annotation((parent,), codes={link: Answer((code,))})


def nltk_task(codes, **options):
    words = ((name, n, x) for name, own in codes.items() for n, x in enumerate(own.split()))
    return AnnotationTask([(name, n, frozenset(x)) for name, n, x in words], **options)


def test_one_code_a_message_matches_scikit_learn_and_nltk():
    codes = {"a": "Q A A T Q - A", "b": "Q A T T A - A", "c": "Q Q A T Q A A"}
    found = nested(study_of([coded(ACT, **codes)]))
    pair, group = found["codes"]["act"][0], found["group"]["codes"]["act"]
    one, other = codes["a"].split(), codes["b"].split()
    assert (pair["annotators"], pair["items"]) == (("a", "b"), 7)
    assert pair["kappa"] == pytest.approx(cohen_kappa_score(one, other))
    assert pair["confusion"]["A"] == {"A": 2, "Q": 0, "T": 1, "(no code)": 0}
    assert group["fleiss_kappa"] == pytest.approx(nltk_task(codes).pi())
    assert group["alpha"] == pytest.approx(nltk_task(codes).alpha())


def test_several_codes_give_each_codes_kappa_and_alpha_with_masi_distance():
    codes = {"a": "XY X Z YZ XYZ Y", "b": "YX XY Z Y X Z"}
    [pair] = nested(study_of([coded(TOPIC, **codes)]))["codes"]["topic"]
    assert pair["figures"]["kappa"]["observed"] == 2 / 6
    assert pair["alpha_masi"] == pytest.approx(nltk_task(codes, distance=masi_distance).alpha())
    for code in "XYZ":
        says = ([code in word for word in own.split()] for own in codes.values())
        assert pair["labels"][code]["value"] == pytest.approx(cohen_kappa_score(*says))


def test_link_codes_are_compared_where_both_drew_the_link_and_with_the_link():
    given = [("0+", "0+"), ("1-", "1+"), ("0-", "1-"), ("2-", "2-")]
    posts = ({"text": "x", "by": {"a": typed(*x), "b": typed(*y)}} for x, y in given)
    agreement = measure_agreement([stream_of("x", "y", *posts)])
    [pair] = nested(agreement.study)["codes"]["stance"]
    assert (pair["items"], pair["kappa"]) == (
        3,
        pytest.approx(cohen_kappa_score([*"+--"], [*"++-"])),
    )
    assert (pair["with_links"]["items"], pair["with_links"]["f1"]) == (4, 0.5)
    assert "“stance”, each link took one of 2 codes (+ and -)" in agreement.methods()
    assert "stance, with the link" in agreement.report()
    assert "1 (+)" in agreement.disagreements()["answer"].tolist()


def test_the_methods_name_every_code_that_counts_and_keep_them_apart():
    stream = coded(ACT, a="A Q T X", b="A Q T T")
    book = codebook_of([stream]).changing(
        "act", lambda x: x.changing("A", name="Yes, but").retiring("Q").merging("X", "T")
    )
    methods = measure_agreement([replace(stream, codebook=book)]).methods()
    assert "one of 3 codes (Yes, but; Q (retired) and T)" in methods


def test_a_links_code_is_in_dispute_only_while_the_link_may_be_gold():
    post = {"text": "x", "by": {"a": typed("0", "+"), "b": typed("0", "-"), "c": typed("1", "-")}}

    def open_kinds(verdict):
        stream = stream_of("x", "y", post | {"adjudicated": verdict})
        return [x.item.kind for x in disputes(stream, codebook_of([stream]))]

    assert open_kinds(None) == ["parents", "link"]
    assert open_kinds(Annotation(("0",))) == ["link"]
    assert open_kinds(Annotation(("1",))) == open_kinds(typed("0", "-")) == []


def test_figures_follow_a_merge_and_the_built_in_scheme_can_be_off(project):
    labelled = annotated(labels={"a": "ps", "b": "pp"}, id="t")
    add_streams(project, [coded(ACT, a="Q A T", b="Q T A"), labelled])
    revise(project, "Merge", lambda book: book.changing("act", lambda x: x.merging("T", "A")))
    revise(project, "Off", lambda book: book.retiring("sentences"))
    agreement = measure_agreement(project)
    assert agreement.matrix("act").loc["a", "b"] == 1
    assert "problem" not in agreement.report().lower()


def test_a_schemes_model_is_compared_too(tmp_path):
    stream = coded(ACT, a="Q Q A Q Q A", b="Q Q Q Q A A")
    scheme = codebook_of([stream]).scheme("act")
    fit("words", [in_layer(stream, GOLD)], scheme=scheme).save(tmp_path)
    models = Models("previous", schemes=(SchemeModel(scheme, "words", tmp_path),))
    pairs = nested(study_of([stream], model=ModelAnnotator(models)))["codes"]["act"]
    assert [(x["annotators"][1], x["items"]) for x in pairs] == [("b", 6), *[("Model", 6)] * 2]


def test_a_stray_decision_by_an_adjudicator_makes_no_fourth_annotator(project):
    add_streams(project, [annotated({"a": "011201", "b": "012101", "c": "011211"})])
    for name, role in (("Owner", Role.OWNER), ("Judge", Role.ADJUDICATOR)):
        add_person(project, name, role)

    def group():
        return nested(measure_agreement(project).study)["group"]["links"]

    before = group()
    record(project, "Judge", [Edit("s", "1", "parents", ["0"])])
    assert group() == before
    assert "Not compared: Judge." in study_text(measure_agreement(project).study)
    assign(project, [Assignment("Judge", "s", 0, 6, blind=True)])
    assert len(group()["annotators"]) == 4
    project.configure(compared={"Judge": False})
    assert group() == before


def test_an_owner_who_annotates_like_the_others_is_compared(project):
    add_streams(project, [annotated({"a": "0112", "b": "0121", "Owner": "0111"})])
    add_person(project, "Owner")
    assert measure_agreement(project).study.left_out == []


def test_a_crowd_is_summed_up_and_not_reported_pair_by_pair():
    draw = random.Random(0)
    links = {f"p{n}": "01" + "".join(draw.choices("0112", k=30)) for n in range(20)}
    agreement = measure_agreement([replace(annotated(links), title="Crowd")])
    assert len(agreement.report()) < 30_000
    assert "over 190 pairs" in agreement.methods()
    assert "Mean kappa" in study_text(agreement.study)
    assert (agreement.figures()["measure"] == "kappa").sum() == 190
