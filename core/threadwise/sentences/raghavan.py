"""The CRF of Raghavan et al. (2010): words, parts of speech and position in the thread."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array

from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Stream
from threadwise.manifest import Manifest, read_model, write_model
from threadwise.progress import Progress
from threadwise.sentences.batch import Batch
from threadwise.sentences.crf import Chain, fit_chain
from threadwise.sentences.estimate import Estimate, Leaning
from threadwise.sentences.induction import Conjunction, conjoined, induce
from threadwise.sentences.labeller import Labeller, file_name, heaviest
from threadwise.sentences.phrases import as_phrases
from threadwise.sentences.states import States, states_in, targets_of
from threadwise.sentences.tagging import parts_of_speech
from threadwise.sentences.vocabulary import masked_sentences
from threadwise.sentences.words import common_words, frequent, incidence, numbered

THIRDS = ("<BEGIN>", "<MIDDLE>", "<END>")
PENALTY = 3.0
ITERATIONS = 60

Lexicon = frozenset[str] | dict[str, str | None]
"""The common words. Format 1 gives each one part of speech, whatever its context."""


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
    lexicon: Lexicon
    atoms: list[str]  # The single features.
    features: Sequence[Conjunction]
    chain: Chain
    leaning: Leaning = field(default_factory=dict)

    @property
    def method(self) -> str:  # type: ignore[override]
        return "paper-phrases" if self.options.phrases else "paper"

    def units(self, stream: Stream) -> Stream:
        return as_phrases(stream) if self.options.phrases else stream

    def estimate(self, batch: Batch, glossary: Sequence[str]) -> Estimate:
        rows = _atoms(batch, self.lexicon, self.options)
        matrix = conjoined(incidence(rows, numbered(self.atoms)), self.features)
        inputs = matrix, batch.discussion[batch.message]
        chain = self.chain
        return Estimate(self.states, chain.marginals(*inputs), path=chain.best_path(*inputs))

    def top_features(self) -> list[tuple[str, float]]:
        states, weights = list(self.states), self.chain.weights
        names = (
            f"{' & '.join(self.atoms[atom] for atom in feature) or 'any sentence'} → {states[best]}"
            for feature, best in zip(self.features, weights.argmax(axis=1), strict=True)
        )
        return heaviest(names, np.ptp(weights, axis=1))

    def save(self, folder: Path) -> None:
        settings = {
            "options": asdict(self.options),
            "states": self.states,
            "lexicon": self.lexicon if isinstance(self.lexicon, dict) else sorted(self.lexicon),
            "atoms": self.atoms,
            "features": self.features,
        }
        write_model(folder, file_name(self.method), Manifest(settings), **self.chain._asdict())

    @classmethod
    def load(cls, folder: Path, method: str) -> "Raghavan":
        manifest, arrays = read_model(folder, file_name(method))
        saved = manifest.settings
        options, words = PaperOptions(**saved["options"]), saved["lexicon"]
        lexicon = words if isinstance(words, dict) else frozenset(words)
        chain = Chain(**arrays)
        return cls(options, saved["states"], lexicon, saved["atoms"], saved["features"], chain)


def fit_raghavan(
    batch: Batch, labels: LabelSet, options: PaperOptions, progress: Progress
) -> Raghavan:
    gold = [label and labels.show(label) for label in batch.labels]
    states = states_in(gold, labels)
    targets, thread = targets_of(gold, states, labels), batch.discussion[batch.message]
    lexicon = common_words(batch.discussions)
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


def _atoms(batch: Batch, lexicon: Lexicon, options: PaperOptions) -> list[list[str]]:
    """Each sentence's single features. They go by name, so their order cannot matter."""
    third = 3 * (batch.number - batch.first) // (batch.last - batch.first + 1)
    sentences = zip(batch.tokens, masked_sentences(batch, lexicon), strict=True)
    rows = []
    for (tokens, words), part in zip(sentences, third[batch.message], strict=True):
        row = list(words) if options.words else []
        if options.parts_of_speech:
            tags = (
                [lexicon.get(word, "noun") for word in words]
                if isinstance(lexicon, dict)
                else parts_of_speech(tuple(tokens))
            )
            row += [f"<{tag}>" for tag in tags if tag]
            row += [f"<{one} {other}>" for one, other in pairwise(tags) if one and other]
            row += [f"<opening {tag}>" for tag in tags[:1] if tag]
        if options.position:
            row.append(THIRDS[part])
        rows.append(row)
    return rows
