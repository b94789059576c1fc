"""Input for MALLET's SimpleTagger: a sentence a line, its features and then its label."""

import re
from collections.abc import Iterable, Iterator
from typing import IO

from threadwise.domain.stream import Stream
from threadwise.text import with_sentences

_WORD = re.compile(r"\w+|[?!]")


def write(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    unlabelled = 0
    for stream in map(with_sentences, streams):
        sentences = list(_sentences(stream))
        lines = [
            f"{features} {'_'.join(label.split())}\n" for features, label in sentences if label
        ]
        unlabelled += len(sentences) - len(lines)
        file.write("".join([*lines, "\n"] if lines else []).encode())
    return [f"Sentences left out for having no label: {unlabelled:,}."] if unlabelled else []


def _sentences(stream: Stream) -> Iterator[tuple[str, str | None]]:
    for position, message in enumerate(stream.messages):
        for number, span in enumerate(message.sentences or ()):
            words = _WORD.findall(message.text[span.start : span.end].lower())
            features = [*dict.fromkeys(words), f"MESSAGE={position}", f"SENTENCE={number}"]
            yield " ".join(features), span.label
