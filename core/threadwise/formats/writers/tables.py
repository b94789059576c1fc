"""CSV and Excel, by message and by sentence. The table of messages can be read again."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import msgspec

from threadwise.domain.answers import codebook_of
from threadwise.domain.scheme import unused
from threadwise.domain.stream import Message, Stream
from threadwise.formats.record import INNER_KEYS, to_record
from threadwise.formats.tabular.spreadsheet import Rows, guarded, write_csv, write_xlsx
from threadwise.formats.writers.cells import AnswerCells, Cells

MESSAGE_COLUMNS = (
    *("stream", "title", "id", "author", "time", "text"),
    *("notice", "parents", "sentences", "phrases"),
)
SENTENCE_COLUMNS = ("stream", "message", "author", "start", "end", "sentence", "label")
BYTES_IN_MEMORY = 20_000_000

Row = list[Cells]  # In groups, such as answers and the user's own columns, whose names may clash.


def write_messages(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    with _table(streams, MESSAGE_COLUMNS, _message_rows) as (header, rows):
        write_csv(file, header, rows)
    return []


def write_sentences(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    with _table(streams, SENTENCE_COLUMNS, _sentence_rows) as (header, rows):
        write_csv(file, header, rows)
    return []


def write_workbook(streams: Iterable[Stream], file: IO[bytes]) -> list[str]:
    streams = list(streams)
    with ExitStack() as tables:
        header, rows = tables.enter_context(_table(streams, MESSAGE_COLUMNS, _message_rows))
        sentences = tables.enter_context(_table(streams, SENTENCE_COLUMNS, _sentence_rows))
        # Guarded as in CSV, so that the sheet stays safe if it is saved as CSV, and reads back.
        messages = header, (list(map(guarded, row)) for row in rows)
        return write_xlsx(file, {"Messages": messages, "Sentences": sentences})


@contextmanager
def _table(
    streams: Iterable[Stream], first: Iterable[str], rows_of: Callable[[Stream], Iterator[Row]]
) -> Iterator[tuple[list[str], Rows]]:
    """A header and rows. The last stream may bring a new column, so the rows wait in a file."""
    groups: dict[int, dict[str, Any]] = {0: dict.fromkeys(first)}
    with SpooledTemporaryFile(BYTES_IN_MEMORY) as waiting:
        for row in (row for stream in streams for row in rows_of(stream)):
            waiting.write(msgspec.json.encode(row) + b"\n")
            for number, cells in enumerate(row):
                groups.setdefault(number, {}).update(cells)
        columns = [(number, name) for number, names in groups.items() for name in names]
        header: list[str] = []
        for _, name in columns:
            header.append(unused(name, header))
        waiting.seek(0)
        rows = map(msgspec.json.decode, waiting)
        yield header, ([row[number].get(name) for number, name in columns] for row in rows)


def _message_rows(stream: Stream) -> Iterator[Row]:
    codebook = codebook_of([stream])
    for position, message in enumerate(stream.messages):
        title = None if position else stream.title
        record = to_record(message) | {"stream": stream.id, "title": title}
        answers = AnswerCells(message, codebook)
        yield [
            {key: _cell(record.get(key)) for key in MESSAGE_COLUMNS},
            answers.remarks(),
            answers.of_message() | answers.of_links(message.parents or ()),
            answers.of_all_sentences(),
            _own_columns(message),
        ]


def _sentence_rows(stream: Stream) -> Iterator[Row]:
    from threadwise.text import with_sentences

    codebook = codebook_of([stream])
    for message in with_sentences(stream).messages:
        answers = AnswerCells(message, codebook)
        about = {"time": message.time} | answers.remarks()
        coded = answers.of_message() | answers.of_links(message.parents or ())
        for span in message.sentences or ():
            words = message.text[span.start : span.end]
            cells = (stream.id, message.id, message.author, span.start, span.end, words, span.label)
            named = dict(zip(SENTENCE_COLUMNS, cells, strict=True))
            yield [named, answers.of_sentence(span), about, coded, _own_columns(message)]


def _own_columns(message: Message) -> Cells:
    return {key: _cell(value) for key, value in message.extra.items() if key != INNER_KEYS}


def _cell(value: Any) -> Any:
    return msgspec.json.encode(value).decode() if isinstance(value, list | dict | bool) else value
