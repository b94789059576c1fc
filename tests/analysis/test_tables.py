from dataclasses import replace
from datetime import date
from io import BytesIO
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.analysis.studies import ACT, post, seminar
from tests.builders import stream_of
from threadwise import ThreadwiseError, analyse
from threadwise.analysis.catalogue import FIGURES, TABLES, Analysis
from threadwise.domain.item import PARENTS


@pytest.fixture(scope="module")
def study():
    return analyse(seminar())


def rows(table, *columns):
    cells = table[list(columns)].astype(object)
    return cells.where(cells.notna(), None).values.tolist()


def words(figure):
    return " ".join(" ".join(ElementTree.fromstring(figure.file("svg")).itertext()).split())


def test_conversations_have_their_shapes_and_waits(study):
    measures = ("messages", "people", "depth", "branching", "first_reply_seconds")
    assert rows(study.table("conversations"), "stream", "message", *measures) == [
        ["one", "0", 6, 3, 4, 1.25, 180],
        ["two", "0", 3, 2, 2, 1.0, 60],
        ["two", "3", 1, 1, 0, None, None],
    ]
    assert rows(study.table("unanswered"), "author", "text") == [["fay", "Anyone?"]]
    sizes = study.figure("size").table
    assert rows(sizes[sizes.conversations > 0], "messages") == [["1"], ["3"], ["6–10"]]


def test_ones_own_follow_up_is_no_first_reply():
    stream = stream_of(post("ann", minute=0), post("ann", 0, minute=1), post("bob", 1, minute=5))
    assert analyse([stream]).table("conversations")["first_reply_seconds"].tolist() == [300]


def test_activity_has_a_row_for_quiet_periods_too(study):
    activity = study.table("activity")
    assert (len(activity), activity.columns[0]) == (31, "minute")
    assert activity[["messages", "conversations"]].sum().tolist() == [10, 3]
    assert activity.iloc[9, 1:].tolist() == [2, 2, 0]


def test_shares_are_of_the_items_with_an_answer(study):
    assert rows(study.table("codes"), "code", "count", "items") == [
        ["Ask", 3, 10],
        ["Tell", 3, 10],
        ["Thank", 3, 10],
    ]
    by_role = study.table("codes", by="role").query("count > 0")
    assert rows(by_role, "group", "code", "share") == [
        ["student", "Ask", 0.5],
        ["student", "Thank", 0.5],
        ["tutor", "Tell", 1.0],
    ]


def test_adjusted_residuals_worked_out_on_paper(study):
    # Of 7 links, 4 have a parent that asks, 3 have a reply that tells, and 3 have both.
    cells = study.table("transitions").set_index(["parent_code", "reply_code"])
    assert cells.loc["Ask", "Tell"].tolist()[:3] == pytest.approx(
        [3, 12 / 7, (3 - 12 / 7) / (12 / 7 * 3 / 7 * 4 / 7) ** 0.5]
    )
    assert cells["count"].sum() == 7
    assert cells.loc["Thank"]["residual"].isna().all()


def test_a_rare_pair_is_marked_only_if_the_exact_test_agrees():
    pairs = [("Ask", "Tell")] * 4 + [("Joke", "Laugh")] + [("Chat", "Chat")] * 15
    streams = [
        stream_of(post("ann", act=first), post("bob", 0, act=second), id=str(n))
        for n, (first, second) in enumerate(pairs)
    ]
    cells = analyse(streams).table("transitions").set_index(["parent_code", "reply_code"])
    # Both residuals are √20. By chance the first comes once in 4,845 times, the second once in 20.
    assert cells.loc[("Ask", "Tell"), "versus_chance"] == "more"
    assert cells.loc[("Joke", "Laugh"), ["versus_chance"]].isna().all()
    assert cells.loc[("Ask", "Chat"), "versus_chance"] == "fewer"


def test_a_heat_map_keeps_its_rows_in_order_whatever_their_shade():
    acts = {"ann": ["X", "Y", "Z"], "bob": ["X", "X"], "cy": ["Y"]}
    posts = [post(name, act=act) for name, each in acts.items() for act in each]
    figure = analyse([stream_of(*posts)]).figure("codes", by="author")
    assert "ann (3) bob (2) cy (1)" in words(figure)


def test_a_figure_names_its_filters(study):
    figure = study.where(authors=["ann", "bob"], since=date(2024, 1, 1)).figure("codes")
    assert "Filtered by: author = ann or bob; since 2024-01-01." in words(figure)


def test_a_link_with_several_codes_counts_once_in_the_total():
    posts = [post("a", act="X Y"), post("b", 0, act="X Y"), post("c", 1, act="Y")]
    posts += [post("d", 2, act=""), post("e", 3)]
    cells = analyse([stream_of(*posts)]).table("transitions")
    # Three links have answers at both ends. X is on 2 parents and 1 reply, Y on 3 and 2.
    assert cells["count"].tolist() == [1, 2, 1, 2]
    assert cells["expected"].tolist() == pytest.approx([2 / 3, 4 / 3, 1, 2])


def test_filters_choose_replies_and_keep_conversations_whole(study):
    tutors = study.where(columns={"role": ["tutor"]})
    assert rows(tutors.table("pairs"), "author", "replies_to") == [["bob", "ann"], ["eve", "di"]]
    assert tutors.table("conversations")["messages"].tolist() == [6, 3]
    assert repr(tutors).startswith("Gold: 3 of 10 messages in 2 streams; 3 links, none predicted.")
    assert len(study.where(streams=["two"], authors=["di"]).table("people")) == 2
    day = date(2024, 3, 1)
    assert study.where(since=day, until=day).corpus.chosen.all()
    assert not study.where(until=date(2024, 2, 29)).corpus.chosen.any()
    with pytest.raises(ThreadwiseError, match="Choose from: role"):
        study.where(columns={"rank": ["x"]})


def test_predicted_counts_come_with_their_codes_precision_and_recall():
    first, second = seminar()
    guessed = replace(second.messages[1], predicted={ACT: 0.6})
    second = replace(second, messages=(second.messages[0], guessed, *second.messages[2:]))
    accuracy = {"act": {"Tell": (0.8, 0.5), "Ask": (0.9, 0.9)}}
    study = Analysis(replace(analyse([first, second]).corpus, accuracy=accuracy))
    assert rows(study.table("codes"), "predicted", "precision", "recall") == [
        [0, None, None],
        [1, 0.8, 0.5],
        [0, None, None],
    ]
    assert study.table("transitions")["predicted"].sum() == 2
    assert "1 predicted, P 0.80 R 0.50" in words(study.figure("codes"))
    assert "9 codes, 1 (11.1%) predicted" in study.figure("transitions").basis
    assert "Tell P 0.80 R 0.50" in study.figure("transitions").note


def test_a_predicted_start_or_lack_of_a_code_is_said_to_be_predicted():
    guess = post("cy", act="") | {"predicted": {PARENTS: 0.9, ACT: 0.9}}
    basis = analyse([stream_of(post("ann", act="Ask"), guess)]).corpus.basis("act")
    assert "1 message predicted to have no parent" in basis
    assert "1 message predicted to have no code" in basis


def test_a_filter_hides_no_prediction_that_a_figure_rests_on():
    guess = post("bob", 0, act="Tell") | {"predicted": {PARENTS: 0.9, ACT: 0.9}}
    stream = stream_of(post("ann", act="Ask"), guess, post("cy", 1, act="Thank"))
    study = analyse([stream]).where(authors=["cy"])
    assert "2 links, 1 (50.0%) predicted" in study.figure("depth").basis
    assert "1 link, all predicted" in study.figure("transitions").note
    assert "are not measured" in study.figure("transitions").note


def test_an_option_that_would_be_ignored_is_refused(study):
    with pytest.raises(ThreadwiseError, match="groups"):
        study.table("transitions", by="role")
    with pytest.raises(ThreadwiseError, match="applies only"):
        study.figure("depth", link_code="Agree")


@pytest.mark.parametrize("column", ["Role\n(2024)", 'a\\"b'])
def test_any_name_of_a_code_or_a_column_can_be_drawn(column):
    study = analyse([stream_of(post("ann", act="constructor", **{column: "tutor"}))])
    assert "tutor (1)" in words(study.figure("codes", by=column))
    bars = ElementTree.fromstring(study.figure("codes").file("svg"))
    assert [x for x in bars.iter() if x.get("aria-roledescription") == "bar"]


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_has_its_title_its_basis_and_its_numbers(study, name):
    figure = study.figure(name)
    assert figure.title in words(figure)
    assert "none predicted" in words(figure)
    assert figure.file("csv").decode("utf-8-sig").startswith(figure.table.columns[0])


def test_a_figure_has_its_legend_and_keeps_names_as_text(tmp_path):
    name = "=1+1</text>\x0b"
    study = analyse([stream_of(post(name, role="<b>tutor"), post("bob", 0, role="student"))])
    figure = study.figure("people", by="role")
    assert "=1+1</text>" in words(figure)
    assert "<b>tutor" in words(figure)
    assert b"\"'=1+1" in figure.file("csv")
    figure.save(tmp_path / "people.png")
    assert Image.open(BytesIO((tmp_path / "people.png").read_bytes())).width > 2700


@pytest.mark.parametrize(
    "narrowed",
    [
        lambda: analyse([]),
        lambda: analyse([stream_of("No author, time or link.", "None.")]),
        lambda: analyse(seminar()).where(authors=["nobody"]),
    ],
)
def test_nothing_to_count_gives_empty_tables_and_figures(study, narrowed):
    empty = narrowed()
    [scheme, *_] = reversed(empty.corpus.schemes)
    for name in TABLES:
        table = empty.table(name, scheme=scheme)
        assert list(table)[1:] == list(study.table(name))[1:]
        assert not table.get("count", table.index).any()
    for by in (None, "time"):
        assert empty.figure("codes", scheme=scheme, by=by).file("svg")
    assert all(empty.figure(name, scheme=scheme).file("svg") for name in FIGURES)
