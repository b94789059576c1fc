"""What each person may see and do. Pages and routes reach a stream only through `Visitor.view`."""

from dataclasses import dataclass, replace
from functools import cached_property

from threadwise.domain.layers import REFERENCE, Layer, links_in
from threadwise.domain.stream import Annotation, Links, Message, Stream
from threadwise.errors import ForbiddenError
from threadwise.store.assignments import Assignment, assignments_of
from threadwise.store.people import Person, Role, find_person
from threadwise.store.project import Project
from threadwise.store.settings import Settings
from threadwise.store.streams import load_stream


@dataclass(frozen=True)
class Visitor:
    """A signed-in person, for the length of one request or one run of a page."""

    project: Project
    person: Person

    @property
    def name(self) -> str:
        return self.person.name

    @cached_property
    def settings(self) -> Settings:
        return self.project.settings

    @property
    def first_name(self) -> str:
        """The name that they joined under, which no rename changes and nobody else can take."""
        former = self.settings.former_names.items()
        return next((old for old, now in former if now == self.name), self.name)

    @property
    def annotates(self) -> bool:
        """Everyone but a reader."""
        return self.person.role is not Role.READER

    @property
    def is_owner(self) -> bool:
        return self.person.role is Role.OWNER

    @property
    def adjudicates(self) -> bool:
        return self.person.role.adjudicates

    @property
    def sees_everything(self) -> bool:
        """Whether others' decisions, gold and the reference may reach this person."""
        return self.adjudicates or (self.annotates and self.settings.opened)

    @property
    def reads_solutions(self) -> bool:
        return self.sees_everything or not self.annotates

    def now(self) -> "Visitor":
        """As things stand at this moment, for a download or dialog that outlives its page's run."""
        person = find_person(self.project, self.name)
        if person is None or (self.person.invited and not person.invited):
            raise ForbiddenError("You are signed out. Reload the page to sign in.")
        return Visitor(self.project, person)

    def view(self, stream_id: str) -> "View":
        require(self.annotates)
        assigned = assignments_of(self.project, self.name, stream_id)
        return View(self, load_stream(self.project, stream_id), tuple(assigned))


@dataclass(frozen=True)
class View:
    """One stream as one person may know it."""

    visitor: Visitor
    _whole: Stream
    assigned: tuple[Assignment, ...]

    def is_blind(self, position: int) -> bool:
        """Whether this person must decide here without a suggestion or the reference."""
        return any(part.blind and position in part.positions for part in self.assigned)

    def tasks_at(self, position: int) -> tuple[str, ...]:
        """What this person's assignments ask of them here."""
        return next((part.tasks for part in self.assigned if position in part.positions), ())

    @property
    def unmasked(self) -> Stream:
        """For reading texts and ids without copying a long stream. Its answers may be hidden."""
        return self._whole

    def message(self, position: int) -> Message:
        """The message without whatever is hidden from this person. Cheap at any stream size."""
        message = self._whole.messages[position]
        return message if self.visitor.sees_everything else own_work(message, self.visitor.name)

    @cached_property
    def stream(self) -> Stream:
        """Every `message`."""
        if self.visitor.sees_everything:
            return self._whole
        positions = range(len(self._whole.messages))
        return replace(self._whole, messages=tuple(map(self.message, positions)))

    @cached_property
    def known_links(self) -> Links:
        """What may inform suggestions: own decisions, then any reference that is on show."""
        reference = links_in(self._whole, REFERENCE) if self.visitor.sees_everything else {}
        known = {child: links for child, links in reference.items() if not self.is_blind(child)}
        return {**known, **links_in(self._whole, Layer.of(self.visitor.name))}


def own_work(message: Message, annotator: str) -> Message:
    """The message with one person's decisions only. Extra keys go too: they can hint at answers."""
    own = {name: mine for name, mine in message.by.items() if name == annotator}
    return replace(message.with_answers(Annotation()), by=own, adjudicated=None, extra={})


def require(allowed: bool) -> None:
    if not allowed:
        raise ForbiddenError("Your role in this project does not allow that.")
