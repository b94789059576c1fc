"""ConvoKit corpora, old and new. A conversation is a stream; the pickled side files stay shut."""

import re
from collections.abc import Iterator
from datetime import datetime, time, timedelta

from threadwise.domain.stream import Annotation
from threadwise.formats.dates import UNDATED
from threadwise.formats.draft import Draft, DraftPost, ReadContext
from threadwise.formats.json_value import Json
from threadwise.formats.source import Source

COMPANIONS = re.compile(r"(conversations|corpus|index|speakers|users)\.json|info\..+\.jsonl")

_NOBODY = ("[deleted]", "[unknown]")
_OFFSET = re.compile(r"[0-9]{1,7}(\.[0-9]+)?")  # Seconds into the conversation.


def recognises(source: Source) -> bool:
    keys = source.keys
    named = source.name.stem == "utterances"
    linked = "reply-to" in keys or ("reply_to" in keys and (named or {"meta", "speaker"} <= keys))
    return linked and "text" in keys and not keys.isdisjoint(("conversation_id", "root"))


def read(sources: list[Source], context: ReadContext) -> Iterator[Draft]:
    described = {x.name.parent: x for x in sources if x.name.name == "conversations.json"}
    for source in sources:
        if COMPANIONS.fullmatch(source.name.name):
            continue
        beside = described.get(source.name.parent)
        conversations = next(beside.json(), Json()) if beside else Json()
        drafts: dict[str, Draft] = {}
        for utterance in source.json():
            root = utterance.id("conversation_id", "root") or "conversation"
            ours = utterance["meta/threadwise"]
            if (name := ours.text("stream") or root) not in drafts:
                title = conversations.under(root).under("meta").text("title", "page_title")
                drafts[name] = Draft(name, title=title, in_order=bool(ours))
            drafts[name].posts.append(_post(utterance, root, ours))
        yield from drafts.values()


def _post(utterance: Json, root: str, ours: Json) -> DraftPost:
    speaker = utterance.id("speaker/id", "speaker", "user/id", "user")
    id, parent = utterance.id("id"), utterance.id("reply-to", "reply_to")
    post = DraftPost(
        utterance.text("text"),
        None if speaker in _NOBODY else speaker,
        utterance.text("timestamp"),
        id,
        (parent,) if parent else () if id == root else None,
    )
    if _OFFSET.fullmatch(post.time):
        post.time = datetime.combine(UNDATED, time()) + timedelta(seconds=float(post.time))
    if ours:  # Written here, with what ConvoKit has no place for.
        post.id, post.time, post.notice = ours.text("id"), ours.id("time"), bool(ours["notice"])
        known = ours["parents"].value is not None
        post.parents = tuple(parent.text() for parent in ours["parents"]) if known else None
        post.reference = Annotation() if ours["predicted"] else None
    return post
