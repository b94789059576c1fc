"""A project's streams with one source of answers at their top level, ready for any writer."""

from collections.abc import Iterator
from dataclasses import replace

from threadwise.domain.layers import GOLD, Layer, in_layer
from threadwise.domain.stream import Annotation, Stream
from threadwise.errors import NotFoundError
from threadwise.models.prediction import predict
from threadwise.store.access import own_work
from threadwise.store.activity import annotators
from threadwise.store.project import Project
from threadwise.store.streams import load_streams
from threadwise.store.versions import active_models


def gold_streams(project: Project) -> Iterator[Stream]:
    """Gold on top, with the reference and everyone's decisions: all that an import needs."""
    return (in_layer(stream, GOLD) for stream in load_streams(project))


def annotator_streams(project: Project, name: str) -> Iterator[Stream]:
    """One annotator's decisions, and nothing of anyone else's or of the reference."""
    if name not in (known := annotators(project)):
        raise NotFoundError(
            f"{name!r} has no decisions here. Annotators: {', '.join(known) or 'none yet'}."
        )
    return (_only(stream, name) for stream in load_streams(project))


def predicted_streams(project: Project) -> Iterator[Stream]:
    """Predictions on top. The reference is kept, so an import never takes them for gold."""
    models = active_models(project)
    return (predict(stream, models) for stream in load_streams(project))


def _only(stream: Stream, name: str) -> Stream:
    # The empty reference keeps an import from taking one person's answers for the file's own.
    own = (replace(own_work(message, name), reference=Annotation()) for message in stream.messages)
    return in_layer(replace(stream, messages=tuple(own)), Layer.of(name))
