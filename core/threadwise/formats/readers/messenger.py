"""Facebook Messenger and Instagram, from "Download your information"."""

from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, paragraphs
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source

_MEDIA = ("photos", "videos", "audio_files", "files", "gifs", "sticker")


def recognises(source: Source) -> bool:
    return {"messages", "sender_name", "timestamp_ms"} <= source.keys


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    drafts: dict[str, Draft] = {}  # A long chat is exported in parts.
    for source in sources:
        for chat in source.json():
            path, title = chat.id("thread_path"), _text(chat, "title")
            name = (path or "").rpartition("/")[2] or title or source.name.stem
            private = len(list(chat["participants"])) <= 2 and not source.named
            draft = Draft(name, title=title, named_after_file=not path, private=private)
            drafts.setdefault(name, draft).posts[:0] = map(_post, reversed(list(chat["messages"])))
    return iter(drafts.values())


def _post(message: Json) -> DraftPost:
    text = paragraphs(_text(message, "content"), _text(message, "share/share_text"))
    media = (f"[{medium.replace('_', ' ')}]" for medium in _MEDIA if medium in message)
    return DraftPost(
        text or message.text("share/link") or " ".join(media),
        _text(message, "sender_name"),
        message.id("timestamp_ms"),
        notice=message.text("type") in ("Subscribe", "Unsubscribe", "Call"),
    )


def _text(value: Json, path: str) -> str:
    """The export escapes UTF-8 byte by byte, so each of its characters is one byte."""
    text = value.text(path)
    return (
        text.encode("latin-1").decode(errors="replace") if max(text, default="") <= "\xff" else text
    )
