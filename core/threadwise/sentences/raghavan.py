"""The CRF of Raghavan et al. (2010): words, parts of speech and position in the thread."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Stream
from threadwise.progress import Progress
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import Chain, fit_chain
from threadwise.sentences.induction import Conjunction, conjoined, induce
from threadwise.sentences.labeller import (
    Labeller,
    heaviest,
    read_model,
    with_confidence,
    write_model,
)
from threadwise.sentences.phrases import as_phrases
from threadwise.sentences.states import NO_LEANING, States, states_in, targets_of, translated
from threadwise.sentences.vocabulary import masked_sentences
from threadwise.sentences.words import common_words, frequent, incidence, numbered

PARTS_OF_SPEECH = {"NN": "noun", "VB": "verb", "RB": "adverb", "JJ": "adjective"}
THIRDS = ("<BEGIN>", "<MIDDLE>", "<END>")
PENALTY = 3.0
ITERATIONS = 60


@dataclass(frozen=True)
class PaperOptions:
    """The paper's experiments differ in these switches. The defaults are its best model's."""

    words: bool = True
    parts_of_speech: bool = True
    position: bool = True
    induction: bool = True
    phrases: bool = False


@dataclass(frozen=True)
class Raghavan(Labeller):
    options: PaperOptions
    states: States
    lexicon: dict[str, str | None]  # The common words, each with its part of speech.
    atoms: list[str]
    features: Sequence[Conjunction]
    chain: Chain
    leaning = NO_LEANING

    @property
    def method(self) -> str:  # type: ignore[override]
        return "paper-phrases" if self.options.phrases else "paper"

    def units(self, stream: Stream) -> Stream:
        return as_phrases(stream) if self.options.phrases else stream

    def chances(self, batch: Batch, labels: LabelSet, glossary: Sequence[str]) -> np.ndarray:
        marginals = self.chain.marginals(self._matrix(batch), batch.discussion[batch.message])
        return translated(marginals, self.states, labels)

    def decide(
        self, batch: Batch, labels: LabelSet, glossary: Sequence[str]
    ) -> Iterable[tuple[int, float]]:
        inputs = self._matrix(batch), batch.discussion[batch.message]
        shown = translated(np.eye(len(self.states)), self.states, labels).argmax(axis=1)
        chances = translated(self.chain.marginals(*inputs), self.states, labels)
        return with_confidence(shown[self.chain.best_path(*inputs)], chances)

    def top_features(self) -> list[tuple[str, float]]:
        states, weights = list(self.states), self.chain.weights
        names = (
            f"{' & '.join(self.atoms[atom] for atom in feature) or 'any sentence'} → {states[best]}"
            for feature, best in zip(self.features, weights.argmax(axis=1), strict=True)
        )
        return heaviest(names, np.ptp(weights, axis=1))

    def save(self, folder: Path) -> None:
        settings = {
            name: getattr(self, name) for name in ("states", "lexicon", "atoms", "features")
        }
        settings["options"] = asdict(self.options)
        write_model(folder, self.method, settings, **self.chain._asdict())

    @classmethod
    def load(cls, folder: Path, method: str) -> "Raghavan":
        settings, arrays = read_model(folder, method)
        options = PaperOptions(**settings.pop("options"))
        return cls(options, **settings, chain=Chain(**arrays))

    def _matrix(self, batch: Batch) -> csr_array:
        rows = _atoms(batch, self.lexicon, self.options)
        return conjoined(incidence(rows, numbered(self.atoms)), self.features)


def fit_raghavan(
    batch: Batch, labels: LabelSet, options: PaperOptions, progress: Progress
) -> Raghavan:
    gold = [label and labels.show(label) for label in batch.labels]
    states = states_in(gold, labels)
    targets, thread = targets_of(gold, states), batch.discussion[batch.message]
    lexicon = _tagged(sorted(common_words(batch.discussions)))
    rows = _atoms(batch, lexicon, options)
    atoms = frequent(rows, 2)
    present = incidence(rows, numbered(atoms))

    def train(features: Sequence[Conjunction], iterations: int) -> tuple[Chain, csr_array]:
        matrix = conjoined(present, features)
        size = len(states)
        return fit_chain(
            matrix, thread, targets, size, penalty=PENALTY, iterations=iterations
        ), matrix

    def marginals(features: Sequence[Conjunction]) -> np.ndarray:
        chain, matrix = train(features, ITERATIONS // 4)
        return chain.marginals(matrix, thread)

    features: list[Conjunction] = [(), *((atom,) for atom in range(len(atoms)))]
    if options.induction:
        features = induce(present, targets, marginals, progress)
    progress(0.9, "Training the CRF")
    return Raghavan(options, states, lexicon, atoms, features, train(features, ITERATIONS)[0])


def _atoms(batch: Batch, lexicon: dict[str, str | None], options: PaperOptions) -> list[list[str]]:
    """Each sentence's single features. A masked word counts as a noun."""
    third = 3 * (batch.number - batch.first) // (batch.last - batch.first + 1)
    rows = []
    for words, part in zip(masked_sentences(batch, lexicon), third[batch.message], strict=True):
        row = list(words) if options.words else []
        if options.parts_of_speech:
            tags = [lexicon.get(word, "noun") for word in words]
            row += [f"<{tag}>" for tag in tags if tag]
            row += [f"<{one} {other}>" for one, other in pairwise(tags) if one and other]
            row += [f"<opening {tag}>" for tag in tags[:1] if tag]
        if options.position:
            row.append(THIRDS[part])
        rows.append(row)
    return rows


def _tagged(words: list[str]) -> dict[str, str | None]:
    """The tagger looks at one word at a time, so a model keeps its tags and never imports it."""
    from textblob.en import parser

    tags = parser.find_tags(words)
    return {word: PARTS_OF_SPEECH.get(tag[:2]) if word[0].isalpha() else None for word, tag in tags}
