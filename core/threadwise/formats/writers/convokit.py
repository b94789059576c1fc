"""A zipped ConvoKit corpus. ConvoKit wants trees, so each reply tree is a conversation."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from threadwise.domain.item import PARENTS
from threadwise.domain.layers import sources_of
from threadwise.domain.stream import Stream
from threadwise.formats.record import Record, to_record

_OBJECT, _STRING = ["<class 'dict'>"], ["<class 'str'>"]
_INDEX = {
    "utterances-index": {"threadwise": _OBJECT},
    "speakers-index": {},
    "conversations-index": {"title": _STRING},
    "overall-index": {},
    "version": 1,
    "vectors": [],
}


def write(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    speakers: dict[str, Any] = {}
    conversations: dict[str, Any] = {}
    lost = 0
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open("corpus/utterances.jsonl", "w", force_zip64=True) as lines:
            for stream in streams:
                lost += sum(len(parents[1:]) for parents in stream.links.values())
                about = {"meta": {"title": stream.title or ""}, "vectors": []}
                for utterance in _utterances(stream):
                    speakers[utterance["speaker"]] = {"meta": {}, "vectors": []}
                    conversations[utterance["conversation_id"]] = about
                    # In ASCII, as ConvoKit opens its files in the locale's encoding.
                    lines.write(f"{json.dumps(utterance)}\n".encode())
        files = {
            "speakers": speakers,
            "conversations": conversations,
            "corpus": {},
            "index": _INDEX,
        }
        for name, content in files.items():
            archive.writestr(f"corpus/{name}.json", json.dumps(content))
    warning = (
        f"ConvoKit has one parent a message, so second parents are lost from its links: {lost:,}. "
        "The latest parent is kept, and all are listed in each utterance's meta."
    )
    return [warning] if lost else []


def _utterances(stream: Stream) -> Iterator[Record]:
    # A slash in the stream's id is escaped, so that no two messages get the same id.
    prefix = stream.id.replace("%", "%25").replace("/", "%2F")
    ids = [f"{prefix}/{message.id}" for message in stream.messages]
    roots: list[str] = []
    for position, message in enumerate(stream.messages):
        parent = max(stream.links.get(position, ()), default=None)
        roots.append(ids[position] if parent is None else roots[parent])
        record, seconds = to_record(message), message.timestamp
        kept = {key: record.get(key) for key in ("id", "time", "parents", "sentences", "phrases")}
        kept |= {key: record[key] for key in ("codes", "link_codes") if key in record}
        ours = {"stream": stream.id, "notice": message.notice, **kept}
        if sources_of(message).get(PARENTS) == "model":
            ours["predicted"] = True
        yield {
            "id": ids[position],
            "conversation_id": roots[position],
            "text": message.text,
            "speaker": message.author or "[unknown]",
            "meta": {"threadwise": ours},
            "reply-to": None if parent is None else ids[parent],
            "timestamp": None if seconds is None else int(seconds),
            "vectors": [],
        }
