"""ConvoKit corpora, old and new. A conversation is a stream; the pickled side files stay shut."""

import re
from collections.abc import Iterator

from threadwise.formats.draft import Draft, DraftPost, ReadContext, as_id
from threadwise.formats.record import Record
from threadwise.formats.source import Source

COMPANIONS = re.compile(r"(conversations|corpus|index|speakers|users)\.json|info\..+\.jsonl")

_NOBODY = ("[deleted]", "[unknown]")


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
        conversations: Record = next(beside.values(), {}) if beside else {}
        drafts: dict[str, Draft] = {}
        for utterance in source.records():
            root = as_id(utterance.get("conversation_id", utterance.get("root"))) or "conversation"
            ours = (utterance.get("meta") or {}).get("threadwise")
            name = ours["stream"] if ours else root
            if name not in drafts:
                about = conversations.get(root) or {}
                about = about.get("meta") or about
                title = about.get("title") or about.get("page_title")
                drafts[name] = Draft(name, title=title, in_order=bool(ours))
            drafts[name].posts.append(_post(utterance, root, ours))
        yield from drafts.values()


def _post(utterance: Record, root: str, ours: Record | None) -> DraftPost:
    speaker = utterance.get("speaker", utterance.get("user"))
    speaker = as_id(speaker.get("id") if isinstance(speaker, dict) else speaker)
    id = as_id(utterance["id"])
    parent = as_id(utterance.get("reply-to", utterance.get("reply_to")))
    post = DraftPost(
        utterance["text"] or "",
        None if speaker in _NOBODY else speaker,
        utterance.get("timestamp"),
        id,
        (parent,) if parent else () if id == root else None,
    )
    if ours:  # Written here, with what ConvoKit has no place for.
        post.id, post.time, post.notice = ours["id"], ours["time"], ours["notice"]
        post.parents = None if ours["parents"] is None else tuple(ours["parents"])
    return post
