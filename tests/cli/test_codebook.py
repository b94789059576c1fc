import pytest
from typer.testing import CliRunner

from tests.builders import stream_of
from threadwise.cli import app
from threadwise.domain.codebook import Codebook
from threadwise.domain.scheme import Scheme
from threadwise.errors import InputError
from threadwise.formats.codebook_table import read_codes
from threadwise.store.imports import add_streams
from threadwise.store.log import Edit, record


@pytest.mark.parametrize(
    "content",
    [
        "Ask: Wants to know, or to have\nTell: Informs é",
        "- Ask - Wants to know, or to have\n\n- Tell - Informs é\n",
        "Ask\tWants to know, or to have\r\nTell\tInforms é\r\n",
        "Ask,Wants to know, or to have\nTell,Informs é",
        'My codebook\n\nDefinition;CODE\n"Wants to know, or to have";Ask\n;\nInforms é;Tell',
        "| Code | Meaning |\n|---|---|\n| Ask | Wants to know, or to have |\n| Tell | Informs é |",
        'name,meaning\nAsk,"Wants to know, or to have"\nTell,Informs é'.encode("utf-8-sig"),
        "name\tmeaning\nAsk\tWants to know, or to have\nTell\tInforms é".encode("utf-16"),
    ],
)
def test_a_codebook_reads_alike_however_it_was_typed(content):
    meanings = {code.name: code.meaning for code in read_codes(content)}
    assert meanings == {"Ask": "Wants to know, or to have", "Tell": "Informs é"}


@pytest.mark.parametrize(
    ("content", "meanings"),
    [
        ("Yes, partly: Some\nNo: None", {"Yes, partly": "Some", "No": "None"}),
        ("Ask\nTell: Says, or shows\nThank:", {"Ask": "", "Tell": "Says, or shows", "Thank": ""}),
        ("同意\uff1a賛成する", {"同意": "賛成する"}),
        ("Ask,As in: why\nTell,As in: so", {"Ask": "As in: why", "Tell": "As in: so"}),
    ],
)
def test_a_list_may_have_commas_in_names_and_codes_without_a_meaning(content, meanings):
    assert {code.name: code.meaning for code in read_codes(content)} == meanings


def test_a_code_gets_its_initial_before_an_earlier_one_can_borrow_it():
    scheme = Scheme("Act", read_codes("Ask\nAgree\nGreet"))
    assert [code.key for code in Codebook().adding(scheme).own[0].codes] == ["a", "e", "g"]


def test_a_new_scheme_takes_unused_colours_unless_it_names_its_own():
    book = Codebook()
    for name, codes in {
        "a": "Ask\nTell",
        "b": "For\nAgainst",
        "c": "Hi,#3b82d6\nBye,#e07b1b",
    }.items():
        book = book.starting(Scheme(name, read_codes(codes)))
    a, b, c = ([code.colour for code in scheme.codes] for scheme in book.own)
    assert len({*a, *b}) == 4
    assert c == ["#3b82d6", "#e07b1b"]


def test_keys_and_colours_are_read_with_or_without_a_header():
    for content in ("Ask,Q,#008080", "code,colour,key\nAsk,teal,q"):
        assert [(code.key, code.colour) for code in read_codes(content)] == [("q", "#008080")]


@pytest.mark.parametrize(
    "content", ["", "code,meaning\n,Nameless", "code,key\nAsk,12", "scheme,code\na,X\nb,Y"]
)
def test_a_row_is_refused_and_never_dropped(content):
    with pytest.raises(InputError):
        read_codes(content)


def test_a_dash_is_a_code():
    assert [code.name for code in read_codes("+\n-\n0")] == ["+", "-", "0"]


def test_the_command_counts_before_it_changes(project):
    def codebook(*arguments, **options):
        arguments = ["codebook", *arguments, "--project", str(project.folder)]
        return CliRunner().invoke(app, arguments, catch_exceptions=False, **options).output

    add_streams(project, [stream_of("a")])
    codebook("add", "reply stance")
    codebook("add", "act", "-", "--several", input="Ask\nQuery\n")
    record(project, "A", [Edit("s", "0", "message", ["Query"], scheme="act")])
    assert "touches 1 decision " in codebook("merge", "act", "query", "ask", "--dry-run")
    assert "merged into" not in codebook("list")
    codebook("merge", "act", "Query", "Ask")
    codebook("retire", "sentences")
    assert "(merged into Ask)" in codebook("list")
    assert project.settings.codebook.tasks == ("links", "Reply stance", "act")
    assert "Retired sentences" in codebook("undo")
