"""Tiny streams for tests."""

from threadwise.domain.stream import Message, Stream


def stream_of(*posts, id="s", title=None):
    """A stream with ids "0", "1", ... Each post is a text, or a dict of `Message` fields."""
    fields = ({"text": post} if isinstance(post, str) else post for post in posts)
    return Stream(id, tuple(Message(**{"id": str(n)} | f) for n, f in enumerate(fields)), title)
