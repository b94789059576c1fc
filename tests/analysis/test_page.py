from streamlit.testing.v1 import AppTest

import threadwise as tw
from tests.analysis.studies import seminar
from threadwise.store.access import Visitor
from threadwise.store.people import Person, Role
from threadwise.web.analysis import choosing


def page(me, drawn):
    from threadwise.web.analysis import choosing

    subject = choosing.pick_subject(me, None, set())
    drawn.append((len(subject.corpus.messages), subject.unread))
    choosing.finish_reading(subject, set())


def menus():
    from threadwise.web.analysis.parts import download_menu

    for title in ("word " * 30, "word " * 30 + "by author"):
        download_menu(title, {"csv": bytes})


def test_a_large_project_is_drawn_in_part_and_then_whole(project, monkeypatch):
    tw.add_streams(project, seminar())
    monkeypatch.setattr(choosing, "FIRST_READ", 6)
    me = Visitor(project, Person("Ada", Role.OWNER))
    for expected in ([(6, {"two"}), (10, set())], [(10, set())]):
        app = AppTest.from_function(page, args=(me, drawn := []), default_timeout=60).run()
        assert not app.exception
        assert drawn == expected


def test_long_titles_that_begin_alike_each_have_their_downloads():
    assert not AppTest.from_function(menus, default_timeout=60).run().exception
