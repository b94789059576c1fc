"""Evidence that needs no trained model: who wrote a sentence, where, and what it shares."""

import re
from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from threadwise.sentences.batch import NONE, Batch, pick
from threadwise.sentences.words import TEXT_LIMIT, incidence, shape, tokens_of
from threadwise.text import looks_like_code

Columns = dict[str, np.ndarray]

TECHNICAL = {"<term>", "<path>", "<WORD>"}
QUOTED_LINE = re.compile(r"^[ \t]{0,8}>", re.M)


def structure_columns(batch: Batch, terms: csr_array) -> Columns:
    """One row a sentence. `terms` holds each sentence's glossary terms."""
    by_message = {name: column[batch.message] for name, column in _message_columns(batch).items()}
    return by_message | _sentence_columns(batch, terms)


def as_matrix(columns: Columns) -> np.ndarray:
    return np.column_stack([block.astype(np.float32) for block in columns.values()])


def _message_columns(batch: Batch) -> Columns:
    asker, parent, number = batch.by_asker, batch.parent, batch.number
    ones = np.ones((len(asker), 1))
    earlier, later = batch.before_and_after(np.c_[asker, ~asker] * 1.0, batch.first)
    own_earlier, own_later = batch.before_and_after(ones, batch.first + batch.person)
    askers_next = batch.following(asker)
    characters = np.add.reduceat(np.array([len(text) for text in batch.texts]), batch.start)
    mentioned = _mentions(batch)
    writer = batch.person + 1
    return {
        "in the first message": number == batch.first,
        "by the asker": asker,
        "in the last message": number == batch.last,
        "in the first answer": ~asker & (earlier[:, 1] == 0),
        "position in the discussion": (number - batch.first) / (batch.last - batch.first + 1),
        "asker's earlier messages": np.log1p(earlier[:, 0]),
        "helpers' earlier messages": np.log1p(earlier[:, 1]),
        "asker's later messages": np.log1p(later[:, 0]),
        "helpers' later messages": np.log1p(later[:, 1]),
        "asker never returns": earlier[:, 0] + asker + later[:, 0] == 1,
        "asker has left": later[:, 0] == 0,
        "asker writes once more": later[:, 0] == 1,
        "asker writes next": askers_next == number + 1,
        "writer's earlier messages": np.log1p(own_earlier[:, 0]),
        "writer's later messages": np.log1p(own_later[:, 0]),
        "writer's first message": own_earlier[:, 0] == 0,
        "writer goes on": (np.roll(writer, 1) == writer) & (number > batch.first),
        "people so far": np.log1p(batch.person),
        "replies to the asker": pick(asker, parent),
        "replies to the first message": parent == batch.first,
        "replies to own message": pick(writer, parent) == writer,
        "replies to another helper": pick(~asker, parent) & (pick(writer, parent) != writer),
        "has no parent": parent == NONE,
        "replies from the asker": np.log1p(batch.replies(asker).sum(axis=1)),
        "replies from helpers": np.log1p(batch.replies(~asker).sum(axis=1)),
        "names the asker": mentioned == 1,
        "names a helper": mentioned > 1,
        "asker's next message names the writer": pick(mentioned, askers_next) == writer,
        "asker's next message names another": (pick(mentioned, askers_next) > 1)
        & (pick(mentioned, askers_next) != writer),
        "sentences in the message": np.log(batch.size),
        "length of the message": np.log(characters + 1) / 2,
        "length of the question": np.log(characters[batch.first] + 1) / 2,
        "message quotes": np.array([bool(QUOTED_LINE.search(m.text)) for m in batch.messages]),
    }


def _sentence_columns(batch: Batch, terms: csr_array) -> Columns:
    texts = [text[:TEXT_LIMIT] for text in batch.texts]
    size = batch.size[batch.message]
    technical = np.array([sum(shape(t) in TECHNICAL for t in tokens) for tokens in batch.tokens])
    lengths = np.array([len(tokens) for tokens in batch.tokens])
    gaps = [
        message.text[before : span.start]
        for message in batch.messages
        for spans in [message.sentences or ()]
        for before, span in zip([0, *(span.end for span in spans)], spans, strict=False)
    ]
    opens_paragraph = np.array([gap.count("\n") > 1 for gap in gaps]) | (batch.place == 0)
    return {
        "opens its message": batch.place == 0,
        "ends its message": batch.place == size - 1,
        "position in the message": batch.place / size,
        "sentences before": np.log1p(batch.place),
        "sentences after": np.log1p(size - 1 - batch.place),
        "opens a paragraph": opens_paragraph,
        "ends a paragraph": np.roll(opens_paragraph, -1),
        "opens a line": np.array(["\n" in gap for gap in gaps]),
        "follows a quote": np.array([bool(QUOTED_LINE.search(gap)) for gap in gaps]),
        "length": np.log1p(lengths),
        "technical or glossary terms": np.log1p(technical + terms.sum(axis=1)),
        "is code": np.array([t.startswith("```") or looks_like_code(t) for t in texts]),
        "has a link": np.array(["://" in text for text in texts]),
        "is a question": np.array(["?" in text[-3:] for text in texts]),
        "ends in a colon": np.array([text.endswith(":") for text in texts]),
    }


def glossary_terms(batch: Batch, glossary: Sequence[str]) -> csr_array:
    """Sentences by terms. A term matches as whole words, in any letter case."""
    wanted = [tuple(tokens_of(term.lower())) for term in glossary]
    sizes = {len(term) for term in wanted if term}
    rows = (
        [
            tuple(map(str.lower, tokens[start : start + size]))
            for size in sizes
            for start in range(len(tokens) - size + 1)
        ]
        for tokens in batch.tokens
    )
    return incidence(rows, {term: n for n, term in enumerate(wanted)}, len(wanted))


def _mentions(batch: Batch) -> np.ndarray:
    """For each message, the first other person whom it names, counting from 1; or else 0."""
    found = np.zeros(len(batch.messages), int)
    people: dict[str, int] = {}
    for n, (message, person) in enumerate(zip(batch.messages, batch.person.tolist(), strict=True)):
        if n == batch.first[n]:
            people = {}
        start = batch.start[n]
        tokens = tokens_of(" ".join(batch.texts[start : start + min(batch.size[n], 3)]))
        named = (people.get(token.lower().lstrip("@"), person) for token in tokens)
        found[n] = next((other + 1 for other in named if other != person), 0)
        for name in (message.author or "").lower().split()[:1]:
            people[name] = person
    return found
