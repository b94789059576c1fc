"""The part of the Streams page that takes files or pasted text, previews them and imports them."""

from dataclasses import dataclass, field, replace
from io import BytesIO
from itertools import islice
from typing import IO, Any

import streamlit as st

from threadwise import formats
from threadwise.domain.stream import Stream
from threadwise.errors import InputError
from threadwise.formats import ColumnsError, DateOrderError, ReadOptions, Report
from threadwise.formats.options import UnknownFormatError
from threadwise.store.imports import ImportSummary, add_streams
from threadwise.store.project import Project
from threadwise.web.widgets import errors_shown, plain, progress_bar

PREVIEW_ROWS = 50
ORDERS = {"day-first": "Day first", "month-first": "Month first", "year-first": "Year first"}
SOURCES = (
    "CSV, Excel, JSON, mbox and .eml, Discourse, Reddit, GitHub, Stack Exchange, Slack, Discord, "
    "Telegram, WhatsApp, Zoom, IRC and ConvoKit. Zip and gzip are fine."
)


@dataclass
class _Upload:
    """What has been handed in, the answers about it, and its latest reading."""

    identity: object
    columns: dict[str, str] = field(default_factory=dict)
    date_order: Any = None
    unclear_date: str | None = None
    options: ReadOptions | None = None
    streams: list[Stream] = field(default_factory=list)
    report: Report = field(default_factory=Report)
    error: InputError | None = None


def import_form(project: Project) -> None:
    files, identity = _handed_in()
    if not files:
        st.session_state.pop("import-upload", None)
        if done := st.session_state.get("import-done"):
            _summary(*done)
        return
    st.session_state.pop("import-done", None)
    upload = st.session_state.get("import-upload")
    if upload is None or upload.identity != identity:
        upload = st.session_state["import-upload"] = _Upload(identity)
    top = st.container()  # Progress shows in here, so that the widgets below keep their places.
    with top:
        options = _options(project, upload)
    if options != upload.options:
        with top:
            _read(upload, files, options)
    _ask_date_order(upload)
    _offer_columns(upload)
    if upload.error is None:
        _import_button(project, upload)
        _preview(upload)
    elif not isinstance(upload.error, DateOrderError | ColumnsError):
        st.error(plain(f"{upload.error} Nothing was imported."))


def _handed_in() -> tuple[list[IO[bytes]], object]:
    """The files, and something that changes whenever they do."""
    key = f"import-{st.session_state.get('import-round', 0)}"  # A new key empties the widget.
    way = st.segmented_control(
        "Add from", ["Files", "Folder", "Paste"], default="Files", label_visibility="collapsed"
    )
    if way == "Paste":
        example = "Ada: The build fails since Monday.\nBen: Have you cleared the cache?"
        with st.form(f"{key}-paste", border=False):
            text = st.text_area("A chat, a thread or a table", placeholder=example, height=160)
            st.form_submit_button("Preview")
        pasted = BytesIO(text.encode(errors="replace"))
        pasted.name = "Pasted text"
        return [pasted] if text.strip() else [], text
    several: Any = "directory" if way == "Folder" else True
    files = st.file_uploader(SOURCES, accept_multiple_files=several, key=f"{key}-{way}")
    return list(files), [file.file_id for file in files]


def _options(project: Project, upload: _Upload) -> ReadOptions:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        format = st.selectbox(
            "Format",
            ["", *formats.READERS],
            format_func=lambda name: formats.READERS.get(name, "Recognise by content"),
            width=240,
        )
        pseudonyms = st.toggle(
            "Replace names with pseudonyms",
            help="Authors, mentions, addresses and phone numbers. The real names are not stored.",
        )
    key = formats.pseudonym_key(project.folder) if pseudonyms else None
    columns = dict(upload.columns)
    return ReadOptions(format or None, columns, upload.date_order, None, pseudonyms, key)


def _read(upload: _Upload, files: list[IO[bytes]], options: ReadOptions) -> None:
    upload.options, upload.streams, upload.report, upload.error = None, [], Report(), None
    for file in files:
        file.seek(0)
    try:
        with progress_bar("Reading") as progress:
            upload.streams = list(formats.read(files, options, upload.report, progress))
    except InputError as error:
        upload.error = error
    if isinstance(upload.error, UnknownFormatError) and isinstance(upload.identity, str):
        _read(upload, files, replace(options, format="text"))  # Whatever is pasted is text.
    if isinstance(upload.error, DateOrderError):
        upload.unclear_date = upload.error.problem
    upload.options = options  # Last, since a click may stop this run halfway.


def _ask_date_order(upload: _Upload) -> None:
    if upload.unclear_date:
        st.radio(
            plain(upload.unclear_date),
            list(ORDERS),
            index=None,
            format_func=ORDERS.__getitem__,
            horizontal=True,
            key="import-order",
            on_change=lambda: setattr(upload, "date_order", st.session_state["import-order"]),
        )


def _offer_columns(upload: _Upload) -> None:
    report = next(iter(upload.report.layouts.values()), None)
    if isinstance(upload.error, ColumnsError):
        st.info(plain(f"Choose the columns. {upload.error.problem}"))
    if not report or not report.columns:
        return
    choices = ["", *report.columns]

    def choose(name: str, key: str) -> None:
        upload.columns[name] = st.session_state[key]

    for place, (name, meaning) in zip(
        st.columns(len(formats.FIELDS)), formats.FIELDS.items(), strict=True
    ):
        key = f"import-column-{name}"
        current = upload.columns.get(name, report.mapping.get(name))
        st.session_state[key] = current if current in choices else ""
        place.selectbox(
            name.capitalize(),
            choices,
            format_func=lambda column: column or "(none)",
            help=f"The column with {meaning}.",
            key=key,
            on_change=choose,
            args=(name, key),
        )


def _preview(upload: _Upload) -> None:
    rows = (
        {
            "Stream": stream.title or stream.id,
            "Author": message.author or "",
            "Time": (message.time or "")[:16].replace("T", " "),
            "Replies to": ", ".join(
                stream.messages[parent].author or stream.messages[parent].id
                for parent in stream.links.get(position, ())
            ),
            "Text": " ".join(message.text[:300].split()),
        }
        for stream in upload.streams
        for position, message in enumerate(stream.messages)
        if not message.notice
    )
    if shown := list(islice(rows, PREVIEW_ROWS)):
        filled = [name for name in shown[0] if any(row[name] for row in shown)]
        wide = {"Text": st.column_config.TextColumn(width="large")}
        height = 37 + 35 * min(len(shown), 6)
        st.dataframe(shown, height=height, hide_index=True, column_order=filled, column_config=wide)
    _remarks(upload.report.remarks(advice=False))


def _import_button(project: Project, upload: _Upload) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button("Import", type="primary", icon=":material/upload:")
        st.markdown(f"**{plain(upload.report.headline)}**")
    if pressed:
        with errors_shown():
            with progress_bar("Storing") as progress:
                summary = add_streams(project, upload.streams, progress=progress)
                st.session_state["import-done"] = upload.report, summary
                st.session_state["import-round"] = st.session_state.get("import-round", 0) + 1
            st.rerun()


def _summary(report: Report, summary: ImportSummary) -> None:
    st.success(plain(f"{report.headline} {summary}"), icon=":material/check:")
    if summary.warnings:
        st.warning("  \n".join(map(plain, summary.warnings[:20])))
    _remarks(report.remarks(advice=False) + summary.warnings[20:])
    first = {"stream": summary.stream_ids[0]}
    with st.container(horizontal=True):
        st.page_link(
            "pages/annotate.py", label="Annotate", icon=":material/edit:", query_params=first
        )
        st.page_link(
            "pages/solutions.py", label="Search for solutions", icon=":material/lightbulb:"
        )
        st.page_link("pages/project.py", label="Set up a study", icon=":material/group:")


def _remarks(lines: list[str]) -> None:
    if lines:
        st.caption("  \n".join(map(plain, lines[:100])))
