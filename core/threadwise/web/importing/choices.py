"""The controls that say how an upload is read. Each shows what the latest reading used."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from threadwise import formats
from threadwise.formats import CodeColumn, ColumnsError, ReadOptions
from threadwise.formats.options import SEPARATORS
from threadwise.formats.report import FileLayout
from threadwise.formats.tabular.grid import HEADER_WITHIN
from threadwise.web.importing.upload import Choices, Upload
from threadwise.web.widgets import page_offset, plain
from threadwise.words import counted

ORDERS = {"day-first": "Day first", "month-first": "Month first", "year-first": "Year first"}
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western European",
    "mac-roman": "Western European, Mac",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp932": "Japanese",
    "cp949": "Korean",
}
CODE_SEPARATORS: dict[str | None, str] = {
    None: "Work it out",
    ";": "Semicolon",
    ",": "Comma",
    "|": "Bar",
    "/": "Slash",
    "+": "Plus",
    " ": "Space",
    "": "Nothing",
}
UNITS = {
    "message": "The message",
    "sentence": "The row, as a sentence",
    "link": "The link to the parent",
}
PLACINGS_A_PAGE = 9
MOST_FILES = 200  # In the menu of files.


def general_choices(upload: Upload) -> None:
    shared = upload.shared
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        readers = _or_none("Recognise by content", formats.READERS)
        _menu(
            "Format",
            readers,
            shared.get("format"),
            partial(shared.__setitem__, "format"),
            width=220,
        )
        _control(
            st.toggle,
            "Replace names with pseudonyms",
            shared["pseudonyms"],
            partial(shared.__setitem__, "pseudonyms"),
            help="Authors, mentions, addresses and phone numbers. The real names are not stored.",
        )
        if upload.report.private or shared.get("private"):
            _control(
                st.toggle,
                "Include what is private",
                shared.get("private", False),
                partial(shared.__setitem__, "private"),
                help="Direct messages, private channels, staff notes and hidden cells.",
            )


def file_choices(upload: Upload) -> None:
    layouts = upload.report.layouts
    if not layouts:
        return
    names = sorted(layouts, key=lambda name: not layouts[name].columns)[:MOST_FILES]
    name = upload.file = upload.file if upload.file and upload.file in layouts else names[0]
    layout, options = layouts[name], upload.options.by_file.get(name, upload.options)

    def choose(**changes: Any) -> None:
        upload.by_file.setdefault(name, {}).update(changes)

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(layouts) > 1:
            _menu("File", {x: x for x in names}, name, partial(setattr, upload, "file"), width=320)
        _shape(layout, options, choose)
        if len(layouts) > 1 and upload.by_file.get(name):
            st.button("Use for all files", on_click=_share, args=(upload, upload.by_file[name]))
    with st.container():  # Comes and goes, and the menus below must keep their places.
        if isinstance(upload.error, ColumnsError):
            st.info(plain(f"Choose the columns. {upload.problem}"))
            if any(layout.columns.values()):
                st.dataframe(layout.columns, hide_index=True)
    if layout.columns:
        _columns(layout, options, choose)
        _codes(layout, options, choose)


def date_question(upload: Upload) -> None:
    if upload.date_question:
        _control(
            st.radio,
            plain(upload.date_question),
            upload.shared.get("date_order"),
            partial(upload.shared.__setitem__, "date_order"),
            options=list(ORDERS),
            format_func=ORDERS.__getitem__,
            horizontal=True,
        )


def name_choices(upload: Upload) -> None:
    likely = [name for name, _ in upload.report.likely_names.most_common(200)]
    added = list(upload.shared.get("more_names", ()))
    _control(
        st.multiselect,
        "More names to replace",
        added,
        partial(upload.shared.__setitem__, "more_names"),
        options=[*dict.fromkeys(added + likely)],
        accept_new_options=True,
        placeholder=f"Still in the text: {', '.join(likely[:8])}" if likely else "Type a name",
        help="People who are talked about but never post. The project remembers them.",
    )


def placing_choices(upload: Upload) -> None:
    """Say which streams are new and which extend stored ones, and let the user overrule that."""
    related = [x for x in upload.placements if x.extends or x.namesake]
    if not related:
        return
    extended = sum(bool(upload.placing.get(x.stream, x.extends)) for x in related)
    new = len(upload.placements) - extended
    st.markdown(f"New streams: {new:,}. Streams that extend stored ones: {extended:,}.")
    with st.container():
        if upload.shared["pseudonyms"] and any(not placed.extends for placed in related):
            st.caption("To extend a stream that was stored with real names, turn pseudonyms off.")
    with st.container(horizontal=True):
        first = page_offset(len(related), PLACINGS_A_PAGE, "import-placings")
        for placed in related[first : first + PLACINGS_A_PAGE]:
            stream, extends, stored = (
                placed.stream,
                placed.extends,
                placed.extends or placed.namesake,
            )
            adds = f", with {counted(placed.new_messages, 'new message')}" if extends else ""
            _menu(
                plain(f"Stream “{stream}”"),
                {stored: f"Extends “{stored}”{adds}", None: "Is a new stream"},
                upload.placing.get(stream, extends),
                partial(upload.placing.__setitem__, stream),
                width=320,
            )


def _shape(layout: FileLayout, options: ReadOptions, choose: Callable[..., None]) -> None:
    def reshape(field: str) -> Callable[[Any], None]:
        """The columns chosen so far may be gone after this."""
        header = {"header_row": None} if field == "sheet" else {}
        return lambda value: choose(**{field: value}, **header, columns={}, codes=())

    if len(layout.sheets) > 1:
        sheets = {None: "Work it out"} | {
            x: "The file's own objects" if x == "." else x for x in layout.sheets
        }
        is_json = layout.sheets[0].startswith(".") and layout.header_row is None
        _menu("List" if is_json else "Sheet", sheets, layout.sheet, reshape("sheet"), width=200)
    if layout.header_row is not None:
        rows = {0: "None"} | {n: f"Row {n}" for n in range(1, HEADER_WITHIN + 1)}
        _menu("Header", rows, layout.header_row, reshape("header_row"))
    if layout.separator:
        _menu("Separator", SEPARATORS, layout.separator, reshape("separator"))
    if layout.encoding:
        encodings = {
            None: f"Detected: {layout.encoding}" if not options.encoding else "Detect"
        } | ENCODINGS
        _menu("Encoding", encodings, options.encoding, reshape("encoding"), width=200)
    orders = _or_none("Work it out", ORDERS)
    _menu("Dates", orders, options.date_order, lambda order: choose(date_order=order))


def _columns(layout: FileLayout, options: ReadOptions, choose: Callable[..., None]) -> None:
    fields = [field for field in formats.FIELDS if field != "coder"]
    for place, field in zip(st.columns(len(fields)), fields, strict=True):
        with place:
            _column_menu(field, layout, options, choose, "stretch")


def _column_menu(
    field: str, layout: FileLayout, options: ReadOptions, choose: Callable[..., None], width: Any
) -> None:
    def described(name: str, cells: list[str]) -> str:
        return f"{name}: {cells[0][:40]}" if cells and re.fullmatch(r"Column \d+", name) else name

    _menu(
        field.capitalize(),
        {"": "(none)"} | {name: described(name, cells) for name, cells in layout.columns.items()},
        options.columns.get(field, layout.mapping.get(field, "")),
        lambda name: choose(columns={**options.columns, field: name}),
        width=width,
        help=f"The column with {formats.FIELDS[field]}.",
    )


def _codes(layout: FileLayout, options: ReadOptions, choose: Callable[..., None]) -> None:
    codes = {column.name: column for column in options.codes}

    def pick(names: list[str]) -> None:
        columns = {x: y for x, y in options.columns.items() if names or x != "coder"}
        choose(codes=[codes.get(name, CodeColumn(name, name)) for name in names], columns=columns)

    def describe(name: str, field: str, value: str) -> None:
        changes: dict[str, Any] = {field: value.strip() or (name if field == "scheme" else "")}
        choose(codes=list((codes | {name: replace(codes[name], **changes)}).values()))

    with st.container(horizontal=True):
        _control(
            st.multiselect,
            "Code columns",
            list(codes),
            pick,
            options=[*dict.fromkeys([*layout.columns, *codes])],
            placeholder="If people have coded this table already",
        )
        if codes:
            _column_menu("coder", layout, options, choose, 200)
            between = options.code_separator
            _menu("Between codes", CODE_SEPARATORS, between, lambda x: choose(code_separator=x))
    for name, column in codes.items():
        with st.container(horizontal=True):
            scheme, coder = partial(describe, name, "scheme"), partial(describe, name, "coder")
            same = "Give the columns of one scheme the same name here."
            _control(st.text_input, plain(f"Scheme of “{name}”"), column.scheme, scheme, help=same)
            whose = "Fill in if each coder has a column"
            _control(
                st.text_input, plain(f"Coder of “{name}”"), column.coder, coder, placeholder=whose
            )
            unit = partial(describe, name, "unit")
            _menu(plain(f"“{name}” codes"), UNITS, column.unit, unit, width=240)


def _or_none(label: str, names: Mapping[str, str]) -> dict[str | None, str]:
    return dict([(None, label), *names.items()])


def _share(upload: Upload, choices: Choices) -> None:
    upload.shared |= choices
    upload.by_file.clear()


def _menu(
    label: str, names: Mapping[Any, str], value: Any, changed: Callable[[Any], None], **looks: Any
) -> None:
    # By name, since Streamlit takes a choice of None for no choice.
    values = [*dict.fromkeys([*names, value])]
    shown = [names.get(x, str(x)) for x in values]
    _control(
        st.selectbox,
        label,
        shown[values.index(value)],
        lambda name: changed(values[shown.index(name)]),
        options=shown,
        **{"width": 150, **looks},
    )


def _control(
    widget: Callable[..., Any], label: str, value: Any, changed: Callable[[Any], None], **looks: Any
) -> None:
    """A widget that shows `value` on every run, and reports a change before the next."""
    key = f"import-{label}"
    st.session_state[key] = value
    widget(label, key=key, on_change=lambda: changed(st.session_state[key]), **looks)
