"""Which format each file is in."""

from collections import defaultdict

from threadwise.errors import InputError
from threadwise.formats.draft import ReadContext
from threadwise.formats.options import UnknownFormatError
from threadwise.formats.readers import READERS, SYNONYMS, reader
from threadwise.formats.source import Source

_BY_SUFFIX = {".csv": "csv", ".tsv": "csv", ".jsonl": "jsonl", ".json": "records"}


def by_format(sources: list[Source], context: ReadContext) -> dict[str, list[Source]]:
    """The files of each format. A stray one in a folder is left out; a named one is an error."""
    stated = context.options.format and context.options.format.lower()
    stated = stated and SYNONYMS.get(stated, stated)
    found: dict[Source, str | None] = {}
    for source in sources:
        found[source] = _format_of(source, stated)
        if found[source] not in (None, "mail", "xlsx"):  # These state their own.
            _report_encoding(source)
    for name in sorted({name for name in found.values() if name}):
        if companions := getattr(reader(name), "COMPANIONS", None):
            folders = {f for s in sources if found[s] == name for f in s.name.parents[:4]}
            for source in sources:
                if source.name.parent in folders and companions.fullmatch(source.name.name):
                    found[source] = name
    groups = defaultdict(list)
    for source, format_name in found.items():
        if format_name:
            groups[format_name].append(source)
        elif source.named:
            context.fail(_unrecognised(source))
        else:
            context.report.leave_out("files that are empty or in no known format", str(source))
    return groups


def _report_encoding(source: Source) -> None:
    is_unicode = source.encoding.lower().startswith("utf")
    if not (is_unicode or source.options.encoding):
        source.report.note(f"files that are not UTF-8 were read as {source.encoding}", str(source))
    if source.options.encoding or not (
        is_unicode and source.keys
    ):  # JSON leaves nothing to choose.
        source.report.layout(source).encoding = source.encoding


def _format_of(source: Source, stated: str | None) -> str | None:
    if not source.head:
        return None
    if stated:
        return stated if source.named or reader(stated).recognises(source) else None
    mapped = source.options.columns or source.options.separator
    # The suffix only decides between two readers that fit, and who explains a file that none fits.
    hint = _BY_SUFFIX.get(source.name.suffix.lower(), "csv" if mapped else None)
    if hint and not source.keys and reader(hint).recognises(source):
        return "jira" if not mapped and reader("jira").recognises(source) else hint
    name = next((name for name in READERS if reader(name).recognises(source)), None)
    explains = source.named and "\0" not in source.head and not source.head.startswith("<")
    return hint if hint and explains and name in (None, "text") else name


def _unrecognised(source: Source) -> InputError:
    if not source.head:
        return InputError(f"{source} is empty.")
    if "\0" in source.head:
        problem = "is not text. If it is a workbook, save it as xlsx or CSV"
    elif source.head.startswith("<"):
        problem = "is a web page, or XML of an unknown kind. Export the messages as JSON or CSV"
    else:
        return UnknownFormatError(
            f"{source} is in no format that was recognised.",
            f"Name one with --format: {', '.join(READERS)}.",
        )
    return UnknownFormatError(f"{source} {problem}.")
