"""One module a format that can be read.

A reader has `recognises(source)` and `read(sources, context)`, which gets all the files of its
format and yields drafts, or finished streams where the file is exact. Files named like its optional
`COMPANIONS` pattern come along with them.
"""

from importlib import import_module
from types import ModuleType

from threadwise.errors import InputError

READERS = {
    "jsonl": "Threadwise JSON Lines",
    "convokit": "ConvoKit",
    "zulip": "Zulip",
    "teams": "Microsoft Teams",
    "matrix": "Matrix",
    "mattermost": "Mattermost",
    "google_chat": "Google Chat",
    "messenger": "Messenger",
    "jira": "Jira",
    "zendesk": "Zendesk",
    "discourse": "Discourse",
    "reddit": "Reddit",
    "github": "GitHub issues",
    "discord": "Discord",
    "telegram": "Telegram",
    "slack": "Slack",
    "records": "JSON records",
    "stackexchange": "Stack Exchange",
    "xlsx": "Excel",
    "mail": "Mail",
    "whatsapp": "WhatsApp",
    "kummerfeld": "Kummerfeld corpus",
    "irc": "IRC log",
    "zoom": "Zoom chat",
    "csv": "CSV",
    "text": "Plain text",
}
"""Module and title, in the order in which they are tried."""

SYNONYMS = {
    "tsv": "csv",
    "json": "records",
    "mbox": "mail",
    "pipermail": "mail",
    "eml": "mail",
    "google-chat": "google_chat",
    "moodle": "csv",
}


def reader(name: str) -> ModuleType:
    if name not in READERS:
        raise InputError(f"There is no format {name!r}. Choose from {', '.join(READERS)}.")
    return import_module(f"{__name__}.{name}")
