"""The options of every command that reads files, declared once."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from threadwise.errors import InputError
from threadwise.words import printable

if TYPE_CHECKING:
    from threadwise.domain.stream import Stream
    from threadwise.formats import CodeColumn, ReadOptions, Report


@dataclass
class Reading:
    """A command's way to its input."""

    options: "ReadOptions"
    real_names: bool = False  # The user has said --no-pseudonyms.
    reports: list["Report"] = field(default_factory=list)

    def streams(
        self, paths: Path | Iterable[Path], *, skip_bad: bool = False
    ) -> Iterator["Stream"]:
        """The streams, lazily, and after the last a summary on standard error.

        With `skip_bad`, a bad stream is reported, and the command fails only when it has finished.
        """
        from threadwise.formats import Report, read

        options = replace(self.options, skip_bad=skip_bad)
        self.reports.append(report := Report())
        yield from read(paths, options, report)
        for line in (report.headline, *report.remarks()):
            typer.echo(printable(line), err=True)


def require(*paths: Path) -> None:
    """Refuse a mistyped path before anything is created or printed."""
    for path in paths:
        if str(path) != "-" and not path.exists():
            raise InputError(f"There is no file or folder {printable(str(path))}.")


def _option(help: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help, metavar=metavar, rich_help_panel="Reading files")


def _column(what: str) -> Any:
    return _option(f"The table column with {what}; '' for none.", "NAME")


def _reading(
    format: Annotated[
        str | None, _option("The input's format, where it is not recognised.", "NAME")
    ] = None,
    date_order: Annotated[
        Literal["day-first", "month-first", "year-first"] | None,
        _option("How to read dates such as 01/02/24."),
    ] = None,
    pseudonyms: Annotated[
        bool | None, _option("Replace names and addresses, in the text too. A project keeps to it.")
    ] = None,
    pseudonym_for: Annotated[
        list[str] | None, _option("Replace this name too. Repeat it for more.", "NAME")
    ] = None,
    private: Annotated[
        bool, _option("Also read direct messages, private channels and hidden cells.")
    ] = False,
    encoding: Annotated[
        str | None, _option("Such as cp1252, where it is misjudged.", "NAME")
    ] = None,
    sheet: Annotated[
        str | None, _option("The workbook's sheet, or JSON's list, with the messages.", "NAME")
    ] = None,
    header_row: Annotated[
        int | None, _option("The row with the columns' names; 0 for none.", "NUMBER")
    ] = None,
    separator: Annotated[str | None, _option("Between CSV's cells; tab for one.", "CHAR")] = None,
    text_column: Annotated[str | None, _option("The table column with the text.", "NAME")] = None,
    author_column: Annotated[str | None, _column("the author")] = None,
    time_column: Annotated[str | None, _column("the time")] = None,
    hour_column: Annotated[str | None, _column("the time of day, if apart")] = None,
    id_column: Annotated[str | None, _column("the message's id")] = None,
    parent_column: Annotated[str | None, _column("the parent's id")] = None,
    stream_column: Annotated[str | None, _column("the thread or channel")] = None,
    title_column: Annotated[str | None, _column("the thread's title")] = None,
    code_column: Annotated[
        list[str] | None,
        _option("A table column of codes. Repeat it for more.", "NAME[=SCHEME[/CODER]]"),
    ] = None,
    sentence_code_column: Annotated[
        list[str] | None, _option("The same, in a table with a row a sentence.", "NAME[=…]")
    ] = None,
    link_code_column: Annotated[
        list[str] | None, _option("The same, with codes of the link to the parent.", "NAME[=…]")
    ] = None,
    coder_column: Annotated[str | None, _column("who gave that row's codes")] = None,
    code_separator: Annotated[
        str | None, _option("Between the codes in a cell; '' for none.", "TEXT")
    ] = None,
) -> Reading:
    from threadwise.formats import ReadOptions

    named = {
        "text": text_column,
        "author": author_column,
        "time": time_column,
        "hour": hour_column,
        "id": id_column,
        "parent": parent_column,
        "stream": stream_column,
        "title": title_column,
        "coder": coder_column,
    }
    columns = {name: column for name, column in named.items() if column is not None}
    coded = {"message": code_column, "sentence": sentence_code_column, "link": link_code_column}
    return Reading(
        ReadOptions(
            format,
            columns,
            date_order,
            encoding,
            bool(pseudonyms or pseudonym_for),
            more_names=pseudonym_for or (),
            private=private,
            sheet=sheet,
            header_row=header_row,
            codes=[_code_column(x, unit) for unit, given in coded.items() for x in given or ()],
            code_separator=code_separator,
            separator="\t" if separator in ("tab", "\\t") else separator,
        ),
        real_names=pseudonyms is False,
    )


def _code_column(given: str, unit: Any) -> "CodeColumn":
    from threadwise.formats import CodeColumn

    name, _, meaning = given.rpartition("=") if "=" in given else (given, "", "")
    scheme, _, coder = meaning.partition("/")
    return CodeColumn(name, scheme.strip() or name, coder.strip(), unit)


def reads_files(command: Callable[..., None]) -> Callable[..., None]:
    """Show a command's `reading: Reading` parameter to Typer as the reading options."""
    shared = inspect.signature(_reading).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "reading"]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]

    @wraps(command)
    def with_options(**arguments: Any) -> None:
        reading = _reading(**{name: arguments.pop(name) for name in shared if name in arguments})
        command(**arguments, reading=reading)
        if any(report.skipped for report in reading.reports):
            raise typer.Exit(1)

    with_options.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    with_options.__annotations__ = {p.name: p.annotation for p in parameters}
    return with_options
