"""Agreement for notebooks, as pandas frames."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import pandas as pd

from threadwise.agreement import export
from threadwise.agreement.comparison import Decisions, Scope
from threadwise.agreement.report import html_report, methods_paragraph
from threadwise.agreement.study import AgreementStudy, study_in
from threadwise.domain.stream import Stream
from threadwise.store.project import Project
from threadwise.store.streams import load_streams


@dataclass(frozen=True)
class Agreement:
    """A topic is "links", "sentences", "phrases" or an own scheme's name."""

    study: AgreementStudy

    def figures(self) -> pd.DataFrame:
        """One row a figure, blind and assisted decisions apart. Per-code rows have a `label`."""
        return pd.DataFrame(export.figure_rows(self.study), columns=list(export.FIGURE_COLUMNS))

    def disagreements(self) -> pd.DataFrame:
        """One row for each annotator's answer wherever any two differ."""
        rows = export.disagreement_rows(self.study)
        return pd.DataFrame(rows, columns=list(export.DISAGREEMENT_COLUMNS))

    def matrix(
        self, topic: str = "links", *, decisions: Decisions | None = None, collapsed: bool = False
    ) -> pd.DataFrame:
        """Cohen's kappa for every pair: on blind decisions, unless there are only assisted ones."""
        scope = self._scope(topic, self.study.annotators(topic), decisions, collapsed)
        kappas, names = self.study.pair_kappas(scope), list(scope.annotators)
        cells = [[x.value if (x := kappas.get((a, b))) else None for b in names] for a in names]
        return pd.DataFrame(cells, names, pd.Index(names, name=scope.decisions), dtype=float)

    def confusion(
        self,
        first: str,
        second: str,
        topic: str = "sentences",
        *,
        decisions: Decisions | None = None,
        collapsed: bool = False,
    ) -> pd.DataFrame:
        """How often `first` (rows) and `second` (columns) gave each code. Defaults as `matrix`.

        Empty for links, and where an item takes several codes.
        """
        compared = self.study.compare(self._scope(topic, (first, second), decisions, collapsed))
        codes = compared.codes if compared.confusion else []
        counts = [[compared.confusion[row, column] for column in codes] for row in codes]
        return pd.DataFrame(counts, pd.Index(codes, name=first), pd.Index(codes, name=second))

    def methods(self) -> str:
        """A paragraph for a paper's methods section."""
        return methods_paragraph(self.study)

    def report(self) -> str:
        """The tables and the methods paragraph, as one HTML page."""
        return html_report(self.study)

    def _scope(
        self, topic: str, names: tuple[str, ...], decisions: Decisions | None, collapsed: bool
    ) -> Scope:
        kind = decisions or next(iter(self.study.decisions(topic, names)), "all")
        return Scope(topic, names, kind, collapsed)


def measure_agreement(
    source: Project | Iterable[Stream],
    *,
    annotators: Collection[str] | None = None,
    model: bool = False,
    seed: int = 0,
) -> Agreement:
    """How far the annotators of a project, or of some streams, agree. `model` adds the model."""
    project = source if isinstance(source, Project) else None
    streams = load_streams(source, min_annotators=1) if isinstance(source, Project) else source
    return Agreement(study_in(project, streams, annotators=annotators, model=model, seed=seed))
