"""Zulip, Teams, Matrix, Mattermost, Google Chat, Jira and Zendesk, and odd entries in exports."""

import copy
import json
from pathlib import Path

import pytest

from threadwise.errors import InputError

CASES = Path(__file__).parent / "cases"
TIME = 1709543520


def at(minute):
    return f"2024-03-04T09:{minute:02}:00Z"


def lines(*records):
    return "\n".join(map(json.dumps, records))


ZULIP = {
    "realm.json": {
        "zerver_userprofile": [{"id": 1, "full_name": "Mira"}, {"id": 2, "full_name": "Omar"}],
        "zerver_stream": [
            {"id": 1, "name": "help", "recipient": 7, "invite_only": False},
            {"id": 2, "name": "staff", "recipient": 8, "invite_only": True},
        ],
    },
    "messages-000001.json": {
        "zerver_message": [
            {
                "id": id,
                "sender": who,
                "recipient": to,
                "subject": topic,
                "content": text,
                "date_sent": TIME + id,
            }
            for id, who, to, topic, text in [
                (1, 1, 7, "Printer", "It jams."),
                (
                    2,
                    2,
                    7,
                    "✔ printer",
                    "@_**Mira|1** [said](/near/1):\n```quote\nIt jams.\n```\nRestart.",
                ),
                (3, 2, 8, "Pay", "Secret"),
                (4, 2, 9, "", "Secret"),
            ]
        ]
    },
}


def in_teams(id, who, html, **more):
    sender = {"user": {"id": who, "displayName": who}}
    body = {"contentType": "html", "content": html}
    common = {"messageType": "message", "channelIdentity": {"channelId": "19:a"}}
    return common | {"id": str(id), "createdDateTime": at(id), "from": sender, "body": body} | more


TEAMS = {
    "value": [
        in_teams(5, "Omar", "Secret", chatId="19:b", channelIdentity=None),
        in_teams(
            1,
            "Mira",
            "<p>It jams.</p>",
            replies=[in_teams(2, "Omar", '<at id="0">Mira</at> Restart.', replyToId="1")],
        ),
    ]
}


def event(id, who, content, type="m.room.message"):
    common = {"type": type, "room_id": "!r:example.org", "origin_server_ts": (TIME + id) * 1000}
    return common | {"event_id": f"${id}", "sender": f"@{who}:example.org", "content": content}


MATRIX = {
    "room_name": "Help",
    "messages": [
        event(0, "mira", {"membership": "join", "displayname": "Mira"}, "m.room.member"),
        event(1, "mira", {"body": "It jam."}),
        event(
            2,
            "omar",
            {
                "body": "> <@mira:example.org> It jam.\n\nRestart.",
                "m.relates_to": {"m.in_reply_to": {"event_id": "$1"}},
            },
        ),
        event(
            3,
            "mira",
            {
                "body": "* It jams.",
                "m.new_content": {"body": "It jams."},
                "m.relates_to": {"rel_type": "m.replace", "event_id": "$1"},
            },
        ),
        event(
            4,
            "mira",
            {
                "body": "Thanks.",
                "m.relates_to": {
                    "rel_type": "m.thread",
                    "event_id": "$2",
                    "is_falling_back": True,
                    "m.in_reply_to": {"event_id": "$2"},
                },
            },
        ),
    ],
}


def posted(who, text, second, **more):
    return {"user": who, "message": text, "create_at": (TIME + second) * 1000} | more


MATTERMOST = [
    {"type": "version", "version": 1},
    {"type": "channel", "channel": {"team": "it", "name": "staff", "type": "P"}},
    {
        "type": "post",
        "post": posted(
            "mira",
            "It jams.",
            0,
            team="it",
            channel="help",
            replies=[posted("omar", "Restart.", 1)],
        ),
    },
    {"type": "post", "post": posted("omar", "Secret", 2, team="it", channel="staff")},
    {"type": "direct_post", "direct_post": posted("omar", "Secret", 3, channel_members=["a", "b"])},
]


def chatted(id, who, text):
    creator = {"name": who, "email": f"{who}@example.org"}
    time = "Monday, March 4, 2024 at 9:12:00\u202fAM UTC"
    return {
        "creator": creator,
        "created_date": time,
        "text": text,
        "topic_id": "t",
        "message_id": id,
    }


GOOGLE_CHAT = {
    "Space A/group_info.json": {"name": "Help"},
    "Space A/messages.json": {
        "messages": [chatted("A/t/t", "Mira", "It jams."), chatted("A/t/u", "Omar", "Restart.")]
    },
    "DM B/messages.json": {"messages": [chatted("B/t/t", "Mira", "Secret")]},
}

ADF = {
    "type": "doc",
    "content": [
        {
            "type": "paragraph",
            "content": [
                {"type": "mention", "attrs": {"text": "@Mira"}},
                {"type": "text", "text": " Restart."},
            ],
        }
    ],
}
OMAR = {"accountId": "b", "displayName": "Omar"}
JIRA = {
    "issues": [
        {
            "key": "IT-1",
            "self": "https://example.org/rest/api/3/issue/10",
            "fields": {
                "summary": "Printer",
                "description": "It jams.",
                "created": "2024-03-04T10:00:00.000+0100",
                "reporter": {"accountId": "a", "displayName": "Mira"},
                "comment": {
                    "total": 2,
                    "comments": [
                        {"id": "1", "author": OMAR, "body": ADF, "created": at(1)},
                        {
                            "id": "2",
                            "author": OMAR,
                            "body": "Secret",
                            "created": at(2),
                            "jsdPublic": False,
                        },
                    ],
                },
            },
        }
    ]
}
JIRA_CSV = (
    "Summary,Issue key,Reporter,Reporter Id,Assignee,Assignee Id,Created,Description,"
    "Comment,Comment\n"
    "Printer,IT-1,Mira,a,Omar,b,04/Mar/24 9:00 AM,It jams.,"
    '"04/Mar/24 9:01 AM;b;[~accountid:a] Restart; then wait.",\n'
)

ZENDESK = {
    "id": 7,
    "url": "https://example.org/api/v2/tickets/7.json",
    "subject": "Printer",
    "description": "It jams.",
    "requester": {"id": 1, "name": "Mira"},
    "assignee": {"id": 2, "name": "Omar"},
    "comments": [
        {"id": id, "author_id": who, "body": text, "public": text != "Secret", "created_at": at(id)}
        for id, who, text in [(1, 1, "It jams."), (2, 2, "Secret"), (3, 2, "Restart.")]
    ],
}


@pytest.mark.parametrize(
    ("files", "title", "expected"),
    [
        (
            ZULIP,
            "Zulip",
            [
                ("Mira", "It jams.", None, "topic printer"),
                ("Omar", "> It jams.\nRestart.", ("1",), "topic printer"),
            ],
        ),
        (
            {"a.json": TEAMS},
            "Microsoft Teams",
            [("Mira", "It jams.", None, "1"), ("Omar", "@Mira Restart.", None, "1")],
        ),
        (
            {"a.json": MATRIX},
            "Matrix",
            [
                ("Mira", "join", None, None),
                ("Mira", "It jams.", None, None),
                ("@omar:example.org", "Restart.", ("$1",), "$2"),
                ("Mira", "Thanks.", None, "$2"),
            ],
        ),
        (
            {"import.jsonl": lines(*MATTERMOST)},
            "Mattermost",
            [("mira", "It jams.", None, f"{TIME}000"), ("omar", "Restart.", None, f"{TIME}000")],
        ),
        (
            GOOGLE_CHAT,
            "Google Chat",
            [("Mira", "It jams.", None, "A/t/t"), ("Omar", "Restart.", None, "A/t/t")],
        ),
        (
            {"a.json": JIRA},
            "Jira",
            [("Mira", "It jams.", (), None), ("Omar", "@Mira Restart.", None, None)],
        ),
        (
            {"a.csv": JIRA_CSV},
            "Jira",
            [("Mira", "It jams.", (), None), ("Omar", "@Mira Restart; then wait.", None, None)],
        ),
        (
            {"a.json": ZENDESK},
            "Zendesk",
            [("Mira", "It jams.", None, None), ("Omar", "Restart.", None, None)],
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_public_talk_is_read(load, report, files, title, expected):
    [stream] = load(files)
    assert list(report.files) == [title]
    assert [(m.author, m.text, m.parents, m.thread) for m in stream.messages] == expected
    assert all(message.time.startswith("2024-03-04T09:") for message in stream.messages)
    assert report.private == repr(files).count("Secret")


def test_zulips_api_gives_html(seen):
    message = {
        "id": 1,
        "sender_id": 1,
        "sender_full_name": "Help Bot",
        "sender_email": "help-bot@example.org",
        "timestamp": TIME,
    }
    message |= {
        "type": "stream",
        "display_recipient": "help",
        "subject": "Hi",
        "content": "<p>Hello</p>",
    }
    assert seen({"messages": [message]}, "text extra") == [
        ("Hello", {"thread": "topic hi", "bot": True})
    ]


def test_one_private_chat_alone_is_read(seen):
    assert seen({"value": TEAMS["value"][:1]}, "text") == ["Secret"]


def test_posts_link_to_their_originals(load):
    urls = [load(export)[0].messages[1].extra["url"] for export in (JIRA, ZENDESK, MATRIX)]
    assert urls == [
        "https://example.org/browse/IT-1?focusedCommentId=1",
        "https://example.org/agent/tickets/7",
        "https://matrix.to/#/!r:example.org/$1",
    ]


def places(value):
    """The path to every value inside."""
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield (key,)
        yield from ((key, *path) for path in places(value[key]))


def case(name):
    return json.loads(next(CASES.glob(f"*/{name}.json")).read_text("utf-8"))


@pytest.mark.parametrize(
    ("format", "export"),
    [
        *(("zulip", ZULIP["messages-000001.json"]), ("teams", TEAMS), ("matrix", MATRIX)),
        *(("mattermost", MATTERMOST), ("jira", JIRA), ("zendesk", ZENDESK)),
        *(("google_chat", case("google-chat")), ("messenger", case("facebook-messenger"))),
        *(("github", case("github-discussion")), ("discord", case("discord-forward"))),
        *(("discourse", case("discourse-mega")), ("telegram", case("telegram-poll"))),
        *(("slack", case("slackdump-thread-replies")), ("reddit", case("reddit-rawjson"))),
        ("records", case("hn-entities")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_no_odd_value_makes_a_reader_fail(load, format, export):
    odd = [None, 7, "odd", [None, {}], {"odd": [1]}]
    for number, (*path, last) in enumerate(places(export)):
        inner = changed = copy.deepcopy(export)
        for key in path:
            inner = inner[key]
        inner[last] = odd[number % len(odd)]
        try:
            assert load(json.dumps(changed), format=format)
        except InputError as error:
            assert "No messages" in str(error) or "column" in str(error)


def test_an_odd_entry_is_counted(seen, report):
    export = case("telegram-poll")
    export["messages"].insert(1, "Lost words")
    assert len(seen(export, "text")) == 2
    assert report.left_out["entries that are not laid out as messages"].count == 1
