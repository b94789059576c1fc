import csv
import json

import pytest
from sklearn.metrics import cohen_kappa_score

from tests.agreement.studies import annotated
from threadwise import formats
from threadwise.agreement.export import nested
from threadwise.agreement.frames import measure_agreement
from threadwise.agreement.report import NOTHING_SHARED, study_text
from threadwise.agreement.study import study_of
from threadwise.metrics.kappa import ONE_CATEGORY
from threadwise.store.imports import add_streams

ODD_NAME = "=<script>\x1b[2J"


@pytest.mark.parametrize(
    ("name", "topic", "rows"),
    [
        ("ubuntu-irc/dev", "links", [[2500, 0.6628, 0.7539, 0.7542]]),
        (
            "ubuntu-irc/test",
            "links",
            [
                [5000, 0.7126, 0.7807, 0.7809],
                [5000, 0.7452, 0.8041, 0.8043],
                [5000, 0.6945, 0.7536, 0.7538],
            ],
        ),
        ("bug-reports/brc", "sentences", [[2103, 0.4721]]),
    ],
)
def test_the_corpora_give_their_known_figures(corpora, name, topic, rows):
    pairs = nested(study_of(formats.read(corpora / f"{name}.jsonl.gz")))[topic]
    keys = ("items", "kappa", "pair_kappa", "f1")
    assert [[round(x[key], 4) for key in keys if key in x] for x in pairs][: len(rows)] == rows


def test_a_file_and_a_project_give_the_same_json(run, project, tmp_path):
    streams = [
        annotated({"a": "0112" * 9, "b": "0121" * 9}, {"a": "pqsi" * 9, "b": "ppsg" * 9}),
        annotated({"c": "01"}, id="t"),
    ]
    with (tmp_path / "study.jsonl").open("wb") as file:
        formats.write(streams, file)
    add_streams(project, streams)
    printed = run("agreement", tmp_path / "study.jsonl", "--json").stdout
    assert printed == run("agreement", "--project", project.folder, "--json").stdout
    assert [(x["annotators"], x["items"], x["kappa"]) for x in json.loads(printed)["links"]] == [
        (["a", "b"], 35, pytest.approx(cohen_kappa_score([*"0112" * 9][1:], [*"0121" * 9][1:]))),
        (["a", "c"], 0, None),
        (["b", "c"], 0, None),
    ]


def test_names_stay_text_in_the_terminal_the_report_and_the_spreadsheet(run, project, tmp_path):
    add_streams(project, [annotated({ODD_NAME: "000", "b": "000"}, {ODD_NAME: "pps", "b": "pss"})])
    report, table = tmp_path / "report.html", tmp_path / "disagreements.csv"
    options = ("--details", "--report", report, "--disagreements", table)
    printed = run("agreement", "--project", project.folder, *options).stdout
    assert "\x1b" not in printed
    assert f"Cohen’s kappa: {ONE_CATEGORY}" in printed
    assert "Kappa on PROBLEM" in printed
    html = report.read_text("utf-8")
    assert "=&lt;script&gt;" in html
    assert "<script" not in html
    assert "Post 0" not in html
    rows = csv.DictReader(table.read_text("utf-8-sig").splitlines())
    assert [(x["annotator"], x["answer"]) for x in rows] == [
        (f"'{ODD_NAME}", "PROBLEM"),
        ("b", "RESOLUTION"),
    ]


def test_a_file_given_to_report_by_mistake_is_not_overwritten(run, project, tmp_path):
    (precious := tmp_path / "study.jsonl").write_text("decisions")
    result = run("agreement", "--project", project.folder, "--report", precious, check=False)
    assert "exists already" in result.stderr
    assert precious.read_text() == "decisions"


def test_the_methods_paragraph_states_the_design_and_the_figures():
    links = {"a": "0112" * 10, "b": "0121" * 10, "c": "0112" * 9 + "...."}
    stream = annotated(links, assisted={("a", n) for n in range(4)})
    methods = measure_agreement([stream], seed=7).methods()
    low = cohen_kappa_score([*links["b"][1:36]], [*links["c"][1:36]])
    for fact in (
        "3 annotators on 39 messages from 1 stream",
        f"(blind decisions), Cohen’s kappa between annotators ranged from {low:.2f} to 1.00 over 3",
        "(assisted decisions)",
        "Krippendorff’s alpha was",
        "blocks of consecutive messages (seed 7)",
    ):
        assert fact in methods


def test_one_annotator_alone_is_told_that_there_is_nothing_to_compare():
    agreement = measure_agreement([annotated({"a": "011"})])
    assert study_text(agreement.study) == agreement.methods() == NOTHING_SHARED
    assert agreement.figures().empty
    assert agreement.matrix().empty
