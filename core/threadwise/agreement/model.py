"""A model as one more annotator."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from threadwise.domain.answers import annotation_of, answers_of
from threadwise.domain.item import LINKS
from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Annotation, Message, Stream
from threadwise.evaluation.blocks import digest
from threadwise.models.prediction import Models, predict_many
from threadwise.store.project import Project
from threadwise.store.versions import active_models, active_versions, seen_by


@dataclass(frozen=True)
class ModelAnnotator:
    models: Models = field(default_factory=Models)
    # Digests of the messages that it trained on, where it would only repeat the annotators.
    seen: Mapping[str, Collection[str]] = field(default_factory=dict)

    def annotate(self, streams: Sequence[Stream], name: str, labels: LabelSet) -> Iterator[Stream]:
        """The streams with this model's answers under `name`, wherever a person gave one too."""
        asked = {task for x in streams for m in x.messages for task in _tasks_answered(m)}
        # Links always, so that codes follow the model's own and not the reference's.
        only = [task for task in self.models.tasks if task in asked | {LINKS}]
        predictions = predict_many(streams, replace(self.models, labels=labels), only=only)
        for stream, predicted in zip(streams, predictions, strict=True):
            messages = (
                replace(m, by={**m.by, name: self._answers(m, guess)}) if m.by else m
                for m, guess in zip(stream.messages, predicted.messages, strict=True)
            )
            yield replace(stream, messages=tuple(messages))

    def _answers(self, message: Message, predicted: Message) -> Annotation:
        key = digest(message)
        asked = {task for task in _tasks_answered(message) if key not in self.seen.get(task, ())}
        guesses = {
            item: answer
            for item, answer in answers_of(predicted.answers).items()
            if item in predicted.predicted and item.task in asked and item.kind != "phrase"
        }
        return annotation_of(guesses) or Annotation()


def _tasks_answered(message: Message) -> set[str]:
    return {item.task for answers in message.by.values() for item in answers_of(answers)}


def project_model(project: Project) -> ModelAnnotator:
    """The models that make this project's suggestions."""
    seen = {task: seen_by(project, version) for task, version in active_versions(project).items()}
    return ModelAnnotator(active_models(project), seen)
