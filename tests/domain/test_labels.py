import pytest

from threadwise.domain.labels import RICH, THREE, LabelSet
from threadwise.domain.scheme import Code
from threadwise.errors import InputError


def test_each_set_shows_the_others_labels_without_changing_their_kind():
    assert [RICH.show(name) for name in THREE.names] == ["PROBLEM", "RESOLUTION_STEP", "IGNORE"]
    assert [THREE.show(name) for name in RICH.names] == [x.collapses_to for x in RICH.codes]


def test_a_label_from_no_known_set_is_shown_as_it_is():
    assert (THREE.show("PRAISE"), THREE.collapse("PRAISE")) == ("PRAISE", "IGNORE")


@pytest.mark.parametrize(
    "second",
    [("A", "b", "IGNORE"), ("B", "a", "IGNORE"), ("B", "1", "IGNORE"), ("B", "b", "FIX")],
)
def test_an_unusable_set_is_refused(second):
    rows = [("A", "a", "PROBLEM"), second]
    with pytest.raises(InputError):
        LabelSet("custom", tuple(Code(name, key, collapses_to=kind) for name, key, kind in rows))
