"""Parts of speech in context, by Brill's tagger as TextBlob ships it."""

from functools import cache, lru_cache
from typing import Any

PARTS_OF_SPEECH = {"NN": "noun", "VB": "verb", "RB": "adverb", "JJ": "adjective"}

# Brill's rules are for newspapers, with "doesn't" as two tokens. These run last.
MORE_RULES = [
    *(["NN", "VB", "PREVWD", word] for word in ("not", "don't", "doesn't", "didn't", "please")),
    *(["*", "RB", "CURWD", word] for word in ("not", "never")),
]


@lru_cache(maxsize=1 << 16)
def parts_of_speech(tokens: tuple[str, ...]) -> tuple[str | None, ...]:
    """Each token's part of speech, if it is one of the four that Raghavan et al. use."""
    from textblob._text import find_tags

    tagged = find_tags(list(tokens), language="en", **_rules())
    return tuple(PARTS_OF_SPEECH.get(tag[:2]) if x[0].isalpha() else None for x, tag in tagged)


@cache
def _rules() -> dict[str, Any]:
    from textblob._text import Context
    from textblob.en import lexicon

    context = Context(lexicon, lexicon.context.path)
    context.load()
    list.extend(context, MORE_RULES)
    return {"lexicon": lexicon, "context": context}
