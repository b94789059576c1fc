import pytest

from tests.solutions.threads import ASKS, FIXES, thread
from threadwise.domain.codebook import Codebook
from threadwise.domain.labels import RICH
from threadwise.solutions import refresh as refreshing
from threadwise.solutions.refresh import drop_cards, project_index, refresh, refresh_quickly
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record
from threadwise.store.streams import delete_stream

pytestmark = pytest.mark.usefixtures("no_encoder")

STEP = FIXES[1][1]


def add(project, *names):
    asks = [("ann", ("PROBLEM", f"The {name} is broken."), ASKS[3]) for name in names]
    add_streams(project, [thread(x, FIXES, id=name) for name, x in zip(names, asks, strict=True)])


def steps(project):
    with project_index(project) as index:
        return {card.stream: [step.text for step in card.resolution] for card in index.cards()}


def label_step(project, stream, label, annotator="Ada"):
    record(project, annotator, [Edit(stream, "1", "sentence", label, 0, len(STEP))])


def redone(project):
    reports = []
    refresh(project, progress=lambda _, activity: reports.append(activity))
    return reports[-1] if reports else "nothing"


@pytest.fixture
def desk(project):
    add(project, "fan", "lid", "key")
    assert refresh_quickly(project) == 0
    return project


def test_a_correction_and_its_withdrawal_reach_the_card(desk):
    label_step(desk, "fan", "IGNORE")
    assert "1 of 1" in redone(desk)
    assert STEP not in steps(desk)["fan"] and STEP in steps(desk)["lid"]
    label_step(desk, "fan", None)
    refresh(desk)
    assert STEP in steps(desk)["fan"]
    assert redone(desk) == "nothing"


def test_a_corrected_link_splits_a_card(desk):
    record(desk, "Ada", [Edit("fan", "1", "parents", [])])
    refresh(desk)
    with project_index(desk) as index:
        assert sorted(card.message for card in index.cards() if card.stream == "fan") == ["0", "1"]


def test_a_dispute_has_no_gold(desk):
    label_step(desk, "fan", "IGNORE")
    label_step(desk, "fan", "PROBLEM", "Bo")
    refresh(desk)
    with project_index(desk) as index:
        assert [card.stream for card in index.cards() if card.review != "reviewed"] == ["fan"]


def test_a_deleted_stream_loses_its_card(desk):
    delete_stream(desk, "lid")
    assert refresh_quickly(desk) == 0
    assert steps(desk).keys() == {"fan", "key"}


def test_cards_can_be_dropped_without_a_refresh(desk):
    delete_stream(desk, "lid")
    drop_cards(desk)
    assert steps(desk).keys() == {"fan", "key"}


@pytest.mark.parametrize("change", [{"codebook": Codebook(RICH)}, {"glossary": ("fan",)}])
def test_other_settings_redo_every_card(desk, change):
    desk.configure(**change)
    assert "3 of 3" in redone(desk)


def test_a_correction_does_not_wait_for_a_backlog(desk, monkeypatch):
    monkeypatch.setattr(refreshing, "QUICK_MESSAGES", 3)
    add(desk, "hub", "pen")
    label_step(desk, "key", "IGNORE")
    assert refresh_quickly(desk) == 2
    assert STEP not in steps(desk)["key"] and "hub" not in steps(desk)
    assert "2 of 2" in redone(desk)


def test_cards_that_were_overtaken_by_an_edit_are_made_again(desk, monkeypatch):
    monkeypatch.setattr(refreshing, "STREAMS_A_COMMIT", 1)
    add(desk, "hub", "pen")
    refresh(desk, progress=lambda done, _: 0 < done < 1 and label_step(desk, "pen", "IGNORE"))
    assert STEP in steps(desk)["pen"]
    refresh(desk)
    assert STEP not in steps(desk)["pen"]


def test_a_new_project_shows_its_first_cards_before_the_backlog(project, monkeypatch):
    monkeypatch.setattr(refreshing, "QUICK_STREAMS", 2)
    monkeypatch.setattr(refreshing, "FIRST_STREAMS", 1)
    add(project, "fan", "lid", "key", "hub")
    assert refresh_quickly(project) == refresh_quickly(project) == 3
    assert steps(project).keys() == {"fan"}
