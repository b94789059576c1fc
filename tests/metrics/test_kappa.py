import tracemalloc

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from nltk.metrics.agreement import AnnotationTask
from nltk.metrics.distance import masi_distance
from sklearn.metrics import cohen_kappa_score

from threadwise.metrics.bootstrap import interval
from threadwise.metrics.kappa import (
    NO_ITEMS,
    ONE_CATEGORY,
    binary_kappa,
    cohen_kappa,
    fleiss_kappa,
    krippendorff_alpha,
    masi,
)

MEASURES = [lambda ratings: cohen_kappa(*ratings[:2]), fleiss_kappa, krippendorff_alpha]


def tables(categories, annotators):
    items = st.lists(st.tuples(*[st.sampled_from(categories)] * annotators), min_size=2)
    return items.map(lambda rows: list(zip(*rows, strict=True)))


def nltk_task(ratings):
    return AnnotationTask(
        (coder, item, label)
        for coder, labels in enumerate(ratings)
        for item, label in enumerate(labels)
        if label
    )


def test_cohens_kappa_on_a_table_worked_out_on_paper():
    # Yes-yes 20, yes-no 5, no-yes 10, no-no 15.
    figure = cohen_kappa("y" * 25 + "n" * 25, "y" * 20 + "n" * 5 + "y" * 10 + "n" * 15)
    assert (figure.items, figure.observed, figure.expected) == (50, 0.7, 0.5)
    assert figure.value == pytest.approx(0.4)
    assert binary_kappa([[20, 25, 30, 50]]) == figure


def test_fleiss_kappa_on_the_textbook_table_of_fourteen_raters():
    votes = [
        [0, 0, 0, 0, 14], [0, 2, 6, 4, 2], [0, 0, 3, 5, 6], [0, 3, 9, 2, 0], [2, 2, 8, 1, 1],
        [7, 7, 0, 0, 0], [3, 2, 6, 3, 0], [2, 5, 3, 2, 2], [6, 5, 2, 1, 0], [0, 2, 2, 3, 7],
    ]  # fmt: skip
    figure = fleiss_kappa(np.array([np.repeat(range(5), row) for row in votes]).T.tolist())
    found = figure.observed, figure.expected, figure.value
    assert [round(x, 3) for x in found] == [0.378, 0.213, 0.210]


def test_alpha_on_krippendorffs_table_with_missing_ratings():
    rows = ["123321412...", "1233224125.3", ".3332342251.", "12332441251."]
    figure = krippendorff_alpha([[None if x == "." else x for x in row] for row in rows])
    assert (figure.items, round(figure.value, 3)) == (11, 0.743)


@given(tables(["a", "b", "c", None], 2))
def test_cohens_kappa_matches_scikit_learn_on_the_items_that_both_rated(ratings):
    both = [pair for pair in zip(*ratings, strict=True) if all(pair)]
    assume(len({label for pair in both for label in pair}) > 1)
    figure = cohen_kappa(*ratings)
    assert figure.items == len(both)
    assert figure.value == pytest.approx(cohen_kappa_score(*zip(*both, strict=True)))


@given(tables("abc", 3))
def test_fleiss_kappa_matches_nltk_and_skips_incomplete_items(ratings):
    figure = fleiss_kappa([(*x, last) for x, last in zip(ratings, ["a", "b", None], strict=True)])
    assume(figure.value is not None)
    assert figure.value == pytest.approx(nltk_task(ratings).pi())


@given(tables(["a", "b", "c", None], 4))
def test_alpha_matches_nltk(ratings):
    figure = krippendorff_alpha(ratings)
    assume(figure.value is not None)
    assert figure.value == pytest.approx(nltk_task(ratings).alpha())


@given(tables([*map(frozenset, ["", "a", "b", "ab", "bc", "abc"]), None], 3))
def test_alpha_with_masi_distance_matches_nltk(ratings):
    figure = krippendorff_alpha(ratings, likeness=masi)
    assume(figure.value is not None)
    rows = [(n, item, x) for n, own in enumerate(ratings) for item, x in enumerate(own)]
    task = AnnotationTask(
        [row for row in rows if row[2] is not None], lambda a, b: a != b and masi_distance(a, b)
    )
    assert figure.value == pytest.approx(task.alpha())


def test_an_interval_is_that_of_scoring_each_resample_from_scratch():
    first, second = np.random.default_rng(0).integers(0, 9, (2, 8, 5))
    second[::2] = first[::2]

    def from_scratch(copies):
        one, other = (np.repeat(x, copies.astype(int), axis=0).ravel() for x in (first, second))
        chance = np.bincount(one, minlength=9) @ np.bincount(other, minlength=9) / len(one) ** 2
        return ((one == other).mean() - chance) / (1 - chance)

    figure = cohen_kappa(first.ravel(), second.ravel(), blocks=np.arange(40) // 5)
    assert figure.interval == pytest.approx(interval(np.eye(8), from_scratch))


def test_a_category_for_every_item_takes_little_memory():
    distances = range(20_000)
    tracemalloc.start()
    assert cohen_kappa(distances, distances, blocks=np.arange(20_000) // 50).interval == (1, 1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


@pytest.mark.parametrize("measure", MEASURES)
@given(ratings=tables(["a", "b", "c", None], 2))
def test_neither_the_order_of_annotators_nor_the_names_of_labels_matter(measure, ratings):
    renamed = [[{"a": (), "b": 0, "c": "a"}.get(x) for x in row] for row in reversed(ratings)]
    assert measure(renamed) == measure(ratings)


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.parametrize(
    ("ratings", "why"),
    [([[], []], NO_ITEMS), ([["a", None], [None, "b"]], NO_ITEMS), (["aaa", "aaa"], ONE_CATEGORY)],
)
def test_an_undefined_figure_says_why(measure, ratings, why):
    figure = measure(ratings)
    assert (figure.value, figure.interval, figure.why_undefined) == (None, None, why)


def test_intervals_are_seeded_and_widen_when_disagreements_come_in_runs():
    first, second = "ab" * 200, "ba" * 40 + "ab" * 160
    runs, singly = np.arange(400) // 40, np.arange(400)
    figure = cohen_kappa(first, second, blocks=runs)
    low, high = figure.interval
    assert low < figure.value < high
    assert cohen_kappa(first, second, blocks=runs) == figure
    assert high - low > 2 * np.ptp(cohen_kappa(first, second, blocks=singly).interval)
    seeded = {cohen_kappa(first, second, blocks=singly, seed=n).interval for n in range(3)}
    assert len(seeded) > 1


def test_intervals_from_ten_blocks_cover_the_truth_about_95_times_in_100():
    samples = np.random.default_rng(0).normal(size=(300, 10, 1))
    intervals = [interval(sample, lambda totals: totals[0]) for sample in samples]
    assert 0.92 < np.mean([low < 0 < high for low, high in intervals]) < 0.98


def test_too_few_blocks_give_no_interval():
    assert cohen_kappa("abab", "abba", blocks=[0, 1, 2, 3]).interval is None


def test_merging_many_blocks_keeps_the_width_of_the_interval():
    sample = np.random.default_rng(0).normal(size=(2500, 1))
    low, high = interval(sample, lambda totals: totals[0] / 2500)
    assert high - low == pytest.approx(2 * 1.96 / 50, rel=0.15)
