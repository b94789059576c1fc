import threadwise as tw
from tests.builders import stream_of
from threadwise.store.backup import copy_project
from threadwise.store.streams import load_stream

FIRST = stream_of({"author": "Mira Holt", "text": "It fails."}, id="first")
LATER = stream_of({"author": "Omar Reyes", "text": "Ask Mira Holt about it."}, id="later")


def test_the_library_keeps_a_project_and_its_backup_pseudonymised(project, tmp_path):
    tw.add_streams(project, [FIRST], pseudonyms=True)
    [asker] = load_stream(project, "first").messages
    for each in (copy_project(project, tmp_path / "restored"), project):
        tw.add_streams(each, [LATER])
        [helper] = load_stream(each, "later").messages
        assert helper.text == f"Ask {asker.author} about it."
        assert "Mira" not in asker.author and "Omar" not in helper.author


def test_names_stay_unless_a_project_has_had_pseudonyms_and_they_are_wanted(project):
    tw.add_streams(project, [FIRST])
    tw.add_streams(project, [stream_of("Hello.")], pseudonyms=True)
    tw.add_streams(project, [LATER], pseudonyms=False)
    authors = [load_stream(project, x).messages[0].author for x in ("first", "later")]
    assert authors == ["Mira Holt", "Omar Reyes"]
