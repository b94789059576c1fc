"""The Compare tab: every method on the project's gold or on a labelled file."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import msgspec
import streamlit as st

from threadwise.evaluation import tables
from threadwise.evaluation.label_scores import LabellerScores
from threadwise.evaluation.studies import Studies
from threadwise.jobs.runner import Job
from threadwise.models.methods import Family, method_title
from threadwise.retraining.comparison import (
    ComparisonRequest,
    MethodComparison,
    comparison_job,
    hand_over,
    label_sets,
)
from threadwise.store.project import Project
from threadwise.store.versions import active_versions
from threadwise.web.models.paper_charts import confusion_chart, parameter_chart
from threadwise.web.models.parts import table_view
from threadwise.web.models.running import job_status, start_button
from threadwise.web.widgets import plain

GOLD, FILE = "This project's gold", "A labelled file"


def compare_tab(project: Project) -> None:
    job = comparison_job(project)
    _request_form(job)
    job_status(job)
    if not (comparison := job.result(MethodComparison)):
        st.caption(
            "Scores the shipped models, the methods of both papers and simple rules against "
            "answers that you trust. Nothing is changed."
        )
        return
    evaluation = comparison.evaluation
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.header(plain(comparison.request.file or GOLD), width="stretch")
        st.download_button(
            "Download",
            lambda: msgspec.json.format(msgspec.json.encode(comparison)),
            "scores.json",
            icon=":material/download:",
            on_click="ignore",
        )
    _notes(evaluation.notes)
    if evaluation.links:
        _methods_view(tables.link_table(evaluation.links), "links")
    for table in tables.labeller_tables(evaluation.sentences):
        _methods_view(table, "sentences")
    _labeller_details(evaluation.sentences, key="methods")
    for table in tables.scheme_tables(evaluation.codes):
        _methods_view(table, "codes")
    if comparison.studies:
        _studies(comparison.studies)


def _methods_view(table: tables.Table, family: Family) -> None:
    """The table with its methods, in rows or in columns, called what the page calls them."""
    if table.header[0] == "Method":
        rows = [[method_title(family, str(name)), *cells] for name, *cells in table.rows]
        table_view(replace(table, rows=rows))
    else:
        table_view(replace(table, header=[method_title(family, x) for x in table.header]))


def _request_form(job: Job) -> None:
    project = job.project
    with st.container(horizontal=True, vertical_alignment="center"):
        button = st.container(width="content")
        source = st.segmented_control(
            "Score against", [GOLD, FILE], default=GOLD, required=True, label_visibility="collapsed"
        )
        with st.popover("Options", icon=":material/tune:"):
            offered = list(label_sets(project))
            labels, phrases = project.settings.labels.name, False
            if project.settings.codebook.labels_on:
                labels = st.selectbox("Label set", offered, offered.index(labels))
                phrases = st.checkbox("Score phrases too")
            own = bool(active_versions(project)) and st.checkbox(
                "Include this project's models", True, help="Leaves out what they trained on."
            )
        studies = st.toggle(
            "Run both papers' studies too",
            help="Wang's tuning and Raghavan's ablation. They can take minutes.",
        )
    file = st.file_uploader(FILE, label_visibility="collapsed") if source == FILE else None

    def request() -> ComparisonRequest:
        if file:
            hand_over(project, file, file.name)
        return ComparisonRequest(file.name if file else None, labels, phrases, own, studies)

    with button:
        start_button(
            job, "Compare", request, icon="leaderboard", ready=source == GOLD or bool(file)
        )


def _studies(studies: Studies) -> None:
    st.header("The papers' studies")
    _notes(studies.notes)
    if wang := studies.wang:
        _methods_view(tables.tuning_table(wang), "links")
        charts = [
            parameter_chart(wang, best, parameter)
            for parameter in ("threshold", "window")
            for best in wang.best
            if getattr(best, parameter)
        ]
        for start in range(0, len(charts), 3):
            for column, chart in zip(st.columns(3), charts[start : start + 3], strict=False):
                column.altair_chart(chart, width="stretch")
        for column, table in zip(
            st.columns(2, gap="large"), tables.length_tables(wang), strict=False
        ):
            with column:
                _methods_view(table, "links")
    if studies.raghavan:
        table_view(tables.ablation_table(studies.raghavan))
        _labeller_details(studies.raghavan, key="ablation")


def _labeller_details(rows: Sequence[LabellerScores], key: str) -> None:
    if not rows:
        return
    named = {row.title: row for row in rows}
    with st.container(border=True):
        title = partial(method_title, "sentences")
        scores = named[
            st.selectbox("Label by label", list(named), format_func=title, key=key, width=420)
        ]
        left, right = st.columns(2, gap="large")
        with left:
            table_view(tables.per_label_table(scores))
        right.altair_chart(confusion_chart(scores.confusion), width="stretch")


def _notes(notes: Sequence[str]) -> None:
    if notes:
        st.caption(plain(" ".join(notes)))
