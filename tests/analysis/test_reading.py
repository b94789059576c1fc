import csv
from dataclasses import replace

import pytest

import threadwise as tw
from tests.analysis.studies import post, seminar
from tests.builders import stream_of
from threadwise.analysis.catalogue import FIGURES, TABLES
from threadwise.analysis.reading import ProjectReading
from threadwise.cli.analyse import FIGURE_NAMES, TABLE_NAMES
from threadwise.domain.layers import GOLD
from threadwise.domain.stream import Annotation
from threadwise.store.codebook import revise
from threadwise.store.log import Edit, record
from threadwise.store.streams import delete_stream

pytestmark = pytest.mark.usefixtures("no_encoder")


def disputed(id="s"):
    votes = {"Ada": Annotation(("0",)), "Ben": Annotation(("1",))}
    last = {"author": "cy", "text": "bob: that worked, thanks", "by": votes}
    return stream_of(post("ann"), post("bob", 0), last, id=id)


def pairs(analysis):
    return analysis.table("pairs").values.tolist()


@pytest.mark.parametrize("stored", [False, True])
def test_gold_an_annotator_or_gold_with_predictions(project, stored):
    tw.add_streams(project, [disputed()])
    source = project if stored else [disputed()]
    assert pairs(tw.analyse(source)) == [["bob", "ann", 1, 0]]
    assert pairs(tw.analyse(source, annotator="Ada")) == [["cy", "ann", 1, 0]]
    filled = tw.analyse(source, predictions=True)
    assert pairs(filled) == [["bob", "ann", 1, 0], ["cy", "bob", 1, 1]]
    assert "2 links, 1 (50.0%) predicted" in repr(filled)
    assert "all predicted" in filled.figure("codes").basis
    with pytest.raises(tw.ThreadwiseError, match="Ada, Ben"):
        tw.analyse(source, annotator="Cy")


def test_predicted_streams_are_not_taken_for_gold():
    assert "all predicted" in repr(tw.analyse(tw.predict(seminar(), only="links")))


def test_a_predicted_stream_does_not_cost_the_others_their_gold():
    agreed = {"author": "bob", "text": "Yes.", "by": {"Ada": Annotation(("0",))}}
    streams = [stream_of(post("ann"), agreed, id="gold"), *tw.predict(seminar()[1:], only="links")]
    assert ["bob", "ann", 1, 0] in pairs(tw.analyse(streams))


def test_unanswered_questions_are_neither_quotes_nor_predicted_problems():
    quoting = post("bob", 0, text="> How do I mount it?\n\nUse mount -a.")
    broken = post("cy", text="My printer is broken and gives an error.")
    streams = [stream_of(post("ann", text="How do I mount it?"), quoting, broken)]
    assert tw.analyse(streams).table("unanswered").empty
    assert tw.analyse(streams, predictions=True).table("unanswered").empty


def test_scores_measured_later_change_the_readings_state(project, monkeypatch):
    before = ProjectReading(project, GOLD, ["sentences"]).state
    scores = {"sentences": {"PROBLEM": (0.8, 0.5)}}
    monkeypatch.setattr("threadwise.analysis.reading._accuracy", lambda project: scores)
    assert ProjectReading(project, GOLD, ["sentences"]).state != before


def test_a_reading_follows_edits_merges_and_deletions(project):
    tw.add_streams(project, seminar())
    assert len(pairs(tw.analyse(project))) == 5
    record(project, "Ada", [Edit("two", "3", "parents", ["0"])])
    assert ["fay", "di", 1, 0] in pairs(tw.analyse(project))
    revise(
        project, "Merge", lambda book: book.changing("act", lambda s: s.merging("Thank", "Tell"))
    )
    for _ in ("read", "kept"):
        counts = tw.analyse(project).table("codes")[["code", "count"]]
        assert counts.values.tolist() == [["Ask", 3], ["Tell", 6]]
    delete_stream(project, "one")
    assert len(pairs(tw.analyse(project))) == 3


def test_predicting_can_stop_and_go_on(project):
    tw.add_streams(project, [disputed("a"), replace(disputed("b"), title="B")])
    reading = ProjectReading(project, GOLD, ["links"])
    reading.predict(most_messages=4)
    assert (reading.pending, reading.corpus().links["predicted"].sum()) == (["b"], 1)
    later = ProjectReading(project, GOLD, ["links"])
    assert later.pending == ["b"]
    later.predict()
    assert (later.pending, later.corpus().links["predicted"].sum()) == ([], 2)


def test_the_command_prints_csv_and_saves_figures(run, tmp_path):
    tw.write(seminar(), path := tmp_path / "seminar.jsonl")
    result = run("analyse", path, "--table", "people", "--stream", "one")
    people = csv.DictReader(result.stdout.splitlines())
    assert [(x["author"], x["replies_sent"], x["replies_received"]) for x in people] == [
        ("bob", "2", "2"),
        ("ann", "1", "2"),
        ("cy", "1", "0"),
    ]
    assert "none predicted" in result.stderr
    (figure := tmp_path / "codes.svg").write_text("An earlier one.")
    run("analyse", path, "--figure", "transitions", "--output", figure)
    assert "Which code answers which" in figure.read_text("utf-8")
    run("analyse", path, "--table", "codes", "--output", table := tmp_path / "codes.csv")
    assert table.read_text("utf-8").startswith("\ufeffcode,count")


def test_the_command_writes_no_table_under_a_figures_name(run, tmp_path):
    tw.write(seminar(), path := tmp_path / "seminar.jsonl")
    result = run("analyse", path, "--output", output := tmp_path / "people.graphml", check=False)
    assert "--figure" in result.stderr
    assert not output.exists()


def test_the_commands_help_names_every_table_and_figure():
    assert all(name in TABLE_NAMES for name in TABLES)
    assert all(name in FIGURE_NAMES for name in FIGURES)
