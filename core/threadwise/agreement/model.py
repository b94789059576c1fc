"""A model as one more annotator."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Annotation, Message, Stream
from threadwise.evaluation.blocks import digest
from threadwise.models.prediction import Models, Task, predict_many
from threadwise.store.project import Project
from threadwise.store.versions import active_models, active_versions, seen_by


@dataclass(frozen=True)
class ModelAnnotator:
    models: Models = field(default_factory=Models)
    # Digests of the messages that it trained on, where it would only repeat the annotators.
    seen: Mapping[Task, Collection[str]] = field(default_factory=dict)

    def annotate(self, streams: Sequence[Stream], name: str, labels: LabelSet) -> Iterator[Stream]:
        """The streams with this model's answers under `name`, wherever a person gave one too."""
        given = [a for stream in streams for m in stream.messages for a in m.by.values()]
        only: Task | None = None if any(a.sentences for a in given) else "links"
        predictions = predict_many(streams, replace(self.models, labels=labels), only=only)
        for stream, predicted in zip(streams, predictions, strict=True):
            messages = (
                replace(m, by={**m.by, name: self._answers(m, guess)}) if m.by else m
                for m, guess in zip(stream.messages, predicted.messages, strict=True)
            )
            yield replace(stream, messages=tuple(messages))

    def _answers(self, message: Message, predicted: Message) -> Annotation:
        def asked(task: Task, answered: bool) -> bool:
            return answered and digest(message) not in self.seen.get(task, ())

        given = message.by.values()
        links = asked("links", any(a.parents is not None for a in given))
        sentences = asked("sentences", any(a.sentences for a in given))
        return Annotation(
            predicted.parents if links else None, predicted.answers.sentences if sentences else ()
        )


def project_model(project: Project) -> ModelAnnotator:
    """The models that make this project's suggestions."""
    seen = {task: seen_by(project, version) for task, version in active_versions(project).items()}
    return ModelAnnotator(active_models(project), seen)
