"""A discussion as the fine-tuned encoder reads it: passages of whole sentences, with speakers."""

from collections.abc import Iterator

from threadwise.encoder import Encoder, Passage
from threadwise.sentences.discussions import Discussion
from threadwise.sentences.words import TEXT_LIMIT, names_in, unaddressed

PASSAGE_TOKENS = 128
OPENING_TOKENS, CLOSING_TOKENS = 36, 8  # What is read of a long sentence.
TITLE_TOKENS = 20


def passages(
    discussion: Discussion, encoder: Encoder, length: int = PASSAGE_TOKENS
) -> Iterator[Passage]:
    """Every sentence once, in order: "[CLS] question: It fails. [SEP] helper: Reboot. [SEP]"."""

    def tokens_of(text: str) -> list[int]:
        return encoder.tokens(text[:TEXT_LIMIT])[1:-1]

    start, separator = encoder.tokens("")
    question, asker, helper = map(tokens_of, ("question:", "asker:", "helper:"))
    names = names_in(discussion)
    passage = Passage([start, *tokens_of(discussion.stream.title or "")[:TITLE_TOKENS]])
    previous = None
    for (message, _), text in zip(discussion.sentences, discussion.texts, strict=True):
        words = tokens_of(unaddressed(text, names))
        del words[OPENING_TOKENS:-CLOSING_TOKENS]
        speaker = helper if discussion.people[message] else asker if message else question
        if passage.stretches and len(passage.tokens) + len(speaker) + len(words) >= length:
            yield passage
            passage, previous = Passage([start]), None
        if message != previous:
            passage.tokens += speaker
        passage.stretches.append((len(passage.tokens), len(passage.tokens) + len(words) + 1))
        passage.tokens += [*words, separator]
        previous = message
    yield passage
