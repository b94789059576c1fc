"""The parts of a message's text: quotes, signatures, code, sentences and phrases."""

from threadwise.text.layout import Region, looks_like_code, regions
from threadwise.text.splitting import split_phrases, split_sentences, with_sentences

__all__ = [
    "Region",
    "looks_like_code",
    "regions",
    "split_phrases",
    "split_sentences",
    "with_sentences",
]
