"""CSV and Excel, by message and by sentence. The table of messages can be read again."""

from collections.abc import Iterable, Iterator
from typing import IO, Any

import orjson

from threadwise.domain.stream import Stream
from threadwise.formats.record import to_records
from threadwise.formats.tabular.spreadsheet import guarded, write_csv, write_xlsx

MESSAGE_COLUMNS = (
    *("stream", "title", "id", "author", "time", "text"),
    *("notice", "parents", "sentences", "phrases"),
)
SENTENCE_COLUMNS = ("stream", "message", "author", "start", "end", "sentence", "label")


def write_messages(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    write_csv(file, MESSAGE_COLUMNS, _message_rows(streams))
    return []


def write_sentences(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    write_csv(file, SENTENCE_COLUMNS, _sentence_rows(streams))
    return []


def write_workbook(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    streams = list(streams)
    # Guarded as in CSV, so that the sheet stays safe when it is saved as CSV, and reads back alike.
    messages = (list(map(guarded, row)) for row in _message_rows(streams))
    sheets: Any = {
        "Messages": (MESSAGE_COLUMNS, messages),
        "Sentences": (SENTENCE_COLUMNS, _sentence_rows(streams)),
    }
    return write_xlsx(file, sheets)


def _message_rows(streams: Iterable[Stream]) -> Iterator[list[Any]]:
    for stream in streams:
        for record in to_records(stream):
            cells = (record.get(key) for key in MESSAGE_COLUMNS)
            yield [orjson.dumps(x).decode() if isinstance(x, list | bool) else x for x in cells]


def _sentence_rows(streams: Iterable[Stream]) -> Iterator[list[Any]]:
    from threadwise.text import with_sentences

    for stream in map(with_sentences, streams):
        for message in stream.messages:
            for span in message.sentences or ():
                words = message.text[span.start : span.end]
                yield [
                    stream.id,
                    message.id,
                    message.author,
                    span.start,
                    span.end,
                    words,
                    span.label,
                ]
