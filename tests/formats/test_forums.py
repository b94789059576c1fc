import json

import pytest

from threadwise.errors import InputError, ThreadwiseError
from threadwise.text.html import html_to_text


def test_html_keeps_quotes_code_and_addresses():
    html = (
        '<aside class="quote"><div class="title">ada:</div><blockquote><p>Outer</p>'
        "<blockquote>Inner</blockquote></blockquote></aside>"
        '<p>Run <code>make</code>, see <a href="https://example.org/a">this</a>.</p>'
        "<pre><code>if a &lt; b:\n    pass\n</code></pre><ul><li>One</li></ul><script>x()</script>"
    )
    assert [line for line in html_to_text(html).split("\n") if line.strip("> ")] == [
        *("> Outer", "> > Inner", "Run `make`, see this (https://example.org/a)."),
        *("```", "if a < b:", "    pass", "```", "  * One"),
    ]


def test_discourse_pages_join_and_an_empty_reply_number_is_unknown(seen, report):
    def page(*posts, **more):
        rows = [{"topic_id": 7, "cooked": "<p>x</p>"} | post for post in posts]
        return {"post_stream": {"posts": rows, **more}}

    files = {
        "a.json": page({"post_number": 10, "reply_to_post_number": 2, "accepted_answer": True}),
        "b.json": page({"post_number": 1}, {"post_number": 2}, stream=[5, 6, 7, 8]),
    }
    assert seen(files, "parents extra") == [((), {}), (None, {}), (("2",), {"accepted": True})]
    assert [remark.count for remark in report.left_out.values()] == [1]


def test_reddit_dumps_with_their_odd_parents(load):
    comments = [
        {"id": "z", "parent_id": None, "author": "[deleted]", "body": "&gt; a \ud83d"},
        {"id": "10", "parent_id": 35, "author": "ben", "body": "b"},
    ]
    dump = "\n".join(
        json.dumps(c | {"link_id": "t3_q", "created_utc": "1500000001"}) for c in comments
    )
    post = {"id": "q", "title": "Help", "selftext": "Why?", "created_utc": 1500000000}
    [thread] = load({"RC.jsonl": dump, "RS.jsonl": post})
    assert thread.title == "Help"
    assert thread.links == {0: (), 1: (0,), 2: (1,)}
    assert (thread.messages[1].author, thread.messages[1].text) == (None, "> a")


def test_github_pages_run_together_and_deleted_accounts(load):
    url = "https://api.github.com/repos/o/r/issues/3"
    issue = {"url": url, "number": 3, "title": "Bug", "body": None, "user": None, "comments": 2}
    pages = [[{"id": n, "issue_url": url, "body": "x", "user": {"login": "ada"}}] for n in (1, 2)]
    [stream] = load({"comments.json": "".join(map(json.dumps, pages)), "issue.json": issue})
    assert stream.id == "o/r#3"
    assert [(m.author, m.parents) for m in stream.messages] == [(None, ()), *[("ada", None)] * 2]


def test_stack_exchange_with_users_and_illegal_references(seen):
    files = {
        "Posts.xml": '<!-- licence --><posts><row Id="2" PostTypeId="2" ParentId="1" '
        'Body="B&#x1B;" OwnerUserId="5" CreationDate="2020-01-02T00:00:00"/>'
        '<row Id="1" PostTypeId="1" Body="A" '
        'AcceptedAnswerId="2" CreationDate="2020-01-01T00:00:00"/></posts>',
        "Comments.xml": '<comments><row Id="1" PostId="2" Text="a &lt;b&gt;" '
        'UserDisplayName="Ben" CreationDate="2020-01-03T00:00:00"/></comments>',
        "Users.xml": '<users><row Id="5" DisplayName="Ada"/></users>',
    }
    assert seen(files, "author text parents extra") == [
        (None, "A", (), {}),
        ("Ada", "B", ("1",), {"accepted": True}),
        ("Ben", "a <b>", ("2",), {}),
    ]


def test_xml_entities_are_never_loaded(load):
    xml = '<!DOCTYPE p [<!ENTITY a "b">]><posts><row Id="1" PostTypeId="1" Body="&a;"/></posts>'
    with pytest.raises(InputError, match="entities"):
        load(xml)


def test_an_old_convokit_corpus(load):
    utterances = [
        {"id": "a", "root": "a", "user": "Ada", "reply-to": "a", "text": "Hi"},
        {"id": "b", "root": "a", "user": "Ben", "reply-to": "a", "text": "Ho"},
    ]
    files = {"utterances.json": utterances, "conversations.json": {"a": {"title": "T"}}}
    [stream] = load(files | {"users.json": {"Ada": {}}, "x-bin.p": b"\x80"})
    assert (stream.title, stream.links) == ("T", {0: (), 1: (0,)})


def test_html_nested_past_the_parsers_depth_is_not_cut_silently(load):
    with pytest.raises(InputError, match="nests deeper"):
        load({"post_stream": {"posts": [{"post_number": 1, "cooked": "<div>" * 5000 + "end"}]}})


def test_a_discourse_pictures_caption_is_not_the_writers_text():
    picture = '<a class="lightbox"><img><div class="meta"><span>800x600 20 KB</span></div></a>'
    assert html_to_text(picture) == "[image]"


def test_a_readers_own_fault_is_logged_and_not_blamed_on_the_file(load, monkeypatch, caplog):
    monkeypatch.setattr("threadwise.formats.readers.discourse.html_to_text", None)
    with pytest.raises(ThreadwiseError, match="Discourse reader failed") as raised:
        load({"post_stream": {"posts": [{"post_number": 1, "cooked": "x"}]}})
    assert not isinstance(raised.value, InputError)
    assert "TypeError" in caplog.text
