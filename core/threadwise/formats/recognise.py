"""Which format each file is in."""

from collections import defaultdict

from threadwise.errors import InputError
from threadwise.formats.draft import Job
from threadwise.formats.options import UnknownFormatError
from threadwise.formats.readers import READERS, SYNONYMS, reader
from threadwise.formats.source import Source

_TABLE_SUFFIXES = (".csv", ".tsv")


def by_format(sources: list[Source], job: Job) -> dict[str, list[Source]]:
    """The files of each format. A stray one in a folder is left out; a named one is an error."""
    stated = job.options.format and job.options.format.lower()
    stated = stated and SYNONYMS.get(stated, stated)
    found = {source: _format_of(source, stated) for source in sources}
    for name in sorted({name for name in found.values() if name}):
        if companions := getattr(reader(name), "COMPANIONS", None):
            folders = {f for s in sources if found[s] == name for f in s.name.parents[:2]}
            for source in sources:
                if source.name.parent in folders and companions.fullmatch(source.name.name):
                    found[source] = name
    groups = defaultdict(list)
    for source, format_name in found.items():
        if format_name:
            groups[format_name].append(source)
        elif source.named:
            job.fail(_unrecognised(source))
        else:
            job.report.leave_out("files that are empty or in no known format", str(source))
    return groups


def _format_of(source: Source, stated: str | None) -> str | None:
    if stated:
        module = reader(stated)
        return stated if source.head and (source.named or module.recognises(source)) else None
    if not source.head:
        return None
    name = next((name for name in READERS if reader(name).recognises(source)), None)
    if name is None and source.name.suffix.lower() in _TABLE_SUFFIXES and "\0" not in source.head:
        return "csv"  # Its reader asks for the columns.
    return name


def _unrecognised(source: Source) -> InputError:
    if not source.head:
        return InputError(f"{source} is empty.")
    if "\0" in source.head:
        problem = "is not text. If it is a workbook, save it as xlsx or CSV"
    elif source.head.startswith("<"):
        problem = "is a web page, or XML of an unknown kind. Export the messages as JSON or CSV"
    else:
        problem = (
            f"is in no format that was recognised. Name one with --format: {', '.join(READERS)}"
        )
    return UnknownFormatError(f"{source} {problem}.")
