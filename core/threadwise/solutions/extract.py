"""One card for each conversation of a stream."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from threadwise.domain.gold import with_gold
from threadwise.domain.labels import RICH
from threadwise.domain.stream import Stream
from threadwise.models.archive import BatchWork
from threadwise.models.prediction import Models, all_completed_links
from threadwise.solutions.card import Card, Outcome, Passage, Review
from threadwise.solutions.judge import shipped_judge
from threadwise.solutions.posts import (
    CONFIRMATION,
    FAILED,
    LabelledPost,
    Sentence,
    posts_by_conversation,
)
from threadwise.text import looks_like_code, with_sentences

TITLE_LENGTH = 120
OPENING_LENGTH = 10_000
MOST_CONVERSATIONS_IN_A_THREAD = 5
_BLANK_SUBJECT = re.compile(r"(\[[\w.-]+\])?\W*(no subject\W*)?", re.IGNORECASE)


def card_job(models: Models) -> BatchWork[list[Card]]:
    """`cards_of` for `archive.run`."""
    _ = models.links, models.sentences  # A damaged model is one error, not one in every stream.
    return partial(cards_of, models=models)


def cards_of(streams: Sequence[Stream], models: Models) -> Iterator[list[Card]]:
    """Each stream's cards. Gold links and labels are used as they are, and the rest predicted."""
    streams = [with_gold(with_sentences(stream), models.labels) for stream in streams]
    links = all_completed_links(streams, models.links)
    suggested = models.sentences.predict_many(streams, links, labels=RICH, glossary=models.glossary)
    for stream, its_links, its_labels in zip(streams, links, suggested, strict=True):
        conversations = posts_by_conversation(stream, its_links, its_labels, models.labels)
        yield stream_cards(stream, list(conversations))


def stream_cards(stream: Stream, conversations: Sequence[Sequence[LabelledPost]]) -> list[Card]:
    # A thread's title states its first problem. A channel's name states none.
    sizes = [len(posts) for posts in conversations]
    is_thread = len(sizes) <= MOST_CONVERSATIONS_IN_A_THREAD or 2 * sizes[0] >= sum(sizes)
    title = stream.title if is_thread and not _BLANK_SUBJECT.fullmatch(stream.title or "") else None
    return [_card(stream.id, None if n else title, posts) for n, posts in enumerate(conversations)]


def _card(stream_id: str, title: str | None, posts: Sequence[LabelledPost]) -> Card:
    def passages(part: Callable[[LabelledPost], list[Sentence]]) -> tuple[Passage, ...]:
        return tuple(_passage(post, sentence) for post in posts for sentence in part(post))

    judge, opener = shipped_judge(), posts[0]
    outcome = judge.outcome(posts)
    confirmation = passages(lambda post: post.labelled(CONFIRMATION))
    problem = passages(lambda post: post.problem)
    opening = (opener.words or opener.message.text)[:OPENING_LENGTH]
    summary = next((passage.text for passage in problem if not passage.code), opening)
    return Card(
        stream_id,
        opener.message.id,
        title=title or _shortened(summary) or stream_id,
        outcome=outcome,
        review=_review(posts),
        author=opener.message.author,
        time=opener.message.time,
        replies=len(posts) - 1,
        problem=problem,
        resolution=passages(lambda post: post.steps),
        failed=passages(lambda post: post.labelled(FAILED)),
        confirmation=confirmation if outcome is Outcome.SOLVED else (),
        answers=judge.answers(posts),
        opening=opening,
    )


def _passage(post: LabelledPost, sentence: Sentence) -> Passage:
    message, start, end = post.message, sentence.start, sentence.end
    text = message.text[start:end]
    lines = text.splitlines()[:10]
    is_code = text.startswith("```") or 2 * sum(map(looks_like_code, lines)) > len(lines)
    return Passage(text, message.id, start, end, message.author, sentence.reviewed, is_code)


def _review(posts: Sequence[LabelledPost]) -> Review:
    has_gold = [sentence.has_gold for post in posts for sentence in post.sentences]
    if not any(has_gold):
        return Review.PREDICTED
    return Review.REVIEWED if all(has_gold) else Review.PARTLY_REVIEWED


def _shortened(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= TITLE_LENGTH else line[: TITLE_LENGTH - 1].rsplit(" ", 1)[0] + "…"
