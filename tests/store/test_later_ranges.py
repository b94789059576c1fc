"""Next month's export of a channel, with no message in common."""

import io
import json
from datetime import UTC, datetime

import pytest

from threadwise import formats
from threadwise.store.import_undo import undo_import
from threadwise.store.imports import add_streams
from threadwise.store.schema import streams
from threadwise.store.streams import load_streams


def slack(posts):
    return {
        "channel_id": "C1",
        "messages": [
            {"user": id, "user_profile": {"name": name}, "ts": f"{n}.000100", "text": "Hi"}
            for n, id, name in posts
        ],
    }


def discord(posts):
    return {
        "guild": {"id": "1"},
        "channel": {"id": "9"},
        "messages": [
            {"id": n, "author": {"id": id, "name": name}, "timestamp": at(n), "content": "Hi"}
            for n, id, name in posts
        ],
    }


def telegram(posts):
    return {
        "id": 7,
        "type": "public_supergroup",
        "messages": [
            {"id": n, "from_id": id, "from": name, "date": at(n), "text": "Hi"}
            for n, id, name in posts
        ],
    }


def matrix(posts):
    return [
        {"room_id": "!r:x", "event_id": f"${n}", "sender": id, "origin_server_ts": n * 1000}
        | {"content": {"body": "Hi", "displayname": name}}
        for n, id, name in posts
    ]


def teams(posts):
    return [
        {"channelIdentity": {"channelId": "19:x"}, "id": n, "createdDateTime": at(n)}
        | {"from": {"user": {"id": id, "displayName": name}}, "body": {"content": "Hi"}}
        for n, id, name in posts
    ]


def google_chat(posts):
    return {
        "messages": [
            {"message_id": f"space/{n}", "creator": {"email": id, "name": name}}
            | {"created_date": at(n), "text": "Hi"}
            for n, id, name in posts
        ]
    }


def at(seconds):
    return datetime.fromtimestamp(seconds, UTC).isoformat()


def add_month(project, source, month, people, **options):
    start = 1_700_000_000 + month * 3_000_000
    export = source([(start + n, *person) for n, person in enumerate(people.items())])
    file = io.BytesIO(json.dumps(export).encode())
    return add_streams(project, formats.read(file, formats.ReadOptions(**options)))


def authors(project):
    return [[message.author for message in x.messages] for x in load_streams(project)]


def stored_accounts(project):
    with project.database.reading() as connection:
        return connection.scalar(streams.select().with_only_columns(streams.c.accounts))


@pytest.mark.parametrize("source", [slack, discord, telegram, matrix, teams, google_chat])
def test_it_extends_the_channel_and_people_stay_themselves(project, source):
    add_month(project, source, 1, {"U1": "Ada"})
    add_month(project, source, 2, {"U2": "Ben"})
    add_month(project, source, 3, {"U1": "Ada Lin", "U3": "Ben"})
    add_month(project, source, 4, {"U3": "Benno", "U2": "Ben"})
    assert authors(project) == [["Ada", "Ben", "Ada", "Ben (2)", "Ben (2)", "Ben"]]


def test_a_renamed_person_keeps_their_pseudonym(project):
    for month, name in enumerate(["Ada", "Lin"]):
        add_month(project, slack, month, {"U1": name}, pseudonyms=True, pseudonym_key=b"key")
    [[then, now]] = authors(project)
    assert [then] == [now] == list(stored_accounts(project))
    assert then.startswith("user")


def test_undoing_forgets_the_people_that_an_import_brought(project):
    add_month(project, slack, 1, {"U1": "Ada"})
    undo_import(project, add_month(project, slack, 2, {"U2": "Ben"}).number)
    assert list(stored_accounts(project)) == ["Ada"]
