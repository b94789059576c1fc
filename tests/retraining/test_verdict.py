"""The rule for taking over, on answers written out by hand."""

from threadwise.domain.labels import IGNORE, PROBLEM, RESOLUTION, THREE
from threadwise.models.records import Recipe
from threadwise.retraining import scoring, verdict
from threadwise.retraining.tasks import Answer, LinkLearner, SentenceLearner

LINKS, SENTENCES = LinkLearner(Recipe(), THREE), SentenceLearner(Recipe(), THREE)


def link_sheets(*right_of_ten):
    return [
        [Answer(n, None, (0,), (0,) if n < right else (1,), blind=True) for n in range(10)]
        for right in right_of_ten
    ]


def label_sheets(*pairs):
    return [[Answer(0, None, wanted, found, blind=True) for wanted, found in pairs]] * 20


def judge(learner, before, after):
    gain = scoring.gain(learner, before, after)
    return gain, *verdict.judge(learner, gain.value, before, after)


def test_a_steady_gain_takes_over():
    gain, better, _ = judge(LINKS, link_sheets(*[5] * 10), link_sheets(*[6, 7] * 5))
    assert (round(gain.value, 2), better) == (0.15, True)


def test_a_gain_that_may_be_chance_does_not():
    _, better, reason = judge(LINKS, link_sheets(*[5] * 12), link_sheets(*[9, 2, 8, 3] * 3))
    assert not better
    assert "may be chance. Gold on about" in reason


def test_a_gain_in_a_few_threads_only_does_not():
    _, better, _ = judge(LINKS, link_sheets(*[5] * 20), link_sheets(*[10] * 4, *[5] * 16))
    assert not better


def test_even_a_perfect_model_needs_enough_gold():
    _, better, reason = judge(LINKS, link_sheets(0, 0, 0), link_sheets(10, 10, 10))
    assert not better
    assert "Review about 70 more messages, in at least 3 more threads" in reason


def test_gold_with_nothing_but_ignore_cannot_judge():
    sheets = label_sheets(*[(IGNORE, IGNORE)] * 10)
    gain, better, _ = judge(SENTENCES, sheets, sheets)
    assert (gain.value, better) == (None, False)


def test_a_higher_f1_from_more_mistakes_does_not_take_over():
    sure = [(PROBLEM, PROBLEM)] * 2
    careful = label_sheets(*sure, (RESOLUTION, IGNORE), *[(IGNORE, IGNORE)] * 7)
    eager = label_sheets(*sure, (RESOLUTION, RESOLUTION), *[(IGNORE, RESOLUTION)] * 7)
    gain, better, _ = judge(SENTENCES, careful, eager)
    assert gain.low > 0
    assert not better
