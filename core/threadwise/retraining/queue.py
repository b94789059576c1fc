"""The order in which a person's work is offered."""

from threadwise.retraining.uncertainty import uncertainties
from threadwise.store.activity import queue
from threadwise.store.assignments import Assignment
from threadwise.store.project import Project


def ordered_queue(project: Project, annotator: str) -> list[Assignment]:
    """Blind work first, then, if the owner asks for it, whatever the models are least sure of."""
    parts = queue(project, annotator)
    if not project.settings.uncertain_first:
        return parts
    doubt = uncertainties(project, {part.stream for part in parts})
    return sorted(parts, key=lambda part: -2 if part.blind else -doubt.get(part.stream, 0))
