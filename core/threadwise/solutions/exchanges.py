"""A stream's conversations as the models read them. The slow half of making a card."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from threadwise.domain.conversation import conversations
from threadwise.domain.labels import IGNORE, RICH
from threadwise.domain.layers import GOLD, in_layer
from threadwise.domain.stream import Links, Message, Stream
from threadwise.domain.suggestion import LabelSuggestion
from threadwise.models.prediction import Models, all_completed_links
from threadwise.sentences import question_groups
from threadwise.solutions.card import APPROVED, HIDDEN, OUTCOME, SUMMARY, TITLE
from threadwise.text import with_sentences

FAILED, CONFIRMATION = ASIDES = ("RESOLUTION_SUGGESTION", "CONFIRMATION")
MOST_CONVERSATIONS_IN_A_THREAD = 5

Chances = tuple[float, ...]  # Of solved, answered and open.
Suggested = Sequence[tuple[LabelSuggestion, ...]]


@dataclass(frozen=True, slots=True)
class GuessedPost:
    message: str
    parents: tuple[str, ...]
    labels: tuple[LabelSuggestion, ...]  # Of the rich set.


@dataclass(frozen=True, slots=True)
class Exchange:
    """One conversation, with no gold label in it, so it outlasts corrections to its card."""

    posts: tuple[GuessedPost, ...]
    title: str | None = None  # The stream's, where that is about this conversation.
    ending: Chances | None = None  # From a sentence model that has an outcome head.


def exchanges_of(
    streams: Sequence[Stream], models: Models
) -> Iterator[tuple[Stream, list[Exchange]]]:
    """Each stream with gold at its top level, and its conversations. Gold links are kept."""
    streams = [in_layer(with_sentences(stream), GOLD, models.labels) for stream in streams]
    links = all_completed_links(streams, models.links)
    for stream, its_links, read in zip(streams, links, _read(streams, links, models), strict=True):
        yield stream, stream_exchanges(stream, its_links, *read)


def stream_exchanges(
    stream: Stream, links: Links, suggested: Suggested, endings: Mapping[int, Chances]
) -> list[Exchange]:
    def post(n: int) -> GuessedPost:
        parents = tuple(stream.messages[parent].id for parent in links.get(n, ()))
        return GuessedPost(stream.messages[n].id, parents, tuple(suggested[n]))

    def ending(group: list[int]) -> Chances | None:
        return next((tuple(map(float, endings[n])) for n in group if n in endings), None)

    groups = _conversations(stream, links)
    title = stream.title if groups and _is_one_thread(stream, groups) else None
    return [
        Exchange(tuple(map(post, group)), None if n else title, ending(group))
        for n, group in enumerate(groups)
    ]


def _read(
    streams: Sequence[Stream], links: Sequence[Links], models: Models
) -> Iterator[tuple[Suggested, Mapping[int, Chances]]]:
    """A project's own model may never have met a failed suggestion or a confirmation.

    The shipped one then looks for those among the sentences that it ignores.
    """

    def read(models: Models) -> Iterator[tuple[Suggested, Mapping[int, Chances]]]:
        found = models.sentences.read_many(streams, links, labels=RICH, glossary=models.glossary)
        return ((reading.suggestions, reading.outcomes) for reading in found)

    # With three labels it has met at most the few that were moved on cards.
    needed = ASIDES if {*ASIDES} <= {*models.labels.names} else RICH.names
    if not models.sentence_folder or models.sentences.labels >= {*needed}:
        yield from read(models)
        return
    for (coarse, _), (fine, endings) in zip(read(models), read(Models()), strict=True):
        yield [tuple(map(_refined, *pair)) for pair in zip(coarse, fine, strict=True)], endings


def _refined(own: LabelSuggestion, shipped: LabelSuggestion) -> LabelSuggestion:
    return shipped if own.label == IGNORE == RICH.collapse(shipped.label) else own


def _is_one_thread(stream: Stream, groups: list[list[int]]) -> bool:
    """A thread's title states its first problem. A channel's name states none."""
    threads = {stream.thread_at[group[0]] for group in groups}
    if len(threads) > 1 or (stream.title or "").startswith("#"):
        return False
    sizes = [len(group) for group in groups]
    return len(sizes) <= MOST_CONVERSATIONS_IN_A_THREAD or 2 * sizes[0] >= sum(sizes)


def _conversations(stream: Stream, links: Links) -> list[list[int]]:
    """The positions on each card. None leaves a stated thread, and a corrected one stays put."""
    messages = stream.messages
    homes = {n: group[0] for group in _linked_groups(stream, links) for n in group}
    members = defaultdict(list)
    for n in sorted(homes):
        parent = next((parent for parent in links.get(n, ()) if parent in homes), None)
        kept = stream.positions.get(_kept_under(messages[n]))
        if kept == n and not stream.links.get(n):
            homes[n] = n
        elif kept in homes and n not in stream.links:
            homes[n] = homes[kept]
        elif parent is not None:
            homes[n] = homes[parent]
        members[homes[n], stream.thread_at[n]].append(n)
    return list(members.values())


def _linked_groups(stream: Stream, links: Links) -> list[list[int]]:
    """As the labeller groups them, which mends a broken thread, unless gold splits the stream."""
    spoken = {n for n, message in enumerate(stream.messages) if not message.notice}
    if not any(stream.links.get(n) == () for n in sorted(spoken)[1:]):
        return question_groups(stream, links)
    groups = conversations(links, len(stream.messages))
    return sorted(filter(None, ([n for n in group if n in spoken] for group in groups)))


def _kept_under(message: Message) -> str:
    """The first message of the card that people's decisions tie this one to, or ""."""
    if tie := message.codes.get(APPROVED) or message.codes.get(HIDDEN):
        return str(tie.value)
    return message.id if message.codes.keys() & {OUTCOME, TITLE, SUMMARY} else ""
