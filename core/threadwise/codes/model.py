"""A trained model of one scheme: from rows of features to chances and codes; and its file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from threadwise.batching import batched
from threadwise.codes.cases import Case, CaseSource
from threadwise.codes.features import Measured, Scaling
from threadwise.domain.item import Item
from threadwise.domain.scheme import Scheme
from threadwise.domain.stream import Stream
from threadwise.domain.suggestion import CodeSuggestion
from threadwise.manifest import Manifest, check_features, read_model, write_model

NO_CODE = ""  # Where an item has one code at most, having none is learnt like a code.
CASES_AT_ONCE = 2_000

_ARRAYS = ("weights", "offsets", "shares", "thresholds", "calibration", "importance")


@dataclass(frozen=True, eq=False)
class Coder:
    """Each array has one entry, or column, for each of `codes`."""

    method: str
    encoder: str | None  # The name of the one that it reads with.
    changes: Path | None  # Our fine-tuning of that encoder. Only the stock one has any.
    codes: tuple[str, ...]  # Ids, so that it outlasts a rename.
    facts: tuple[str, ...]
    scaling: Scaling
    weights: np.ndarray
    offsets: np.ndarray
    shares: np.ndarray  # Of the training items that have the code.
    thresholds: np.ndarray  # With several codes an item, the chance from which one is suggested.
    calibration: np.ndarray  # Weighs `calibration_inputs`.
    importance: np.ndarray  # Of each kind of evidence, then of each fact.
    constants: dict[str, float]

    def predict_many(
        self, streams: Iterable[Stream], scheme: Scheme
    ) -> Iterator[list[dict[Item, CodeSuggestion]]]:
        """For each stream and message, its items' codes. A link scheme codes the top-level parents.

        `scheme` is today's: a merged code counts as its new one, and a retired one is left out.
        """
        for batch in batched(streams, lambda stream: len(stream.messages), CASES_AT_ONCE):
            found: list[list[dict[Item, CodeSuggestion]]] = [
                [{} for _ in x.messages] for x in batch
            ]
            pending = (
                (messages[case.position], case)
                for messages, stream in zip(found, batch, strict=True)
                for case in CaseSource(stream, scheme, self.changes).cases()
            )
            while part := list(islice(pending, CASES_AT_ONCE)):
                places, cases = zip(*part, strict=True)
                for place, case, codes in zip(
                    places, cases, self._suggest(cases, scheme), strict=False
                ):
                    place[case.item] = codes
            yield from found

    def chances(self, scores: np.ndarray) -> np.ndarray:
        """The chance that each code applies, from the regression's scores."""
        inputs = calibration_inputs(scores, self.shares, self.constants["spread_power"])
        return expit(inputs @ self.calibration)

    def _suggest(self, cases: Sequence[Case], scheme: Scheme) -> list[CodeSuggestion]:
        """One for each case; or none at all, if no code that was learnt is still on offer."""
        check_features(self.facts, cases[0].facts)
        names, merging = self._today(scheme)
        if not names:
            return []
        rows = self.scaling.rows(Measured(cases, self.encoder))
        learnt = self.chances(rows.times(self.weights) + self.offsets)
        if scheme.several:
            chances = np.minimum(learnt @ merging, 1)
            chosen = (learnt > self.thresholds) @ merging > 0
            confidence = np.where(chosen, chances, 1 - chances).prod(axis=1)
        else:
            chances = learnt @ merging / learnt.sum(axis=1, keepdims=True)
            favoured = chances / (self.shares @ merging) ** self.constants["rare_code_favour"]
            chosen = favoured.argmax(axis=1)[:, None] == np.arange(len(names))
            confidence = chances[chosen]
        return [
            CodeSuggestion(tuple(names[n] for n in np.flatnonzero(row) if names[n]), round(sure, 4))
            for row, sure in zip(chosen, confidence.tolist(), strict=True)
        ]

    def _today(self, scheme: Scheme) -> tuple[list[str], np.ndarray]:
        """The names on offer, and which of them each learnt code now counts as."""
        now = [
            x and x in scheme.by_id and scheme.standing(scheme.by_id[x]).name for x in self.codes
        ]
        names = [name for name in (*scheme.names, NO_CODE) if name in now]
        return names, np.array([[old == name for name in names] for old in now], np.float32)

    def top_features(self, count: int = 20) -> list[tuple[str, float]]:
        """Kinds of evidence and single facts, by their share in how far the scores vary."""
        named = zip(chain(self.scaling.widths(), self.facts), self.importance.tolist(), strict=True)
        return sorted((x for x in named if x[1]), key=lambda item: -item[1])[:count]

    def save(self, folder: Path) -> None:
        settings = {"encoder": self.encoder, "codes": self.codes, "weights": self.scaling.weights}
        arrays = {name: getattr(self, name) for name in _ARRAYS} | self.scaling.arrays
        manifest = Manifest(settings, self.facts, self.constants)
        parts = [self.changes] if self.changes else []
        write_model(folder, f"codes-{self.method}", manifest, *parts, **arrays)

    @classmethod
    def load(cls, method: str, folder: Path) -> "Coder":
        manifest, saved = read_model(folder, f"codes-{method}")
        settings = manifest.settings
        scaling = Scaling({x: saved[x] for x in saved if x not in _ARRAYS}, settings["weights"])
        return cls(
            method,
            settings["encoder"],
            next(map(folder.joinpath, manifest.parts), None),
            tuple(settings["codes"]),
            manifest.features,
            scaling,
            constants=manifest.constants,
            **{name: saved[name] for name in _ARRAYS},
        )


def calibration_inputs(scores: np.ndarray, shares: np.ndarray, power: float) -> np.ndarray:
    """Cases x codes x 3. A rare code's scores are small, so they are scaled up to compete."""
    columns = scores / (shares * (1 - shares)) ** power, logit(shares), np.float32(1)
    return np.stack(np.broadcast_arrays(*columns), axis=-1)
