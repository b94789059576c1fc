"""Train one task's new model, and score it against the one in use on gold that neither has seen."""

import hashlib
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

import msgspec

from threadwise.errors import InputError
from threadwise.evaluation.blocks import HELD_OUT_ONE_IN, Block, digest
from threadwise.metrics.counts import Counts
from threadwise.models.interface import Model
from threadwise.models.methods import Method, find_method, methods_of, trainable
from threadwise.models.records import (
    ANNOTATORS,
    CURRENT,
    GUESSING,
    NEW,
    Recipe,
    Scorecard,
    Version,
)
from threadwise.models.tasks import CodingTask, LabelTask, ModelTask, SchemeTask
from threadwise.progress import Progress, part_of, silent, steps
from threadwise.retraining.evidence import GoldEvidence, GoldQuestion, Values, blocks_of, guesses
from threadwise.retraining.incumbent import Incumbent
from threadwise.retraining.scoring import LEVEL, Sheet
from threadwise.retraining.verdict import NEEDS, Rival, is_enough, judge, shortfall
from threadwise.store.files import write_json
from threadwise.store.versions import HELD_OUT, MODEL, SEEN, HeldOutAnswers

MORE_GOLD = 1.25  # What makes the model in use a forerunner of the new one.
CORRECTIONS_WORTH_A_CHECK = 20
MANY_LEFT_STANDING = 0.1  # Of the gold.
AMPLE = 100  # With fewer items of the best kind to judge by, the next kind is added.
ONLY_CORRECTIONS = (
    "Corrections show only where the model in use is wrong, so they cannot tell which is better. "
    "A short random check can, and so can some threads reviewed in full."
)


@dataclass(frozen=True)
class Learner:
    """One method, set to learn one task in one way."""

    task: ModelTask
    method: Method
    adapts: bool
    seed: int

    @classmethod
    def of(cls, task: ModelTask, recipe: Recipe) -> "Learner":
        method = find_method(task.family, recipe.method(task.family))
        if method.learns == "nothing" or method.phrases:
            choices = ", ".join(x.name for x in trainable(task.family))
            raise InputError(f"Cannot retrain {method.name!r}. Choose from: {choices}.")
        adapts = recipe.start == "shipped" and method.learns == "by adapting"
        return cls(task, method, adapts, recipe.seed)

    def base(self) -> Model | None:
        return self.method.load() if self.adapts else None

    def fit(
        self, evidence: GoldEvidence, questions: Iterable[GoldQuestion], progress: Progress = silent
    ) -> Model:
        if not (streams := evidence.streams(questions)):
            raise InputError(f"There is no gold for {self.task.name} to train on.")
        base = self.base()
        return self.task.fit(self.method, streams, base=base, seed=self.seed, progress=progress)


@dataclass
class Trial:
    learner: Learner
    evidence: GoldEvidence
    incumbent: Incumbent
    agreement: Sheet
    everything: Sequence[Block] = ()  # All of the project's blocks, where corrections must judge.
    _found: Values = field(default_factory=dict)  # Each by a new model that did not train on it.
    _stand_ins: dict[int, Model] = field(default_factory=dict)
    _folds: int = 0

    def run(self, folder: Path, progress: Progress) -> Version:
        """Write the new model's files in `folder`, and say how it fared."""
        learner, evidence, task = self.learner, self.evidence, self.learner.task
        if not self._trained_on:
            amount, advice = (
                "too little" if evidence.gold else "no",
                shortfall(task, [*evidence.gold]),
            )
            raise InputError(f"There is {amount} gold for {task.name} to train on. {advice}")
        training = filter(self._is_trained_on, evidence.questions)
        learner.fit(evidence, training, part_of(progress, 0, 0.4)).save(folder / MODEL)
        saved = learner.method.load(folder / MODEL)  # What is scored is what was saved.
        card = self._scorecard(saved, part_of(progress, 0.4, 1))
        write_json(folder / SEEN, sorted(self._seen))
        stored = evidence.scored_as.stored
        # Undecided items too, or the next trial would keep only the corrected ones of a message.
        answers = {
            x.key: stored(y) for x, y in self._found.items() if digest(x.message) in self._seen
        }
        write_json(folder / HELD_OUT, HeldOutAnswers(self._conditions, answers))
        is_own = isinstance(task, SchemeTask)
        return Version(
            task=task.id,
            method=learner.method.name,
            start="shipped" if learner.adapts else "scratch",
            seed=learner.seed,
            labels=_codes(task),
            glossary_terms=len(task.glossary) if isinstance(task, LabelTask) else 0,
            trained_on=len(self._trained_on),
            fingerprint=self._fingerprint(),
            created=datetime.now(UTC).isoformat(timespec="seconds"),
            scorecard=card,
            scheme_unit=task.unit if is_own else "",
            left_standing=sum(map(self._is_trained_on, evidence.left_standing)),
            encoder=learner.method.encoder_of(saved),
            by_default=learner.method == find_method(task.family),
        )

    def _is_trained_on(self, question: GoldQuestion) -> bool:
        """A scheme starts from nothing and needs every answer. The others leave the first fold."""
        return self.learner.task.family == "codes" or self.evidence.fold(question) != 0

    @cached_property
    def _trained_on(self) -> list[GoldQuestion]:
        return list(filter(self._is_trained_on, self.evidence.gold))

    @cached_property
    def _seen(self) -> set[str]:
        return {digest(question.message) for question in self._trained_on}

    @cached_property
    def _conditions(self) -> str:
        scored_as = self.evidence.scored_as
        labels = scored_as.labels.name if isinstance(scored_as, LabelTask) else ""
        return f"{labels} by {'message' if self.evidence.deals_messages else 'block'}"

    def _scorecard(self, saved: Model, progress: Progress) -> Scorecard:
        evidence, task = self.evidence, self.evidence.scored_as
        blind = self._judgeable(evidence.blind)
        fair = self._fairest(blind, blind + self._judgeable(evidence.reviewed))
        if not is_enough(task, fair) and (card := self._on_corrections(saved, progress)):
            return card
        questions = self._cross_validate(saved, fair, progress)
        current = self._current(questions)
        before, after = self._sheets(questions, evidence.gold, current)
        gain, better, verdict = judge(before, after, self._rival)
        is_unclear = not is_enough(task, questions) or (not better and self._is_glimpsed(questions))
        needs_check = is_unclear and len(evidence.corrections) >= CORRECTIONS_WORTH_A_CHECK
        if needs_check:
            better, verdict = False, ONLY_CORRECTIONS
        elif not is_enough(task, questions):
            better, verdict = (
                False,
                f"There is too little gold to judge by. {shortfall(task, questions)}",
            )
        sheets = {NEW: after, CURRENT if self.incumbent.model else GUESSING: before}
        sheets |= self._baselines(questions)
        if self.agreement.clusters:
            sheets[ANNOTATORS] = self.agreement
        is_sound = is_enough(task, questions) and task is self.learner.task
        return Scorecard(
            scores=tuple(sheet.estimate(name) for name, sheet in sheets.items()),
            gain=gain,
            blind=set(blind).issuperset(questions),
            better=better,
            verdict=verdict,
            folds=self._folds,
            level=LEVEL,
            compared_with=self.incumbent.name,
            collapsed=task is not self.learner.task,
            needs_check=needs_check,
            codes=_by_code(after) if is_sound else {},
            current_codes=_by_code(before) if is_sound and self.incumbent.model else {},
        )

    def _fairest(self, blind: list[GoldQuestion], whole: list[GoldQuestion]) -> list[GoldQuestion]:
        """An accepted suggestion flatters the model that made it, so blind answers come first."""
        kinds = [blind, whole]
        if self._is_glimpsed(whole):
            kinds[:0] = [[x for x in kind if not self._is_glimpsed([x])] for kind in kinds]
        task = self.evidence.scored_as
        return next((x for x in kinds if len(x) >= AMPLE and is_enough(task, x)), whole)

    def _is_glimpsed(self, questions: Iterable[GoldQuestion]) -> bool:
        """Suggestions carry what their model trained on, so learning from many gives that away."""
        is_many = len(self.evidence.left_standing) > MANY_LEFT_STANDING * len(self.evidence.gold)
        return is_many and any(digest(x.message) in self.incumbent.seen for x in questions)

    def _on_corrections(self, saved: Model, progress: Progress) -> Scorecard | None:
        """Judge on all of the project, with the current model right wherever nobody said otherwise.

        No choice of what to correct can make that favour the new model, so a gain here is real.
        """
        task, model = self.evidence.scored_as, self.incumbent.model
        if not (self.everything and model):
            return None
        standing = {question: x[0] for question, x in guesses(task, model, self.everything).items()}
        wanted = standing | self.evidence.gold
        questions = self._cross_validate(saved, self._judgeable(list(wanted)), progress)
        if not is_enough(task, questions):
            return None
        uncorrected = {
            question: standing[question]
            for question in questions
            if question not in self.evidence.gold
        }
        gain, better, verdict = judge(
            *self._sheets(questions, wanted, self._current(questions) | uncorrected)
        )
        if not better:
            return None
        name, collapsed = self.incumbent.name, task is not self.learner.task
        return Scorecard((), gain, False, True, verdict, self._folds, LEVEL, name, True, collapsed)

    def _judgeable(self, questions: Sequence[GoldQuestion]) -> list[GoldQuestion]:
        """Those that the current model can be asked about, with no twin in another fold."""
        folds: dict[str, set[int]] = {}
        for question in self.evidence.gold:
            folds.setdefault(digest(question.message), set()).add(self.evidence.fold(question))
        return [
            question
            for question in questions
            if len(folds.get(name := digest(question.message), ())) < 2
            and (name not in self.incumbent.seen or question.key in self._remembered)
        ]

    def _cross_validate(
        self, saved: Model, questions: Sequence[GoldQuestion], progress: Progress
    ) -> list[GoldQuestion]:
        """Answer the first fold's questions and, while those are few, the next folds'.

        One fold of an hour's work is too little to prove even a large gain. Where the new model
        has trained on a fold, a stand-in that is trained in the same way without it answers.
        """
        evidence, task = self.evidence, self.evidence.scored_as
        answered: list[GoldQuestion] = []
        self._folds = 0
        for fold, share in steps(progress, range(HELD_OUT_ONE_IN)):
            held_out = [question for question in questions if evidence.fold(question) == fold]
            if not held_out or len(answered) >= NEEDS[task.family].plenty:
                continue
            share(0, f"Scoring {task.title} on held-out gold")
            with suppress(InputError):  # The other folds may hold too little to train on.
                model = self._stand_in(fold) if self._is_trained_on(held_out[0]) else saved
                found = guesses(task, model, blocks_of(held_out))
                self._found |= {x: found[x][0] for x in found if evidence.fold(x) == fold}
                answered += held_out
                self._folds += 1
        return answered

    def _stand_in(self, fold: int) -> Model:
        if fold not in self._stand_ins:
            evidence = self.evidence
            others = (
                question for question in evidence.questions if evidence.fold(question) != fold
            )
            self._stand_ins[fold] = self.learner.fit(evidence, others)
        return self._stand_ins[fold]

    @cached_property
    def _remembered(self) -> dict[str, list[str]]:
        held_out = self.incumbent.held_out
        return held_out.answers if held_out.conditions == self._conditions else {}

    def _current(self, questions: Sequence[GoldQuestion]) -> Values:
        """The current model's answers. For what it trained on, those of its own stand-ins."""
        task, model = self.evidence.scored_as, self.incumbent.model
        if model is None:
            return self._guessed(questions)
        remembered = self._remembered
        values = {x: task.restored(remembered[x.key]) for x in questions if x.key in remembered}
        if self._is_glimpsed(values):
            values = self._best([*values], values, self._self_taught(model, [*values]))
        found = guesses(task, model, blocks_of(x for x in questions if x not in values))
        return {question: guess[0] for question, guess in found.items()} | values

    def _self_taught(self, model: Model, questions: Sequence[GoldQuestion]) -> Values:
        """The answers of stand-ins for the current model that have had the same glimpse.

        They learn from all of its suggestions, with the corrections undone.
        """
        evidence, task, version = self.evidence, self.evidence.scored_as, self.incumbent.version
        assert version
        method = find_method(version.family, version.method)
        learner = Learner(evidence.task, method, version.start == "shipped", version.seed)
        suggested = guesses(task, model, blocks_of(evidence.corrections))
        taught = evidence.as_suggested(self.incumbent.seen, suggested)
        answers: Values = {}
        for fold in set(map(evidence.fold, questions)):
            held_out = [x for x in questions if evidence.fold(x) == fold]
            with suppress(InputError):
                rival = learner.fit(
                    taught, (x for x in taught.questions if evidence.fold(x) != fold)
                )
                found = guesses(task, rival, blocks_of(held_out))
                answers |= {x: found[x][0] for x in held_out if x in found}
        return answers

    def _guessed(self, questions: Sequence[GoldQuestion]) -> Values:
        """The better of two guesses: the commonest answer, or answers drawn as often as given."""
        given = list(self.evidence.gold.values())
        commonest = dict.fromkeys(questions, Counter(given).most_common(1)[0][0])
        drawn = dict(zip(questions, random.Random(0).choices(given, k=len(questions)), strict=True))
        return self._best(questions, commonest, drawn)

    def _best(self, questions: Sequence[GoldQuestion], *answers: Values) -> Values:
        task, gold = self.evidence.scored_as, self.evidence.gold
        scored = [question for question in questions if question in gold]
        return max(
            answers,
            key=lambda x: (
                Sheet.of(task, scored, gold, x).scores.f1(task.average, codes=task.codes) or 0
            ),
        )

    def _sheets(
        self, questions: Sequence[GoldQuestion], wanted: Values, current: Values
    ) -> tuple[Sheet, Sheet]:
        task = self.evidence.scored_as
        return Sheet.of(task, questions, wanted, current), Sheet.of(
            task, questions, wanted, self._found
        )

    def _baselines(self, questions: Sequence[GoldQuestion]) -> dict[str, Sheet]:
        task, found = self.evidence.scored_as, {}
        if task.family == "codes":
            found = {GUESSING: self._guessed(questions)} if self.incumbent.model else {}
        else:
            for method in (x for x in methods_of(task.family) if x.baseline):
                guessed = guesses(task, method.load(), blocks_of(questions))
                found[method.title] = {question: guess[0] for question, guess in guessed.items()}
        return {name: Sheet.of(task, questions, self.evidence.gold, x) for name, x in found.items()}

    @property
    def _rival(self) -> Rival:
        old = self.incumbent
        if old.model is None:
            return "guessing"
        is_forerunner = (
            old.version
            and old.version.family == "codes"
            and old.version.method == self.learner.method.name
            and old.seen <= self._seen
            and len(self._trained_on) >= MORE_GOLD * old.version.trained_on
        )
        return "forerunner" if is_forerunner else "model"

    def _fingerprint(self) -> str:
        """Changes with anything that the model could have learned from."""
        task, hashed = self.learner.task, hashlib.sha256()
        for stream in self.evidence.streams(self._trained_on):
            for m in stream.messages:
                content = [stream.title, m.text, m.author, m.time, m.notice, m.parents]
                hashed.update(msgspec.json.encode(content))
        values = self.evidence.gold | self.evidence.left_standing
        answers = [(x.key, value) for x, value in values.items() if self._is_trained_on(x)]
        hashed.update(msgspec.json.encode([answers, getattr(task, "glossary", ())]))
        return hashed.hexdigest()[:16]


def _codes(task: ModelTask) -> tuple[str, ...]:
    if isinstance(task, SchemeTask):
        return tuple(code.id for code in task.scheme.offered)
    return task.labels.names if isinstance(task, LabelTask) else ()


def _by_code(sheet: Sheet) -> dict[str, Counts]:
    if not isinstance(sheet.task, CodingTask):
        return {}
    return {code.id: sheet.scores.by_code[code.name] for code in sheet.task.scheme.offered}
