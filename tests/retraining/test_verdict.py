"""The rule for taking over, on answers written out by hand."""

import numpy as np
import pytest

from threadwise.domain.labels import IGNORE, PROBLEM, RESOLUTION, THREE
from threadwise.models.tasks import LabelTask, LinkTask
from threadwise.retraining.scoring import Sheet
from threadwise.retraining.verdict import judge

RIGHT, WRONG = (("0",), ("0",)), (("0",), ("1",))


def link_sheet(*right_of_ten):
    return Sheet(LinkTask(), [[RIGHT] * n + [WRONG] * (10 - n) for n in right_of_ten])


def label_sheet(*pairs):
    return Sheet(LabelTask(THREE), [pairs] * 20)


def test_a_steady_gain_takes_over():
    gain, better, _ = judge(link_sheet(*[5] * 10), link_sheet(*[6, 7] * 5))
    assert (round(gain.value, 2), better) == (0.15, True)


def test_a_gain_that_may_be_chance_does_not():
    _, better, reason = judge(link_sheet(*[5] * 12), link_sheet(*[9, 2, 8, 3] * 3))
    assert not better
    assert "may be chance. Gold on about" in reason


@pytest.mark.parametrize("seed", range(12))
def test_the_words_follow_the_interval_that_is_shown(seed):
    chance = np.random.default_rng(seed)
    before = chance.integers(3, 8, 12)
    gain, better, reason = judge(
        link_sheet(*before), link_sheet(*before + chance.integers(-1, 3, 12))
    )
    assert better == (gain.value > 0 and gain.low > -0.01)
    assert ("may be chance" in reason) == (gain.value > 0 and not better)


def test_a_large_gain_in_some_threads_and_no_loss_in_the_rest_takes_over():
    assert judge(link_sheet(*[5] * 20), link_sheet(*[10] * 4, *[5] * 16))[1]


def test_more_of_the_same_gold_need_only_hold_its_own_and_guessing_must_be_clearly_beaten():
    before = link_sheet(*[5] * 12)
    assert judge(before, link_sheet(*[9, 2, 8, 3] * 3), "forerunner")[1]
    assert not judge(before, link_sheet(*[7, 2, 7, 3] * 3), "forerunner")[1]
    assert judge(before, link_sheet(6, *[5] * 11))[1]
    assert not judge(before, link_sheet(6, *[5] * 11), "guessing")[1]


def test_gold_with_nothing_but_ignore_cannot_judge():
    sheet = label_sheet(*[(IGNORE, IGNORE)] * 10)
    gain, better, _ = judge(sheet, sheet)
    assert (gain.value, better) == (None, False)


def test_a_higher_f1_from_more_mistakes_does_not_take_over():
    sure = [(PROBLEM, PROBLEM)] * 2
    careful = label_sheet(*sure, (RESOLUTION, IGNORE), *[(IGNORE, IGNORE)] * 7)
    eager = label_sheet(*sure, (RESOLUTION, RESOLUTION), *[(IGNORE, RESOLUTION)] * 7)
    gain, better, _ = judge(careful, eager)
    assert gain.low > 0
    assert not better
