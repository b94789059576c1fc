"""One card for each conversation of a stream."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from threadwise.domain.labels import LabelSet
from threadwise.domain.stream import Stream
from threadwise.models.archive import BatchWork
from threadwise.models.prediction import Models
from threadwise.solutions.card import (
    APPROVED,
    APPROVED_SIZE,
    HIDDEN,
    OUTCOME,
    SUMMARY,
    TITLE,
    WEB_ADDRESS,
    Card,
    Outcome,
    Part,
    Quotation,
    Review,
    part_item,
)
from threadwise.solutions.exchanges import Exchange, exchanges_of
from threadwise.solutions.judge import Judge, shipped_judge
from threadwise.solutions.posts import LabelledPost, LabelledSentence, decided, posts_of
from threadwise.solutions.titles import telling_terms, title_of
from threadwise.text import looks_like_code

OPENING_LENGTH = 10_000
TITLE_CANDIDATES = 6


def card_job(models: Models, judge: Judge | None = None) -> BatchWork[list[Card]]:
    """`cards_of` for `archive.run`."""
    _ = models.links, models.sentences  # A damaged model is one error, not one in every stream.
    return partial(cards_of, models=models, judge=judge)


def cards_of(
    streams: Sequence[Stream], models: Models, judge: Judge | None = None
) -> Iterator[list[Card]]:
    """Each stream's cards. Gold is used as it is, and the rest predicted."""
    for stream, exchanges in exchanges_of(streams, models):
        yield [card_of(x, stream, models.labels, judge or shipped_judge()) for x in exchanges]


def card_of(exchange: Exchange, stream: Stream, labels: LabelSet, judge: Judge) -> Card:
    """The card of one conversation of a stream that has gold at its top level."""
    everything = posts_of(exchange, stream, labels)
    posts = [post for post in everything if not post.is_notice]
    opener = posts[0].message
    if (chosen := decided(opener, OUTCOME)) in list(Outcome):
        outcome, confidence = Outcome(chosen), 1.0
    else:
        outcome, confidence = judge.outcome(posts, exchange.ending)
    parts: dict[Part, list[Quotation]] = {part: [] for part in Part}
    for post in posts:
        for part, quotation in quotations_of(post, outcome):
            parts[part].append(quotation)

    opening = _opening(posts[0])[:OPENING_LENGTH]
    prose = [x.text for x in parts[Part.PROBLEM] if not x.code][:TITLE_CANDIDATES]
    title, summary, url = decided(opener, TITLE), decided(opener, SUMMARY), opener.extra.get("url")
    has_subject = telling_terms(exchange.title or "") > 1
    return Card(
        stream.id,
        opener.id,
        title=title or title_of(exchange.title, prose or [opening]) or stream.id,
        outcome=outcome,
        review=_review(everything, parts, outcome),
        author=opener.author,
        time=opener.time,
        replies=len(posts) - 1,
        problem=tuple(parts[Part.PROBLEM]),
        resolution=tuple(parts[Part.RESOLUTION]),
        failed=tuple(parts[Part.FAILED]),
        confirmation=tuple(parts[Part.CONFIRMATION]),
        answers=judge.answers(posts),
        opening=opening,
        confidence=confidence,
        summary=summary,
        url=url if isinstance(url, str) and WEB_ADDRESS.fullmatch(url) else None,
        hidden=any(decided(post.message, HIDDEN) for post in everything),
        empty=not any((parts[Part.PROBLEM], parts[Part.RESOLUTION], has_subject, title, summary)),
    )


def quotations_of(post: LabelledPost, outcome: Outcome) -> Iterator[tuple[Part, Quotation]]:
    """All of the post's sentences, each with where it stands. A block of code is one."""

    message = post.message
    runs = groupby(post.sentences, key=lambda x: (shown_part(post, x, outcome), x.unit))
    for (part, _), run in runs:
        sentences = list(run)
        start, end = sentences[0].start, sentences[-1].end
        text, reviewed = message.text[start:end], all(x.reviewed for x in sentences)
        is_code = sentences[0].block is not None or _reads_as_code(text)
        yield part, Quotation(text, message.id, start, end, message.author, reviewed, is_code)


def shown_part(post: LabelledPost, sentence: LabelledSentence, outcome: Outcome) -> Part:
    """A model's confirmation is shown only on a solved card, and not from a bystander."""
    is_credible = outcome is Outcome.SOLVED and (post.by_asker or not post.message.author)
    doubted = sentence.part is Part.CONFIRMATION and not is_credible
    return Part.OFF if doubted and not sentence.reviewed else sentence.part


def _opening(post: LabelledPost) -> str:
    """Exports and search carry this, so it lacks what people have taken off, unless that is all."""
    message = post.message
    kept = (x for x in post.sentences if decided(message, part_item(x.start, x.end)) != Part.OFF)
    return "\n".join(message.text[x.start : x.end] for x in kept) or post.words or message.text


def _reads_as_code(text: str) -> bool:
    lines = text.splitlines()[:10]
    # Stored boundaries may hold a block amid prose. On one line its commands would run together.
    if text.startswith("```") or any("\n" in code for code in text.split("```")[1:-1:2]):
        return True
    return "`" not in text and 2 * sum(map(looks_like_code, lines)) > len(lines)


def _review(
    posts: Sequence[LabelledPost], parts: dict[Part, list[Quotation]], outcome: Outcome
) -> Review:
    """A card is not reviewed while it shows a model's sentence, or a model's Solved."""
    opener = posts[0].message
    has_every_post = decided(opener, APPROVED_SIZE) == str(len(posts))
    if has_every_post and all(_stands_approved(post, opener.id) for post in posts):
        return Review.APPROVED
    has_gold = [sentence.has_gold for post in posts for sentence in post.sentences]
    if not any(has_gold) and not decided(opener, OUTCOME):
        return Review.PREDICTED
    asides = parts[Part.FAILED] + parts[Part.CONFIRMATION]
    is_backed = (
        outcome is not Outcome.SOLVED or decided(opener, OUTCOME) or parts[Part.CONFIRMATION]
    )
    is_whole = all(has_gold) and all(quotation.reviewed for quotation in asides)
    return Review.REVIEWED if is_whole and is_backed else Review.PARTLY_REVIEWED


def _stands_approved(post: LabelledPost, opener: str) -> bool:
    """A new reply, or a label that has changed since, takes the approval away."""
    return decided(post.message, APPROVED) == opener and all(
        decided(post.message, part_item(x.start, x.end)) == x.part for x in post.sentences
    )
