import pytest


def test_slack_threads_are_no_links_and_mentions_get_names(seen):
    root = {"type": "message", "user": "U1", "ts": "1700000000.000100"}
    reply = {"user": "U2", "ts": "1700090000.000100", "thread_ts": root["ts"]}
    files = {
        "users.json": [{"id": "U1", "name": "ada", "profile": {"display_name": "Ada"}}],
        "help/2023-11-14.json": [root | {"text": "a &lt; b <https://example.org|here>"}],
        "help/2023-11-15.json": [reply | {"text": "<@U1> yes", "subtype": "thread_broadcast"}],
    }
    assert seen(files, "author text parents extra notice") == [
        ("Ada", "a < b here (https://example.org)", None, {"thread": root["ts"]}, False),
        ("U2", "@Ada yes", None, {"thread": root["ts"]}, False),
    ]


def test_a_discord_pin_is_no_reply(seen):
    common = {"timestamp": "2024-01-01T00:00:00+00:00", "content": "x", "author": {"name": "Ada"}}
    refers = common | {"reference": {"messageId": "1"}}
    messages = [
        common | {"id": "1", "type": "Default"},
        refers | {"id": "2", "type": "Reply"},
        refers | {"id": "3", "type": "ChannelPinnedMessage"},
    ]
    export = {"guild": {}, "channel": {"id": "9", "name": "help"}, "messages": messages}
    assert seen(export, "parents notice") == [(None, False), (("1",), False), (None, True)]


def test_a_telegram_account(seen):
    messages = [
        {
            "id": 1,
            "from": "Ada",
            "from_id": "user1",
            "text": ["Run ", {"type": "code", "text": "ls"}],
        },
        {"id": 2, "from_id": "user2", "text": "a", "reply_to_message_id": 1},
        {
            "id": 3,
            "from_id": "user2",
            "text": "b",
            "reply_to_message_id": 1,
            "reply_to_peer_id": "c",
        },
    ]
    export = {"chats": {"list": [{"id": 5, "name": "Team", "messages": messages}]}}
    assert seen(export, "text parents") == [("Run `ls`", None), ("a", ("1",)), ("b", None)]


@pytest.mark.parametrize(
    "start",
    [
        "1/31/24, 9:30\u202fPM - ",
        "31/01/2024, 21:30 - ",
        "31/1/24 9:30 p.\xa0m. - ",
        "31.01.24, 21:30 - ",
        "31.1.2024 klo 21.30 - ",
        "31-01-2024 21:30 - ",
        "2024-01-31, 9:30 p.m. - ",
        "2024/1/31 下午9:30 - ",
        "\u200e[1/31/24, 9:30:00\u202fPM] ",
        "[31/01/2024 à 21:30:00] ",
        "[21:30, 31/01/2024] ",
    ],
)
def test_whatsapp_in_many_locales(seen, start, report):
    chat = f"{start}Ada joined\n{start}Ada Löwe: See: this\nand that\n"
    assert seen(chat, "author time text notice") == [
        (None, "2024-01-31T21:30:00", "Ada joined", True),
        ("Ada Löwe", "2024-01-31T21:30:00", "See: this\nand that", False),
    ]
    assert list(report.files) == ["WhatsApp"]


def test_ios_notices_stand_under_a_name(seen):
    lines = ["Team: \u200eAda added Ben", "Ada: \u200eimage omitted", "Ada: I added it"]
    chat = "".join(f"[31/01/2024, 21:30:00] {line}\n" for line in lines)
    assert seen(chat, "notice") == [True, False, False]


@pytest.mark.parametrize(
    "log",
    [
        "[21:30] *** Joins: ada (a@b.c)\n[21:30] <@ada> hi\n[21:30] * ada waves\n",
        "--- Log opened Wed Jan 31 21:29:00 2024\n21:30 -!- ada [a@b.c] has joined #x\n"
        "21:30< ada> hi\n21:30  * ada waves\n--- Log closed Wed Jan 31 22:00:00 2024\n",
        "2024-01-31 21:30:00\t-->\tada (a@b.c) has joined #x\n2024-01-31 21:30:00\t+ada\thi\n"
        "2024-01-31 21:30:00\t *\tada waves\n",
        "**** BEGIN LOGGING AT Wed Jan 31 21:29:00 2024\n\n"
        "Jan 31 21:30:00 *\tada (a@b.c) has joined\n"
        "Jan 31 21:30:00 <ada>\t\x0304hi\x0f\nJan 31 21:30:00 *\tada waves\n",
        "Session Start: Wed Jan 31 21:29:00 2024\n[21:30] * Now talking in #x\n"
        "[21:30] <ada> hi\n[21:30] * ada waves\n",
        "2024-01-31T21:30:00  *** ada has joined #x\n2024-01-31T21:30:00  <ada> hi\n"
        "2024-01-31T21:30:00  * ada waves\n",
    ],
    ids=["znc", "irssi", "weechat", "hexchat", "mirc", "supybot"],
)
def test_irc_clients(load, log):
    [stream] = load(log, name="2024-01-31.log" if log.startswith("[") else "x.log")
    assert [(m.author, m.notice) for m in stream.messages] == [(None, True), *[("ada", False)] * 2]
    assert (stream.messages[1].text, stream.messages[1].time) == ("hi", "2024-01-31T21:30:00")


def test_irc_clocks_run_past_noon_and_midnight(seen):
    assert (
        seen("[12:59] <a> x\n[01:00] <a> y\n", "time", name="20240131.log")[1]
        == "2024-01-31T13:00:00"
    )
    assert (
        seen("[23:59] <a> x\n[00:01] <a> y\n", "time", name="20240131.log")[1]
        == "2024-02-01T00:01:00"
    )


@pytest.mark.parametrize(
    "start",
    [
        "09:30:00\t{}:\t",
        "09:30:00\t From  {} : ",
        "09:30:00 From {} to Everyone:\n\t",
        "2024-01-31 09:30:00 From {} To Everyone:\n\t",
    ],
)
def test_zoom_layouts_replies_and_reactions(load, start):
    said = [
        ("Ada Löwe", "The build fails since Monday"),
        ("Ben", 'Reacted to "The build fails si..." with 👍'),
        ("Ben", 'Replying to "The build fails si..."\n\nClear the cache'),
    ]
    [chat] = load("".join(f"{start.format(who)}{text}\n" for who, text in said))
    assert [(m.author, m.notice) for m in chat.messages] == [(x, "👍" in y) for x, y in said]
    assert (chat.links, chat.messages[2].text) == ({2: (0,)}, "Clear the cache")


@pytest.mark.parametrize(
    "text",
    [
        "Ada Löwe: It fails.\nError: 5\nBen: Retry.",
        "[09:30] Ada Löwe: It fails.\nError: 5\n[09:31] Ben: Retry.",
        "Ada Löwe  9:30 AM\nIt fails.\nError: 5\n\nBen  9:31 AM\nRetry.",
        "Ada Löwe — Today at 9:30 AM\nIt fails.\nError: 5\nBen — Today at 9:31 AM\nRetry.",
    ],
)
def test_pasted_chats(seen, text):
    assert seen(text, "author text") == [("Ada Löwe", "It fails.\nError: 5"), ("Ben", "Retry.")]


def test_pasted_prose_is_cut_at_empty_lines(seen):
    assert seen("It fails.\nBadly.\n\nRetry.", "text", format="text") == [
        "It fails.\nBadly.",
        "Retry.",
    ]


def test_a_colon_in_a_whatsapp_notice_makes_no_author(seen):
    lines = ['Ada created group "Help: builds"', 'Ben "BB" Roe: Hi']
    chat = "".join(f"31/01/2024, 21:30 - {line}\n" for line in lines)
    assert seen(chat, "author") == [None, 'Ben "BB" Roe']


def test_slack_channel_mentions_without_a_label_get_their_name(seen):
    day = [{"type": "message", "user": "U1", "ts": "1704445300.000200", "text": "Ask in <#C1|>"}]
    files = {"channels.json": [{"id": "C1", "name": "help"}], "help/2024-01-05.json": day}
    assert seen(files, "text") == ["Ask in #help"]
