from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from threadwise import encoder
from threadwise.errors import ProjectError
from threadwise.solutions import search
from threadwise.solutions.card import Card, Outcome, Quotation, RankedReply, Review
from threadwise.solutions.index import CardFilter, IndexedCard, StreamCards, open_index
from threadwise.solutions.refresh import indexed
from threadwise.solutions.search import closest
from threadwise.solutions.terms import marked, terms


def entry(name, title, opening="", outcome=Outcome.OPEN, fix=None, **fields):
    steps = (Quotation(fix, "2", 0, len(fix)),) if fix else ()
    card = Card(name, "1", title, outcome, opening=opening, resolution=steps, **fields)
    return StreamCards(name, "stamp", [IndexedCard(card)])


def found(index, query, **options):
    return [hit.card.stream for hit in closest(index, query, **options)]


@pytest.fixture
def index(tmp_path):
    with open_index(tmp_path / "cards") as index:
        yield index


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with open_index(tmp_path_factory.mktemp("desk") / "cards") as index:
        index.update(
            [
                entry(
                    "printer", "Printer jams", "It jammed on Tuesday.", Outcome.SOLVED, "Reseat it."
                ),
                entry("mention", "Slow laptop", "The fan is loud, and the printer is far away."),
                entry(
                    "java", "NullPointerException in getFileStatus", "Since 3.2.1, see fs_check."
                ),
                entry("chinese", "无线网络连接失败", "重启之后还是不能上网"),
                entry("french", "Écran noir au démarrage"),
                entry("cpp", "Linking a C++ DLL fails", outcome=Outcome.ANSWERED),
            ]
        )
        yield index


def test_an_error_number_is_not_found_inside_a_pseudonym(index):
    index.update([entry("vpn", "It shows error809"), entry("mail", "Ask user809c935db3")])
    assert found(index, "809") == ["vpn"]
    assert found(index, "user809c935db3") == ["mail"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("my PRINTERS keep jamming", ["printer", "mention"]),
        ("reseat", ["printer"]),
        ("null pointer", ["java"]),
        ("getfilestatus", ["java"]),
        ("fs_check", ["java"]),
        ("3.2.1", ["java"]),
        ("网络怎么连接", ["chinese"]),
        ("网", ["chinese"]),
        ("ecran demarrage", ["french"]),
        ("c++", ["cpp"]),
        ("dlls", ["cpp"]),
        ('title: "jams" NOT* (NEAR', ["printer"]),
        ("pirnter jamms", ["printer", "mention"]),
        ("pointers", ["java"]),
        ("painter", []),
        ("solved", []),
        ("how is the zebra", []),
        ("", []),
    ],
)
def test_a_query_finds_its_cards(desk, query, expected):
    assert found(desk, query) == expected


@given(st.text(st.characters() | st.sampled_from("\"'*^:(){}-+#._ \0\ud800½ﷺ")))
def test_no_text_spoils_a_query(desk, noise):
    assert "printer" in found(desk, f"{noise} jams {noise}")


@given(st.text())
def test_marking_keeps_the_text(text):
    assert "".join(piece for piece, _ in marked(text, set(terms(text)[::2]))) == text


def test_marks_fall_on_words_and_on_parts_of_identifiers():
    pieces = marked("🙂 The files: getFileStatus 网络连接", set(terms("the file 连接")))
    assert [piece for piece, match in pieces if match] == ["files", "File", "连接"]


def test_outcomes_filter_searches_and_lists(desk):
    assert found(desk, "printer", only=CardFilter([Outcome.OPEN, Outcome.ANSWERED])) == ["mention"]
    assert [card.stream for card in desk.cards(CardFilter([Outcome.ANSWERED]))] == ["cpp"]
    assert desk.count(CardFilter([Outcome.OPEN])) == 4


def test_of_two_like_problems_the_solved_one_is_first(index):
    fix = "Unplug the dock, then update its firmware."
    index.update([entry("a", "No sound"), entry("b", "No sound", "", Outcome.SOLVED, fix)])
    assert found(index, "no sound") == ["b", "a"]


def test_cards_come_back_whole_with_solved_then_newest_first(index):
    solved = entry("s", "T", "O", Outcome.SOLVED, "Fix", answers=(RankedReply("2", "Bo", 1.0),))
    index.update(
        [entry("old", "T", time="2020-01-01"), entry("new", "T", time="2024-01-01"), solved]
    )
    assert list(index.cards(limit=1)) == [solved.cards[0].card]
    assert [card.stream for card in index.cards(offset=1)] == ["new", "old"]


def test_updates_leave_nothing_of_the_old_cards(index):
    index.update([entry("a", "red apple"), entry("b", "red brick"), entry("c", "red car")])
    index.update([entry("a", "green pear")])
    index.purge(["b"])
    assert found(index, "apple brick") == []
    assert found(index, "pear") == ["a"]
    assert index.frequencies(["red", "green", "brick"]) == {"red": 1, "green": 1}
    assert index.stamps().keys() == {"a", "c"}


def test_common_words_still_rank_when_too_many_cards_hold_them(index, monkeypatch):
    monkeypatch.setattr(search, "MOST_CARDS_SCORED", 5)
    monkeypatch.setattr(search, "CANDIDATES", 3)
    index.update([entry(f"{word}{n}", word) for word in ("disk", "error") for n in range(20)])
    index.update([entry(f"other{n}", "fine") for n in range(60)] + [entry("both", "disk error")])
    assert found(index, "disk error", limit=1) == ["both"]


def test_several_writers_and_readers_share_one_index(tmp_path):
    def work(writer):
        with open_index(tmp_path / "cards") as index:
            for n in range(15):
                index.update([entry(str(n), f"shared writer{writer}")])
                assert found(index, "shared")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    with open_index(tmp_path / "cards") as index:
        assert index.frequencies(terms("shared")) == {"share": 15}
        assert len(list(index.cards())) == 15


def test_a_damaged_index_says_how_to_mend_it(tmp_path):
    (tmp_path / "cards").write_bytes(b"not a database" * 100)
    with pytest.raises(ProjectError, match="delete it"), open_index(tmp_path / "cards"):
        pass


def test_a_short_hyphenated_word_matches_whole_and_by_its_parts():
    assert marked("No Wi-Fi", terms("wifi")) == [("No ", False), ("Wi-Fi", True)]
    assert {*terms("email"), *terms("mail")} <= set(terms("e-mail"))


def test_not_is_never_marked():
    assert marked("not found", terms("not found")) == [("not ", False), ("found", True)]


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        (CardFilter(), {"old", "new", "undated"}),
        (CardFilter(since=date(2024, 3, 1)), {"new"}),
        (CardFilter(until=date(2024, 3, 1)), {"old", "new"}),
        (CardFilter(streams=["old", "hidden"]), {"old"}),
        (CardFilter(reviews=["approved"]), {"undated"}),
        (CardFilter(hidden=True), {"hidden", "empty"}),
        (CardFilter(with_empty=True), {"old", "new", "undated", "empty"}),
    ],
)
def test_a_filter_means_the_same_in_a_search_a_list_and_a_file(index, only, expected):
    entries = [
        entry("old", "excel sum", time="2020-01-01"),
        entry("new", "excel sum", time="2024-03-01T23:59:00Z"),
        entry("undated", "excel sum", review=Review.APPROVED),
        entry("hidden", "excel sum", hidden=True),
        entry("empty", "excellent", empty=True),
    ]
    index.update(entries)
    assert set(found(index, "excel sum", only=only)) == expected
    assert {card.stream for card in index.cards(only)} == expected
    assert {x.stream for x in entries if only.admits(x.cards[0].card)} == expected


def test_meaning_finds_other_words_and_follows_changes(index, downloaded):
    reader = encoder.load()

    def add(*entries):
        index.update(
            [replace(x, cards=[indexed(x.cards[0].card, None, index, reader)]) for x in entries]
        )

    add(entry("sound", "No audio from the speakers"), entry("code", "Setup stops with 0x80070005"))
    add(entry("disk", "The hard drive is full", outcome=Outcome.SOLVED))
    assert found(index, "my laptop is silent") == []
    assert found(index, "my laptop is silent", encoder=reader)[0] == "sound"
    assert found(index, "0x80070005", encoder=reader) == ["code"]
    assert found(index, "giraffes eat leaves", encoder=reader) == []
    assert "sound" not in found(index, "silent", encoder=reader, only=CardFilter([Outcome.SOLVED]))

    add(entry("sound", "The screen flickers"))
    index.purge(["code"])
    assert found(index, "monitor blinking", encoder=reader) == ["sound"]
    assert found(index, "out of storage space", encoder=reader)[0] == "disk"
