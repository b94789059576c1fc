"""The first messages of an upload, as they will be stored."""

from collections import defaultdict

import streamlit as st

from threadwise.domain.stream import Message, Stream
from threadwise.web.widgets import plain


def preview(streams: list[Stream]) -> None:
    if shown := [_row(s, message) for s in streams for message in s.messages if not message.notice]:
        filled = [*dict.fromkeys(name for row in shown for name in row)]
        filled = [name for name in filled if any(row.get(name) for row in shown)]
        st.dataframe(
            {name: [row.get(name, "") for row in shown] for name in filled},
            height=250 if len(shown) > 6 else "auto",
            hide_index=True,
            column_config={"Text": st.column_config.TextColumn(width="large")},
        )


def remarks(lines: list[str]) -> None:
    if lines:
        st.caption("  \n".join(map(plain, lines[:100])))


def _row(stream: Stream, message: Message) -> dict[str, str]:
    parents = (stream.messages[stream.positions[id]] for id in message.parents or ())
    coded = {"file": message.codes} | {name: answers.codes for name, answers in message.by.items()}
    cells = defaultdict(list)
    for whose, codes in coded.items():
        for item, answer in codes.items():
            if item.is_coded:
                cells[f"{item.scheme} ({whose})"].append(", ".join(answer.value) or "none")
    return {
        "Stream": stream.title or stream.id,
        "Author": message.author or "",
        "Time": (message.time or "")[:16].replace("T", " "),
        "Replies to": ", ".join(parent.author or parent.id for parent in parents),
        "Text": " ".join(message.text[:300].split()),
    } | {name: " | ".join(codes) for name, codes in cells.items()}
