"""A simulated annotator, who knows the right answers and works in one of several ways."""

from dataclasses import replace

from threadwise.domain.answers import answers_of
from threadwise.domain.stream import Annotation
from threadwise.models.prediction import predict_many
from threadwise.store.log import Edit, record
from threadwise.store.versions import active_models


def unanswered(stream):
    messages = (replace(m.with_answers(Annotation()), by={}) for m in stream.messages)
    return replace(stream, messages=tuple(messages))


def work(project, streams, task, manner, *, name="Ada", most=None):
    """Store the streams' answers: "blind", "in full", "corrections" or "corrected messages".

    The last accepts the other suggestions of each message that needs a correction.
    """
    book, models, edits = project.settings.codebook, active_models(project), []
    shown = streams if manner == "blind" else predict_many(map(unanswered, streams), models)
    for stream, predicted in zip(streams, shown, strict=True):
        for message, guess in zip(stream.messages, predicted.messages, strict=True):
            wanted = {x: y.value for x, y in answers_of(message.answers).items() if x.task == task}
            if task == "sentences":
                wanted = {x: book.labels.show(y) for x, y in wanted.items() if x.kind == "sentence"}
            found = {} if manner == "blind" else answers_of(guess.answers)
            wrong = [x for x in wanted if x not in found or found[x].value != wanted[x]]
            chosen = {"corrections": wrong, "corrected messages": wrong and wanted}.get(
                manner, wanted
            )
            for item in chosen:
                stored, value = book.identified(item, wanted[item])
                suggestion = found[item].value if item in found else None
                edits.append(
                    Edit(
                        stream.id,
                        message.id,
                        value=value,
                        suggestion=suggestion,
                        **stored._asdict(),
                    )
                )
    assert not record(project, name, edits[:most]).refused
    return len(edits[:most])
