"""The steps of a read: unpack, recognise, parse, assemble, and keep unrelated streams apart."""

import io
import logging
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from threadwise.domain.stream import Stream
from threadwise.errors import InputError, ThreadwiseError
from threadwise.formats.assemble import assemble, joined
from threadwise.formats.draft import Draft, ReadContext, numbered
from threadwise.formats.options import ChoiceError, ReadOptions
from threadwise.formats.privacy.private import public_part
from threadwise.formats.privacy.pseudonyms import unquoted, with_pseudonyms
from threadwise.formats.readers import READERS, reader
from threadwise.formats.recognise import by_format
from threadwise.formats.report import Report
from threadwise.formats.source import Source
from threadwise.formats.unpack import Input, Unpacker
from threadwise.progress import Progress


def read(
    paths: Input | Iterable[Input],
    options: ReadOptions | None = None,
    report: Report | None = None,
    progress: Progress | None = None,
) -> Iterator[Stream]:
    """The streams in files, folders and archives of any supported format.

    JSON Lines is read lazily, so an `InputError` may come after some streams. `report` learns
    what was read and what was left out.
    """
    inputs: list = [paths] if isinstance(paths, str | Path | io.IOBase) else list(paths)
    context = ReadContext(
        options or ReadOptions(), Report() if report is None else report, _paced(progress)
    )
    streams = _streams(inputs, context)
    if context.options.pseudonyms:
        with _discreet(context):
            streams = with_pseudonyms(list(streams), context)
    empty = True
    for stream in _distinct(streams, context.report):
        empty = False
        context.report.count(stream)
        yield stream
    if empty:
        names = ", ".join(str(getattr(given, "name", given)) for given in inputs)
        remarks = context.report.remarks(advice=False)
        advice = (remark.advice for remark in context.report.left_out.values() if remark.advice)
        raise ChoiceError(
            " ".join([f"No messages were found in {names}.", *remarks]), " ".join(advice)
        )


def _streams(inputs: list[Input], context: ReadContext) -> Iterator[Stream]:
    with TemporaryDirectory(prefix="threadwise-") as scratch:
        unpacker = Unpacker(Path(scratch), context.options, context.report)
        try:
            sources = [source for given in inputs for source in unpacker.sources(given)]
        except OSError as error:
            raise InputError(f"{error.filename} cannot be read: {error.strerror}.") from None
        for name, files in by_format(sources, context).items():
            context.report.files[READERS[name]] += len(files)
            yield from _read_format(name, files, context)


def _read_format(name: str, sources: list[Source], context: ReadContext) -> Iterator[Stream]:
    where = str(sources[0]) + (" and the files with it" if len(sources) > 1 else "")
    context.progress(0, f"Reading {where}")
    drafts = []
    with _explained(where, READERS[name]):
        for item in reader(name).read(sources, context):
            if isinstance(item, Stream):
                yield item
            elif _tidied(item, context.report).posts:
                drafts.append(item)
        drafts = public_part(drafts, context)
        context.settle_times([post for draft in drafts for post in draft.posts], sources[0])
        drafts = joined(drafts, context.report)
        for done, draft in enumerate(drafts):
            context.progress(done / len(drafts), f"Reading {where}")
            try:
                yield assemble(draft, context.report)
            except InputError as error:
                context.fail(InputError(f"{where}: {error}"))


def _tidied(draft: Draft, report: Report) -> Draft:
    """Without the entries that turned out to be no messages, and with each root in its thread."""
    posts = [p for p in draft.posts if p.text or p.notice or (p.time and (p.author or p.id))]
    if odd := len(draft.posts) - len(posts):
        report.leave_out("entries that are not laid out as messages", draft.id, odd)
    threads = {post.extra["thread"] for post in posts if "thread" in post.extra}
    for post in posts if threads else ():
        if post.id in threads:
            post.extra.setdefault("thread", post.id)
    draft.posts = posts
    return draft


@contextmanager
def _explained(where: str, title: str) -> Iterator[None]:
    """No file should make a reader raise these, so they are not blamed on the file."""
    try:
        yield
    except RecursionError:
        raise InputError(f"{where} nests deeper than the limit.") from None
    except (TypeError, ValueError, AttributeError, LookupError) as error:
        logging.getLogger(__name__).exception("The %s reader failed", title)
        raise ThreadwiseError(
            f"Threadwise's {title} reader failed on {where}. The file may well be sound; the log "
            "has the details for a bug report."
        ) from error


@contextmanager
def _discreet(context: ReadContext) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        error.args = (unquoted(str(error), context),)
        if isinstance(error, ChoiceError):
            error.problem = unquoted(error.problem, context)
        raise


def _distinct(streams: Iterable[Stream], report: Report) -> Iterator[Stream]:
    """Unrelated streams that share an id get different ones; an exact repeat is left out."""
    uses: Counter[str] = Counter()
    contents = set()
    for stream in streams:
        posted = ((m.id, m.author, m.time, m.text, m.parents, m.sentences) for m in stream.messages)
        content = stream.id, hash(tuple(posted))
        if content in contents and not any(m.by or m.adjudicated for m in stream.messages):
            report.leave_out("streams that an earlier file already gave", stream.id)
            continue
        contents.add(content)
        name = stream.id
        while name in uses:
            uses[stream.id] += 1
            name = numbered(stream.id, uses[stream.id])
        uses[name] = 1
        if name != stream.id:
            report.note("streams of different files shared an id", name)
        yield stream if name == stream.id else replace(stream, id=name, origin=stream.id)


def _paced(progress: Progress | None) -> Progress:
    """Readers report every stream, which is more often than a bar can be drawn."""
    last = 0.0

    def paced(fraction: float, activity: str) -> None:
        nonlocal last
        if progress and monotonic() - last > 0.1:
            last = monotonic()
            progress(fraction, activity)

    return paced
