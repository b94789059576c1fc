"""Agreement for notebooks, as pandas frames."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from threadwise.agreement import summary
from threadwise.agreement.comparison import Decisions, Scope
from threadwise.agreement.measures import pair_kappas
from threadwise.agreement.ratings import Topic
from threadwise.agreement.report import html_report, methods_paragraph
from threadwise.agreement.study import Study, study_in
from threadwise.domain.stream import Stream
from threadwise.metrics.labels import confusion
from threadwise.store.project import Project
from threadwise.store.streams import load_streams


@dataclass(frozen=True)
class Agreement:
    study: Study

    def figures(self) -> pd.DataFrame:
        """One row a figure, blind and assisted decisions apart. Per-label rows have a `label`."""
        return pd.DataFrame(summary.figure_rows(self.study), columns=list(summary.FIGURE_COLUMNS))

    def disagreements(self) -> pd.DataFrame:
        """One row for each annotator's answer wherever any two differ."""
        rows = summary.disagreement_rows(self.study)
        return pd.DataFrame(rows, columns=list(summary.DISAGREEMENT_COLUMNS))

    def matrix(
        self, topic: Topic = "links", *, decisions: Decisions | None = None, collapsed: bool = False
    ) -> pd.DataFrame:
        """Cohen's kappa for every pair: on blind decisions, unless there are only assisted ones."""
        scope = self._scope(topic, self.study.annotators(topic), decisions, collapsed)
        kappas, names = pair_kappas(self.study, scope), list(scope.annotators)
        cells = [[x.value if (x := kappas.get((a, b))) else None for b in names] for a in names]
        return pd.DataFrame(cells, names, pd.Index(names, name=scope.decisions), dtype=float)

    def confusion(
        self,
        first: str,
        second: str,
        topic: Topic = "sentences",
        *,
        decisions: Decisions | None = None,
        collapsed: bool = False,
    ) -> pd.DataFrame:
        """How often `first` (rows) and `second` (columns) gave each label. Defaults as `matrix`."""
        comparison = self.study.compare(self._scope(topic, (first, second), decisions, collapsed))
        cells, labels = confusion(*comparison.answers), comparison.labels
        counts = [[cells[row, column] for column in labels] for row in labels]
        return pd.DataFrame(counts, pd.Index(labels, name=first), pd.Index(labels, name=second))

    def methods(self) -> str:
        """A paragraph for a paper's methods section."""
        return methods_paragraph(self.study)

    def report(self) -> str:
        """The tables and the methods paragraph, as one HTML page."""
        return html_report(self.study)

    def _scope(
        self, topic: Topic, names: tuple[str, ...], decisions: Decisions | None, collapsed: bool
    ) -> Scope:
        kind = decisions or next(iter(self.study.decisions(topic, names)), "all")
        return Scope(topic, names, kind, collapsed and topic != "links")


def measure_agreement(
    source: Project | Iterable[Stream], *, model: bool = False, seed: int = 0
) -> Agreement:
    """How far the annotators of a project, or of some streams, agree. `model` adds the model."""
    if isinstance(source, Project):
        streams = load_streams(source, min_annotators=1)
        return Agreement(study_in(source, streams, model=model, seed=seed))
    return Agreement(study_in(None, source, model=model, seed=seed))
